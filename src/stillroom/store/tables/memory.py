"""Conversations, memories, the layers built on them, and their text index. Times are epoch milliseconds."""

from typing import Any

import sqlalchemy as sa

from stillroom.store.tables import metadata


class AnyText(sa.TypeDecorator[str]):
    """Text that may hold a NUL, which Postgres cannot: it is kept as an escape that starts with a noncharacter."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\ufdd0", "\ufdd01").replace("\0", "\ufdd00")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\ufdd00", "\0").replace("\ufdd01", "\ufdd0")


def _key(name: str, kind: Any = AnyText) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, AnyText, nullable=False, default="")


def _number(name: str, default: int = 0) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False, default=default)


def _optional(name: str, index: bool = False) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, index=index)


namespaces = sa.Table(
    "namespaces",
    metadata,
    _key("name"),
    # Messages and memories each take the next position of their namespace, by which the text index knows them.
    _number("next_message"),
    _number("indexed_messages"),
    _number("next_memory"),
    _number("facts_since_profile"),
    _optional("l3_due"),
)

sessions = sa.Table(
    "conversation_sessions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _text("namespace"),
    _text("name"),
    _number("last_position", -1),
    _text("last_id"),
    _number("ready_position", -1),
    _number("extracted_position", -1),
    _number("rounds"),
    _number("runs"),
    _optional("l1_due", index=True),
    _optional("l2_due", index=True),
    _optional("l2_recheck", index=True),
    _optional("l2_ran"),
    sa.UniqueConstraint("namespace", "name"),
)

messages = sa.Table(
    "messages",
    metadata,
    _key("namespace"),
    _key("position", sa.BigInteger),
    _text("id"),
    _number("session"),
    _number("previous"),
    _text("role"),
    _number("at"),
    _text("text"),
    sa.UniqueConstraint("namespace", "id"),
    sa.Index("messages_by_session", "session", "position"),
    sa.Index("messages_by_time", "namespace", "at", "position"),
)

memories = sa.Table(
    "memories",
    metadata,
    _key("id"),
    _text("namespace"),
    _number("position"),
    *map(_text, ("type", "text", "origin", "state", "topic", "phase", "follows")),
    sa.Column("standing", sa.Boolean, nullable=False),
    *map(_number, ("importance", "use_count", "said_at", "created_at", "updated_at", "used_at", "faded_at")),
    _optional("expires_at"),
    _optional("session"),
    _optional("scene"),
    sa.Column("entities", sa.JSON, nullable=False),
    sa.Column("files", sa.JSON, nullable=False),
    sa.UniqueConstraint("namespace", "position"),
    sa.Index("memories_by_scene", "namespace", "scene", "position"),
)

# A forgotten memory leaves its rows here with nothing but `source`, so that the same source cannot bring it back.
memory_sources = sa.Table(
    "memory_sources",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *map(_text, ("namespace", "source", "memory", "quote")),
    _number("at"),
    sa.Index("memory_sources_by_source", "namespace", "source"),
    sa.Index("memory_sources_by_memory", "memory"),
)

scenes = sa.Table(
    "scenes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *map(_text, ("namespace", "path", "title", "summary")),
    sa.Column("written", AnyText),
    *map(_number, ("heat", "created_at", "updated_at")),
    sa.UniqueConstraint("namespace", "path"),
)

profiles = sa.Table(
    "profiles",
    metadata,
    _key("namespace"),
    _text("written"),
    _text("generated"),
    *map(_number, ("first_position", "created_at", "updated_at")),
)

# The block comes before the term, so that new text touches only the newest block's pages however large the store is.
postings = sa.Table(
    "text_postings",
    metadata,
    _key("namespace"),
    _key("shelf", sa.Text),
    _key("block", sa.Integer),
    _key("term", sa.Text),
    sa.Column("entries", sa.LargeBinary, nullable=False),
)

outlines = sa.Table(
    "message_outlines",
    metadata,
    _key("namespace"),
    _key("start", sa.BigInteger),
    sa.Column("entries", sa.LargeBinary, nullable=False),
)

vectors = sa.Table(
    "text_vectors",
    metadata,
    _key("namespace"),
    _key("shelf", sa.Text),
    _key("position", sa.BigInteger),
    _key("model"),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

transcript_sources = sa.Table("transcript_sources", metadata, _key("agent"), _key("path"))
transcript_files = sa.Table(
    "transcript_files", metadata, _key("agent"), _key("path"), _text("stamp"), sa.Column("complete", sa.Boolean)
)
forgotten_messages = sa.Table("forgotten_messages", metadata, _text("namespace"), _text("id"))

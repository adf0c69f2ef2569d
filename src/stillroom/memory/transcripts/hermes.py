"""Hermes Agent's SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from stillroom.errors import UsageError
from stillroom.memory.transcripts.model import (
    Call,
    Conversation,
    Format,
    Record,
    Warn,
    command_of,
    decoded,
    patched_files,
    record,
    records,
    string,
    text_of,
    time_of,
)
from stillroom.store.snapshots import fingerprint

_PARTS = "\0json:"
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY")
_LAST_SECOND = 253_402_300_799


def read(path: Path, _warn: Warn) -> Iterator[Conversation]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode(errors="replace")
            # Every column is asked for, since which ones there are depends on the version.
            sessions = {row["id"]: dict(row) for row in connection.execute("select * from sessions")}
            rows = map(dict, connection.execute("select * from messages order by session_id, id"))
            for name, group in groupby(rows, lambda row: row["session_id"]):
                lineage = _lineage(sessions, name)
                folder = next(filter(None, (string(sessions.get(each, {}).get("cwd")) for each in lineage)), "")
                conversation, seen = Conversation(str(name), folder), set()
                for row in group:
                    identity = fingerprint(
                        lineage[-1], *map(row.get, ("role", "content", "timestamp", "tool_calls", "tool_call_id"))
                    )
                    if (row.get("active", 1) or row.get("compacted")) and identity not in seen:
                        seen.add(identity)
                        _take(conversation, identity, row)
                yield conversation
    except (sqlite3.DatabaseError, IndexError) as error:
        raise UsageError(f"{path} is not a Hermes database ({error}); name its state.db") from error


def _lineage(sessions: dict[str, Record], name: str) -> list[str]:
    """A session and its ancestors. Compaction starts a child, which repeats some of its parent's messages."""
    lineage = [name]
    while (parent := sessions.get(lineage[-1], {}).get("parent_session_id")) and parent not in lineage:
        lineage.append(parent)
    return lineage


def _take(conversation: Conversation, key: str, row: Record) -> None:
    stamp, text = row.get("timestamp"), string(row.get("content"))
    at = round(stamp * 1000) if isinstance(stamp, int | float) and 0 <= stamp < _LAST_SECOND else time_of(stamp) or 0
    text = text_of(decoded(text.removeprefix(_PARTS))) if text.startswith(_PARTS) else text
    if row.get("role") == "tool":
        result = record(text)
        failed = bool(result.get("exit_code") or result.get("error")) or result.get("success") is False
        output = "\n".join(string(result.get(name)) for name in ("output", "error"))
        conversation.answer(_call_key(conversation, row.get("tool_call_id")), failed, output)
    elif (
        row.get("role") in ("user", "assistant")
        and not row.get("_compressed_summary")
        and not text.startswith(_SUMMARIES)
    ):
        conversation.say(key, at, row["role"], text)
    for asked in records(decoded(row.get("tool_calls"))):
        function = record(asked.get("function"))
        name, given = string(function.get("name")), record(function.get("arguments"))
        call = Call(_call_key(conversation, asked.get("id")), at, edits=name in ("write_file", "patch"))
        if call.edits or name == "read_file":
            call.files = [string(given.get("path")), *patched_files(string(given.get("patch")))]
        call.command = command_of(given.get("command")) if name == "terminal" else ""
        call.skill = string(given.get("name")) if name == "skill_view" else ""
        call.tool = name if name.startswith("mcp_") else ""
        conversation.call(call)


def _call_key(conversation: Conversation, call_id: object) -> str:
    """Local models number their calls from one in every session."""
    return f"{conversation.id}/{call_id}"


FORMAT = Format("hermes", "HERMES_HOME", "~/.hermes", ("state.db", "*/state.db", "profiles/*/state.db"), read)

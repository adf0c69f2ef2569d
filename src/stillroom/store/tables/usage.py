"""What agents used, and the descriptions of items that were imported with it."""

import sqlalchemy as sa

from stillroom.store.tables import metadata

usage_events = sa.Table(
    "usage_events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("repository", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("conversation", sa.Text, nullable=False),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("used", sa.Text, nullable=False, comment="A JSON array of `plane:name`"),
    sa.UniqueConstraint("repository", "key"),
    sa.Index("usage_events_in_order", "repository", "id"),
    # A rebuild reads on from the last id that it saw, so an id is never given out twice.
    sqlite_autoincrement=True,
)

usage_items = sa.Table(
    "usage_items",
    metadata,
    sa.Column("repository", sa.Text, primary_key=True),
    sa.Column("node", sa.Text, primary_key=True),
    sa.Column("item", sa.Text, nullable=False, comment="JSON"),
)

skill_folders = sa.Table(
    "skill_folders",
    metadata,
    sa.Column("repository", sa.Text, primary_key=True),
    sa.Column("folder", sa.Text, primary_key=True),
)

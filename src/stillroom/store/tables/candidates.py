"""What models wrote about a repository. It was paid for, so no rebuild deletes it."""

import sqlalchemy as sa

from stillroom.store.tables import metadata

candidates = sa.Table(
    "candidates",
    metadata,
    sa.Column("repository", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("dimension", sa.Text, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("recipe", sa.Text, nullable=False, comment="JSON"),
    sa.Column("reason", sa.Text, nullable=False, comment="Why it was rejected; empty if it was accepted"),
    sa.Column("at", sa.Double, nullable=False),
)

dimension_progress = sa.Table(
    "dimension_progress",
    metadata,
    sa.Column("repository", sa.Text, primary_key=True),
    sa.Column("dimension", sa.Text, primary_key=True),
    sa.Column("author", sa.Text, primary_key=True),
    sa.Column("completion", sa.Text, nullable=False, comment="JSON"),
    sa.Column("at", sa.Double, nullable=False),
)

token_spending = sa.Table(
    "token_spending",
    metadata,
    sa.Column("ledger", sa.Text, primary_key=True, comment="A run, a backfill, or a day of automatic runs"),
    sa.Column("tokens", sa.BigInteger, nullable=False),
)

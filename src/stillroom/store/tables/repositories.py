"""The repositories that are kept up to date, and how the last bootstrap of each went."""

import sqlalchemy as sa

from stillroom.store.tables import metadata

repositories = sa.Table(
    "repositories",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False, comment="A folder, or a git URL without credentials"),
    sa.Column("analyst", sa.Text, nullable=False, comment="The one that automatic runs use"),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("problem", sa.Text, nullable=False),
    sa.Column("token", sa.Text, nullable=False, comment="Of the current bootstrap"),
    sa.Column("stamp", sa.Text, nullable=False, comment="Of what that bootstrap read, once it has finished"),
    sa.Column("changed_at", sa.Double, nullable=False),
)

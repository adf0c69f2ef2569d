"""The database's tables, one module a subject."""

import sqlalchemy as sa

metadata = sa.MetaData()

format_version = sa.Table("stillroom_format", metadata, sa.Column("version", sa.Integer, nullable=False))

"""How much of a map is not to be trusted."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.add_column("layers", sa.Column("trust", sa.JSON(), nullable=True))

"""Experiments."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "6", "5"


def upgrade() -> None:
    op.create_table(
        "experiments",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "folder", "headline", "owner_id")),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("notes", "order", "runs", "findings")),
        sa.ForeignKeyConstraint(
            ["owner_id"], ["users.id"], name=op.f("experiments_owner_id_link"), ondelete="RESTRICT"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("experiments_key")),
    )

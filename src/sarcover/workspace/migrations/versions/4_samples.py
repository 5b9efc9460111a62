"""Samples for area estimates."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "4", "3"


def upgrade() -> None:
    op.create_table(
        "samples",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "name", "grid", "owner_id")),
        sa.Column("created", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=True) for name in ("layer_id", "scene_id", "zones_name")),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("count", "revision")),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("legend", "notes", "design")),
        sa.ForeignKeyConstraint(["layer_id"], ["layers.id"], name=op.f("samples_layer_id_link"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name=op.f("samples_scene_id_link"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name=op.f("samples_owner_id_link"), ondelete="RESTRICT"),
        sa.PrimaryKeyConstraint("id", name=op.f("samples_key")),
    )
    for column in "layer_id", "scene_id":
        op.create_index(op.f(f"samples_by_{column}"), "samples", [column], unique=False)
    op.create_table(
        "sample_answers",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "sample_id")),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("point", sa.BigInteger(), nullable=False),
        sa.Column("class_id", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["sample_id"], ["samples.id"], name=op.f("sample_answers_sample_id_link"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("sample_answers_key")),
    )
    op.create_index(op.f("sample_answers_by_sample_id_point"), "sample_answers", ["sample_id", "point"], unique=True)

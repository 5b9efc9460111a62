"""Optical scenes, stacks, likelihoods, the fields of zones, and studies."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "2", "1"

_RADAR_VIEWS = '[{"key": "radar", "title": "Radar", "style": "radar", "file": "display.tif"}]'


def upgrade() -> None:
    # Columns are only added: to rebuild a table would delete the rows that refer to it.
    op.add_column("scenes", sa.Column("kind", sa.Text(), nullable=False, server_default="sar"))
    op.add_column("scenes", sa.Column("views", sa.JSON(), nullable=False, server_default=_RADAR_VIEWS))
    op.add_column("layers", sa.Column("has_likelihood", sa.Boolean(), nullable=False, server_default=sa.false()))
    for table, column in ("scenes", "sensors"), ("models", "sensors"), ("zones", "fields"):
        op.add_column(table, sa.Column(column, sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "studies",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name", "folder", "headline", "owner_id")),
        *(sa.Column(name, sa.Text(), nullable=True) for name in ("layer_id", "scene_id")),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("notes", "findings")),
        sa.ForeignKeyConstraint(["layer_id"], ["layers.id"], name=op.f("studies_layer_id_link"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name=op.f("studies_scene_id_link"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name=op.f("studies_owner_id_link"), ondelete="RESTRICT"),
        sa.PrimaryKeyConstraint("id", name=op.f("studies_key")),
    )
    for column in "layer_id", "scene_id":
        op.create_index(op.f(f"studies_by_{column}"), "studies", [column], unique=False)

"""The doubts of maps, samples, change between dates, watched areas and experiments."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "3", "2"


def _create(table: str, needed: dict[str, Any], optional: dict[str, Any], links: dict[str, tuple[str, str]]) -> None:
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False) for name, kind in {"id": sa.Text, "created": sa.DateTime}.items()),
        *(sa.Column(name, kind, nullable=False) for names, kind in needed.items() for name in names.split()),
        *(sa.Column(name, kind, nullable=True) for names, kind in optional.items() for name in names.split()),
        *(
            sa.ForeignKeyConstraint([name], [f"{target}.id"], name=op.f(f"{table}_{name}_link"), ondelete=rule)
            for name, (target, rule) in links.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"{table}_key")),
    )


def upgrade() -> None:
    op.add_column("layers", sa.Column("trust", sa.JSON(), nullable=True))
    owned = {"owner_id": ("users", "RESTRICT")}
    shared = owned | {"zones_id": ("zones", "SET NULL")}
    _create(
        "samples",
        {"owner_id name grid": sa.Text, "count revision": sa.BigInteger, "legend notes design": sa.JSON},
        {"layer_id scene_id zones_name": sa.Text},
        owned | {"layer_id": ("layers", "SET NULL"), "scene_id": ("scenes", "SET NULL")},
    )
    _create(
        "sample_answers",
        {"sample_id": sa.Text, "point": sa.BigInteger},
        {"class_id": sa.BigInteger},
        {"sample_id": ("samples", "CASCADE")},
    )
    _create(
        "experiments",
        {"owner_id name folder headline": sa.Text, "simulated": sa.Boolean, "notes order runs findings": sa.JSON},
        {},
        owned,
    )
    _create(
        "watches",
        {
            "owner_id area_code": sa.Text,
            "threshold_ha": sa.Double,
            "with_shared with_doubted due": sa.Boolean,
            "tried": sa.JSON,
        },
        {
            "model_id zones_id job_id job_key": sa.Text,
            "boundary": sa.JSON,
            "class_id": sa.BigInteger,
            "min_area_ha": sa.Double,
            "since": sa.Date,
        },
        shared | {"model_id": ("models", "SET NULL"), "job_id": ("jobs", "SET NULL")},
    )
    _create(
        "changes",
        {
            "owner_id name kind folder": sa.Text,
            "dates tally findings notes": sa.JSON,
            "simulated by_hand dismissed": sa.Boolean,
            "patches waiting revision": sa.BigInteger,
        },
        {
            "zones_id watch_id key caution": sa.Text,
            "before_date after_date": sa.Date,
            "changed_ha watched_ha": sa.Double,
        },
        shared | {"watch_id": ("watches", "SET NULL")},
    )
    _create(
        "change_patches",
        {"change_id what decision": sa.Text, "number pixels": sa.BigInteger, "window": sa.JSON},
        {"area_ha change_db": sa.Double, "decided": sa.DateTime},
        {"change_id": ("changes", "CASCADE")},
    )
    for table, *columns in (
        *(("watches", name) for name in ("model_id", "zones_id", "job_id", "due")),
        *(("changes", name) for name in ("zones_id", "watch_id")),
        ("changes", "owner_id", "created"),
        ("change_patches", "change_id", "number"),
        *(("samples", name) for name in ("layer_id", "scene_id")),
        ("sample_answers", "sample_id", "point"),
    ):
        unique = table in ("change_patches", "sample_answers")
        op.create_index(op.f(f"{table}_by_{'_'.join(columns)}"), table, columns, unique=unique)

"""Rows as one user is shown them."""

import zlib
from collections.abc import Sequence
from urllib.parse import quote

from sarcover.rasters.trust import rows_of
from sarcover.sensors.metadata import polarisation
from sarcover.web import schemas
from sarcover.workspace import catalogue, colours, layers, placement, presets, stacks, studies, trust
from sarcover.workspace.access import Desk
from sarcover.workspace.forms import Placement
from sarcover.workspace.jobs.kinds import KINDS
from sarcover.workspace.tables import Entry, Job, Layer, Model, Record, Scene, Study

_OUTCOME = {name for name, field in schemas.Job.model_fields.items() if not field.is_required()}
_TILES = "/tiles/{z}/{x}/{y}.png"
_LIKELIHOOD = {"key": "likelihood", "title": "Likelihood", "ramp": colours.LIKELIHOOD}


def version(row: Scene | Layer) -> str:
    """Changes whenever its pictures do."""
    return f"{zlib.crc32(row.grid.encode()):x}-{getattr(row, 'revision', 0)}"


def scenes(desk: Desk, rows: Sequence[Scene]) -> list[schemas.Scene]:
    own = catalogue.layers_of(desk, rows)
    return [
        schemas.Scene(
            **_drawn(desk, row),
            **row.facts,
            kind=row.kind,
            views=[_view(row, view) for view in row.views],
            sensors=[own["shown"] | ({} if desk.owns(row) else {"scene_name": None}) for own in row.sensors],
            bands=row.bands,
            polarisations=[polarisation(name) for name in row.bands],
            placement=row.placement,
            placement_revision=row.placement_revision,
            labelled=any(entry.kind == "labels" and layers.has_pixels(entry) for entry in own[row.id]),
            classified=any(entry.kind == "map" for entry in own[row.id]),
            layers=[_layer(desk, entry, row) for entry in own[row.id]],
        )
        for row in rows
    ]


def scene(desk: Desk, row: Scene) -> schemas.Scene:
    return scenes(desk, [row])[0]


def outline(row: Scene, draft: Placement) -> schemas.Outline:
    ring = placement.require_placed(row.footprint)
    tiles = f"/api/scenes/{row.id}{_TILES}?draft={quote(draft.model_dump_json(exclude_defaults=True))}"
    return schemas.Outline(footprint=ring, bounds=placement.bounds_of(ring), pixel_size_m=row.pixel_size_m, tiles=tiles)


def layer(desk: Desk, row: Layer) -> schemas.Layer:
    return _layer(desk, row, desk.seen(Scene, row.scene_id))


def _layer(desk: Desk, row: Layer, scene: Scene | None) -> schemas.Layer:
    return schemas.Layer(
        **_drawn(desk, row),
        kind=row.kind,
        scene_id=scene and scene.id,
        revision=row.revision,
        classes=row.legend["classes"],
        on_ground=bool(row.source),
        likelihood=_view(row, _LIKELIHOOD) if row.has_likelihood else None,
        trust=row.trust
        and row.trust | {"doubts": rows_of(row.trust), "views": [_view(row, own) for own in trust.VIEWS]},
    )


def model(desk: Desk, row: Model) -> schemas.Model:
    return schemas.Model(
        **_entry(desk, row),
        preset=row.preset,
        preset_title=presets.title_of(row.preset),
        sensors=[stacks.title_of(name) for name in row.sensors],
        bands=row.bands,
        classes=row.classes,
        accuracy=row.accuracy,
        imported=not row.scene_ids,
        report=f"/api/models/{row.id}/report",
        download=f"/api/models/{row.id}/file",
    )


def study(desk: Desk, row: Study) -> schemas.Study:
    address = f"/api/studies/{row.id}/"
    layer, scene = desk.seen(Layer, row.layer_id), desk.seen(Scene, row.scene_id)
    return schemas.Study(
        **{key: getattr(row, key) for key in ("id", "kind", "name", "created", "headline", "notes")},
        layer_id=layer and layer.id,
        scene_id=scene and scene.id,
        report=address + studies.REPORT,
        downloads=[{"title": title, "address": address + file} for file, title in studies.DOWNLOADS.items()],
    )


def job(desk: Desk, row: Job) -> schemas.Job:
    """An answer or a download lasts only while the user can see what it was drawn from."""
    shown = schemas.Job.model_validate(row)
    if not desk.sees_all([pair for pair in row.inputs if pair[0] != "uploads"]):
        return shown.model_copy(update={"notes": []})
    outcome = {key: value for key, value in row.outcome.items() if key in _OUTCOME}
    return schemas.Job(
        **dict(shown)
        | outcome
        | {"download": f"/api/jobs/{row.id}/file" if row.folder and KINDS[row.kind].downloads else None}
    )


def _entry(desk: Desk, row: Entry) -> Record:
    """Notes name the files and scenes that it was made from, so they are for its owner."""
    plain = {
        key: getattr(row, key)
        for key in ("id", "name", "shared", "area_code", "radar_band", "pixel_size_m", "simulated")
    }
    mine = desk.owns(row)
    return plain | {"created": row.created, "owner": row.owner.name, "mine": mine, "notes": row.notes if mine else []}


def _drawn(desk: Desk, row: Scene | Layer) -> Record:
    return _entry(desk, row) | {
        **_pictures(row),
        **{key: getattr(row, key) for key in ("date", "footprint", "placed_by_hand", "opacity")},
        "bounds": row.footprint and (row.west, row.south, row.east, row.north),
    }


def _view(row: Scene | Layer, view: Record) -> schemas.View:
    addresses = _pictures(row, f"&view={view['key']}")
    return schemas.View(key=view["key"], title=view["title"], ramp=view.get("ramp"), **addresses)


def _pictures(row: Scene | Layer, more: str = "") -> Record:
    address, query = f"/api/{row.__tablename__}/{row.id}", f"?v={version(row)}{more}"
    return {"tiles": row.footprint and f"{address}{_TILES}{query}", "picture": f"{address}/picture{query}"}

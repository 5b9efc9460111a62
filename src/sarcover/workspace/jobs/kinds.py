"""Each kind of job: where it waits, what does its work, and what records its result."""

from typing import NamedTuple

HOUR_S = 3600


class Lane(NamedTuple):
    """A worker runs one job of a lane for each of up to `users` at once, so that nobody can hold the others up."""

    name: str
    users: int
    limit_s: float
    niceness: int


QUICK = Lane("quick", 4, 600, 1)
ADDING = Lane("adding", 2, 6 * HOUR_S, 10)
EXPORTING = Lane("exporting", 2, 6 * HOUR_S, 10)
SEGMENTING = Lane("segmenting", 2, 12 * HOUR_S, 10)
CLASSIFYING = Lane("classifying", 2, 24 * HOUR_S, 15)
TRAINING = Lane("training", 3, 72 * HOUR_S, 15)


class Kind(NamedTuple):
    """`work` is a function in `workspace.work`, and `publish` one in `workspace`.

    A job with no `publish` only answers, or makes a file that its owner `downloads`.
    A job that `parses` uploads has a cap on its memory.
    The `secrets` in its order are erased when it ends.
    """

    lane: Lane
    work: str
    publish: str | None = None
    parses: bool = False
    listed: bool = True
    downloads: bool = False
    secrets: tuple[str, ...] = ()


KINDS = {
    "preview": Kind(QUICK, "preview:preview", parses=True, listed=False),
    "fit": Kind(QUICK, "classifying:check_fit", parses=True, listed=False),
    "hectares": Kind(QUICK, "areas:hectares", listed=False),
    "zones": Kind(QUICK, "areas:read_zones", "zones:publish", parses=True),
    "scene": Kind(ADDING, "images:add_scene", "scenes:publish", parses=True),
    "alignment": Kind(QUICK, "stacking:preview", listed=False),
    "stack": Kind(ADDING, "stacking:add_stack", "stacks:publish"),
    "labels": Kind(ADDING, "labelling:add_labels", "labels:publish", parses=True),
    "rasterise": Kind(ADDING, "labelling:add_labels", "labels:publish_again", parses=True),
    "import": Kind(ADDING, "learning:bring_in", "models:publish", parses=True),
    "export": Kind(EXPORTING, "exports:export", downloads=True),
    "leads": Kind(EXPORTING, "studies:find_leads", "studies:publish"),
    "vulnerability": Kind(EXPORTING, "studies:study_vulnerability", "studies:publish"),
    "heat": Kind(EXPORTING, "studies:study_heat", "studies:publish"),
    "segments": Kind(SEGMENTING, "studio:index_scene", "studio.opening:publish_segments", listed=False),
    "categories": Kind(ADDING, "studio:list_categories", parses=True, listed=False, secrets=("vworld_key",)),
    "assign": Kind(ADDING, "studio:assign", "studio.imports:publish"),
    "check": Kind(SEGMENTING, "studio:check", listed=False),
    "train": Kind(TRAINING, "learning:train_model", "models:publish"),
    "classify": Kind(CLASSIFYING, "classifying:classify", "maps:publish"),
    "sample": Kind(EXPORTING, "samples:design", "samples.designs:publish"),
    "sample_import": Kind(ADDING, "samples:bring_in", "samples.designs:publish", parses=True),
    "sample_export": Kind(EXPORTING, "samples:export", downloads=True),
    "estimate": Kind(QUICK, "samples:estimate", listed=False),
    "change": Kind(CLASSIFYING, "changes:compare_dates", "changes.comparing:publish"),
    "change_export": Kind(EXPORTING, "changes:export", downloads=True),
    "watch": Kind(CLASSIFYING, "watching:observe", "changes.watches:publish"),
    "series": Kind(QUICK, "series:series", listed=False),
    "experiment": Kind(TRAINING, "experiments:run", "experiments.runs:publish"),
}
LISTED = [name for name, kind in KINDS.items() if kind.listed]

"""Each kind of job: where it waits, what does its work, and what records its result."""

from typing import NamedTuple

HOUR_S = 3600


class Lane(NamedTuple):
    """A worker runs one job of a lane for each of up to `users` at once, so that nobody can hold the others up."""

    users: int
    limit_s: float
    niceness: int


QUICK, FILES, LEARNING = Lane(4, 600, 2), Lane(2, 6 * HOUR_S, 10), Lane(2, 72 * HOUR_S, 15)


class Kind(NamedTuple):
    """`work` is a function in `workspace.work`, and `publish` one in `workspace`.

    A job with no `publish` only answers, or makes a download. A job that `parses` uploads has a cap on its memory.
    """

    lane: Lane
    work: str
    publish: str | None = None
    parses: bool = False
    listed: bool = True


KINDS = {
    "preview": Kind(QUICK, "preview:preview", parses=True, listed=False),
    "fit": Kind(QUICK, "learning:check_fit", parses=True, listed=False),
    "hectares": Kind(QUICK, "areas:hectares", listed=False),
    "zones": Kind(QUICK, "areas:read_zones", "zones:publish", parses=True),
    "scene": Kind(FILES, "images:add_scene", "scenes:publish", parses=True),
    "labels": Kind(FILES, "labelling:add_labels", "labels:publish", parses=True),
    "rasterise": Kind(FILES, "labelling:rasterise_again", "labels:publish_again", parses=True),
    "import": Kind(FILES, "learning:bring_in", "models:publish", parses=True),
    "export": Kind(FILES, "exports:export"),
    "train": Kind(LEARNING, "learning:train_model", "models:publish"),
    "classify": Kind(LEARNING, "learning:classify", "models:publish_map"),
}
LISTED = [name for name, kind in KINDS.items() if kind.listed]

"""The verb `simulate`."""

from pathlib import Path
from typing import Literal

from sarcover.core.errors import SettingError
from sarcover.radar.city import simulate_city
from sarcover.radar.fields import FieldSettings, simulate_fields
from sarcover.simulated.settlements import simulate_settlements
from sarcover.simulated.sites import Signal
from sarcover.tasks.request import Outcome, Request

_CONTENTS = {
    "fine": "X-band VV at 2.5 m",
    "coarse": "C-band VV and VH at 10 m",
    "labels": "parcels with Urban Atlas codes, for --legend urban-atlas-7",
    "scene": "power",
    "truth": "every field's class",
    "train": "the training fields' classes",
    "test": "the test fields' classes",
    "fields": "each field's id, for --zones",
    "test_area": "the test fields, for --test-area",
}
_SETTLEMENTS = {
    "sar": "X-band HH at 3 m",
    "planetscope": "8 bands of reflectance at 3 m",
    "planetscope_mask": "its clouds and shadows",
    "prisma": "a hyperspectral cube at 30 m",
    "landsat": "surface temperature at 30 m",
    "landsat_mask": "its clouds and shadows",
    "landsat_metadata": "its scale",
    "inventory": "the official settlements, for --presence",
    "unlisted": "the settlements that the inventory lacks, if any",
    "truth": "all the settlements",
    "context": "neighbourhoods, with a vulnerability of high or low",
}


class Simulate(Request):
    kind: Literal["fields", "city", "settlements"]
    output: Path
    seed: int = 0
    size: int = 1024
    looks: float | None = None
    settings: FieldSettings = FieldSettings()
    signal: Signal | None = None
    shift: bool | None = None


def run(request: Simulate) -> Outcome:
    shared = request.output, request.seed, request.size, request.looks, request.overwrite
    own = request.model_dump(include={"signal", "shift"}, exclude_none=True)
    if request.kind != "fields" and request.settings != FieldSettings():
        raise SettingError(f"The options for fields do not apply to the {request.kind}. Drop them, or simulate fields.")
    if request.kind != "settlements" and own:
        raise SettingError(
            f"The signal and the shift do not apply to the {request.kind}. Drop them, or simulate settlements."
        )
    if request.kind == "fields":
        files = simulate_fields(*shared, **dict(request.settings))._asdict()
    elif request.kind == "city":
        files = simulate_city(*shared)._asdict()
    else:
        files = simulate_settlements(*shared, **own)._asdict()
    contents = _SETTLEMENTS if request.kind == "settlements" else _CONTENTS
    lines = [f"Wrote simulated {request.kind} data:", *(f"  {path}: {contents[name]}" for name, path in files.items())]
    return Outcome({"simulated": True, **{name: str(path) for name, path in files.items()}}, "\n".join(lines))

"""The verb `simulate`."""

from pathlib import Path
from typing import Literal

from sarcover.core.errors import SettingError
from sarcover.radar.city import simulate_city
from sarcover.radar.fields import FieldSettings, simulate_fields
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


class Simulate(Request):
    kind: Literal["fields", "city"]
    output: Path
    seed: int = 0
    size: int = 1024
    looks: float | None = None
    settings: FieldSettings = FieldSettings()


def run(request: Simulate) -> Outcome:
    shared = request.output, request.seed, request.size, request.looks, request.overwrite
    if request.kind == "fields":
        files = simulate_fields(*shared, **dict(request.settings))._asdict()
    elif request.settings == FieldSettings():
        files = simulate_city(*shared)._asdict()
    else:
        raise SettingError("The options for fields do not apply to the city. Drop them, or simulate fields.")
    lines = [f"Wrote simulated {request.kind} data:", *(f"  {path}: {_CONTENTS[name]}" for name, path in files.items())]
    return Outcome({"simulated": True, **{name: str(path) for name, path in files.items()}}, "\n".join(lines))

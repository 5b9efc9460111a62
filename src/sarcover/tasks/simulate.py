"""The verb `simulate`."""

from pathlib import Path
from typing import Literal

from sarcover.radar.city import simulate_city
from sarcover.tasks.request import Outcome, Request


class Simulate(Request):
    kind: Literal["city"]
    output: Path
    seed: int = 0
    size: int = 1024
    looks: float | None = None


def run(request: Simulate) -> Outcome:
    city = simulate_city(request.output, request.seed, request.size, request.looks, request.overwrite)
    text = (
        f"Wrote a simulated town:\n  {city.fine}: X-band VV at 2.5 m\n  {city.coarse}: C-band VV and VH at 10 m\n"
        f"  {city.labels}: parcels with Urban Atlas codes, for --legend urban-atlas-7"
    )
    return Outcome({"simulated": True, **{name: str(path) for name, path in city._asdict().items()}}, text)

"""The verb `prepare`."""

from pathlib import Path

from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.preparation.options import Preparation
from sarcover.preparation.writing import plan, write_prepared
from sarcover.sensors.image import SceneOptions
from sarcover.tasks.request import Outcome, Request


class Prepare(Request):
    products: tuple[Path, ...]
    output: Path
    preparation: Preparation = Preparation()
    scene_options: SceneOptions = SceneOptions()


def run(request: Prepare) -> Outcome:
    check_output(request.output, request.overwrite, cog.SUFFIXES, keep=[*request.products, *request.preparation.inputs])
    prepared = plan(list(request.products), request.preparation, request.scene_options)
    looks = write_prepared(prepared, request.output, request.overwrite, request.tags(request.output))
    grid = prepared.grid
    data = {
        "output": str(request.output),
        **grid.describe(),
        "bands": prepared.names,
        "looks": looks,
        "calibration": prepared.tags.get("calibration"),
        "speckle_filter": prepared.tags.get("speckle_filter"),
    }
    place = f" of {grid.pixel_size_m:.3g} m in {data['crs']}" if grid.pixel_size_m else ""
    steps = ", ".join(filter(None, (data["calibration"], data["speckle_filter"] or "unfiltered")))
    each = ", ".join(f"{name} {own:g}" for name, own in zip(prepared.names, looks, strict=False))
    return Outcome(
        data,
        f"Wrote {request.output}: {', '.join(prepared.names)} ({steps}), {grid.height:,} x {grid.width:,} "
        f"pixels{place}."
        f"\nLooks: {each}.",
    )

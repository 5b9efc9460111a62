"""The verb `summarize`."""

from pathlib import Path

from sarcover.assess.zonal.results import SUFFIXES
from sarcover.assess.zonal.summary import summarize
from sarcover.io.atomic import check_output
from sarcover.labels.source import LabelOptions
from sarcover.sensors.products.finding import refuse_product
from sarcover.tasks.request import Input, Outcome, Request


class Summarize(Request):
    """Of the label options, `field` and `layer` are the zones', and `legend` and `unlabelled` the raster's."""

    raster: Input
    zones: Path | None = None
    ring_m: float | None = None
    mask: Path | None = None
    kind: str | None = None
    pixel_size_m: float | None = None
    output: Path | None = None
    label_options: LabelOptions = LabelOptions()


def run(request: Summarize) -> Outcome:
    options = request.label_options
    if request.output:
        check_output(
            request.output,
            request.overwrite,
            SUFFIXES,
            keep=[request.raster, request.zones, request.mask, options.legend],
        )
    refuse_product(request.raster)
    summary = summarize(
        request.raster,
        request.zones,
        request.kind,
        pixel_size_m=request.pixel_size_m,
        ring_m=request.ring_m,
        mask=request.mask,
        **dict(options),
    )
    if request.output:
        summary.write(request.output, request.overwrite)
    return Outcome(summary.to_json(), f"Wrote {request.output}." if request.output else repr(summary))

"""The verb `segment`."""

from pathlib import Path

from sarcover.core.text import figure, text_table
from sarcover.io.atomic import check_output
from sarcover.segments.joined import SUFFIXES, Segments
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.tasks.request import Outcome, Request


class Segment(Request):
    scene: Path
    output: Path
    fineness: float = 1.0
    scene_options: SceneOptions = SceneOptions()


def run(request: Segment) -> Outcome:
    check_output(request.output, request.overwrite, SUFFIXES, keep=[request.scene])
    scene = read_scene(request.scene, **dict(request.scene_options))
    segments = Segments(scene, request.fineness)
    segments.write(request.output, request.overwrite, request.tags(request.output))
    bands = [
        {
            "name": band.name,
            "looks": band.looks,
            "ratio_mean": mean,
            "ratio_variance": variance,
            "speckle_variance": 1 / (band.looks or 1),
        }
        for band, mean, variance in zip(scene.bands, segments.ratio_mean, segments.ratio_variance, strict=True)
    ]
    size_px = segments.pixels / segments.count
    rows = [[name, *map(figure, figures)] for name, *figures in map(dict.values, bands)]
    table = text_table(["Band", "Looks", "Ratio mean", "Ratio variance", "Speckle alone"], rows)
    text = f"Wrote {request.output}: {segments.count:,} segments of {size_px:,.0f} pixels on average.\n\n{table}"
    return Outcome(
        {"output": str(request.output), "segments": segments.count, "mean_pixels": size_px, "bands": bands}, text
    )

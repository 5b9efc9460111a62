"""The verb `features`."""

from pathlib import Path

from sarcover.features.definition import Features as FeatureSettings
from sarcover.features.sensors import compute_features
from sarcover.io import cog
from sarcover.io.atomic import check_output
from sarcover.sensors.image import SceneOptions, read_scene
from sarcover.tasks.request import Outcome, Request


class Features(Request):
    scene: Path
    output: Path
    settings: FeatureSettings = FeatureSettings()
    scene_options: SceneOptions = SceneOptions()


def run(request: Features) -> Outcome:
    check_output(request.output, request.overwrite, cog.SUFFIXES, keep=[request.scene])
    scene = read_scene(request.scene, **dict(request.scene_options))
    stack = compute_features(scene, **dict(request.settings))
    stack.write(request.output, request.overwrite, request.tags(request.output))
    data = {"output": str(request.output), "bands": stack.names, "looks": [band.looks for band in scene.bands]}
    looks = ", ".join(f"{band.name} {band.looks:g}" for band in scene.bands)
    return Outcome(data, f"Wrote {request.output}: {', '.join(stack.names)}.\nLooks: {looks}.")

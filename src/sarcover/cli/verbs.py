"""The verbs that work on files. Each imports its task when it runs, so that help is quick."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sarcover.cli.options import (
    ENCODING,
    FEATURES,
    FIELDS,
    FINENESS,
    LABELS,
    LAYERS,
    OVERWRITE,
    PRODUCT,
    SCENE,
    TUNING,
    VALIDATION,
    VWORLD,
    WORK,
    only,
    take,
)
from sarcover.cli.registry import Folder, Output, verb
from sarcover.core.errors import SettingError

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

TUNE_MINUTES = 3.0

Report = Annotated[Path | None, Option(metavar="OUT.html", help="Write a report.")]
Scenes = Annotated[
    list[Path], Option("--scene", metavar="FILE", help="A scene, a stack or a vendor's product. Repeat it for several.")
]
Labels = Annotated[
    list[Path], Option("--labels", metavar="FILE", help="Labels: one file for each scene, or one for all.")
]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting of the preset.")]
PatchScores = Annotated[Path | None, Option(metavar="OUT.csv|.gpkg", help="Write the out-of-fold patches.")]
Force = Annotated[bool, Option("--force", help="Accept a scene that is unlike the training data.")]


@verb(SCENE, ENCODING)
def info(path: Annotated[Path, Argument(metavar="PATH")], **given: Any) -> "Outcome":
    """Describe a product, a scene, a label file, a legend, a map or a model."""
    from sarcover.tasks.info import Info, run

    return run(Info(path=path, scene_options=take(given, SCENE), **only(given, "encoding")))


@verb(FIELDS, WORK, OVERWRITE)
def simulate(
    kind: Annotated[str, Argument(metavar="fields|city|settlements")],
    output: Folder,
    size: Annotated[int, Option(metavar="N", help="The scene's side in pixels.")] = 1024,
    looks: Annotated[
        float | None, Option(metavar="L", help="By default 3, and 4.4 for the city's coarse scene.")
    ] = None,
    signal: Annotated[
        str | None, Option(metavar="all|joint|spectral", help="Settlements: which sensors hold the evidence.")
    ] = None,
    no_shift: Annotated[bool, Option("--no-shift", help="Settlements: give the cube no error of position.")] = False,
    **given: Any,
) -> "Outcome":
    """Make simulated fields, a town as two radars see it, or a city with settlements as four sensors do."""
    from sarcover.tasks.simulate import Simulate, run

    return run(
        Simulate(
            kind=kind,
            output=output,
            size=size,
            looks=looks,
            settings=take(given, FIELDS),
            signal=signal,
            shift=False if no_shift else None,
            **only(given, "seed", "overwrite"),
        )
    )


@verb(PRODUCT, LAYERS, SCENE, WORK, OVERWRITE)
def prepare(products: Annotated[list[Path], Argument(metavar="PRODUCT...")], output: Output, **given: Any) -> "Outcome":
    """Calibrate, filter and terrain-correct a vendor's product. Several are mosaicked."""
    from sarcover.tasks.prepare import Prepare, run

    return run(
        Prepare(
            products=products,
            output=output,
            preparation=_preparation(given) | take(given, LAYERS),
            scene_options=take(given, SCENE),
            **only(given, "overwrite"),
        )
    )


@verb(FEATURES, SCENE, WORK, OVERWRITE)
def features(scene: Annotated[Path, Argument(metavar="SCENE")], output: Output, **given: Any) -> "Outcome":
    """Write a scene's dB, speckle divergence and GLCM textures."""
    from sarcover.tasks.features import Features, run

    return run(
        Features(
            scene=scene,
            output=output,
            settings=take(given, FEATURES),
            scene_options=take(given, SCENE),
            **only(given, "overwrite"),
        )
    )


@verb(FINENESS, SCENE, WORK, OVERWRITE)
def segment(scene: Annotated[Path, Argument(metavar="SCENE")], output: Output, **given: Any) -> "Outcome":
    """Cut a scene into segments, as ids (.tif) or polygons (.gpkg)."""
    from sarcover.tasks.segment import Segment, run

    return run(
        Segment(scene=scene, output=output, scene_options=take(given, SCENE), **only(given, "fineness", "overwrite"))
    )


@verb(LABELS, VWORLD, WORK, OVERWRITE)
def labels(
    source: Annotated[str, Argument(metavar="SOURCE|vworld")],
    like: Annotated[Path, Option(metavar="SCENE", help="The scene whose grid to use.")],
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Where to write.")] = None,
    categories: Annotated[
        Path | None,
        Option(metavar="TABLE.csv", help="Write the source's categories in a table, to edit and give as --legend."),
    ] = None,
    **given: Any,
) -> "Outcome":
    """Put labels on a scene's grid, as .tif, .csv or .gpkg."""
    from sarcover.tasks.labels import Labels, run

    request = Labels(
        source=source,
        like=like,
        output=output,
        categories=categories,
        label_options=take(given, LABELS),
        **only(given, "overwrite"),
    )
    return run(
        request,
        given["vworld_key"] or os.environ.get("SARCOVER_VWORLD_KEY", ""),
        given["vworld_domain"] or os.environ.get("SARCOVER_VWORLD_DOMAIN"),
    )


@verb(VALIDATION, TUNING, SCENE, PRODUCT, LABELS, WORK, OVERWRITE)
def train(
    scenes: Scenes,
    labels: Labels,
    output: Output,
    preset: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="default, forest, boosting, unet, unet-paper, block-cnn, gamma-pixel, gamma-window, gamma-segments, "
            "fusion-early, fusion-middle or fusion-late.",
        ),
    ] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE.toml", help="A preset and settings, from a file.")] = None,
    start: Annotated[Path | None, Option(metavar="MODEL", help="A saved network to start from.")] = None,
    changes: Changes = None,
    report: Report = None,
    scores: PatchScores = None,
    force: Force = False,
    **given: Any,
) -> "Outcome":
    """Train a model, and measure it on held-out ground."""
    from sarcover.tasks.train import Train, run

    return run(
        Train(
            scenes=scenes,
            labels=labels,
            output=output,
            preset=preset,
            recipe=recipe,
            start=start,
            settings=_pairs("--set", changes),
            report=report,
            scores=scores,
            force=force,
            **_training(given),
        )
    )


@verb(SCENE, PRODUCT, WORK, OVERWRITE)
def predict(
    model: Annotated[Path, Argument(metavar="MODEL")],
    scene: Annotated[Path, Argument(metavar="SCENE")],
    output: Output,
    scores: Annotated[Path | None, Option(metavar="OUT.tif", help="Write each class's probability too.")] = None,
    trust: Annotated[
        Path | None, Option(metavar="OUT.tif", help="Write the confidence, and where not to trust the map.")
    ] = None,
    uncertain: Annotated[
        float | None, Option(metavar="P", help="Give no class to ground with less confidence than this, such as 0.6.")
    ] = None,
    zones: Annotated[
        Path | None, Option(metavar="FILE", help="Polygons, or a raster of ids: each gets one class.")
    ] = None,
    force: Force = False,
    **given: Any,
) -> "Outcome":
    """Map a scene or a vendor's product, as .tif, .csv or .gpkg."""
    from sarcover.tasks.predict import Predict, run

    return run(
        Predict(
            model=model,
            scene=scene,
            output=output,
            scores=scores,
            trust=trust,
            uncertain=uncertain,
            zones=zones,
            force=force,
            preparation=_preparation(given),
            scene_options=take(given, SCENE),
            **only(given, "overwrite"),
        )
    )


@verb(OVERWRITE)
def export(model: Annotated[Path, Argument(metavar="MODEL")], output: Output, **given: Any) -> "Outcome":
    """Write a trained network as .onnx, checked against torch."""
    from sarcover.tasks.export import Export, run

    return run(Export(model=model, output=output, **only(given, "overwrite")))


@verb(VALIDATION, TUNING, SCENE, PRODUCT, LABELS, WORK, OVERWRITE)
def compare(
    scenes: Scenes,
    labels: Labels,
    presets: Annotated[
        list[str] | None, Option("--preset", metavar="NAME", help="A preset. Repeat it for several.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=V1,V2", help="Try each value of a setting, or of legend. Join features with +."),
    ] = None,
    changes: Changes = None,
    zones: Annotated[Path | None, Option(metavar="FILE", help="Run gamma-segments over these zones too.")] = None,
    pool: Annotated[bool, Option("--pool", help="Train on the scenes together, in place of comparing them.")] = False,
    maps: Annotated[Path | None, Option(metavar="FOLDER", help="Write each run's held-out map and errors.")] = None,
    report: Report = None,
    scores: PatchScores = None,
    force: Force = False,
    **given: Any,
) -> "Outcome":
    """Test scenes, presets and settings on the same ground."""
    from sarcover.tasks.compare import Compare, run

    varied = {key: [value.strip() for value in values.split(",")] for key, values in _pairs("--vary", vary).items()}
    return run(
        Compare(
            scenes=scenes,
            labels=labels,
            presets=presets or ["default"],
            vary=varied,
            settings=_pairs("--set", changes),
            pool=pool,
            maps=maps,
            zones=zones,
            report=report,
            scores=scores,
            force=force,
            **_training(given),
        )
    )


def _preparation(given: dict[str, Any]) -> dict[str, Any]:
    chosen = {name: value for name, value in take(given, PRODUCT).items() if value is not False}
    return chosen | ({"denoise": False} if chosen.pop("no_denoise", False) else {})


def _training(given: dict[str, Any]) -> dict[str, Any]:
    minutes = TUNE_MINUTES if given["max_minutes"] is None else given["max_minutes"]
    return {
        "validation": take(given, VALIDATION) | {"tune_minutes": minutes if given["tune"] else 0},
        "scene_options": take(given, SCENE),
        "preparation": _preparation(given),
        "label_options": take(given, LABELS),
        **only(given, "seed", "overwrite", "epochs", "max_minutes", "patch_px"),
    }


def _pairs(flag: str, texts: list[str] | None) -> dict[str, str]:
    pairs = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value) or key in pairs:
            raise SettingError(f"{flag} {text} should be KEY=VALUE, such as trees=200, with each key given once.")
        pairs[key] = value
    return pairs

"""The report of a map, or of a model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sarcover.assess.accuracy import CLASS_MEASURES, Report
from sarcover.assess.comparison import HEADLINES
from sarcover.assess.detection import MEASURES
from sarcover.assess.report import detections
from sarcover.assess.report.curves import learning_curves
from sarcover.assess.report.methods import of_model
from sarcover.assess.report.plots import HEIGHT, WIDTH
from sarcover.assess.report.rendering import PICTURE_PX, render
from sarcover.assess.report.trust import Doubted, doubts_of, reliability
from sarcover.assess.zonal.summary import summarize
from sarcover.core.notes import without_notes
from sarcover.io.atomic import PathLike, write_text
from sarcover.labels.built_in import is_presence
from sarcover.models.model import Model
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Stack
from sarcover.rasters.trust import DoubtMap, rows_of
from sarcover.rasters.views import LIKELIHOOD_RAMP, png_address

MOST_PANELS = 6
MOST_MATRIX_CLASSES = 40
MOST_FEATURES = 48
SHARED = {
    "class_measures": CLASS_MEASURES,
    "headlines": HEADLINES,
    "most_matrix_classes": MOST_MATRIX_CLASSES,
    "most_features": MOST_FEATURES,
    "detections": detections,
    "detection_measures": MEASURES,
    "ramp": LIKELIHOOD_RAMP,
}


class Panel(NamedTuple):
    """One place in a report. The scene and the labels may be None.

    Without `doubts`, they are worked out if there is a scene and a model.
    """

    scene: Scene | None
    labels: ClassMap | None
    map: ClassMap
    doubts: DoubtMap | None = None


def write_report(
    path: PathLike,
    accuracy: Report | None,
    panels: Sequence[Panel],
    model: Model | None = None,
    notes: Sequence[str] = (),
    request: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write the report of a map, or of several that one model made. Labels and maps share a legend.

    With no panels, it is the report of the model alone.
    """
    legend = model.legend if model and not panels else panels[0].map.legend
    pictures, areas, labelled, doubted = [], [], np.zeros(len(legend), np.int64), Doubted()
    for number, (scene, labels, given, known) in enumerate(panels):
        classes = given.cached()
        doubts = doubted.add(known or doubts_of(classes, scene, model))
        with without_notes():
            areas.append(summarize(classes).zones[0]["classes"])
        labelled += labels.counts() if labels else 0
        if number < MOST_PANELS:
            pictures.append(
                {
                    "name": scene.name if scene else classes.name,
                    "grid": classes.grid,
                    "images": pictures_of(scene, Labels=labels, Map=classes),
                    "doubts": pictures_of(None, Doubts=doubts),
                }
            )
    in_hectares = all(entry["area_ha"] is not None for own in areas for entry in own)
    key = "area_ha" if in_hectares else "pixels"
    amounts = sum((np.array([entry[key] for entry in own]) for own in areas), np.zeros(len(legend)))
    simulated = bool(model and model.fitted.record.get("simulated")) or any(
        "simulated" in layer.tags
        for panel in panels
        for layer in (panel.map, panel.scene and panel.scene.raster)
        if layer
    )
    page = render(
        "map.html",
        bool(model and model.is_network),
        accuracy=accuracy if accuracy and accuracy.overall_accuracy is not None else None,
        split=accuracy.split if accuracy else "The accuracy was not measured.",
        legend=legend,
        presence=is_presence(legend),
        pictures=pictures,
        places=len(panels),
        in_hectares=in_hectares,
        extent=list(zip(legend, _shares(labelled), labelled.tolist(), _shares(amounts), amounts.tolist(), strict=True)),
        model=model and model.describe(),
        doubted=doubted.shares,
        doubt_rows=rows_of(doubted.shares) if doubted.shares else [],
        reliability=reliability(confidence)
        if (confidence := model and model.fitted.record.get("confidence"))
        else None,
        chart_size=(WIDTH, HEIGHT),
        methods=model and of_model(model, accuracy),
        histograms=_histograms(model) if model else [],
        curves=model and learning_curves(model.fitted.record.get("training")),
        block_rows=model and _block_rows(model, accuracy),
        simulated=simulated,
        notes=notes,
        request=request,
        **SHARED,
    )
    write_text(path, page, overwrite)


def pictures_of(scene: Scene | None, **maps: ClassMap | None) -> dict[str, str]:
    """A stack is shown sensor by sensor."""
    shown = {**(scene.sensors if isinstance(scene, Stack) else {"Scene": scene}), **maps}
    return {title: png_address(layer.picture(PICTURE_PX)) for title, layer in shown.items() if layer}


def _shares(amounts: np.ndarray) -> list[float]:
    return (amounts / (amounts.sum() or 1)).tolist()


def _block_rows(model: Model, accuracy: Report | None) -> list[tuple[Any, int, float | None]]:
    """For a block CNN: each class, its pure blocks, and the share of its held-out ones that were right."""
    recalls = {}
    if accuracy and accuracy.blocks is not None:
        recalls = {entry["id"]: entry["recall"] for entry in Report(accuracy.legend, accuracy.blocks, "").classes}
    counts = model.fitted.record.get("blocks", ())
    return [(entry, count, recalls.get(entry.id)) for entry, count in zip(model.legend, counts, strict=False)]


def _histograms(model: Model) -> list[dict[str, Any]]:
    """For each of the chief features, its range and each class's curve, of equal area, in a box of 200 by 100."""
    fitted, names, charts = model.fitted, model.feature_names, []
    for index in np.sort(np.argsort(-fitted.importance, kind="stable")[:MOST_FEATURES]):
        name, counts, (low, high) = names[index], fitted.histograms[index], fitted.histogram_ranges[index].tolist()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        # One class heaped in a single bin must not flatten all the others.
        top = min(shares.max(), 3 * np.median(shares.max(axis=1))) or 1
        x, heights = np.linspace(0, 200, shares.shape[1]), 100 - 97 * np.minimum(shares / top, 1)
        curves = [
            (fitted.legend.classes[position], " ".join(f"{a:.0f},{b:.0f}" for a, b in zip(x, y, strict=True)))
            for position, y in zip(fitted.classes, heights, strict=True)
        ]
        charts.append(
            {"name": name, "ticks": [f"{value:.3g}" for value in np.linspace(low, high, 3)], "curves": curves}
        )
    return charts

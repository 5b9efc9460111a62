"""The public names, as `import sarcover as sc` offers them."""

from sarcover.assess.accuracy import Report
from sarcover.assess.areas.drawing import sample
from sarcover.assess.areas.estimation import estimate
from sarcover.assess.areas.points import Sample
from sarcover.assess.areas.results import Estimate
from sarcover.assess.change.comparing import change
from sarcover.assess.change.result import Changes
from sarcover.assess.comparison import Comparison, compare
from sarcover.assess.confidence import calibrate
from sarcover.assess.evaluation import evaluate
from sarcover.assess.patch_output import write_patches
from sarcover.assess.report import Panel, write_comparison, write_report
from sarcover.assess.studies.heat import heat
from sarcover.assess.studies.leads import leads
from sarcover.assess.studies.vulnerability import vulnerability
from sarcover.assess.tuning import tune
from sarcover.assess.validation import cross_validate
from sarcover.assess.zonal.summary import Summary, summarize
from sarcover.core.errors import (
    CancelledError,
    InputError,
    LabelError,
    MismatchError,
    OutputError,
    SarcoverError,
    SettingError,
)
from sarcover.core.grid import Grid
from sarcover.core.legend import Legend
from sarcover.core.notes import collect_notes
from sarcover.core.window import Window
from sarcover.engine import Progress, running
from sarcover.features.sensors import compute_features
from sarcover.labels.categories import read_categories
from sarcover.labels.legends import read_legend
from sarcover.labels.maps import read_map
from sarcover.labels.reading import read_labels
from sarcover.labels.vworld import fetch_parcels
from sarcover.models.model import Model
from sarcover.preparation.stacking import stack
from sarcover.preparation.writing import prepare
from sarcover.radar.city import simulate_city
from sarcover.radar.fields import simulate_fields
from sarcover.rasters.classmap import ClassMap
from sarcover.rasters.optical import Optical
from sarcover.rasters.raster import Raster
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Stack
from sarcover.segments.joined import Segments, segment
from sarcover.sensors.image import read_scene
from sarcover.sensors.optical.reading import read_optical
from sarcover.sensors.products.finding import open_product
from sarcover.simulated.settlements import simulate_settlements

__all__ = [
    "CancelledError",
    "Changes",
    "ClassMap",
    "Comparison",
    "Estimate",
    "Grid",
    "InputError",
    "LabelError",
    "Legend",
    "MismatchError",
    "Model",
    "Optical",
    "OutputError",
    "Panel",
    "Progress",
    "Raster",
    "Report",
    "Sample",
    "SarcoverError",
    "Scene",
    "Segments",
    "SettingError",
    "Stack",
    "Summary",
    "Window",
    "calibrate",
    "change",
    "collect_notes",
    "compare",
    "compute_features",
    "cross_validate",
    "estimate",
    "evaluate",
    "fetch_parcels",
    "heat",
    "leads",
    "open_product",
    "prepare",
    "read_categories",
    "read_labels",
    "read_legend",
    "read_map",
    "read_optical",
    "read_scene",
    "running",
    "sample",
    "segment",
    "simulate_city",
    "simulate_fields",
    "simulate_settlements",
    "stack",
    "summarize",
    "tune",
    "vulnerability",
    "write_comparison",
    "write_patches",
    "write_report",
]

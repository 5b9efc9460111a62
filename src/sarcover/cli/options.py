"""Options that several verbs share, in groups."""

from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Group = tuple[Parameter, ...]
FILTERS = "lee-sigma (the default), refined-lee, lee, gamma-map, frost, boxcar, median or none."


def _option(name: str, kind: Any, flag: str, metavar: str | None, help: str, default: Any = None) -> Parameter:
    annotation = Annotated[kind, Option(flag, metavar=metavar, help=help, show_default=False)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _text(name: str, metavar: str, help: str) -> Parameter:
    return _option(name, str | None, "--" + name.replace("_", "-"), metavar, help)


def _flag(name: str, flag: str, help: str) -> Parameter:
    return _option(name, bool, flag, None, help, False)


SCENE: Group = (
    _text("units", "UNITS", "power, amplitude, db or picture. By default from the metadata or the values."),
    _text("looks", "L", "The equivalent number of looks. By default estimated."),
    _text("bands", "VV,VH", "Choose and order bands by name or number, or name them all."),
    _text("nodata", "VALUE|none", "The value that means missing, in place of the file's own."),
    _text("radar_band", "LETTER", "The radar's frequency band, such as C or X."),
)
PRODUCT: Group = (
    _option(
        "dem",
        list[str] | None,
        "--dem",
        "DEM|none",
        "Heights for a product in radar geometry: a file or a folder. Repeat it for tiles.",
    ),
    _text("dem_datum", "egm96|ellipsoid", "What the DEM's heights are above. By default the geoid."),
    _text("dem_gaps", "sea", "Take all ground that the DEM lacks as sea."),
    _text("aoi", "W,S,E,N|FILE", "The area, in degrees or as a vector or raster file."),
    _text("crs", "CRS", "The coordinate system of a prepared scene. By default the local UTM zone."),
    _text("resolution", "M", "The pixel size in metres. By default the product's own."),
    _option("like", Path | None, "--like", "SCENE", "Prepare onto this scene's grid."),
    _text("calibration", "KIND", "sigma0 (the default), beta0 or gamma0."),
    _text("speckle", "FILTER", FILTERS),
    _text("speckle_window", "PX", "By default 7, which lee-sigma and refined-lee always have."),
    _flag("no_denoise", "--no-denoise", "Keep Sentinel-1's thermal and border noise."),
    _flag("flatten", "--flatten", "Remove the brightness of slopes, which gives flattened gamma0."),
    _text("iceye_factor", "sigma0|beta0", "What an ICEYE COG's calibration factor gives. By default sigma0."),
)
LAYERS: Group = (_text("layers", "LIST", "Add bands: incidence, local-incidence, layover, shadow, or all."),)
ENCODING: Group = (_text("encoding", "NAME", "The code page of a CSV file or shapefile, such as cp1252."),)
CLASSES: Group = (
    _text(
        "legend",
        "NAME|FILE",
        "urban-atlas-7, urban-atlas-5, worldcover, korea-28, korea-4, openstreetmap, or a CSV legend or mapping.",
    ),
    _text("unlabelled", "VALUE|none", "The values that mean unlabelled, with commas between."),
    _text("field", "NAME", "The vector field that holds the classes, or that names the zones."),
    _text("layer", "NAME", "The vector layer."),
    *ENCODING,
)
LABELS: Group = (
    *CLASSES,
    _flag("presence", "--presence", "The shapes are class 1, and all other ground is class 0."),
    _text("labels_crs", "CRS", "The coordinate system of vector labels, such as EPSG:4326."),
)
VWORLD: Group = (
    _text("vworld_key", "KEY", "Your own key for the source vworld. By default SARCOVER_VWORLD_KEY."),
    _text("vworld_domain", "DOMAIN", "The domain that the key was registered for. By default SARCOVER_VWORLD_DOMAIN."),
)
FINENESS: Group = (_text("fineness", "F", "How fine segments are: 1 by default, and more for smaller ones."),)
FEATURES: Group = (
    _text("features", "LIST", "db, divergence and glcm (the default); mean, scales, segments."),
    _text("speckle", "FILTER", FILTERS),
    _text("divergence_window", "PX", "By default 15."),
    _text(
        "glcm_measures",
        "LIST",
        "energy, correlation, homogeneity, contrast and variance (the default); asm, entropy, dissimilarity, mean, "
        "maximum; or all.",
    ),
    _text("glcm_window", "PX", "By default 9."),
    _text("glcm_levels", "N", "By default 32."),
    _text("glcm_distance", "PX", "By default 1."),
    _text("glcm_binning", "KIND", "equal-count (the default) or equal-width."),
    _text("glcm_range", "LO,HI", "Fixed equal-width levels, in dB."),
    _text("mean_window", "PX", "By default 3."),
    _text("scales_px", "LIST", "Gaussian scales. By default 1,2,4,8,16."),
    *FINENESS,
)
FIELDS: Group = (
    _text("field_px", "N", "Fields: their mean size in pixels. By default 1200."),
    _flag("curved", "--curved", "Fields: curved edges."),
    _text("means", "LIST", "Fields: each class's mean power. By default 1,2,3,4,5,6."),
    _text("correlation", "R", "Fields: the correlation of neighbouring pixels' speckle. By default 0."),
    _text("training_share", "SHARE", "Fields: the share that is for training. By default 0.5."),
)
VALIDATION: Group = (
    _text("folds", "N|FILE", "Spatial folds: by default 5, or 4 for patches; 0 to skip the test; or polygons."),
    _text("split", "BY", "Hold out cells, sectors or whole scenes. By default auto."),
    _option(
        "gap_px",
        str | None,
        "--gap",
        "PX",
        "The gap between training and test ground. By default it suits the features.",
    ),
    _option(
        "test_area", Path | None, "--test-area", "FILE", "Polygons to test in, and never train in, in place of folds."
    ),
)
TUNING: Group = (
    _flag("tune", "--tune", "Search for the learner's settings on inner spatial folds."),
    _option(
        "max_minutes",
        float | None,
        "--max-minutes",
        "M",
        "The time for all of the networks, folds included, or for --tune, which by default takes 3.",
    ),
    _option("patch_px", int | None, "--patch", "PX", "The side of a network's crops, blocks or patches."),
    _option("epochs", int | None, "--epochs", "N", "A network's epochs. By default they suit the labels."),
)
WORK: Group = (
    _option("workers", int | None, "--workers", "N", "Threads. By default one for each core."),
    _option("block_px", int | None, "--block-size", "PX", "The side of a block. It changes no result."),
    _text("device", "DEVICE", "Where networks run: auto, cpu or cuda."),
    _option("seed", int | None, "--seed", "N", "The seed of all random draws. By default 0."),
)
SERVING: Group = (
    _option("port", int | None, "--port", "N", "By default 8000, or any free one if that is in use."),
    _text("host", "ADDRESS", "Where to listen. By default 127.0.0.1, which only this machine can reach."),
    _text("url", "URL", "The address that users type, such as https://maps.example.org behind a proxy."),
    _text("base_map", "URL|none", "A tile address with {z}, {x} and {y}. By default OpenStreetMap's."),
    _text("base_map_credit", "TEXT", "The credit that the base map's terms ask for."),
)
OVERWRITE: Group = (_flag("overwrite", "--overwrite", "Replace outputs that exist."),)
OUTPUT: Group = (_flag("as_json", "--json", "Print one JSON object."), _flag("quiet", "--quiet", "Show no progress."))


def take(given: dict[str, Any], group: Group) -> dict[str, Any]:
    """The options of a group that the user set."""
    return {entry.name: given[entry.name] for entry in group if given.get(entry.name) is not None}


def only(given: dict[str, Any], *names: str) -> dict[str, Any]:
    """Those of the named options that the user set."""
    return {name: given[name] for name in names if given[name] is not None}

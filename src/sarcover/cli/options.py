"""Options that several verbs share, in groups."""

from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Group = tuple[Parameter, ...]
FILTERS = "lee-sigma (the default), refined-lee, lee, gamma-map, frost, boxcar, median or none."


def option(name: str, kind: Any, flag: str, metavar: str | None, help: str, default: Any = None) -> Parameter:
    annotation = Annotated[kind, Option(flag, metavar=metavar, help=help, show_default=False)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def text_option(name: str, metavar: str, help: str) -> Parameter:
    return option(name, str | None, "--" + name.replace("_", "-"), metavar, help)


def flag_option(name: str, flag: str, help: str) -> Parameter:
    return option(name, bool, flag, None, help, False)


SCENE: Group = (
    text_option("units", "UNITS", "power, amplitude, db or picture. By default from the metadata or the values."),
    text_option("looks", "L", "The equivalent number of looks. By default estimated."),
    text_option("bands", "VV,VH", "Choose and order bands by name or number, or name them all."),
    text_option("nodata", "VALUE|none", "The value that means missing, in place of the file's own."),
    text_option("radar_band", "LETTER", "The radar's frequency band, such as C or X."),
)
PRODUCT: Group = (
    option(
        "dem",
        list[str] | None,
        "--dem",
        "DEM|none",
        "Heights for a product in radar geometry: a file or a folder. Repeat it for tiles.",
    ),
    text_option("dem_datum", "egm96|ellipsoid", "What the DEM's heights are above. By default the geoid."),
    text_option("dem_gaps", "sea", "Take all ground that the DEM lacks as sea."),
    text_option("aoi", "W,S,E,N|FILE", "The area, in degrees or as a vector or raster file."),
    text_option("crs", "CRS", "The coordinate system of a prepared scene. By default the local UTM zone."),
    text_option("resolution", "M", "The pixel size in metres. By default the product's own."),
    option("like", Path | None, "--like", "SCENE", "Prepare onto this scene's grid."),
    text_option("calibration", "KIND", "sigma0 (the default), beta0 or gamma0."),
    text_option("speckle", "FILTER", FILTERS),
    text_option("speckle_window", "PX", "By default 7, which lee-sigma and refined-lee always have."),
    flag_option("no_denoise", "--no-denoise", "Keep Sentinel-1's thermal and border noise."),
    flag_option("flatten", "--flatten", "Remove the brightness of slopes, which gives flattened gamma0."),
    text_option("iceye_factor", "sigma0|beta0", "What an ICEYE COG's calibration factor gives. By default sigma0."),
)
LAYERS: Group = (text_option("layers", "LIST", "Add bands: incidence, local-incidence, layover, shadow, or all."),)
ENCODING: Group = (text_option("encoding", "NAME", "The code page of a CSV file or shapefile, such as cp1252."),)
CLASSES: Group = (
    text_option(
        "legend",
        "NAME|FILE",
        "urban-atlas-7, urban-atlas-5, worldcover, korea-28, korea-4, openstreetmap, or a CSV legend or mapping.",
    ),
    text_option("unlabelled", "VALUE|none", "The values that mean unlabelled, with commas between."),
    text_option("field", "NAME", "The vector field that holds the classes, or that names the zones."),
    text_option("layer", "NAME", "The vector layer."),
    *ENCODING,
)
LABELS: Group = (
    *CLASSES,
    flag_option("presence", "--presence", "The shapes are class 1, and all other ground is class 0."),
    text_option("labels_crs", "CRS", "The coordinate system of vector labels, such as EPSG:4326."),
)
VWORLD: Group = (
    text_option("vworld_key", "KEY", "Your own key for the source vworld. By default SARCOVER_VWORLD_KEY."),
    text_option(
        "vworld_domain", "DOMAIN", "The domain that the key was registered for. By default SARCOVER_VWORLD_DOMAIN."
    ),
)
FINENESS: Group = (text_option("fineness", "F", "How fine segments are: 1 by default, and more for smaller ones."),)
FEATURES: Group = (
    text_option("features", "LIST", "db, divergence and glcm (the default); mean, scales, segments."),
    text_option("speckle", "FILTER", FILTERS),
    text_option("divergence_window", "PX", "By default 15."),
    text_option(
        "glcm_measures",
        "LIST",
        "energy, correlation, homogeneity, contrast and variance (the default); asm, entropy, dissimilarity, mean, "
        "maximum; or all.",
    ),
    text_option("glcm_window", "PX", "By default 9."),
    text_option("glcm_levels", "N", "By default 32."),
    text_option("glcm_distance", "PX", "By default 1."),
    text_option("glcm_binning", "KIND", "equal-count (the default) or equal-width."),
    text_option("glcm_range", "LO,HI", "Fixed equal-width levels, in dB."),
    text_option("mean_window", "PX", "By default 3."),
    text_option("scales_px", "LIST", "Gaussian scales. By default 1,2,4,8,16."),
    *FINENESS,
)
FIELDS: Group = (
    text_option("field_px", "N", "Fields: their mean size in pixels. By default 1200."),
    flag_option("curved", "--curved", "Fields: curved edges."),
    text_option("means", "LIST", "Fields: each class's mean power. By default 1,2,3,4,5,6."),
    text_option("correlation", "R", "Fields: the correlation of neighbouring pixels' speckle. By default 0."),
    text_option("training_share", "SHARE", "Fields: the share that is for training. By default 0.5."),
)
VALIDATION: Group = (
    text_option("folds", "N|FILE", "Spatial folds: by default 5, or 4 for patches; 0 to skip the test; or polygons."),
    text_option("split", "BY", "Hold out cells, sectors or whole scenes. By default auto."),
    option(
        "gap_px",
        str | None,
        "--gap",
        "PX",
        "The gap between training and test ground. By default it suits the features.",
    ),
    option(
        "test_area", Path | None, "--test-area", "FILE", "Polygons to test in, and never train in, in place of folds."
    ),
)
TUNING: Group = (
    flag_option("tune", "--tune", "Search for the learner's settings on inner spatial folds."),
    option(
        "max_minutes",
        float | None,
        "--max-minutes",
        "M",
        "The time for all of the networks, folds included, or for --tune, which by default takes 3.",
    ),
    option("patch_px", int | None, "--patch", "PX", "The side of a network's crops, blocks or patches."),
    option("epochs", int | None, "--epochs", "N", "A network's epochs. By default they suit the labels."),
)
WORK: Group = (
    option("workers", int | None, "--workers", "N", "Threads. By default one for each core."),
    option("block_px", int | None, "--block-size", "PX", "The side of a block. It changes no result."),
    text_option("device", "DEVICE", "Where networks run: auto, cpu or cuda."),
    option("seed", int | None, "--seed", "N", "The seed of all random draws. By default 0."),
)
SERVING: Group = (
    option("port", int | None, "--port", "N", "By default 8000, or any free one if that is in use."),
    text_option("host", "ADDRESS", "Where to listen. By default 127.0.0.1, which only this machine can reach."),
    text_option("url", "URL", "The address that users type, such as https://maps.example.org behind a proxy."),
    text_option("base_map", "URL|none", "A tile address with {z}, {x} and {y}. By default OpenStreetMap's."),
    text_option("base_map_credit", "TEXT", "The credit that the base map's terms ask for."),
)
OVERWRITE: Group = (flag_option("overwrite", "--overwrite", "Replace outputs that exist."),)
OUTPUT: Group = (
    flag_option("as_json", "--json", "Print one JSON object."),
    flag_option("quiet", "--quiet", "Show no progress."),
)


def take(given: dict[str, Any], group: Group) -> dict[str, Any]:
    """The options of a group that the user set."""
    return {entry.name: given[entry.name] for entry in group if given.get(entry.name) is not None}


def only(given: dict[str, Any], *names: str) -> dict[str, Any]:
    """Those of the named options that the user set."""
    return {name: given[name] for name in names if given[name] is not None}

"""The command line's options, as questions in a form. An answer is a choice or a plain value, and never a path."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from sarcover.core.errors import SettingError


class Asked(NamedTuple):
    """An answer must be among the `choices`, or match the `pattern`."""

    about: str
    title: str
    help: str
    choices: Mapping[str, str] = {}
    pattern: str = ".*"
    advanced: bool = True


_ENCODINGS = {
    "utf-8-sig": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "utf-16": "Unicode (UTF-16)",
}
_NUMBER = r"[-+\u2212]?\d+([.,]\d+)?([eE][-+]?\d+)?"

# By the name of the option that each stands for.
QUESTIONS = {
    "sensor": Asked(
        "image",
        "Kind of image",
        "Radar is grey and grainy. An optical image is like a photograph, often with infrared bands too.",
        {
            "sar": "Radar",
            "optical": "Optical, with a few bands (multispectral)",
            "hyperspectral": "Optical, with very many bands (hyperspectral)",
            "temperature": "Landsat surface temperature",
        },
        advanced=False,
    ),
    "units": Asked(
        "image",
        "Kind of values",
        "How the file stores the strength of the radar's echo. If the preview looks washed out or nearly black, try "
        "another.",
        {
            "power": "Power (small decimals)",
            "amplitude": "Amplitude (usually whole numbers)",
            "db": "Decibels (mostly negative)",
            "picture": "An ordinary picture",
        },
        advanced=False,
    ),
    "nodata": Asked(
        "image",
        "Missing value",
        "The number that marks ground with no measurement, or “none”.",
        pattern=f"{_NUMBER}|(?i:none|nan)",
    ),
    "bands": Asked("image", "Bands to use", "The file's layers to use, by name or number, with commas between."),
    "looks": Asked(
        "image",
        "Looks",
        "How many measurements were averaged in each pixel. Fewer make a grainier image.",
        pattern=_NUMBER,
    ),
    "dem": Asked(
        "product",
        "Heights of the ground",
        "Radar displaces hills, and a file of heights (a DEM) puts them back. Without one, only flat ground lands in "
        "the right place.",
        {"none": "The ground is flat: go on without heights"},
        advanced=False,
    ),
    "aoi": Asked(
        "product",
        "Area",
        "West, south, east and north in degrees, such as 12.4, 41.8, 12.6, 42.0. A smaller area is much quicker.",
        pattern=r"(?!.*\.\.)[-+\u2212\d.,;°()\[\] ]*\d[-+\u2212\d.,;°()\[\] ]*",
        advanced=False,
    ),
    "resolution": Asked(
        "product", "Pixel size", "In metres. Larger pixels are less grainy, and quicker.", pattern=f"{_NUMBER} ?m?"
    ),
    "crs": Asked("product", "Map projection", "As a code, such as EPSG:32633.", pattern=r"(?i:epsg:)?\d{4,6}"),
    "speckle": Asked(
        "product",
        "Smoothing",
        "Radar images are grainy, which is called speckle. Scenes for one model should all be smoothed alike.",
        {
            "lee-sigma": "Keep edges and bright points (Lee sigma)",
            "refined-lee": "Keep edges (Refined Lee)",
            "lee": "Lee",
            "gamma-map": "Gamma-MAP",
            "frost": "Frost",
            "boxcar": "Plain mean",
            "median": "Median",
            "none": "None",
        },
    ),
    "flatten": Asked(
        "product",
        "Slopes",
        "Slopes that face the radar look brighter. In hills, evening them out helps.",
        {"true": "Even out their brightness"},
    ),
    "calibration": Asked(
        "product",
        "Calibration",
        "Which area the echo is measured against. Scenes for one model should all be alike.",
        {"sigma0": "The ground (sigma0)", "gamma0": "Across the beam (gamma0)", "beta0": "Along the beam (beta0)"},
    ),
    "denoise": Asked(
        "product", "Instrument noise", "The radar's own noise brightens calm water.", {"false": "Leave it in"}
    ),
    "dem_datum": Asked(
        "product",
        "Heights are above",
        "Most files of heights are above sea level.",
        {"egm96": "Sea level", "ellipsoid": "The ellipsoid, as GPS gives them"},
    ),
    "dem_gaps": Asked(
        "product", "Ground with no heights", "Files of heights often leave out the sea.", {"sea": "Take it as sea"}
    ),
    "iceye_factor": Asked(
        "product",
        "ICEYE's factor",
        "Only for ICEYE's newer format, whose documents disagree on what its calibration gives.",
        {"sigma0": "sigma0", "beta0": "beta0"},
    ),
    "layer": Asked(
        "labels", "Layer", "The file holds several layers of shapes. Choose the one to use.", advanced=False
    ),
    "field": Asked("labels", "Class field", "The column that says what each shape is.", advanced=False),
    "legend": Asked(
        "labels",
        "Legend",
        "If the labels use the codes of a known scheme, it names and colours the classes. You can also add a table "
        "of your own.",
        {
            "urban-atlas-7": "Urban Atlas, in seven classes",
            "urban-atlas-5": "Urban Atlas, in five classes",
            "worldcover": "ESA WorldCover",
            "korea-28": "Korea's land register, in its 28 categories",
            "korea-4": "Korea's land register, in four classes",
            "openstreetmap": "OpenStreetMap, in broad classes",
        },
        advanced=False,
    ),
    "unlabelled": Asked(
        "labels",
        "Unlabelled value",
        "The value that means “not labelled”, or several with commas between. Type “none” if every value is a class.",
        advanced=False,
    ),
    "presence": Asked(
        "labels",
        "One class only",
        "For labels that mark just one thing, such as water.",
        {"true": "The shapes are one class, and all other ground is another"},
    ),
    "encoding": Asked(
        "labels", "Language of the text", "Choose it if names look garbled, or cannot be read.", _ENCODINGS
    ),
    "labels_crs": Asked(
        "labels",
        "Coordinate system",
        "Of the shapes, as a code such as EPSG:4326, if the file has none or a wrong one.",
        pattern=r"(?i:epsg:)?\d{4,6}",
    ),
    "corrected": Asked(
        "labels",
        "This is a model's map",
        "A model's own guesses cannot show how right a model is, so they are learnt from but never tested on.",
        {"true": "I have checked and corrected it: test on it too"},
        advanced=False,
    ),
    "anchor": Asked(
        "labels",
        "When the image is moved",
        "Labels that were drawn on this image should move with it. Those from a map or a survey should not.",
        {"ground": "The labels stay on the ground", "image": "The labels move with the image"},
    ),
}


def checked(answers: Mapping[str, str], about: str) -> dict[str, Any]:
    """The answers about one thing that were given, as options."""
    if unknown := [key for key in answers if key not in QUESTIONS]:
        raise SettingError(f"There is no question {unknown[0]!r}.")
    options = {key: text.strip() for key, text in answers.items() if text.strip() and QUESTIONS[key].about == about}
    for key, text in options.items():
        asked = QUESTIONS[key]
        if not (text in asked.choices if asked.choices else re.fullmatch(asked.pattern, text)):
            raise SettingError(f"--{key.replace('_', '-')} cannot be {text!r}. {asked.help}")
        if asked.pattern.startswith(_NUMBER):
            if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
                raise SettingError(
                    f"--{key} cannot be {text!r}, whose comma is unclear. Write it with a point or none."
                )
            options[key] = text.replace(",", ".").replace("\u2212", "-")
        elif key.endswith("crs"):
            options[key] = f"EPSG:{text.rpartition(':')[2]}"
    return options

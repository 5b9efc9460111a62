"""How a product is to be prepared."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from sarcover.core.settings import Settings, any_case
from sarcover.radar.speckle import LEE_SIGMA, WINDOW_PX, check_window, filter_name

LAYERS = "layover", "shadow", "incidence", "local_incidence"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_FOUR_NUMBERS = "it should be a file, or four numbers, west, south, east and north, such as 12.4,41.8,12.6,42.0"


class Preparation(Settings):
    """`aoi` is west, south, east and north in degrees, or a file. `resolution` is in metres."""

    dem: Literal["none"] | tuple[Path, ...] | None = None
    dem_datum: Literal["egm96", "ellipsoid"] | None = None
    dem_gaps: Literal["sea"] | None = None
    aoi: tuple[float, float, float, float] | Path | None = None
    crs: str | None = None
    resolution: float | None = Field(None, ge=0.01, le=10_000)
    like: Path | None = None
    calibration: Literal["sigma0", "beta0", "gamma0"] | None = None
    denoise: bool = True
    speckle: Annotated[str, AfterValidator(filter_name)] = LEE_SIGMA
    speckle_window: int = WINDOW_PX
    flatten: bool = False
    layers: tuple[str, ...] = ()
    iceye_factor: Literal["sigma0", "beta0"] | None = None

    @field_validator("dem", mode="before")
    @classmethod
    def _paths(cls, value: Any) -> Any:
        paths = [value] if isinstance(value, str | os.PathLike) else value
        nones = [str(path).strip().lower() == "none" for path in paths or ()]
        if any(nones) and not all(nones):
            raise ValueError("it should be either files or none")
        return "none" if any(nones) else paths or None

    _any_case = field_validator("dem_datum", "dem_gaps", "calibration", "iceye_factor", mode="before")(any_case)

    @field_validator("crs", mode="before")
    @classmethod
    def _text(cls, value: Any) -> Any:
        return value if value is None else f"EPSG:{value}" if str(value).isdecimal() else str(value)

    @field_validator("resolution", mode="before")
    @classmethod
    def _metres(cls, value: Any) -> Any:
        return value.strip().removesuffix("m").strip() if isinstance(value, str) else value

    @field_validator("aoi", mode="before")
    @classmethod
    def _box(cls, value: Any) -> Any:
        if isinstance(value, str) and not os.path.exists(value):  # noqa: PTH110 (Path raises on a long text)
            typed = value.replace("\N{MINUS SIGN}", "-").replace("°", "").strip(" []()\t\n,;")
            decimal_commas = ";" in typed or (len(typed.split()) == 4 and not re.search(r"\.|,\s|\s,", typed))
            parts = re.split(r"\s*[,;]\s*|\s+", typed.replace(",", ".") if decimal_commas else typed)
            if all(re.fullmatch(_NUMBER, part) for part in parts):
                value = parts
            elif len(parts) >= 4 and not Path(value).suffix[1:].isalpha():
                raise ValueError(_FOUR_NUMBERS)
        if value is None or isinstance(value, str | os.PathLike):
            return value
        if len(box := tuple(map(float, value))) != 4:
            raise ValueError(_FOUR_NUMBERS)
        west, south, east, north = box
        if not (-90 <= south < north <= 90 and max(abs(west), abs(east)) <= 360):
            raise ValueError("it should be west, south, east and north in degrees, with south less than north")
        if not 0 < (east - west) % 360 <= 180:
            raise ValueError("west should be less than east, unless the area crosses the antimeridian")
        return box

    @field_validator("layers", mode="before")
    @classmethod
    def _chosen(cls, value: Any) -> tuple[str, ...]:
        parts = re.split(r"\s*,\s*", value.strip()) if isinstance(value, str) else value
        names = {re.sub("[- ]", "_", str(part).lower()) for part in parts}
        if not names <= {*LAYERS, "all"}:
            raise ValueError(f"choose from {', '.join(LAYERS)}, or all")
        return tuple(name for name in LAYERS if names & {name, "all"})

    @model_validator(mode="after")
    def _consistent(self) -> "Preparation":
        check_window(self.speckle, self.speckle_window)
        if self.like and (self.aoi or self.crs or self.resolution):
            raise ValueError(
                "--like sets the area, the CRS and the resolution, so it takes no --aoi, --crs or --resolution"
            )
        if self.flatten and self.calibration not in (None, "gamma0"):
            raise ValueError(f"--flatten gives gamma0, so it cannot go with --calibration {self.calibration}")
        if self.dem == "none" and self.follows_slopes:
            raise ValueError("--flatten, and every layer but incidence, need a DEM. Give one in place of --dem none")
        return self

    @property
    def follows_slopes(self) -> bool:
        return self.flatten or bool(set(self.layers) - {"incidence"})

    @property
    def quantity(self) -> str:
        return "flattened gamma0" if self.flatten else self.calibration or "sigma0"

    @property
    def inputs(self) -> list[Path]:
        """The files that it names."""
        dem = self.dem if isinstance(self.dem, tuple) else ()
        return [path for path in (*dem, self.aoi, self.like) if isinstance(path, Path)]

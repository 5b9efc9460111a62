"""Which features to work out, and how."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from sarcover.core.settings import Settings
from sarcover.radar.speckle import LEE_SIGMA, WINDOW_PX, filter_name
from sarcover.rasters.scene import Scene
from sarcover.segments.lattice import FINENESS_LIMITS, Segmentation, segmentation_of

PAPER_GROUPS = "db", "divergence", "glcm"
GROUPS = (*PAPER_GROUPS, "mean", "scales", "segments")
LEAST_GAP_PX = 8
PAPER_MEASURES = "energy", "correlation", "homogeneity", "contrast", "variance"
MEASURES = (*PAPER_MEASURES, "asm", "entropy", "dissimilarity", "mean", "maximum")


class Features(Settings):
    """The defaults are those of the urban study. `glcm_range` is in dB, and implies equal-width levels.

    `sensors` are those of a stack to use, by default all. A cube gives this many principal `components`.
    """

    features: tuple[str, ...] = PAPER_GROUPS
    speckle: Annotated[str, AfterValidator(filter_name)] = LEE_SIGMA
    divergence_window: int = Field(15, ge=3, le=101)
    glcm_measures: tuple[str, ...] = PAPER_MEASURES
    glcm_window: int = Field(9, ge=3, le=41)
    glcm_levels: int = Field(32, ge=2, le=256)
    glcm_distance: int = Field(1, ge=1)
    glcm_binning: Literal["equal-count", "equal-width"] = "equal-count"
    glcm_range: tuple[float, float] | None = None
    mean_window: int = Field(3, ge=1, le=255)
    scales_px: tuple[Annotated[float, Field(ge=0.5, le=64)], ...] = Field((1, 2, 4, 8, 16), min_length=1, max_length=16)
    fineness: float = Field(1, ge=FINENESS_LIMITS[0], le=FINENESS_LIMITS[1])
    largest_segment_px: int = Field(16_384, ge=64)
    sensors: tuple[str, ...] = ()
    components: int = Field(16, ge=1, le=256)

    @field_validator("sensors", mode="before")
    @classmethod
    def _named(cls, value: Any) -> Any:
        names = re.findall(r"[^,+\s]+", value) if isinstance(value, str) else value
        return () if names in (None, ["all"]) else names

    @field_validator("scales_px", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return re.split(r"[,+\s]+", value.strip()) if isinstance(value, str) else value

    @field_validator("features", "glcm_measures", mode="before")
    @classmethod
    def _choose(cls, value: Any, info: ValidationInfo) -> tuple[str, ...]:
        known = GROUPS if info.field_name == "features" else MEASURES
        parts = re.split(r"[,+\s]+", value.strip()) if isinstance(value, str) else value
        names = [str(name).strip().lower() for name in parts] if isinstance(parts, list | tuple) else []
        if names == ["all"]:
            return known
        if not names or not set(names) <= set(known):
            raise ValueError(f"choose from {', '.join(known)}, or all")
        return tuple(dict.fromkeys(names))

    @field_validator("divergence_window", "glcm_window")
    @classmethod
    def _odd(cls, value: int) -> int:
        if value % 2 == 0:
            raise ValueError("a window needs a centre, so it should be odd")
        return value

    @field_validator("glcm_range", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        ends = re.split("[,:]", value) if isinstance(value, str) else value
        if isinstance(ends, list | tuple) and len(ends) != 2:
            raise ValueError("it should be two numbers in dB, such as -25,0")
        return ends

    @model_validator(mode="after")
    def _consistent(self) -> "Features":
        if self.glcm_distance >= self.glcm_window:
            raise ValueError(
                f"glcm_distance ({self.glcm_distance}) should be less than glcm_window ({self.glcm_window})"
            )
        if self.glcm_range and self.glcm_range[0] >= self.glcm_range[1]:
            raise ValueError(f"glcm_range {self.glcm_range} should run from low to high")
        return self

    @property
    def texture_groups(self) -> list[str]:
        return [group for group in self.features if group in PAPER_GROUPS]

    @property
    def texture_reach_px(self) -> int:
        """How far from a pixel another one can change its dB, divergence or GLCM."""
        filtered = WINDOW_PX // 2 if self.speckle != "none" else 0
        reach = {"db": filtered, "divergence": self.divergence_window // 2, "glcm": filtered + self.glcm_window // 2}
        return max((reach[group] for group in self.texture_groups), default=0)

    @property
    def gap_px(self) -> int:
        """How far to keep training from test ground.

        Windows with edges are kept from meeting at all. A Gaussian has none, so one and a half of the widest is taken.
        """
        gaps = {"mean": self.mean_window // 2 * 2, "scales": round(1.5 * max(self.scales_px))}
        return max(LEAST_GAP_PX, 2 * self.texture_reach_px, *(gaps.get(group, 0) for group in self.features))

    def segmentation(self, scene: Scene) -> Segmentation:
        return segmentation_of(scene, self.fineness, self.largest_segment_px)

"""What every kind of label file has in common, before its codes are given a legend."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import field_validator

from sarcover.core.grid import Grid
from sarcover.core.legend import Code, Legend, as_code
from sarcover.core.settings import Settings
from sarcover.io.tables import check_encoding
from sarcover.rasters.classmap import ClassMap


class LabelOptions(Settings):
    """What the user knows better than the label file does. `legend` is a name, a path or a Legend.

    What a file marks as accepted predictions is left unlabelled, unless `predicted`, since it is no ground to test on.
    """

    field: str | None = None
    layer: str | None = None
    legend: Any = None
    unlabelled: Literal["none"] | tuple[int | str, ...] | None = None
    presence: bool = False
    encoding: str | None = None
    labels_crs: str | None = None
    predicted: bool = False

    @field_validator("unlabelled", mode="before")
    @classmethod
    def _codes(cls, value: Any) -> Any:
        if value is None or str(value).strip().lower() == "none":
            return value and "none"
        parts = value if isinstance(value, list | tuple) else str(value).split(",")
        return tuple(code for part in parts if (code := as_code(part)) is not None)

    @field_validator("encoding")
    @classmethod
    def _known(cls, value: str | None) -> str | None:
        check_encoding(value)
        return value


class Source(ABC):
    """A label file on a scene's grid.

    `amounts` says how much there is of each code, in `unit`. `legend` is the file's own, if it has one.
    `declared` is false for a raster that does not say which of its values means unlabelled.
    `in_own_terms` says that the codes are already the legend's ids, as they are for colours.
    """

    name: str
    grid: Grid
    amounts: dict[Code, int]
    unit: str
    legend: Legend | None = None
    declared: bool = True
    has_negatives: bool = False
    in_own_terms: bool = False
    has_legend_tag: bool = False
    has_predictions: bool = False

    @abstractmethod
    def to_map(self, legend: Legend, positions: Mapping[Code, int]) -> ClassMap:
        """The labels, given the position in the legend of each code that is a class."""

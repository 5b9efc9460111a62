"""Values in XML metadata. One that is absent raises a KeyError with its path."""

from xml.etree.ElementTree import Element

import numpy as np


def text(element: Element, path: str) -> str:
    if not (found := (element.findtext(path) or "").strip()):
        raise KeyError(path.removeprefix(".//"))
    return found


def numbers(element: Element, path: str) -> np.ndarray:
    values = np.array(text(element, path).split(), float)
    if not np.isfinite(values).all():
        raise ValueError(f"its {path} is not finite")
    return values


def number(element: Element, path: str) -> float:
    return numbers(element, path).item()


def every(element: Element, path: str) -> list[Element]:
    if not (found := element.findall(path)):
        raise KeyError(path.removeprefix(".//"))
    return found


def table(elements: list[Element], *paths: str) -> np.ndarray:
    """A row for each element, and a column for each path."""
    return np.array([[number(element, path) for path in paths] for element in elements])

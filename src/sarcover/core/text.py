"""Figures and tables as plain text."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest


def figure(value: float | None, digits: int = 3) -> str:
    return "n/a" if value is None else f"{value:,.{digits}f}"


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns: figures to the right, text to the left."""
    columns = []
    for cells in zip_longest(header, *rows, fillvalue=""):
        texts = [str(cell) for cell in cells]
        widths = [sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text) for text in texts]
        numeric = any(re.fullmatch(r"-?[\d,.]+%?", text) for text in texts[1:]) and cells[0] not in ("Class", "Zone")
        widest = max(widths)
        pads = [" " * (widest - width) for width in widths]
        columns.append([pad + text if numeric else text + pad for pad, text in zip(pads, texts, strict=True)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))

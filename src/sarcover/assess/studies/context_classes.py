"""Which neighbourhoods a context layer calls highly vulnerable, and which it calls low."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from sarcover.assess.zonal.zones import find_field
from sarcover.core.errors import InputError, SettingError, listing
from sarcover.core.notes import note
from sarcover.io.tables import BLANK_WORDS

HIGH, LOW, OTHER = range(3)
_SUBJECT = r"(?:vulnerab\w*)"
_WORDS = {HIGH: "high|higher|alta|alto|elevada|elevado", LOW: "low|lower|baja|bajo|baixa|baixo"}
_FLAGS = {HIGH: ("1", "true", "yes", "si", "sim"), LOW: ("0", "false", "no", "nao")}


class ContextClasses(NamedTuple):
    """A field, its values for high and for low, and each neighbourhood's HIGH, LOW or OTHER."""

    field: str
    high: list[str]
    low: list[str]
    codes: np.ndarray


def context_classes(frame: Any, name: str, field: str | None, high: Any, low: Any) -> ContextClasses | None:
    """None where no field has two classes. `high` and `low` may each list several values, with commas between."""
    keys = [find_field(frame, name, field)] if field else [key for key in frame.columns if key != frame.geometry.name]
    columns = {
        key: [_plain(value) for value in frame[key].astype(object).where(frame[key].notna(), "")] for key in keys
    }
    held = {key: sorted(set(values) - {""}) for key, values in columns.items()}
    fitting = {key: sides for key in keys if (sides := _sides(held[key], high, low))}
    if len(fitting) == 1:
        ((key, (highs, lows)),) = fitting.items()
        if not (field and high is not None and low is not None):
            note(
                f"In the field {key} of {name}, {listing(map(repr, highs))} was taken as high and "
                f"{listing(map(repr, lows))} as low."
            )
        codes = [HIGH if value in highs else LOW if value in lows else OTHER for value in columns[key]]
        return ContextClasses(str(key), highs, lows, np.array(codes))
    candidates = list(fitting) or [
        key for key in keys if field or len(held[key]) == 2 or high is not None or low is not None
    ]
    offered = "; ".join(f"{key} ({listing(held[key], 6)})" for key in candidates[:12]) or "none"
    if fitting:
        raise InputError(f"Several fields of {name} could hold the two classes: {offered}. Choose one with --field.")
    if high is not None or low is not None:
        given = " and ".join(f"--{side} {value}" for side, value in (("high", high), ("low", low)) if value is not None)
        raise SettingError(
            f"{given} does not pick two classes in {name}. Its fields and values: {offered}. "
            "Give --field, and a different one of its values for each of --high and --low."
        )
    if candidates:
        raise InputError(f"{name} does not say which class is high: {offered}. Give --field, --high and --low.")
    note(
        f"No field of {name} has two classes, so there is no ROC curve. --field, --high and --low name them. "
        f"Its fields: {listing(keys, 20) or 'none'}."
    )
    return None


def _sides(held: list[str], high: Any, low: Any) -> tuple[list[str], list[str]] | None:
    """A field's values for high and for low, if it has both."""
    highs, lows = (_chosen(held, given) for given in (high, low))
    if high is None and low is None:
        highs, lows = ([value for value in held if _means(value, side, len(held) == 2)] for side in (HIGH, LOW))
        # With "very high" about, leaving it out of "high" would be a guess.
        if any(re.search(rf"\b({_WORDS[HIGH]}|{_WORDS[LOW]})\b", value) for value in set(held) - {*highs, *lows}):
            return None
    elif len(held) == 2 and (high is None or low is None):
        rest = [value for value in held if value not in highs + lows]
        highs, lows = rest if high is None else highs, rest if low is None else lows
    return (highs, lows) if highs and lows and not set(highs) & set(lows) and {*highs, *lows} <= set(held) else None


def _chosen(held: list[str], given: Any) -> list[str]:
    if given is None or _plain(given) in held:
        return [] if given is None else [_plain(given)]
    return [_plain(part) for part in (given if isinstance(given, list | tuple) else str(given).split(","))]


def _means(value: str, side: int, alone: bool) -> bool:
    """Flags such as 1 and 0 say so only when they are `alone`, and not in a run of numbers."""
    return bool(re.fullmatch(rf"{_SUBJECT}? ?({_WORDS[side]}) ?{_SUBJECT}?", value)) or (
        alone and value in _FLAGS[side]
    )


def _plain(value: Any) -> str:
    """Without case, accents and stray spaces, and with 1.0 as 1."""
    letters = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", str(value))))
    text = " ".join(re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", letters.casefold()).split())
    return "" if text in BLANK_WORDS else re.sub(r"^(-?\d+)\.0+$", r"\1", text)

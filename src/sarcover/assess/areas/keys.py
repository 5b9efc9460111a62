"""A point's record of how it was drawn, as one word.

It travels in the point's own row, so it survives sorting, deleting and any change of format, and a spreadsheet cannot
round it. It is scrambled, so that whoever names the classes cannot see which points the map puts together. That is a
blindfold and no secret: anyone can read it with this module.
"""

import base64
import hashlib
import struct
from typing import NamedTuple

from sarcover.core.legend import fold

_LAYOUT, _PREFIX, _CHECK_BYTES = struct.Struct("<Hffdd?iH"), "k1", 7


class Key(NamedTuple):
    """`total_ha` is that of all the strata. If `on_earth`, x and y are degrees, and else the map's own coordinates.

    Each key also holds one line of the map's legend, in turn, so that answers that are numbers keep their meaning
    for a map that numbers the same names otherwise.
    """

    stratum: int
    stratum_ha: float
    total_ha: float
    x: float
    y: float
    on_earth: bool
    class_id: int = 0
    name_mark: int = 0

    def __str__(self) -> str:
        record = _LAYOUT.pack(*self)
        return _PREFIX + base64.b32encode((check := _check(record)) + _masked(record, check)).decode().lower()

    @classmethod
    def parse(cls, text: object) -> "Key | None":
        """None for anything but a whole key."""
        word = str(text).strip().lower()
        try:
            packed = base64.b32decode(word.removeprefix(_PREFIX), casefold=True)
        except ValueError:
            return None
        check, record = packed[:_CHECK_BYTES], _masked(packed[_CHECK_BYTES:], packed[:_CHECK_BYTES])
        return cls(*_LAYOUT.unpack(record)) if len(record) == _LAYOUT.size and _check(record) == check else None


def name_mark(name: str) -> int:
    return int.from_bytes(_check(str(fold(name)).encode())[:2]) or 1


def _check(record: bytes) -> bytes:
    return hashlib.shake_128(record).digest(_CHECK_BYTES)


def _masked(record: bytes, check: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(record, hashlib.shake_128(check).digest(len(record)), strict=True))

"""Small OpenStreetMap extracts, drawn in the base grid's pixels, as XML or as PBF."""

import struct
import zlib
from itertools import pairwise
from xml.sax.saxutils import quoteattr

import numpy as np

from tests.labels.helpers import GRID


class Extract:
    def __init__(self):
        self.nodes, self.ways, self.relations = [], [], []

    def line(self, *points, **tags):
        """A way through (row, column) points. Returns its id."""
        ids = {}
        for point in dict.fromkeys(points):
            self.nodes.append(np.ravel(GRID.to_world(*np.array(point, float)[:, None], "OGC:CRS84")).tolist())
            ids[point] = len(self.nodes)
        self.ways.append(([ids[point] for point in points], tags))
        return len(self.ways)

    def box(self, row, col, bottom, right, **tags):
        return self.line((row, col), (row, right), (bottom, right), (bottom, col), (row, col), **tags)

    def ring(self, outer, inner, **tags):
        self.relations.append(({"outer": self.box(*outer), "inner": self.box(*inner)}, tags | {"type": "multipolygon"}))

    def write(self, path):
        path.write_bytes(self._pbf() if path.suffix == ".pbf" else self.xml().encode())
        return path

    def xml(self, sign=""):
        """An editor gives new objects negative ids, which is the `sign` "-"."""

        def element(kind, id, inner, tags):
            tagged = "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())
            return f'<{kind} id="{sign}{id}">{"".join(inner)}{tagged}</{kind}>'

        lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<osm version="0.6">']
        lines += [f'<node id="{sign}{id}" lon="{x:.7f}" lat="{y:.7f}"/>' for id, (x, y) in enumerate(self.nodes, 1)]
        for id, (nodes, tags) in enumerate(self.ways, 1):
            lines.append(element("way", id, (f'<nd ref="{sign}{node}"/>' for node in nodes), tags))
        for id, (ways, tags) in enumerate(self.relations, 1):
            members = (f'<member type="way" ref="{sign}{way}" role="{role}"/>' for role, way in ways.items())
            lines.append(element("relation", id, members, tags))
        return "\n".join([*lines, "</osm>"])

    def _pbf(self):
        strings = {"": 0}

        def indices(texts):
            return _packed(strings.setdefault(text, len(strings)) for text in texts)

        def tagged(id, tags):
            return _varint(8) + _varint(id) + _field(2, indices(tags)) + _field(3, indices(tags.values()))

        x, y = np.rint(np.array(self.nodes).T * 1e7).astype(int).tolist()
        nodes = _field(2, _field(1, _deltas(range(1, len(x) + 1))) + _field(8, _deltas(y)) + _field(9, _deltas(x)))
        ways = b"".join(
            _field(3, tagged(id, tags) + _field(8, _deltas(refs))) for id, (refs, tags) in enumerate(self.ways, 1)
        )
        relations = b"".join(
            _field(
                4,
                tagged(id, tags) + _field(8, indices(parts)) + _field(9, _deltas(parts.values())) + _field(10, b"\1\1"),
            )
            for id, (parts, tags) in enumerate(self.relations, 1)
        )
        table = _field(1, b"".join(_field(1, text.encode()) for text in strings))
        header = _blob("OSMHeader", _field(4, b"OsmSchema-V0.6") + _field(4, b"DenseNodes"))
        return header + b"".join(_blob("OSMData", table + _field(2, part)) for part in (nodes, ways, relations) if part)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _packed(numbers):
    return b"".join(map(_varint, numbers))


def _deltas(numbers):
    return _packed((b - a) << 1 ^ (b - a) >> 63 for a, b in pairwise([0, *numbers]))


def _field(number, content):
    """An empty list is left out, but the empty string that begins a table of strings is not."""
    return _varint(number << 3 | 2) + _varint(len(content)) + content if content or number == 1 else b""


def _blob(kind, content):
    blob = _varint(16) + _varint(len(content)) + _field(3, zlib.compress(content))
    header = _field(1, kind.encode()) + _varint(24) + _varint(len(blob))
    return struct.pack(">I", len(header)) + header + blob

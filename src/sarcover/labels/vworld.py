"""The parcels under a scene, from V-World, the service that publishes Korea's land register."""

import json
import math
import os
import re
import time
from collections import deque
from http.client import HTTPException
from threading import Event
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode
from urllib.request import HTTPRedirectHandler, build_opener

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from sarcover import engine
from sarcover.core.errors import InputError, LabelError, SettingError
from sarcover.core.grid import LONLAT, Grid

NAME = "V-World"
URL = "https://api.vworld.kr/req/data"
MOST_KM2 = 1000
MOST_REQUESTS = 2000
MOST_BYTES = 2**30
ANSWER_BYTES = 64 * 2**20
TIMEOUT_S = 60.0
# The pause before each further try.
PAUSES_S = 1.0, 4.0

_PAGE = 1000
# The service takes a box of up to 10 km2. One that it refuses all the same is quartered, down to the least side.
_SIDE_KM, _LEAST_SIDE_KM = 3.0, 0.25
_KM_PER_DEGREE = 111.2
# South Korea and its islands, roughly, without the Japanese coast and Tsushima.
_KOREA = shapely.Polygon(
    [
        (124.5, 38.1),
        (126.6, 38.1),
        (128.4, 38.7),
        (132.0, 37.6),
        (132.0, 37.0),
        (129.3, 34.9),
        (126.9, 33.0),
        (124.9, 33),
    ]
)
_REMEDIES = {
    "INVALID_KEY": "Check the key.",
    "INCORRECT_KEY": "A key works only with the domain that it was registered for. Give that with --vworld-domain.",
    "UNAVAILABLE_KEY": "The key has lapsed, or does not cover the data API. Renew it at vworld.kr.",
    "OVER_REQUEST_LIMIT": "The key's requests for the day are used up. Try again tomorrow.",
}
_SMALLER = "Cut the scene to a smaller area, or use the register's files in place of the service."

Box = tuple[float, float, float, float]


def fetch_parcels(grid: Grid, key: str, domain: str | None = None) -> Any:
    """A GeoDataFrame of the parcels on and just round the grid, with `pnu` and the lot number `jibun`.

    `domain` is the one that the key was registered for, if any. SARCOVER_VWORLD_URL replaces the address.
    """
    import geopandas

    boxes = deque(_boxes(grid))
    service, started, done = _Service(key, domain), time.monotonic(), 0
    # A parcel comes again with each box that it meets, and one in several parts has the same number for each.
    parcels: dict[tuple[str, bytes], str | None] = {}
    while boxes:
        box, page, pages = boxes.popleft(), 0, 1
        while page < pages:
            engine.current().report("Fetching parcels", done, done + len(boxes) + 1, started)
            service.require_room(pages - page + len(boxes))
            page += 1
            try:
                found, pages = service.page(box, page)
            except _TooWideError:
                boxes.extend(_quarters(box))
                break
            parcels |= found
        done += 1
    engine.current().report("Fetching parcels", done, done, started)
    if not parcels:
        raise LabelError(f"{NAME} has no parcels under the scene. Check that the scene lies on land in South Korea.")
    columns = {"pnu": [number for number, _ in parcels], "jibun": list(parcels.values())}
    frame = geopandas.GeoDataFrame(columns, geometry=shapely.from_wkb([wkb for _, wkb in parcels]), crs="EPSG:4326")
    frame.attrs["name"] = NAME
    return frame


def _boxes(grid: Grid) -> list[Box]:
    """Boxes in degrees, each within the service's limit, that cover the grid's part of Korea."""
    if not grid.pixel_size_m:
        raise LabelError(f"{NAME} needs the scene's place on the ground, and it has none. Georeference the scene.")
    outline = np.column_stack(grid.to_world(*grid.outline(), LONLAT))
    footprint = shapely.multipoints(outline[np.isfinite(outline).all(axis=1)]).convex_hull.intersection(_KOREA)
    if not footprint.area:
        lon, lat = outline.mean(axis=0)
        raise LabelError(
            f"{NAME} covers only South Korea, and the scene lies at longitude {lon:.2f}, latitude {lat:.2f}. "
            "Use another source of labels."
        )
    west, south, east, north = footprint.bounds
    km_east = _KM_PER_DEGREE * math.cos(math.radians(south))
    if (area_km2 := footprint.area * km_east * _KM_PER_DEGREE) > MOST_KM2:
        raise LabelError(f"The scene covers {area_km2:,.0f} km² of Korea, and the limit is {MOST_KM2:,}. {_SMALLER}")
    across, up = math.ceil((east - west) * km_east / _SIDE_KM), math.ceil((north - south) * _KM_PER_DEGREE / _SIDE_KM)
    return [box for box in _cut(footprint.bounds, across, up) if footprint.intersects(shapely.box(*box))]


def _cut(box: Box, across: int, up: int) -> list[Box]:
    x, y = np.linspace(box[0], box[2], across + 1).tolist(), np.linspace(box[1], box[3], up + 1).tolist()
    return [(x[i], y[j], x[i + 1], y[j + 1]) for j in range(up) for i in range(across)]


def _quarters(box: Box) -> list[Box]:
    if max(box[2] - box[0], box[3] - box[1]) * _KM_PER_DEGREE < 2 * _LEAST_SIDE_KM:
        raise InputError(f"{NAME} refuses even a very small area as out of range. Try again later.")
    return _cut(box, 2, 2)


class _TooWideError(Exception):
    pass


class _PassingError(Exception):
    """A failure that another try may not meet."""


class _NoRedirects(HTTPRedirectHandler):
    """The key is in the address, and must go to no other host."""

    def redirect_request(self, *_: Any) -> None:
        return None


class _Service:
    """Requests, and their budget. No error leaves here with the address, or with a cause that might hold it."""

    def __init__(self, key: str, domain: str | None) -> None:
        self.key, self.domain = key.strip(), (domain or "").strip()
        self.url = os.environ.get("SARCOVER_VWORLD_URL") or URL
        self.opener, self.requests, self.bytes = build_opener(_NoRedirects), 0, 0
        if not self.key:
            raise SettingError(f"{NAME} needs your own key, from vworld.kr. Give --vworld-key, or SARCOVER_VWORLD_KEY.")
        if not self.url.startswith(("http://", "https://")):
            raise SettingError("SARCOVER_VWORLD_URL must begin with https:// or http://.")

    def require_room(self, requests: int) -> None:
        if self.requests + requests > MOST_REQUESTS:
            raise LabelError(f"The scene's parcels need more than {MOST_REQUESTS:,} requests to {NAME}. {_SMALLER}")

    def page(self, box: Box, page: int) -> tuple[dict[tuple[str, bytes], str | None], int]:
        """The lot number of each parcel, by its number and shape, and how many pages the box has."""
        query = {
            "service": "data",
            "request": "GetFeature",
            "data": "LP_PA_CBND_BUBUN",
            "geomFilter": "BOX({:.7f},{:.7f},{:.7f},{:.7f})".format(*box),
            "crs": "EPSG:4326",
            "format": "json",
            "size": _PAGE,
            "page": page,
            "key": self.key,
        } | ({"domain": self.domain} if self.domain else {})
        for pause_s in (0, *PAUSES_S):
            _wait(pause_s)
            try:
                return self._parsed(self._get(f"{self.url}?{urlencode(query)}"))
            except _PassingError as error:
                cause = self._quoted(error)
        raise InputError(
            f"{NAME} failed {len(PAUSES_S) + 1} times ({cause}). Check the connection, or try again later."
        )

    def _get(self, address: str) -> bytes:
        self.requests += 1
        body, deadline = bytearray(), time.monotonic() + TIMEOUT_S
        try:
            with self.opener.open(address, timeout=TIMEOUT_S) as answer:
                while part := answer.read1(2**16):
                    engine.current().check()
                    body += part
                    self.bytes += len(part)
                    if len(body) > ANSWER_BYTES or self.bytes > MOST_BYTES:
                        raise LabelError(f"{NAME} sent more data than sarcover takes at once. {_SMALLER}")
                    if time.monotonic() > deadline:
                        raise TimeoutError("timed out")
        except HTTPError as error:
            error.close()
            if error.code >= 500 or error.code in (408, 429):
                raise _PassingError(f"HTTP status {error.code}") from None
            raise InputError(f"{NAME} answered with HTTP status {error.code}. Try again later.") from None
        except (OSError, HTTPException, ValueError) as error:
            raise _PassingError(getattr(error, "reason", error)) from None
        return bytes(body)

    def _parsed(self, body: bytes) -> tuple[dict[tuple[str, bytes], str | None], int]:
        try:
            answer = json.loads(body, strict=False)["response"]
            if answer["status"] == "NOT_FOUND":
                return {}, 0
            if answer["status"] != "OK":
                raise self._refusal(str(answer["error"]["code"]), answer["error"].get("text", ""))
            parcels = {
                (str(entry["properties"].get("pnu")), shape(entry["geometry"]).wkb): entry["properties"].get("jibun")
                for entry in answer["result"]["featureCollection"]["features"]
                if entry["geometry"]
            }
            return parcels, int(answer["page"]["total"])
        except (ValueError, LookupError, TypeError, AttributeError, ShapelyError):
            raise _PassingError("its answer was not a list of parcels") from None

    def _refusal(self, code: str, text: object) -> Exception:
        """Errors come with HTTP status 200."""
        if code == "INVALID_RANGE":
            return _TooWideError()
        if code in ("SYSTEM_ERROR", "UNKNOWN_ERROR"):
            return _PassingError(code)
        said = self._quoted(f"{code}: {text}")
        return InputError(f"{NAME} refused the request ({said}). {_REMEDIES.get(code, 'Try again later.')}")

    def _quoted(self, text: object) -> str:
        """Another's words, which may repeat the key."""
        pattern = "|".join(re.escape(spelling) for spelling in (quote_plus(self.key), self.key))
        return re.sub(pattern, "…", str(text), flags=re.IGNORECASE)[:200].rstrip(". ")


def _wait(seconds: float) -> None:
    work = engine.current()
    (work.cancel or Event()).wait(seconds)
    work.check()

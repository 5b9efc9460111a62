"""A stand-in for V-World's data service, on this machine."""

import json
import math
import os
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import geopandas
import shapely
from affine import Affine

import sarcover as sc

KEY = "0A1B2C3D-TEST-4E5F-A6B7-C8D9E0F1A2B3"
# 64 pixels of 10 m near Daejeon, in the register's own coordinate system.
KOREAN_GRID = sc.Grid(64, 64, Affine(10, 0, 230_000, 0, -10, 420_000), "EPSG:5186")


def parcel_stripes(*lots, grid=KOREAN_GRID):
    """Parcels in upright stripes of equal width, with lot numbers such as "74-40답"."""
    width = grid.width / len(lots)
    corners = [((i * width, 0), ((i + 1) * width, grid.height)) for i in range(len(lots))]
    shapes = [shapely.box(*(grid.transform @ first), *(grid.transform @ last)) for first, last in corners]
    numbers = [f"302001010010{index:03}0000" for index in range(len(lots))]
    return geopandas.GeoDataFrame({"pnu": numbers, "jibun": lots}, geometry=shapes, crs=grid.crs.to_wkt())


def error(code, text=""):
    return {"response": {"status": "ERROR", "error": {"level": "2", "code": code, "text": text}}}


@dataclass
class Service:
    """`requests` holds each query so far. `mishaps` are the next answers: a dict, bytes, a status, or None for none."""

    parcels: geopandas.GeoDataFrame
    key: str = KEY
    domain: str | None = None
    most_km2: float = 10
    page_size: int = 1000
    mishaps: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    url: str = ""

    def answer(self, query):
        self.requests.append(query)
        if self.mishaps:
            return self.mishaps.pop(0)
        if query.get("key") != self.key:
            return error("INVALID_KEY", f"등록되지 않은 인증키입니다: {query.get('key')}")
        if self.domain and query.get("domain") != self.domain:
            return error("INCORRECT_KEY", "인증키 정보가 올바르지 않습니다.")
        if (query["request"], query["data"], query["crs"]) != ("GetFeature", "LP_PA_CBND_BUBUN", "EPSG:4326"):
            return error("INVALID_TYPE")
        west, south, east, north = box = [float(text) for text in re.findall(r"[-\d.]+", query["geomFilter"])]
        if (east - west) * math.cos(math.radians(south)) * (north - south) * 111.32**2 > self.most_km2:
            return error("INVALID_RANGE")
        found = self.parcels[self.parcels.intersects(shapely.box(*box))]
        if found.empty:
            return {"response": {"status": "NOT_FOUND"}}
        size, page = min(int(query["size"]), self.page_size), int(query["page"])
        features = json.loads(found.iloc[(page - 1) * size : page * size].to_json())
        pages = {"total": str(math.ceil(len(found) / size)), "current": str(page), "size": str(size)}
        return {"response": {"status": "OK", "page": pages, "result": {"featureCollection": features}}}


@contextmanager
def vworld_mock(parcels, **settings):
    """Serve a GeoDataFrame with `pnu` and `jibun`, and point SARCOVER_VWORLD_URL at it. Gives the `Service`."""
    service, closing = Service(parcels.to_crs("EPSG:4326"), **settings), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = service.answer(dict(parse_qsl(urlsplit(self.path).query)))
            if answer is None:
                closing.wait()
                return
            body = answer if isinstance(answer, bytes) else json.dumps(answer, ensure_ascii=False).encode()
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(body)))
            if answer == 302:
                self.send_header("Location", service.url)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}/req/data"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with patch.dict(os.environ, SARCOVER_VWORLD_URL=service.url, no_proxy="127.0.0.1"):
                yield service
        finally:
            closing.set()
            server.shutdown()

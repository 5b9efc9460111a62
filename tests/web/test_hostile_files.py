"""Uploads that try to have another file or host read, or to take more than their share.

A canary is a file that the test makes outside the workspace. Each refusal has a twin that passes.
"""

import json
import pickle
import shutil
import sqlite3
import struct
import threading
import zipfile
import zlib
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import h5py
import numpy as np
import pytest
import rasterio

from sarcover.io.archive import read_archive, write_archive
from sarcover.workspace import limits
from tests.models.test_saved import damage
from tests.products import made
from tests.products.flight import Flight
from tests.samples import CRS, TRANSFORM, base_power, half_polygons, read_raster, write_raster
from tests.web.client import wait_for

BRIGHT, WORD = 7777, "canary-word"
FLIGHT = Flight(shape=(140, 200))
FLAT = {"dem": "none", "speckle": "none", "denoise": "false"}


@pytest.fixture
def canary(tmp_path):
    return write_raster(tmp_path / "canary.tif", np.full((64, 64), BRIGHT, np.uint16))


@pytest.fixture
def vector_canary(tmp_path):
    half_polygons(**{"class": [WORD, WORD + "2"]}).to_file(tmp_path / "canary.gpkg", layer="canary")
    return tmp_path / "canary.gpkg"


@pytest.fixture
def listener():
    """A host of the test's own, which records what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}", asked
        host.shutdown()


def raster_vrt(source, height=64, width=64):
    return (
        f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}"><VRTRasterBand dataType="UInt16" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename><SourceBand>1</SourceBand></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )


def vector_vrt(source):
    layer = f'<OGRVRTLayer name="canary"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
    return f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def refusal(owner, server, answers=None, **files):
    """Why these files cannot be added. Nothing is left of the try but the uploads."""
    before = set((server.folder / "store").iterdir())
    job = owner.failed("POST", "/scenes", {"files": owner.files(**files), "answers": answers or {}})
    assert owner.ok("GET", "/scenes", params={"owner": "me"})["total"] == 0
    assert set((server.folder / "store").iterdir()) <= before
    wait_for(lambda: not any((server.folder / "scratch").iterdir()))
    assert not any(text in json.dumps(job) for text in (WORD, str(server.folder)))
    return job["error"]


def stored_power(owner, server, tmp_path, **form):
    """A scene's pixels at full size and in each overview, as exported, and its thumbnail."""
    scene = owner.ok("GET", "/scenes/" + owner.done("POST", "/scenes", form)["scene_id"])
    (tmp_path / "out.tif").write_bytes(
        owner.ok("GET", owner.done("POST", f"/scenes/{scene['id']}/exports")["download"])
    )
    with rasterio.open(tmp_path / "out.tif") as file:
        return file.read(), file.read(out_shape=(file.count, 16, 16)), owner.image(scene["picture"] + "&size=16")


@pytest.mark.parametrize("role", ["image", "labels", "dem"])
def test_a_vrt_named_tif(owner, server, tmp_path, canary, base_scene, role):
    (bait := tmp_path / "bait.tif").write_text(raster_vrt(canary))
    assert read_raster(bait)[0, 0] == BRIGHT
    files = {
        "image": {"image": bait},
        "labels": {"image": base_scene, "labels": bait},
        "dem": {"image": made.zipped(made.sentinel1(tmp_path, FLIGHT)), "dem": [bait]},
    }
    assert "Cannot read bait.tif as a raster" in refusal(owner, server, **files[role])


@pytest.mark.parametrize("remote", [False, True])
def test_an_overview_file_tag(owner, server, tmp_path, listener, remote):
    address, asked = listener
    small = write_raster(tmp_path / "canary.tif", np.full((16, 16), BRIGHT, np.float32))
    bait, folder = write_raster(tmp_path / "bait.tif", base_power()), made.sentinel1(tmp_path, FLIGHT, {"VV": 200})
    for path in bait, *folder.glob("measurement/*"):
        with rasterio.open(path, "r+") as file:
            file.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=f"/vsicurl/{address}/a.tif" if remote else str(small))
    if not remote:
        with rasterio.open(bait) as file:
            assert file.read(1, out_shape=(16, 16)).max() == BRIGHT
    for image in bait, made.zipped(folder):
        assert "names another file" in refusal(owner, server, FLAT, image=image)
    assert asked == []


def test_sidecars_links_and_parent_names_in_a_safe_zip_change_nothing(owner, server, tmp_path, canary):
    folder = made.sentinel1(tmp_path, FLIGHT, {"VV": 200})
    plain = made.zipped(folder, tmp_path / "plain.zip")
    (image,) = folder.glob("measurement/*")
    for ending, shape in (".ovr", (70, 100)), (".msk", FLIGHT.shape):
        image.with_name(image.name + ending).write_text(raster_vrt(canary, *shape))
    image.with_name(image.name + ".aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Scale>9</Scale></PAMRasterBand></PAMDataset>'
    )
    bait = made.zipped(folder, tmp_path / "bait.zip")
    with zipfile.ZipFile(bait, "a") as archive:
        archive.writestr("../" * 12 + str(tmp_path / "escaped.txt").lstrip("/"), "out")
        link = zipfile.ZipInfo(f"{folder.name}/preview")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, str(tmp_path))
        archive.writestr(f"{folder.name}/preview/escaped.txt", "out")
    found, expected = (
        stored_power(owner, server, tmp_path, files=owner.files(image=path), answers=FLAT) for path in (bait, plain)
    )
    assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(found, expected, strict=True))
    assert not (tmp_path / "escaped.txt").exists()


def test_a_vrt_or_an_entity_inside_a_safe_zip(owner, server, tmp_path, canary):
    folder = made.sentinel1(tmp_path, FLIGHT, {"VV": 200})
    (image,), manifest = folder.glob("measurement/*"), folder / "manifest.safe"
    pixels = image.read_bytes()
    image.write_text(raster_vrt(canary, *FLIGHT.shape))
    assert "Cannot read" in refusal(owner, server, FLAT, image=made.zipped(folder))
    image.write_bytes(pixels)
    (tmp_path / "canary.txt").write_text(WORD)
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "canary.txt").as_uri()}">]>'
    declared += manifest.read_text().replace("22", "&e;")
    for encoding in "utf-8", "utf-16":
        manifest.write_text(declared, encoding)
        assert "XML entities" in refusal(owner, server, FLAT, image=made.zipped(folder))


@pytest.mark.parametrize("trick", ["storage", "link", "virtual"])
def test_hdf5_that_lies_in_another_file(owner, server, tmp_path, trick):
    plain = made.cosmo(tmp_path, np.full((64, 64), 100))
    source = shutil.copy(plain, tmp_path / "canary.h5")
    np.full((64, 64), BRIGHT, ">u2").tofile(tmp_path / "canary.raw")
    with h5py.File(bait := shutil.copy(plain, tmp_path / "bait.h5"), "r+") as file:
        attributes = dict(file["S01/SBI"].attrs)
        del file["S01/SBI"]
        if trick == "link":
            file["S01/SBI"] = h5py.ExternalLink(str(source), "S01/SBI")
        elif trick == "storage":
            file.create_dataset("S01/SBI", (64, 64), ">u2", external=str(tmp_path / "canary.raw")).attrs.update(
                attributes
            )
        else:
            layout = h5py.VirtualLayout((64, 64), ">u2")
            layout[:] = h5py.VirtualSource(str(source), "S01/SBI", (64, 64))
            file.create_virtual_dataset("S01/SBI", layout).attrs.update(attributes)
    assert "bait" in refusal(owner, server, image=bait)
    assert owner.add_scene(plain)["mission"]


@pytest.mark.parametrize(
    "name",
    [
        "a.gpkg",
        "a.geojson",
        "a.kml",
        "a.fgb",
        "a.kmz",
        "a.zip",
        "in.zip/a.shp",
        "in.zip/a.gpkg",
        "in.zip/a.kml",
        "in.zip/a.gml",
    ],
)
def test_a_vrt_named_as_shapes(owner, server, tmp_path, base_scene, vector_canary, name):
    outer, _, inner = name.partition("/")
    bait = zip_of(tmp_path / outer, {inner: vector_vrt(vector_canary)}) if inner else tmp_path / outer
    if not inner:
        bait.write_text(vector_vrt(vector_canary))
    assert outer in refusal(owner, server, image=base_scene, labels=bait)
    assert WORD not in json.dumps(owner.failed("POST", "/zones/imports", {"upload_id": owner.upload(bait)}))


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".kml", ".fgb", ".shp.zip"])
def test_honest_shapes_pass(owner, tmp_path, base_scene, suffix):
    frame = half_polygons(Name=["water", "town"]).to_crs(4326)
    frame.to_file(path := tmp_path / f"labels{suffix}", **({"driver": "KML"} if suffix == ".kml" else {}))
    assert [entry["name"] for entry in owner.preview(image=base_scene, labels=path)["labels"]["classes"]] == [
        "town",
        "water",
    ]


def test_a_geopackage_with_a_window_on_another_file(owner, server, tmp_path, base_scene, base_labels):
    (tmp_path / "canary.csv").write_text(f"name\n{WORD}\n")
    with closing(sqlite3.connect(bait := shutil.copy(base_labels, tmp_path / "bait.gpkg"))) as db, db:
        statement = f"CREATE /**/ VIRTUAL TABLE w USING VirtualText('{tmp_path / 'canary.csv'}', 'UTF-8', 1)"
        db.execute("PRAGMA writable_schema=ON")
        db.execute("INSERT INTO sqlite_master VALUES ('table', 'w', 'w', 0, ?)", [statement])
    assert "drawn from elsewhere" in refusal(owner, server, image=base_scene, labels=bait)


def test_no_host_is_asked_for_anything(owner, server, tmp_path, base_scene, listener):
    address, asked = listener
    document = json.loads(half_polygons().to_crs(4326).to_json())
    linked = json.dumps(document | {"CRS": {"Type": "Link", "properties": {"href": f"{address}/crs", "type": "proj4"}}})
    (tmp_path / "a.geojson").write_text(linked.replace("CRS", "\\u0043RS"))
    (tmp_path / "a.kml").write_text(f'<!DOCTYPE k [<!ENTITY e SYSTEM "{address}/entity">]><kml>&e;</kml>')
    (tmp_path / "b.kml").write_text(
        f"<kml><NetworkLink><Link><href>{address}/more.kml</href></Link></NetworkLink></kml>"
    )
    (tmp_path / "a.tif").write_text(raster_vrt(f"/vsicurl/{address}/a.tif"))
    (tmp_path / "b.tif").write_text(f"<GDAL_WMTS><GetCapabilitiesUrl>{address}/wmts</GetCapabilitiesUrl></GDAL_WMTS>")
    (tmp_path / "a.json").write_text(
        json.dumps({"type": "gdal_streamed_alg", "command_line": f"gdal vector pipeline read {address}/a.json"})
    )
    zip_of(tmp_path / "a.zip", {"a.geojson": linked})
    for name in "a.geojson", "a.kml", "b.kml", "a.tif", "b.tif", "a.json", "a.zip":
        refusal(owner, server, image=base_scene, labels=tmp_path / name)
    assert asked == []


def test_a_coordinate_system_cannot_name_a_file(owner, server, tmp_path, base_scene):
    half_polygons().set_crs(
        f"+proj=utm +zone=34 +ellps=GRS80 +nadgrids={tmp_path}/canary.gsb", allow_override=True
    ).to_file(tmp_path / "a.gpkg")
    assert "names another file" in refusal(owner, server, image=base_scene, labels=tmp_path / "a.gpkg")


def test_an_answer_is_never_a_path(owner, server, tmp_path, base_scene, base_labels, vector_canary, canary):
    (legend := tmp_path / "legend.csv").write_text(f"id,name\n1,{WORD}\n2,b\n")
    product = made.zipped(made.sentinel1(tmp_path, FLIGHT))
    for key, path in ("legend", legend), ("labels_crs", f"+init={legend}:a"):
        assert "cannot be" in refusal(owner, server, {key: str(path)}, image=base_scene, labels=base_labels)
    for key, path in ("aoi", vector_canary), ("dem", canary), ("crs", canary):
        assert "cannot be" in refusal(owner, server, FLAT | {key: str(path)}, image=product)
    assert "no question" in refusal(owner, server, {"like": str(canary)}, image=product)


def sparse(path, height, width, count=1):
    profile = {
        "tiled": True,
        "sparse_ok": True,
        "bigtiff": "yes",
        "blockxsize": 4096,
        "blockysize": 4096,
        "interleave": "band",
    }
    with rasterio.open(path, "w", "GTiff", width, height, count, CRS, TRANSFORM, "uint8", **profile):
        return path


def test_an_image_past_a_limit(owner, server, tmp_path, base_scene):
    assert "50,001 x 50,000 pixels" in refusal(owner, server, image=sparse(tmp_path / "a.tif", 50_001, 50_000))
    assert "a side" in refusal(owner, server, image=base_scene, labels=sparse(tmp_path / "a.tif", 1, 10**6))
    assert "65 bands" in refusal(owner, server, {"sensor": "sar"}, image=sparse(tmp_path / "a.tif", 8, 8, 65))
    assert owner.preview(image=sparse(tmp_path / "a.tif", 40_000, 40_000))["image"]["height"] == 40_000


def test_a_picture_past_the_limit_is_refused_by_its_header_alone(owner, server, tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 0, 0, 0, 0)
    chunks = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header)) + struct.pack(">I", 9) + b"IDAT"
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks + bytes(13))
    assert "90,000 x 90,000 pixels" in refusal(owner, server, image=tmp_path / "a.png")


def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(owner, server, tmp_path, base_scene):
    many = zip_of(tmp_path / "many.zip", dict.fromkeys(map(str, range(limits.ZIP_MEMBERS + 1)), ""))
    assert "20,000" in refusal(owner, server, image=many)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.gpkg", "small")
        archive.filelist[0].file_size = 2**40
    assert "1,024.0 GB" in refusal(owner, server, image=tmp_path / "bomb.zip")
    assert "1,024.0 GB" in refusal(owner, server, image=base_scene, labels=tmp_path / "bomb.zip")


def test_a_member_that_holds_more_than_it_declares(owner, server, tmp_path):
    folder = made.sentinel1(tmp_path, FLIGHT, {"VV": 200})
    (image,) = folder.glob("measurement/*")
    honest = image.stat().st_size
    with image.open("ab") as file:
        file.write(bytes(2**26))
    bait = made.zipped(folder)
    bait.write_bytes(bait.read_bytes().replace(struct.pack("<I", honest + 2**26), struct.pack("<I", honest)))
    assert "damaged zip" in refusal(owner, server, FLAT, image=bait)


def test_too_many_classes_or_corners(owner, server, tmp_path, base_scene):
    many = write_raster(tmp_path / "many.tif", (np.arange(64 * 64).reshape(64, 64) % 256 + 1).astype(np.uint16))
    assert "256 classes" in refusal(owner, server, image=base_scene, labels=many)
    turn = np.linspace(0, 2 * np.pi, limits.ZONE_VERTICES + 1)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]).round(9).tolist()
    assert "corners" in owner.refused(
        413, "POST", "/zones", {"name": "a", "zones": [{"name": "a", "polygons": [[ring]]}]}
    )
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    assert (
        "corners"
        in owner.failed("POST", "/zones/imports", {"upload_id": owner.upload(tmp_path / "a.geojson")})["error"]
    )


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("kind", ["pickle", "cycle", "feature", "record"])
def test_a_model_is_json_and_checked_arrays(owner, tmp_path, base_model, kind):
    document, arrays = read_archive(base_model)
    damage(document, arrays, kind)
    if kind == "record":
        document["record"]["training"] = {"history": 7}
    write_archive(bait := tmp_path / "bait.sarcover", document, arrays, False)
    if kind == "pickle":
        bait.write_bytes(pickle.dumps(Marker(tmp_path / "ran")))
    assert "bait.sarcover" in owner.failed("POST", "/models/imports", {"upload_id": owner.upload(bait)})["error"]
    assert not (tmp_path / "ran").exists()
    assert owner.ok("GET", "/models", params={"owner": "me"})["total"] == 0

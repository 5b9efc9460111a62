"""Optical uploads and their other files, which try to have another file or host read, or to take too much."""

import io
import json
import tarfile

import h5py
import numpy as np
import pytest
import rasterio

from sarcover.workspace import limits
from tests.samples import CRS, TRANSFORM, write_raster
from tests.web.places import envi, optical, reflectance
from tests.web.test_hostile_files import BRIGHT, canary, listener, raster_vrt, refusal, stored_power, zip_of  # noqa: F401

GRID_FILE = 'PROJCS["a",GEOGCS["b",DATUM["c",SPHEROID["d",6378137,298.257]],PRIMEM["e",0],UNIT["degree",0.0174532925199433]],PROJECTION["Mercator_1SP"],UNIT["metre",1],EXTENSION["PROJ4","+proj=merc +ellps=WGS84 +nadgrids={}"]]'  # noqa: E501


def test_a_stack_is_no_upload_under_any_name(owner, server, tmp_path, canary):  # noqa: F811
    text = json.dumps(
        {"format": "sarcover-stack", "version": 1, "sensors": {"sar": {"kind": "sar", "files": [str(canary)]}}}
    )
    (tmp_path / "stack.json").write_text(text)
    assert "cannot be used as the image" in owner.refused(
        422, "POST", "/scenes", {"files": owner.files(image=tmp_path / "stack.json")}
    )
    for name, cause in (
        ("stack.tif", "Cannot read stack.tif"),
        ("stack", "no kind of image"),
        ("stack.h5", "Cannot use stack.h5: "),
    ):
        (tmp_path / name).write_text(text)
        assert cause in refusal(owner, server, image=tmp_path / name)
    assert "no product" in refusal(owner, server, image=zip_of(tmp_path / "a.zip", {"stack.json": text}))


def test_an_envi_header_and_the_files_beside_it_name_nothing(owner, server, tmp_path, canary, listener):  # noqa: F811
    address, asked = listener
    lines = (
        f"data file = {canary}\ndem file = /vsicurl/{address}/a\ndescription = {{a\nbands = 1\n}}\nfile type = TIFF\n"
    )
    data, header = envi(tmp_path / "cube.img", lines)
    (aux := tmp_path / "cube.img.aux.xml").write_text(
        f'<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{canary}</MDI></Metadata></PAMDataset>'
    )
    files = owner.files(image=data, beside=[aux])
    files["beside"].append(owner.upload(header, "../../cube.hdr"))
    full, small, _ = stored_power(owner, server, tmp_path, files=files)
    assert ((full == reflectance()).all(), small.max() < 1, asked) == (True, True, [])
    assert not list(server.folder.rglob("cube*"))


def test_envi_that_is_something_else_or_too_much(owner, server, tmp_path, canary):  # noqa: F811
    for lines, cause in (
        ("file compression = 1", "compressed"),
        ("header offset = -64", "no whole number"),
        ("lines = 100000\nsamples = 100000", "cube.img"),
        ("x" * 2**20, "no ENVI header"),
        (f"coordinate system string = {{{GRID_FILE.format(canary)}}}", "names another file"),
    ):
        data, header = envi(tmp_path / "cube.img", lines + "\n")
        assert cause in refusal(owner, server, image=data, beside=[header]), lines[:40]
    data.write_text(raster_vrt(canary))
    assert "add its one header" in refusal(owner, server, image=data)
    header.write_text(raster_vrt(canary))
    assert "no ENVI header" in refusal(owner, server, image=data, beside=[header])


def test_a_mask_is_screened_as_an_image_is(owner, server, tmp_path, city, canary):  # noqa: F811
    (bait := tmp_path / city.planetscope_mask.name).write_text(raster_vrt(canary))
    assert "as a raster" in refusal(owner, server, image=city.planetscope, beside=[bait])
    bait.write_bytes(city.planetscope_mask.read_bytes())
    with rasterio.open(bait, "r+", IGNORE_COG_LAYOUT_BREAK="YES") as file:
        file.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(canary))
    packed = zip_of(tmp_path / "a.zip", {path.name: path.read_bytes() for path in (city.planetscope, bait)})
    for files in {"image": city.planetscope, "beside": [bait]}, {"image": packed}:
        assert "names another file" in refusal(owner, server, **files)
    draft = {"files": {"image": owner.upload(canary), "beside": [owner.upload(canary, "canary.tif.ovr")]}}
    assert "cannot be used beside an image" in owner.refused(422, "POST", "/scenes", draft)


def test_entities_in_landsats_metadata(owner, server, tmp_path, city, canary):  # noqa: F811
    (bait := tmp_path / city.landsat_metadata.with_suffix(".xml").name).write_text(
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{canary}">]><LANDSAT_METADATA_FILE>&e;</LANDSAT_METADATA_FILE>'
    )
    assert "entities" in refusal(owner, server, image=city.landsat, beside=[bait])


def test_a_link_in_a_tar_is_not_followed(owner, server, tmp_path, city, canary):  # noqa: F811
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo(city.landsat.name)
        link.type, link.linkname = tarfile.SYMTYPE, str(canary)
        archive.addfile(link, io.BytesIO())
        archive.add(city.landsat_metadata, city.landsat_metadata.name)
    assert "ST_B10" in refusal(owner, server, image=tmp_path / "a.tar")


@pytest.mark.parametrize("way", ["link", "storage"])
def test_a_prisma_cube_that_lies_in_another_file(owner, server, tmp_path, city, way):
    (bait := tmp_path / "bait.he5").write_bytes(city.prisma.read_bytes())
    with h5py.File(bait, "r+") as file:
        fields = file["HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields"]
        name, shape = fields["VNIR_Cube"].name, fields["VNIR_Cube"].shape
        del fields["VNIR_Cube"]
        if way == "link":
            fields["VNIR_Cube"] = h5py.ExternalLink(str(city.prisma), name)
        else:
            np.full(shape, BRIGHT, np.uint16).tofile(tmp_path / "canary")
            fields.create_dataset("VNIR_Cube", shape, np.uint16, external=str(tmp_path / "canary"))
    assert "no VNIR_Cube of its own" in refusal(owner, server, image=bait)


def test_limits_on_bands_and_values(owner, server, tmp_path):
    many = write_raster(tmp_path / "many.tif", np.ones((limits.SPECTRAL_BANDS + 1, 2, 2), np.uint8))
    assert f"limit is {limits.SPECTRAL_BANDS}" in refusal(owner, server, image=many)
    empty = {"driver": "GTiff", "dtype": "uint16", "crs": CRS, "transform": TRANSFORM, "sparse_ok": True, "tiled": True}
    rasterio.open(tmp_path / "huge.tif", "w", count=200, height=5000, width=5000, **empty).close()
    for image in tmp_path / "huge.tif", zip_of(tmp_path / "a.zip", {"huge.tif": (tmp_path / "huge.tif").read_bytes()}):
        assert "values. Cut it" in refusal(owner, server, image=image)
    image = optical(tmp_path / "a.tif")
    assert "Two of the files" in refusal(owner, server, image=image, beside=[image])

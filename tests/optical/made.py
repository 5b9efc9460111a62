"""Small optical products in their vendors' layouts."""

import zipfile

import h5py
import numpy as np
from affine import Affine

from tests.samples import write_raster

SHAPE = 24, 30
WEST, NORTH, CRS = 380_000, 6_530_000, "EPSG:32720"
PLANET, LANDSAT = "20240305_133012_45_24b2_3B", "LC09_L2SP_229082_20240305_20240306_02_T1"
PRISMA = "PRS_L2D_STD_20240305141500_20240305141504_0001.he5"
VNIR_NM = np.concatenate([[0, 0], np.linspace(980, 410, 20)])
SWIR_NM = np.concatenate([np.linspace(2490, 930, 40), [0]])


def write(path, array, names=(), tags=None, pixel_m=3, **profile):
    path.parent.mkdir(parents=True, exist_ok=True)
    placed = {"crs": CRS, "transform": Affine(pixel_m, 0, WEST, 0, -pixel_m, NORTH)}
    return write_raster(path, array, names, tags, **placed | profile)


def counts(bands, seed=0, shape=SHAPE):
    return np.random.default_rng(seed).integers(200, 6000, (bands, *shape)).astype(np.uint16)


def patch(rows, cols, shape=SHAPE):
    chosen = np.zeros(shape, bool)
    chosen[slice(*rows), slice(*cols)] = True
    return chosen


FILL, CLOUD = patch((0, 3), (0, 30)), patch((10, 14), (5, 12))


def udm2(cloud=CLOUD):
    layers = np.zeros((8, *SHAPE), np.uint8)
    layers[0], layers[5], layers[6], layers[7] = ~cloud & ~FILL, cloud, 90, FILL + 2 * cloud
    return layers


def planetscope(folder, kind="AnalyticMS_SR_8b_harmonized", bands=8, scene=PLANET, cloud=CLOUD):
    gains = "".join(
        f"<ps:bandSpecificMetadata><ps:bandNumber>{band}</ps:bandNumber>"
        f"<ps:reflectanceCoefficient>{band}e-5</ps:reflectanceCoefficient></ps:bandSpecificMetadata>"
        for band in range(1, bands + 1)
    )
    write(folder / f"{scene}_udm2_clip.tif", udm2(cloud))
    side = folder / f"{scene}_AnalyticMS{'_8b' if bands == 8 else ''}_metadata_clip.xml"
    side.write_text(f'<ps:EarthObservation xmlns:ps="urn:planet">{gains}</ps:EarthObservation>')
    return write(folder / f"{scene}_{kind}_clip.tif", counts(bands) * ~FILL, nodata=0)


def landsat(folder, level="L2SP", product=LANDSAT):
    product = product.replace("L2SP", level)
    quality = np.where(FILL, 1, np.where(CLOUD, 23888, 21824)).astype(np.uint16)
    write(folder / f"{product}_QA_PIXEL.TIF", quality, pixel_m=30)
    groups = {
        "PRODUCT_CONTENTS": {"PROCESSING_LEVEL": f'"{level}"', "FILE_NAME_BAND_ST_B10": f'"{product}_ST_B10.TIF"'},
        "IMAGE_ATTRIBUTES": {"SPACECRAFT_ID": '"LANDSAT_9"', "DATE_ACQUIRED": "2024-03-05"},
        "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS": {"REFLECTANCE_MULT_BAND_4": 2.75e-5, "REFLECTANCE_ADD_BAND_4": -0.2},
        "LEVEL1_RADIOMETRIC_RESCALING": {"REFLECTANCE_MULT_BAND_4": 2e-5, "REFLECTANCE_ADD_BAND_4": -0.1},
    }
    lines = [
        line
        for group, values in groups.items()
        for line in (f"GROUP = {group}", *(f"  {key} = {own}" for key, own in values.items()), f"END_GROUP = {group}")
    ]
    (folder / f"{product}_MTL.txt").write_text("\n".join(lines))
    if level == "L2SP":
        return write(folder / f"{product}_ST_B10.TIF", (counts(1) + 42_000) * ~FILL, pixel_m=30)
    return None


def sloping(wavelengths_nm, shape=SHAPE):
    """Spectra that are straight lines, so that interpolation is exact."""
    base = np.random.default_rng(1).uniform(0.1, 0.3, shape)
    return base + np.asarray(wavelengths_nm)[:, None, None] * 1e-4


def prisma(path, level="L2D", shape=SHAPE, parts=(VNIR_NM, SWIR_NM), **storage):
    with h5py.File(path, "w") as root:
        fields = root.create_group(f"HDFEOS/SWATHS/PRS_{level}_HCO/Data Fields")
        for part, wavelengths, low, high in zip(("Vnir", "Swir"), parts, (0, -0.1), (0.9, 0.8), strict=True):
            cube = np.rint((sloping(wavelengths, shape) - low) / (high - low) * 65535).astype(np.uint16)
            cube[wavelengths == 0] = cube[:, :3] = 0
            cube = cube.transpose(1, 0, 2)
            fields.create_dataset(f"{part.upper()}_Cube", data=cube, **storage)
            fields.create_dataset(f"{part.upper()}_PIXEL_L2_ERR_MATRIX", data=np.zeros(cube.shape, "u1"), **storage)
            root.attrs[f"List_Cw_{part}"] = wavelengths.astype(np.float32)
            root.attrs[f"L2Scale{part}Min"], root.attrs[f"L2Scale{part}Max"] = np.float32([low, high])
        root.attrs["Epsg_Code"] = np.uint32(32720)
        for corner in "UL", "UR", "LL", "LR":
            root.attrs[f"Product_{corner}corner_easting"] = WEST + 15 + 30 * (shape[1] - 1) * (corner[1] == "R")
            root.attrs[f"Product_{corner}corner_northing"] = NORTH - 15 - 30 * (shape[0] - 1) * (corner[0] == "L")
    return path


def zipped(folder):
    with zipfile.ZipFile(path := folder.with_name(folder.name + ".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder.parent))
    return path


def holds(optical, expected, missing=None, atol=1e-6):
    """Assert its values, and that `read` and `valid` agree on exactly what is missing."""
    missing = np.zeros(optical.grid.shape, bool) if missing is None else missing
    np.testing.assert_allclose(optical.to_numpy(), np.where(missing, np.nan, expected), rtol=1e-6, atol=atol)
    assert (optical.valid.read(optical.grid.window) == ~missing).all()

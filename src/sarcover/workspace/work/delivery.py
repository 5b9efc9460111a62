"""An uploaded image and the files that go with it, screened and laid out as the readers expect to find them."""

import re
from pathlib import Path, PurePosixPath

from sarcover.core.errors import InputError
from sarcover.io.confinement import ENVI_HEADER_BYTES, admit_envi
from sarcover.io.package import Package, is_zip, open_package
from sarcover.io.raster_file import RasterFile
from sarcover.sensors.optical.bands import sentinel2_band
from sarcover.sensors.optical.images import band_in
from sarcover.sensors.optical.masks import own_code
from sarcover.workspace import limits, uploads
from sarcover.workspace.work import screening
from sarcover.workspace.work.bench import Bench

PACKED = ".zip", ".tar", ".h5", ".he5"
STEM_BYTES = 160
_THERMAL = re.compile(r"(?<![a-z0-9])ST_B(10|6)(?![a-z0-9])", re.I)
_MASK = re.compile("udm|cloud|clear|mask", re.I)


class Delivery:
    """Products are known by their files' names, so each upload is linked under a harmless form of its own.

    `image` is the main file, and `file` that file open, unless it is packed. `bands` are the files of further bands.
    """

    def __init__(self, bench: Bench, thermal: bool) -> None:
        self.folder = bench.scratch("given")
        (upload,), names = bench.paths("image"), [entry["name"] for entry in bench.order["files"].get("beside", ())]
        packed = is_zip(upload) or upload.suffix in PACKED
        renamed = "_ST_B10" * (thermal and not packed and not _THERMAL.search(bench.name("image")))
        beside = [_link(path, self.folder, name) for path, name in zip(bench.paths("beside"), names, strict=True)]
        self.image = _link(upload, self.folder, bench.name("image"), renamed)
        if package := _package(self.image):
            self._from_package(bench, package)
        elif upload.suffix in uploads.ENVI:
            headers = [path for path in beside if path.suffix == ".hdr"]
            if len(headers) != 1:
                raise InputError(
                    f"{bench.name('image')} is no kind of image that is read here. If it is ENVI data, add its one "
                    "header (.hdr) under “Files that go with it”."
                )
            self._admit(bench, self.image, headers[0])
        is_plain = self.image.suffix not in PACKED and not is_zip(self.image)
        self.file = screening.raster(self.image, limits.SPECTRAL_BANDS) if is_plain else None
        tiffs = [screening.raster(path, limits.SPECTRAL_BANDS) for path in beside if path.suffix in (".tif", ".tiff")]
        masks = [file for file in tiffs if own_code(file)] or [file for file in tiffs if _is_mask_name(file.name)]
        if len(masks) > 1:
            raise InputError(f"Both {masks[0].name} and {masks[1].name} are cloud masks. Keep the image's own.")
        self.mask = masks[0].path if masks else None
        if others := [file.name for file in tiffs if _THERMAL.search(file.name)]:
            raise InputError(f"{others[0]} is a temperature image of its own. Upload it as a scene by itself.")
        self.bands = [] if _THERMAL.search(self.image.name) else _further(tiffs, masks)

    def _from_package(self, bench: Bench, package: Package) -> None:
        """Zipped ENVI is unpacked. Anything else is left to its reader."""
        if len(headers := package.ending(".hdr")) == 1:
            stem = headers[0].with_suffix("")
            data = [file for file in package.files if file != headers[0] and stem in (file, file.with_suffix(""))]
            if data := [file for file in data if file == stem or file.suffix.lower() in uploads.ENVI]:
                self._admit(bench, package.on_disk(data[0]), package.on_disk(headers[0]))

    def _admit(self, bench: Bench, data: Path, header: Path) -> None:
        self.image = bench.scratch("envi") / f"{_stem(data.name)}.img"
        self.image.hardlink_to(data)
        with screening.parsing(header), header.open("rb") as file:
            admit_envi(self.image, file.read(ENVI_HEADER_BYTES + 1))


def _package(path: Path) -> Package | None:
    if is_zip(path):
        screening.archive(path)
    elif path.suffix == ".tar":
        screening.tar(path)
    return open_package(path)


def _further(tiffs: list[RasterFile], masks: list[RasterFile]) -> list[Path]:
    return [file.path for file in tiffs if file not in masks and not _is_mask_name(file.name)]


def _is_mask_name(name: str) -> bool:
    return bool(_MASK.search(name)) and not band_in(name) and not any(map(sentinel2_band, re.split("[ _.-]", name)))


def _stem(name: str) -> str:
    plain = re.sub(r"[^\w .,+()-]|^[. ]", "_", PurePosixPath(name).stem)
    return plain.encode()[-STEM_BYTES:].decode(errors="ignore").lstrip(". ") or "image"


def _link(upload: Path, folder: Path, name: str, ending: str = "") -> Path:
    """The suffix is the server's own, so no file can pose as another's overviews or mask."""
    if (path := folder / f"{_stem(name)}{ending}{upload.suffix}").exists():
        raise InputError(f"Two of the files are called {path.name}. Give each file once, under its own name.")
    path.hardlink_to(upload)
    return path

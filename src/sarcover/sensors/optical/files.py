"""The files that the user gave, among those that lie beside them."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from sarcover.core.errors import InputError, listing
from sarcover.io.package import Package, TarPackage, open_package
from sarcover.io.raster_file import existing, open_stored
from sarcover.io.stored import Stored

TIFFS = ".tif", ".tiff"
IMAGES = *TIFFS, ".jp2"
# Of a folder's other files, only these can belong with an image.
_BESIDE = re.compile(r"udm2|analytic|_mtl|^mtl|qa_pixel|st_b\d|scl|mtd_msil", re.IGNORECASE)


@dataclass(frozen=True)
class Files:
    """`given` are those of the package that were named. None were if the user gave all of it."""

    package: Package
    given: list[PurePosixPath]

    @classmethod
    def at(cls, paths: Sequence[Path]) -> "Files":
        paths = [path.resolve() if existing(path).is_dir() else path.parent.resolve() / path.name for path in paths]
        if len(paths) == 1 and (package := open_package(paths[0])):
            return cls(package, [])
        root = Path(os.path.commonpath([path.parent for path in paths]))
        # A Sentinel-2 product keeps its metadata above its granule, and its mask in another folder.
        granule = next((above for above in root.parents[:3] if above.name == "GRANULE"), None)
        root = granule.parent if granule else root
        if any(path.name.startswith("MTD_MSIL") for path in paths):
            return cls(Package(root), [])
        folders = {root, *(path.parent for path in paths), *(granule.glob("*/IMG_DATA/R*m") if granule else ())}
        beside = (entry for folder in folders for entry in folder.iterdir() if _BESIDE.search(entry.name))
        names = [path.relative_to(root).as_posix() for path in (*paths, *filter(Path.is_file, beside))]
        return cls(Package(root, list(dict.fromkeys(names))), list(map(PurePosixPath, names[: len(paths)])))

    @property
    def name(self) -> str:
        """The one file's, or what several begin with, or else the package's."""
        if len(self.given) == 1:
            return self.given[0].name
        shared = os.path.commonprefix([file.name for file in self.given]).rpartition("_")[0]  # noqa: RUF071
        return shared or self.package.path.resolve().name

    @property
    def offered(self) -> list[PurePosixPath]:
        return self.given or self.package.files

    def matching(self, pattern: str, endings: tuple[str, ...] = TIFFS, beside: bool = False) -> list[PurePosixPath]:
        """The offered files whose names hold a pattern. With `beside`, all the package's."""
        files = self.package.files if beside else self.offered
        return [file for file in files if file.suffix.lower() in endings and re.search(pattern, file.name, re.I)]

    def as_delivered(self, files: list[PurePosixPath], least_bands: int = 1) -> list[PurePosixPath]:
        """Without the maps, labels and pictures that are named after a product. A damaged file stays, to be blamed."""

        def is_other(file: PurePosixPath) -> bool:
            if file.suffix.lower() in TIFFS and not isinstance(self.package, TarPackage):
                with suppress(InputError):
                    image = self.package.tiff(file)
                    return self.package.is_output(file) or image.dtype.itemsize == 1 or len(image.bands) < least_bands
            return False

        return [file for file in files if not is_other(file)]

    def open(self, file: PurePosixPath) -> Stored:
        if file.suffix.lower() in TIFFS and self.package.zipped:
            return self.package.image(file)
        return open_stored(self.package.on_disk(file))

    def one(self, files: list[PurePosixPath], what: str) -> PurePosixPath:
        if len(files) > 1:
            raise InputError(
                f"{self.name} holds several {what} ({listing(file.name for file in files)}). Give each by itself; "
                "`sarcover stack` joins them."
            )
        return files[0]

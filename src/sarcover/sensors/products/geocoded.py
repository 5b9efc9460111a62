"""What the products that come on a map grid share."""

from collections.abc import Mapping

import numpy as np

from sarcover.core.errors import InputError
from sarcover.core.grid import Grid
from sarcover.core.notes import note
from sarcover.io.stored import Stored
from sarcover.sensors.products.product import Channel, Product, counts_of, from_sigma0


class Geocoded(Product):
    """Each polarisation is an image and one factor for its squared counts."""

    def channel(self, polarisation: str, calibration: str, denoise: bool) -> Channel:
        image, factor = self._images[polarisation]
        assert image is not None
        if calibration != self.factor_gives:
            if not self.acquisition.incidence_deg:
                raise unknown_incidence(self.name, calibration)
            angle = float(np.mean(self.acquisition.incidence_deg))
            note(
                f"{self.name} has no incidence for each pixel, so {calibration} uses that of its middle, {angle:.1f}°."
            )
            factor *= from_sigma0(calibration, angle) / from_sigma0(self.factor_gives, angle)
        return Channel(counts_of(self.package.whole(image), self.grid.shape), lambda window: np.float32(factor))

    def _hold(self, images: Mapping[str, tuple[Stored | None, float]], stated: Grid | None) -> None:
        """An image's own georeference comes before the stated one, so that one that was cut to an area still works."""
        if not all(0 < factor < np.inf for _, factor in images.values()):
            raise ValueError("its calibration factor is not positive")
        self._images, self.polarisations = images, tuple(sorted(images, key=lambda name: name[0] != name[-1]))
        own = [image.grid for image, _ in images.values() if image and not image.placed_by_points]
        grid = next((grid for grid in (*own, stated) if grid and grid.pixel_size_m), None)
        if grid is None:
            raise ValueError("it has no map grid")
        self.grid = grid
        if self.acquisition.product_type.startswith("GEC"):
            self.cautions = [
                *self.cautions,
                f"{self.name} was projected onto the ellipsoid, not the terrain, so hills are displaced. The vendor's "
                "terrain-corrected product has no such error.",
            ]


def unknown_incidence(name: str, calibration: str) -> InputError:
    return InputError(f"{name} does not state its incidence angle, which {calibration} needs. Leave out --calibration.")

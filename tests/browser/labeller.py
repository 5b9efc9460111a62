"""A visitor at work in a scene's studio. Places are (row, column) in the scene, with pixels' centres at halves."""

import numpy as np
import shapely
from affine import Affine
from playwright.sync_api import expect
from pyproj import Transformer

from tests.browser.visitor import JOB_MS

MERCATOR = Transformer.from_crs("EPSG:4326", "EPSG:3857", always_xy=True)
# What the studio leaves free above, beside and below a whole scene.
TOP_PX, SIDE_PX, FOOT_PX = 72, 16, 64


class Labeller:
    """`transform` and `crs` are the file's, if it has any."""

    def __init__(self, visitor, scene, transform=None, crs=None):
        self.visitor, self.page, self.shape = visitor, visitor.page, (scene["height"], scene["width"])
        self.path = f"/scenes/{scene['id']}/studio"
        expect(self.page.get_by_role("slider", name="Size")).to_be_visible(timeout=JOB_MS)
        bounds = self.studio()["bounds"]
        self.extent = west, south, east, north = MERCATOR.transform_bounds(*bounds)
        height, width = self.shape
        corners = [(west, north), (east, north), (west, south)]
        if transform:
            projection = Transformer.from_crs(crs, "EPSG:3857", always_xy=True)
            corners = [projection.transform(*(transform @ corner)) for corner in [(0, 0), (width, 0), (0, height)]]
        origin, right, down = np.array(corners)
        self.to_map = Affine(*np.column_stack([(right - origin) / width, (down - origin) / height, origin]).ravel())

    def studio(self):
        return self.visitor.api(self.path)

    def class_named(self, name):
        return next(each for each in self.studio()["classes"] if each["name"] == name)

    def on_page(self, row, col):
        """While the whole scene is in view."""
        box, (west, south, east, north) = self.visitor.map.bounding_box(), self.extent
        scale = min((box["width"] - 2 * SIDE_PX) / (east - west), (box["height"] - TOP_PX - FOOT_PX) / (north - south))
        x, y = self.to_map @ (col, row)
        return self.visitor.point(
            (x - (west + east) / 2) * scale, ((south + north) / 2 - y) * scale + (TOP_PX - FOOT_PX) / 2
        )

    def press(self, *keys):
        for key in keys:
            self.visitor.map.press(key)

    def click(self, row, col):
        self.page.mouse.click(*self.on_page(row, col))

    def drag(self, start, end):
        self.visitor.drag(self.on_page(*start), self.on_page(*end))

    def outline(self, row, col, bottom, right):
        """Click a rectangle's corners, and the first again."""
        for corner in (row, col), (row, right), (bottom, right), (bottom, col), (row, col):
            self.click(*corner)

    def add_classes(self, *names):
        for name in names:
            self.visitor.field("Name of a new class").fill(name)
            self.visitor.field("Name of a new class").press("Enter")
            expect(self.visitor.button(name)).to_have_attribute("aria-pressed", "true")

    def saved(self):
        expect(self.visitor.field("Saving")).to_have_text("Saved")

    def sees(self, row, col, fits):
        self.visitor.sees_at(*self.on_page(row, col), fits)

    def pixels_in(self, polygons):
        """The mask of an outline that the server gave."""
        area = shapely.transform(
            shapely.geometry.shape({"type": "MultiPolygon", "coordinates": polygons}),
            MERCATOR.transform,
            interleaved=False,
        )
        rows, cols = np.indices(self.shape) + 0.5
        return shapely.contains_xy(area, *(self.to_map @ (cols, rows)))

    def hover(self, row, col):
        """Gives the mask of the segment that is outlined there."""
        with self.page.expect_response("**/segment?*") as asked:
            self.page.mouse.move(*self.on_page(row, col))
        return self.pixels_in(asked.value.json()["polygons"])

    def export(self, *formats, with_predicted=False):
        self.saved()
        self.visitor.button("Export").click()
        self.visitor.dialog.get_by_role("checkbox").set_checked(with_predicted)
        paths = [self.visitor.download(name) for name in formats]
        self.visitor.confirm("Close")
        return paths

    def grid(self, **options):
        """The labels, as they are exported."""
        return np.loadtxt(*self.export("CSV grid", **options), delimiter=",", dtype=int)

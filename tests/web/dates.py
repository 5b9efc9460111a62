"""One place at several dates: water on the left and a town on the right, with parts of the water built on."""

from affine import Affine

from tests.samples import TRANSFORM, halves, speckle, write_raster
from tests.web.places import lonlat

SIDE = 96
# Top, left, bottom and right. A pixel is 0.01 ha.
QUAY, JETTY = (10, 8, 34, 32), (60, 12, 76, 28)
QUAY_HA, JETTY_HA = 5.76, 2.56


def power(built=(), seed=0):
    means = halves((SIDE, SIDE), 0.01, 0.2)
    for top, left, bottom, right in built:
        means[top:bottom, left:right] = 0.2
    return speckle(means, seed=seed)


def scene_file(folder, built=(), seed=0, rows=(0, SIDE), band="VV"):
    """Of just these `rows` of the place."""
    path, transform = folder / f"date-{seed}.tif", TRANSFORM @ Affine.translation(0, rows[0])
    return write_raster(path, power(built, seed)[slice(*rows)], [band], transform=transform)


def add_date(person, folder, date, built=(), code="Lake", file=None, **form):
    seed = len([*folder.glob("date-*.tif")])
    path = scene_file(folder, built, seed, **file or {})
    return person.add_scene(path, **{"name": f"Lake {date}", "date": date, "area_code": code} | form)


def add_boxes(person, name, **boxes):
    rings = {
        key: [lonlat(*corner) for corner in ((top, left), (top, right), (bottom, right), (bottom, left), (top, left))]
        for key, (top, left, bottom, right) in boxes.items()
    }
    return person.ok(
        "POST", "/zones", {"name": name, "zones": [{"name": k, "polygons": [[v]]} for k, v in rings.items()]}
    )


def compare(person, before, after, **form):
    form = {
        "kind": "scenes" if "layers" in before else "maps",
        "before_id": before["id"],
        "after_id": after["id"],
    } | form
    return person.ok("GET", "/changes/" + person.done("POST", "/changes", form)["change_id"])


def patches(person, change, **query):
    return person.ok("GET", f"/changes/{change['id']}/patches", params=query)["items"]


def decide(person, change, number, decision, was="waiting"):
    return person.ok("PUT", f"/changes/{change['id']}/patches/{number}", {"decision": decision, "was": was})

"""Polygons and rasters on the base grid of 10 m pixels."""

import geopandas

from tests.samples import CRS


def write_polygons(path, shapes, crs=CRS, **columns):
    geopandas.GeoDataFrame(columns, geometry=list(shapes), crs=CRS).to_crs(crs).to_file(path)
    return path

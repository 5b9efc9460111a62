"""Figures of a raster by polygons and their rings."""

"""The lazy types that users hold: Raster, Scene and ClassMap."""

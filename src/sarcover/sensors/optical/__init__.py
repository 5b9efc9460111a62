"""Multispectral, hyperspectral and thermal files to an `Optical`."""

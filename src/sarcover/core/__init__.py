"""Grids, legends, errors and notes: what every other layer speaks in."""

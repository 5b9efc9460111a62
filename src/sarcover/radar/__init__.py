"""Radar physics: looks, speckle filters and simulation."""

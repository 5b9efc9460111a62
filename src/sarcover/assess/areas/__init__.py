"""Hectares with error bars, from a sample of points."""

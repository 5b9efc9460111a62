"""Speckle-aware segmentation."""

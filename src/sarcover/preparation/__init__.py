"""From a vendor's product to an analysis-ready scene, in one pass."""

"""Names for the Python API."""

__all__: list[str] = []

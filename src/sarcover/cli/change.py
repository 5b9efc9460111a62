"""The verb `change`."""

"""Change between dates, and watched areas."""

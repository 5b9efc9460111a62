"""Resampling reads its source a bounded piece at a time."""

from collections.abc import Callable, Iterator

from sarcover.core.window import Window

# The most source pixels that are read at once, however much finer they are.
_READ_PIXELS = 2**22


def pieces(part: Window, under: Callable[[Window], Window | None]) -> Iterator[tuple[Window, Window]]:
    """Parts of an array of positions, each with the source window under it."""
    needed = under(part)
    if needed is not None and needed.height * needed.width <= _READ_PIXELS:
        yield part, needed
    elif needed is not None:
        for half in part.halves():
            yield from pieces(half, under)

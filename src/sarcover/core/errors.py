"""The error hierarchy. A message gives the value, what was expected and the remedy."""

from collections.abc import Iterable


class SarcoverError(Exception):
    """The root of every refusal."""


class InputError(SarcoverError):
    """A file or array cannot be read, or cannot be read without guessing."""


class LabelError(InputError):
    """Labels or a legend cannot be used."""


class SettingError(SarcoverError):
    """An option has a value that makes no sense."""


class MismatchError(SarcoverError):
    """A scene is too unlike what a model was trained on."""


class OutputError(SarcoverError):
    """An output cannot be written. Nothing is left under its name."""


class CancelledError(SarcoverError):
    """The work was stopped on request."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest

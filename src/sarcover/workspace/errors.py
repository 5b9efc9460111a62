"""Refusals that only a workspace makes. Their messages are for someone in a browser."""

from sarcover.core.errors import SarcoverError


class NotSignedInError(SarcoverError):
    """Nobody is known to be asking."""


class ForbiddenError(SarcoverError):
    """The user may see this, but not do that."""


class NotFoundError(SarcoverError):
    """It is absent or private. The two are never told apart."""


class ConflictError(SarcoverError):
    """The request was made from a state that has since changed."""


class TooLargeError(SarcoverError):
    """Something is past a stated limit of size."""


class TooManyError(SarcoverError):
    """The user must wait, or clear something away."""

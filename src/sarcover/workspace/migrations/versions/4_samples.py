"""Samples for area estimates."""

revision, down_revision = "4", "3"


def upgrade() -> None:
    pass

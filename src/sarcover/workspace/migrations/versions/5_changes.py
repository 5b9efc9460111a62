"""Change between dates, and watched areas."""

revision, down_revision = "5", "4"


def upgrade() -> None:
    pass

"""Stored files as answers."""

import re
from pathlib import Path

from fastapi.responses import FileResponse

from sarcover.workspace.errors import NotFoundError

# A report runs no script and loads nothing, and is kept apart from the application's origin.
_REPORT_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


def download(path: Path, name: str, inline: bool = False) -> FileResponse:
    if not path.is_file():
        raise NotFoundError("That file is no longer there.")
    return FileResponse(
        path,
        filename=re.sub(r'[\\/:*?"<>|]+', "_", name.replace(": ", " - ")).lstrip(". "),
        media_type="text/html" if path.suffix == ".html" else "application/octet-stream",
        content_disposition_type="inline" if inline else "attachment",
        headers={"content-security-policy": _REPORT_POLICY},
    )

"""The one table from errors to statuses. Every refusal is a sentence for the user."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from sarcover.core.errors import OutputError, SarcoverError
from sarcover.workspace import errors

STATUSES: dict[type[Exception], int] = {
    errors.NotSignedInError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.TooManyError: 429,
    OutputError: 507,
    SarcoverError: 422,
}


def install(app: FastAPI) -> None:
    app.add_exception_handler(SarcoverError, _refused)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(Exception, _fault)


async def _refused(request: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    text = str(error)
    # Only a stored file that has gone or is damaged is named by its path.
    if str(request.app.state.site.home.root) in text:
        return await _fault(request, error)
    return _problem(text, status)


async def _invalid(request: Request, error: Exception) -> JSONResponse:
    """The value is not repeated, since it may be a password."""
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "request").replace("_", " ")
    reason = first["msg"].removeprefix("Value error, ")
    for subject in "Input", "String", "List":
        reason = reason.replace(f"{subject} should", "it should")
    return _problem(f"Check the {field}: {reason}.", 422)


async def _fault(request: Request, error: Exception) -> JSONResponse:
    return _problem("The server met a fault. Try again, and if it persists, tell its administrator.", 500)


def _problem(text: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": text.encode(errors="replace").decode()}, status)

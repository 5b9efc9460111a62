"""Resumable uploads: HEAD tells the offset, and PATCH goes on from it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Header, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from sarcover.web import schemas
from sarcover.web.gate import Caller, Signed
from sarcover.workspace import forms, sweep, uploads
from sarcover.workspace.tables import Upload

router = APIRouter(prefix="/uploads")

WRITE_BYTES, ACKNOWLEDGE_BYTES = 2**20, 2**28
# A connection that is silent for this long gives up its lock, so that another can resume.
SILENCE_S = 30
_BYTES = {"content": {"application/offset+octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


@router.post("", status_code=201)
def begin_upload(caller: Signed, form: forms.UploadDraft) -> schemas.Upload:
    with caller.writing() as desk:
        return schemas.Upload.model_validate(uploads.begin(desk, form))


@router.head("/{upload_id}", response_class=Response)
def read_offset(caller: Signed, upload_id: str) -> Response:
    upload = _own(caller, upload_id)
    return Response(headers={"upload-offset": str(upload.offset), "upload-length": str(upload.size)})


@router.patch("/{upload_id}", openapi_extra={"requestBody": _BYTES})
async def send_bytes(
    caller: Signed, upload_id: str, upload_offset: Annotated[int, Header()], request: Request, response: Response
) -> schemas.Upload:
    """Any number of bytes, from the offset on. If the connection drops, what had arrived is kept."""
    upload, unsafe = await run_in_threadpool(_own, caller, upload_id), 0
    with closing(uploads.Receiver(caller.home, upload)) as receiver:
        await run_in_threadpool(receiver.open, upload_offset)
        async for chunk in _chunks(request):
            await run_in_threadpool(receiver.write, chunk)
            if (unsafe := unsafe + len(chunk)) >= ACKNOWLEDGE_BYTES:
                await run_in_threadpool(receiver.acknowledge)
                unsafe = 0
        await run_in_threadpool(receiver.acknowledge)
    response.headers["upload-offset"] = str(upload.offset)
    return schemas.Upload.model_validate(upload)


@router.delete("/{upload_id}", status_code=204)
def delete_upload(caller: Signed, upload_id: str, later: BackgroundTasks) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Upload, upload_id))
    later.add_task(sweep.clear_files, caller.home)


def _own(caller: Caller, id: str) -> Upload:
    with caller.reading() as desk:
        return desk.own(Upload, id)


async def _chunks(request: Request) -> AsyncIterator[bytearray]:
    """The body in pieces that are worth a write, until it ends or breaks off."""
    stream, gathered = request.stream(), bytearray()
    with suppress(ClientDisconnect, TimeoutError, StopAsyncIteration):
        while True:
            async with asyncio.timeout(SILENCE_S):
                gathered += await anext(stream)
            if len(gathered) >= WRITE_BYTES:
                yield gathered
                gathered = bytearray()
    yield gathered

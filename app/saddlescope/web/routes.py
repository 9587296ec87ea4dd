"""Thin routes: read the body, wait in a queue, call `api`, and write JSON."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response

from saddlescope import limits
from saddlescope.api.exports import MEDIA_TYPES, File, to_json
from saddlescope.api.operations import OPERATIONS, Operation, Queue, options_model
from saddlescope.api.tables import read_table, recorded_runs
from saddlescope.errors import InputError
from saddlescope.scene import parse_json, read
from saddlescope.web.queues import Queues
from saddlescope.web.settings import BODY_MB, DATA_BODY_MB, Settings

UPLOADS: dict[str, Callable[..., object]] = {"table": read_table, "recorded": recorded_runs}
"""Routes whose body is a file, the function's `content`. Its other options are in the query."""
_MOST_NUMBERS = 5 * limits.ROWS + 10_000


def _too_large() -> InputError:
    return InputError("body_too_large", limit=BODY_MB, data_limit=DATA_BODY_MB)


def _has_columns(values: dict[str, Any]) -> bool:
    runs = values.get("runs")
    recorded = isinstance(runs, list) and any(isinstance(run, dict) and run.get("recorded") for run in runs)
    return bool(values.get("data") or recorded)


def _json(body: bytes) -> dict[str, Any]:
    # Parsed, a body can take thirty times its size, so count its values first.
    if len(body) > BODY_MB << 20:
        if body.count(b",") > _MOST_NUMBERS:
            raise InputError("too_many_numbers", limit=5 * limits.ROWS)
        if body.count(b"{") + body.count(b'"') > 100_000 or body.count(b"[") > limits.ROWS + 100_000:
            raise _too_large()
    values = parse_json(body)
    if len(body) > BODY_MB << 20 and not _has_columns(values):
        raise _too_large()
    return values


def _compute(operation: Operation, body: bytes, _: Request) -> object:
    return operation.answer({} if operation.method == "GET" else _json(body))


def _read_upload(function: Callable[..., object], body: bytes, request: Request) -> object:
    options = read(options_model(inspect.unwrap(function)), dict(request.query_params) | {"content": body})
    return function(**dict(options))


def _reply(result: object) -> Response:
    if isinstance(result, File):
        download = {"Content-Disposition": f'attachment; filename="saddlescope.{result.format}"'}
        return Response(result.content, media_type=MEDIA_TYPES[result.format], headers=download)
    return Response(to_json(result), media_type="application/json")


class Api:
    def __init__(self, settings: Settings) -> None:
        self._queues = Queues(settings)
        self._upload_room = settings.upload_mb << 20

    @asynccontextmanager
    async def _body(self, request: Request) -> AsyncIterator[bytes]:
        if int(request.headers.get("content-length", 0)) > DATA_BODY_MB << 20:
            raise _too_large()
        chunks, size = [], 0
        try:
            async for chunk in request.stream():
                chunks.append(chunk)
                size += len(chunk)
                self._upload_room -= len(chunk)
                if size > DATA_BODY_MB << 20:
                    raise _too_large()
                if self._upload_room < 0 and size > 1 << 16:
                    raise InputError("busy")
            chunks = [b"".join(chunks)]
            yield chunks[0]
        finally:
            self._upload_room += size

    def endpoint(
        self, queue: Queue, task: Callable[[bytes, Request], object]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            async with self._body(request) as body:
                chosen = "heavy" if len(body) > BODY_MB << 20 else queue
                return await self._queues.run(chosen, request, lambda: _reply(task(body, request)))

        return answer


def add_api(app: FastAPI, settings: Settings) -> None:
    api = Api(settings)
    for operation in OPERATIONS:
        endpoint = api.endpoint(operation.queue, partial(_compute, operation))
        app.add_route(f"/api/{operation.name}", endpoint, [operation.method])
    for name, function in UPLOADS.items():
        app.add_route(f"/api/{name}", api.endpoint("search", partial(_read_upload, function)), ["POST"])

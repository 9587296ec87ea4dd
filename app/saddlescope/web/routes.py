"""Thin routes: read the body, wait in a lane, call `api`, and write JSON."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import create_model

from saddlescope import limits
from saddlescope.api.exports import MEDIA_TYPES, File, to_json
from saddlescope.api.operations import OPERATIONS, Lane, Operation
from saddlescope.errors import InputError
from saddlescope.scene import Scene, parse_json, read
from saddlescope.scene.parts import Part
from saddlescope.surfaces.cells import Mark
from saddlescope.surfaces.tables import Table, read_table
from saddlescope.web.lanes import Lanes
from saddlescope.web.settings import BODY_MB, DATA_BODY_MB, Settings


class TableQuery(Part):
    decimal: Mark | None = None


@cache
def options_model(operation: Operation) -> type[Part]:
    options = [o for o in inspect.signature(operation.function).parameters.values() if o.kind is o.KEYWORD_ONLY]
    fields: dict[str, Any] = {o.name: (o.annotation, ... if o.default is o.empty else o.default) for o in options}
    return create_model("Options", __base__=Part, **fields)


def _too_large() -> InputError:
    return InputError("body_too_large", limit=BODY_MB, data_limit=DATA_BODY_MB)


def _json(body: bytes) -> dict[str, Any]:
    # Parsed, a body can take thirty times its size, so count its values first.
    if len(body) > BODY_MB << 20:
        if body.count(b",") > 2 * limits.ROWS + 10_000:
            raise InputError("field_too_long", field="data", name="data", limit=limits.ROWS)
        if sum(map(body.count, (b"{", b"[", b'"'))) > 100_000:
            raise _too_large()
    values = parse_json(body)
    if len(body) > BODY_MB << 20 and not values.get("data"):
        raise _too_large()
    return values


def _compute(operation: Operation, body: bytes, _: Request) -> object:
    values, model = {} if operation.method == "GET" else _json(body), options_model(operation)
    if not operation.takes_scene:
        return operation.function(**dict(read(model, values)))
    options = read(model, {name: values.pop(name) for name in model.model_fields if name in values})
    return operation.function(read(Scene, values, operation.forgiving), **dict(options))


def _reply(result: object) -> Response:
    if isinstance(result, File):
        download = {"Content-Disposition": f'attachment; filename="saddlescope.{result.format}"'}
        return Response(result.content, media_type=MEDIA_TYPES[result.format], headers=download)
    return Response(to_json(result), media_type="application/json")


class Api:
    def __init__(self, settings: Settings) -> None:
        self._lanes = Lanes(settings)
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
        self, lane: Lane, task: Callable[[bytes, Request], object]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            async with self._body(request) as body:
                chosen = "heavy" if len(body) > BODY_MB << 20 else lane
                return await self._lanes.run(chosen, request, lambda: _reply(task(body, request)))

        return answer


def table(body: bytes, request: Request) -> Table:
    """The numeric columns of a CSV, TSV or xlsx file, whose bytes are the body."""
    return read_table(body, read(TableQuery, dict(request.query_params)).decimal)


def add_api(app: FastAPI, settings: Settings) -> None:
    api = Api(settings)
    for operation in OPERATIONS:
        endpoint = api.endpoint(operation.lane, partial(_compute, operation))
        app.add_route(f"/api/{operation.name}", endpoint, [operation.method])
    app.add_route("/api/table", api.endpoint("search", table), ["POST"])

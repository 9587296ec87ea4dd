"""The application: the page, its files, the API, and what every reply has in common."""

import re
from urllib.parse import parse_qs

from fastapi import FastAPI, Request, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from saddlescope.api.exports import to_json
from saddlescope.errors import InputError
from saddlescope.text import Language, language
from saddlescope.web.assets import page, static_files
from saddlescope.web.openapi import describe_api
from saddlescope.web.routes import add_api
from saddlescope.web.settings import Settings
from saddlescope.work import Cancelled

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_STATUSES = {"not_json": 400, "rows_missing": 409, "body_too_large": 413, "busy": 503}


def _language(scope: Scope) -> Language:
    """The link's, or else the first of the browser's languages that we speak."""
    asked = parse_qs(scope["query_string"].decode("latin-1")).get("lang", [""])[-1]
    first = re.search(r"\b(zh|en)", f"{asked},{Headers(scope=scope).get('accept-language', '')}".lower())
    return "zh" if first and first[1] == "zh" else "en"


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "http":
            language.set(_language(scope))
        await self.app(scope, receive, send_with_headers)


async def _failure(_: Request, error: Exception) -> Response:
    status, headers = (error.status_code, dict(error.headers or {})) if isinstance(error, HTTPException) else (0, {})
    error = error if isinstance(error, InputError) else InputError("no_route")
    status = status or _STATUSES.get(error.code, 422)
    problem = {"code": error.code, "message": str(error), "field": error.field}
    problem |= {} if error.position is None else {"position": error.position}  # type: ignore[dict-item]
    headers |= {"Retry-After": "1"} if status == 503 else {}
    return Response(to_json({"error": problem}), status, headers, "application/json")


async def _nobody_listens(_: Request, __: Exception) -> Response:
    return Response(status_code=499)


def _static(request: Request) -> Response:
    digest, files = static_files()
    if request.path_params["digest"] != digest or request.path_params["name"] not in files:
        raise HTTPException(404)
    return files[request.path_params["name"]].response(request, "public, max-age=31536000, immutable")


async def _health(_: Request) -> Response:
    return Response(b'{"status":"ok"}', media_type="application/json")


def create_app(settings: Settings | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    add_api(app, settings or Settings())
    app.add_route("/healthz", _health)
    app.add_route("/", lambda request: page("index.html", language.get()).response(request, "no-cache"))
    app.add_route("/docs", lambda request: page("docs.html", "en").response(request, "no-cache"))
    app.add_route("/openapi.json", lambda _: Response(to_json(describe_api()), media_type="application/json"))
    app.add_route("/static/{digest}/{name:path}", _static)
    for kind in (InputError, HTTPException):
        app.add_exception_handler(kind, _failure)
    for gone in (Cancelled, ClientDisconnect):
        app.add_exception_handler(gone, _nobody_listens)
    app.add_middleware(Envelope)
    return app

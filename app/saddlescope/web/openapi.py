"""The OpenAPI description, from the signatures of the functions that the routes call."""

import inspect
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter, create_model

from saddlescope.api.exports import MEDIA_TYPES, File
from saddlescope.api.operations import OPERATIONS
from saddlescope.scene import Scene
from saddlescope.surfaces.tables import Table
from saddlescope.web.routes import options_model, table


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    field: str | None
    position: int | None = None
    """The place of a mistake in a formula or rule, in characters from 0."""


@dataclass(frozen=True)
class Failure:
    error: Problem


def _nullable_numbers(schema: Any) -> Any:
    """In replies, a number that is not finite is null."""
    if isinstance(schema, list):
        return [_nullable_numbers(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: ["number", "null"] if (key, value) == ("type", "number") else _nullable_numbers(value)
        for key, value in schema.items()
    }


def _json(schema: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


@cache
def describe_api() -> dict[str, Any]:
    types: dict[str, Any] = {"failure": Failure, "table": Table}
    for operation in OPERATIONS:
        types[operation.name] = inspect.signature(operation.function).return_annotation
        bases = (options_model(operation), Scene) if operation.takes_scene else (options_model(operation),)
        types[f"{operation.name} body"] = create_model(
            f"{operation.name.title().replace('-', '')}Request", __base__=bases
        )
    adapters = [(name, "validation", TypeAdapter(kind)) for name, kind in types.items()]
    found, shared = TypeAdapter.json_schemas(adapters, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    schemas = {name: schema for (name, _), schema in found.items()}
    inputs = ("Request", "Scene", "Run", "Data", "Display", "Swept")
    components = {
        name: part if name.endswith(inputs) else _nullable_numbers(part) for name, part in shared["$defs"].items()
    }
    meanings = {
        "400": "Not JSON",
        "409": "Send the rows again",
        "413": "Too large",
        "422": "Bad input",
        "503": "Busy: see Retry-After",
    }
    failures = {status: {"description": meaning} | _json(schemas["failure"]) for status, meaning in meanings.items()}

    def entry(name: str, function: Any, **more: Any) -> dict[str, Any]:
        reply = (
            {"content": {kind: {} for kind in MEDIA_TYPES.values()}} if types[name] is File else _json(schemas[name])
        )
        return {
            "operationId": name,
            "summary": inspect.getdoc(function),
            "responses": {"200": {"description": "OK"} | reply} | failures,
        } | more

    paths: dict[str, Any] = {
        "/healthz": {"get": {"summary": "Whether the server is up.", "responses": {"200": {"description": "OK"}}}}
    }
    for operation in OPERATIONS:
        body = (
            {"requestBody": {"required": True} | _json(schemas[f"{operation.name} body"])}
            if operation.method == "POST"
            else {}
        )
        paths[f"/api/{operation.name}"] = {operation.method.lower(): entry(operation.name, operation.function, **body)}
    upload = {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
    decimal = {"name": "decimal", "in": "query", "schema": {"enum": ["point", "comma"]}}
    paths["/api/table"] = {"post": entry("table", table, requestBody=upload, parameters=[decimal])}
    info = {"title": "Saddlescope", "version": version("saddlescope")}
    return {
        "openapi": "3.1.0",
        "info": info,
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {"schemas": components},
    }

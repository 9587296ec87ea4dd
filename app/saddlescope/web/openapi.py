"""The OpenAPI description, from the signatures of the functions that the routes call."""

import inspect
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter, create_model

from saddlescope.api.exports import MEDIA_TYPES, File
from saddlescope.api.operations import OPERATIONS, options_model
from saddlescope.scene import Spec
from saddlescope.web.routes import UPLOADS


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
    """In replies, a number that is not finite is null. One with a format is promised to be finite."""
    if isinstance(schema, list):
        return [_nullable_numbers(item) for item in schema]
    if not isinstance(schema, dict) or schema.get("format") == "double":
        return schema
    return {
        key: ["number", "null"] if (key, value) == ("type", "number") else _nullable_numbers(value)
        for key, value in schema.items()
    }


def _json(schema: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


@cache
def describe_api() -> dict[str, Any]:
    types: dict[str, Any] = {"failure": Failure}
    types |= {name: inspect.signature(function).return_annotation for name, function in UPLOADS.items()}
    for operation in OPERATIONS:
        types[operation.name] = inspect.signature(operation.function).return_annotation
        options = options_model(operation.function)
        title = re.sub(r"\W", "", operation.name.title())
        bases = (options, Spec) if operation.subject else (options,)
        types[f"{operation.name} body"] = create_model(f"{title}Request", __base__=bases)
    adapters = [(name, "validation", TypeAdapter(kind)) for name, kind in types.items()]
    found, shared = TypeAdapter.json_schemas(adapters, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    schemas = {name: schema for (name, _), schema in found.items()}
    inputs = ("Scene", "Run", "Recorded", "Data", "Display", "Swept")
    components = {
        name: part if name in inputs or name.endswith("Request") else _nullable_numbers(part)
        for name, part in shared["$defs"].items()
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
    for name, function in UPLOADS.items():
        fields = options_model(inspect.unwrap(function)).model_json_schema()["properties"]
        query = [{"name": key, "in": "query", "schema": schema} for key, schema in fields.items() if key != "content"]
        paths[f"/api/{name}"] = {"post": entry(name, function, requestBody=upload, parameters=query)}
    info = {"title": "Saddlescope", "version": version("saddlescope")}
    return {
        "openapi": "3.1.0",
        "info": info,
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {"schemas": components},
    }

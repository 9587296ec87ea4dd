"""Outside input as checked models. Whatever is wrong with it raises InputError, naming the field."""

import re
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from saddlescope.errors import InputError
from saddlescope.text import catalog

M = TypeVar("M", bound=BaseModel)


def parse_json(text: bytes | str) -> dict[str, Any]:
    try:
        values = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError("not_json", reason=error.msg) from None
    if not isinstance(values, dict):
        raise InputError("not_an_object")
    return values


def read(model: type[M], values: object) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        first = failure.errors(include_url=False, include_input=False)[0]
    field, context = ".".join(str(part)[:40] for part in first["loc"]), first.get("ctx", {})
    if isinstance(error := context.get("error"), InputError):
        error.field = ".".join(filter(None, [field, error.field])) or None
        raise error
    kind = re.sub("_(parsing|parsing_size|from_float)$", "_type", first["type"]).replace("string_too", "too")
    code = f"field_{kind}" if f"error.field_{kind}" in catalog("en") else "field_invalid"
    limit = next(
        (context[key] for key in ("max_length", "min_length", "le", "lt", "ge", "gt", "expected") if key in context),
        None,
    )
    raise InputError(
        code,
        field=field or None,
        name=next((str(part)[:40] for part in first["loc"][::-1] if isinstance(part, str)), ""),
        limit=limit,
    )

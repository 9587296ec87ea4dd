"""Scenes as links that people can read and type. One table of keys serves both directions."""

import base64
import re
import secrets
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import quote, unquote

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.formula.parser import ARITIES_WITH_JUMPS, function_named
from saddlescope.formula.tokens import plain
from saddlescope.lessons import lesson_entry
from saddlescope.scene import Display, GivenGrid, Run, Scene, Spec, read, resolve
from saddlescope.surfaces.gallery import OPENING
from saddlescope.text import Message

VERSION = "1"
QUERY_LENGTH = 6_000
FRAGMENT_LENGTH = 64 * 1024
_UNPACKED_LENGTH = 1 << 20

_KEYS: dict[str, tuple[str, ...]] = {
    **{key: (key,) for key in ("f", "model", "loss", "axes", "view", "start", "steps", "seed", "shuffle")},
    **{key: ("data", key) for key in ("set", "rows", "noise", "standardize", "standardize_y", "x", "y")},
    **{f"grid{key}": ("grid", key) for key in GivenGrid.model_fields},
    "dataseed": ("data", "seed"),
    **{key: (key,) for key in ("train", "holdout", "plane")},
    "network": ("network", "hidden"),
    "activation": ("network", "activation"),
    "netseed": ("network", "seed"),
    "lang": ("lang",),
    **{key: ("show", key) for key in Display.model_fields},
}
_RUN_KEYS = [key for key in Run.model_fields if key not in ("optimizer", "recorded", "params")]
_RECORDED_KEYS = ("x", "y", "loss")
"""With a run's number, as x2, they hold a recorded run."""
_LISTS = {
    "gridx",
    "gridy",
    "grideigenvalues",
    "axes",
    "train",
    "network",
    "view",
    "start",
    "x",
    "y",
    "at",
    "layers",
    "sweep",
    "camera",
}
_FORMULAS = {"f", "model", "rule", "schedule"}
_WORDS = {"label", "xname", "yname"}
_CONSTANT = "const."
_NONE = "none"
_KEPT: dict[str, Scene] = {}


@dataclass(frozen=True)
class Opened:
    scene: Scene
    problems: list[Message]
    draft: str | None
    """A formula that could not be read, for the user to mend."""


def _spelled(value: Any) -> str:
    if isinstance(value, tuple | list):
        has_rows = bool(value) and isinstance(value[0], list | tuple)
        return "".join(f"{_spelled(row)};" for row in value) if has_rows else ",".join(map(_spelled, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("e+", "e")
    if value is None:
        return ""
    return str(int(value) if isinstance(value, bool) else value)


def _escaped(text: str) -> str:
    """Chat programs read _ and ~ as markup, and cut off punctuation at the end."""
    return re.sub(r"[_~]|[-.,:=/]$", lambda match: f"%{ord(match[0]):02X}", quote(text, safe=",:=/"))


def _name_keys(features: int) -> list[str]:
    return ["xname", *(f"xname{i}" for i in range(2, features + 1)), "yname"]


def _pairs(scene: Scene) -> Iterator[tuple[str, Any]]:
    values = scene.model_dump(exclude={"show": True, "runs": True, "data": {"x", "y"}})
    values |= {name: values[name] or None for name in ("view", "start", "train", "holdout")}
    values["show"] = scene.show.model_dump(exclude_defaults=True)
    if scene.network:
        values["axes"], values["network"]["hidden"] = None, scene.network.hidden or _NONE
    if scene.data:
        values["data"]["standardize_y"] = scene.data.standardize_y or None
        if scene.data.set is None:
            rows = scene.data.raw
            if len(rows) > FRAGMENT_LENGTH or rows.features.size > _UNPACKED_LENGTH / 2:
                raise InputError("link_too_long", limit=FRAGMENT_LENGTH // 1024)
            values["data"] |= {
                "x": (rows.features.T if len(rows.features) > 1 else rows.x).tolist(),
                "y": rows.y.tolist(),
            }
        if names := scene.data.names:
            yield from zip(_name_keys(len(names) - 1), names, strict=True)
    elif scene.shuffle:
        del values["shuffle"]
    for key, (first, *inner) in _KEYS.items():
        yield key, (values[first] or {}).get(inner[0]) if inner else values.get(first)
    yield from ((_CONSTANT + name, value) for name, value in scene.constants.items())
    for number, run in enumerate(scene.runs, 1):
        if run.recorded:
            if run.recorded.last_step > FRAGMENT_LENGTH:
                raise InputError("link_too_long", limit=FRAGMENT_LENGTH // 1024)
            yield "run", "recorded"
            yield from ((f"{key}{number}", getattr(run.recorded, key)) for key in _RECORDED_KEYS)
        else:
            settings = ",".join(f"{name}={_spelled(value)}" for name, value in run.params.items())
            yield "run", f"{run.optimizer or 'rule'}:{settings}"
        yield from (
            (f"{key}{number}", value)
            for key in _RUN_KEYS
            if (value := getattr(run, key)) != Run.model_fields[key].default
        )
    if not scene.runs:
        yield "run", _NONE


def write_link(scene: Scene) -> str:
    """A relative link that holds every value that affects a number, at full precision."""
    query = "&".join(
        f"{_escaped(key)}={_escaped(_spelled(value))}" for key, value in _pairs(scene) if value is not None
    )
    if len(query) + 5 <= QUERY_LENGTH:
        return f"?v={VERSION}&{query}"
    packed = _escaped(base64.b64encode(zlib.compress(query.encode(), 9), b"-.").decode().rstrip("="))
    if len(packed) > FRAGMENT_LENGTH or len(query) > _UNPACKED_LENGTH:
        raise InputError("link_too_long", limit=FRAGMENT_LENGTH // 1024)
    return f"?v={VERSION}{f'&lang={scene.lang}' if scene.lang else ''}#z={packed}"


def local_link(scene: Scene) -> str:
    """For this process's own server. A scene that no link can hold is kept here, and the link only names it."""
    try:
        return write_link(scene)
    except InputError:
        name = secrets.token_hex(16)
        _KEPT[name] = scene.replaced()
        return f"?kept={name}"


def _unpacked(packed: str) -> str:
    if len(packed) > FRAGMENT_LENGTH:
        raise InputError("link_too_long", field="link", limit=FRAGMENT_LENGTH // 1024)
    inflater = zlib.decompressobj()
    try:
        query = inflater.decompress(base64.b64decode(unquote(packed) + "==", b"-."), _UNPACKED_LENGTH).decode()
    except (ValueError, zlib.error):
        raise InputError("link_damaged", field="link") from None
    if inflater.unconsumed_tail:
        raise InputError("link_expands", field="link", limit=_UNPACKED_LENGTH >> 20)
    if not inflater.eof:
        raise InputError("link_damaged", field="link")
    return query


def _formula_text(raw: str) -> str:
    """A + between two operands is a plus. Any other is a space, as forms write them."""
    if re.search(r"\+%2B|%2B\+", raw, re.IGNORECASE):
        return unquote(raw.replace("+", " "))
    first, *rest = map(unquote, raw.split("+"))
    pieces = [first]
    for piece in rest:
        before, after = ("".join(map(plain, text)).strip() for text in (pieces[-1][-200:], piece[:200]))
        word = re.search(r"[A-Za-z]\w*$", before)
        operand_before = before[-1:] not in "-*/^=(,[{<>" and not (word and function_named(word[0], ARITIES_WITH_JUMPS))
        pieces += ["+" if operand_before and after.lstrip("-")[:1] not in "*/^=),]}<>" else " ", piece]
    return "".join(pieces)


def _list(text: str) -> list[str]:
    return [part.strip() for part in text.replace("−", "-").strip("()[] ").replace("，", ",").split(",")]


def _value(key: str, raw: str) -> Any:
    if key in _FORMULAS:
        return _formula_text(raw)
    text = unquote(raw.replace("+", " ") if key in _WORDS else raw)
    if key == "lang":
        return text[:2].lower()
    if key in ("x", "gridloss") and ";" in text:
        return [[part or None for part in _list(row)] for row in text.split(";") if row.strip()]
    if (key == "network" and text.strip() == _NONE) or (key in ("network", "train") and not text.strip()):
        return []
    return _list(text) if key in _LISTS else text


def _run(text: str) -> dict[str, Any]:
    name, *settings = re.split(r"[:,;](?=\s*[^\W\d]\w*=(?!=)|$)", text)
    run: dict[str, Any] = {"params": {}} | ({} if name in ("rule", "recorded") else {"optimizer": name})
    if name == "recorded":
        run["recorded"] = {}
    for key, _, value in (setting.strip().partition("=") for setting in settings if setting):
        option = key in _RUN_KEYS and name != "rule"
        (run if option else run["params"])[key] = value.split(",") if option and key == "start" else value
    return run


def _values(query: str) -> dict[str, Any]:
    parts = [pair.removeprefix("amp;").partition("=") for pair in query.split("&")]
    pairs = [(unquote(key), raw) for key, _, raw in parts]
    given, values = dict(pairs), dict[str, Any]()
    for key, raw in given.items():
        if key.startswith(_CONSTANT):
            values.setdefault("constants", {})[key.removeprefix(_CONSTANT)] = _value(key, raw)
        elif key in _KEYS:
            *outer, last = _KEYS[key]
            (values.setdefault(outer[0], {}) if outer else values)[last] = _value(key, raw)
    if given.get("tab") == "points":  # the usual tab, so a link names it only to open it
        values["show"].setdefault("inspector", "1")
    if "data" in values and "xname" in given:
        features = next(i for i in count(1) if f"xname{i + 1}" not in given)
        values["data"]["names"] = [_value("xname", given.get(key, "y")) for key in _name_keys(features)]
    if "run" in given:
        values["runs"] = [_run(unquote(raw)) for key, raw in pairs if key == "run" and raw != _NONE]
        for number, run in enumerate(values["runs"][:100], 1):
            run |= {key: _value(key, given[f"{key}{number}"]) for key in _RUN_KEYS if f"{key}{number}" in given}
            if "recorded" in run:
                columns = {key: given[f"{key}{number}"] for key in _RECORDED_KEYS if f"{key}{number}" in given}
                run["recorded"] = {key: [part or None for part in _value("x", raw)] for key, raw in columns.items()}
    source = values.get("data", {})
    if "f" in values and "set" not in source and not source.keys() >= {"x", "y"}:
        values.pop("data", None)  # a stray key such as `rows` is not a second surface
    return values


def _with_surface(values: dict[str, Any]) -> dict[str, Any]:
    """A link that names no surface means the scene of its lesson's page, or else the opening one."""
    if values.keys() & {"f", "data", "grid"}:
        return values
    show = values.get("show", {})
    if "lesson" not in show:
        return values | {"f": OPENING}
    page = show.get("page", "1")
    entry = lesson_entry(show["lesson"], int(page) if re.fullmatch("[0-9]{1,2}", page) else 0)
    if entry is None:
        return values | {"f": OPENING}
    usual = _values(entry["link"])
    answered = {"exercise": "0"} if show.get("revealed") in ("1", "true") else {}
    return usual | values | {"show": usual.get("show", {}) | answered | show}


def _read(link: str, report: Callable[[InputError], None]) -> dict[str, Any]:
    address, _, fragment = link.strip().partition("#")
    query = address.partition("?")[2] if "?" in address else address
    if (version := re.search(r"(?:^|&)v=([^&]*)", query)) and version[1] != VERSION:
        report(InputError("link_version", field="link", version=version[1][:20]))
    if fragment.startswith("z="):
        try:
            query = f"{_unpacked(fragment[2:])}&{query}"
        except InputError as error:
            report(error)
    return _with_surface(_values(query)) | {"v": int(VERSION)}


def _refuse(error: InputError) -> None:
    raise error


def read_link(link: str) -> Scene:
    """The scene of a link, relative or whole."""
    return resolve(read(Spec, _read(link, _refuse)))


def _drop(values: dict[str, Any], field: str) -> bool:
    """Remove the smallest part that holds the field."""
    first, *path = field.split(".")
    if first == "runs" and path and isinstance(values.get("runs"), list):
        run, setting = values["runs"][int(path[0])], path[1:] or ["rule"]
        holder = run["params"] if setting[0] == "params" else run
        if (
            setting[0] in ("optimizer", "rule", "recorded")
            or holder.pop(setting[-1] if holder is not run else setting[0], None) is None
        ):
            del values["runs"][int(path[0])]
        return True
    if first == "runs" and len(values.get("runs", ())) > limits.RUNS:
        del values["runs"][limits.RUNS :]
        return True
    if (
        path
        and path[0] in values.get(first, ())
        and isinstance(values[first], dict)
        and path[0] not in ("x", "y", "set", "loss")
    ):
        return values[first].pop(path[0]) is not None
    if first in ("f", "data", "grid"):
        for key in ("grid", "data", "model", "network", "plane", "holdout", "loss", "axes", "constants", "train"):
            values.pop(key, None)
        changed, values["f"] = values.get("f") != OPENING, OPENING
        return changed
    return values.pop(first, None) is not None


def open_link(link: str) -> Opened:
    """As much of a damaged link as still makes a scene, and what was wrong with the rest."""
    if (name := re.search(r"[?&]kept=(\w+)", link)) and name[1] in _KEPT:
        return Opened(_KEPT[name[1]], [], None)
    errors: list[InputError] = [InputError("scene_not_kept", field="link")] if name else []
    values, forgiving, draft = _read(link, errors.append), False, None
    while True:
        try:
            scene = resolve(read(Spec, values), forgiving=forgiving)
            return Opened(scene, [error.message for error in errors], draft)
        except InputError as error:
            if not errors or str(error) != str(errors[-1]):
                errors.append(error)
            if error.code in ("missing_constant", "missing_parameter") and not forgiving:
                forgiving = True
                continue
            draft = values.get("f") if error.field == "f" and not draft else draft
            if len(errors) > 20 or not _drop(values, error.field or ""):
                values = {"f": OPENING}

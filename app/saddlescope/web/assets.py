"""The page and its static files: compressed once, under names that change when they do."""

import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from fastapi import Request, Response
from jinja2 import Environment, FileSystemLoader

from saddlescope import limits
from saddlescope.api.catalog import catalog
from saddlescope.api.exports import to_json
from saddlescope.pictures.frame import EQUAL_ASPECTS
from saddlescope.plots.style import CONFIG, CONTOUR_OPACITY, THEMES
from saddlescope.scene import Display
from saddlescope.surfaces.gallery import OPENING
from saddlescope.text import Language, language
from saddlescope.text import catalog as text_catalog
from saddlescope.web.openapi import describe_api

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parents[1]  # installed, or a checkout
HTML_LANGUAGES = {"en": "en", "zh": "zh-Hans"}


@dataclass(frozen=True)
class Asset:
    content: bytes
    media_type: str

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.content, 6, mtime=0)

    def response(self, request: Request, caching: str) -> Response:
        headers = {"Cache-Control": caching, "Vary": "Accept-Encoding, Accept-Language"}
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.compressed, headers=headers | {"Content-Encoding": "gzip"}, media_type=self.media_type)
        return Response(self.content, headers=headers, media_type=self.media_type)


def _words(lang: Language) -> bytes:
    """What the page needs of one language."""
    token = language.set(lang)
    text = {
        key: value for key, value in text_catalog(lang).items() if not key.startswith(("lesson.", "error.", "verdict."))
    }
    words = to_json({"text": text, "catalog": catalog(), "htmlLanguage": HTML_LANGUAGES[lang]})
    language.reset(token)
    return words


@cache
def static_files() -> tuple[str, dict[str, Asset]]:
    """A digest of all the files, which is the folder they are served from, and the files by name."""
    plotly = Path(str(getattr(find_spec("plotly"), "origin", ""))).parent / "package_data" / "plotly.min.js"
    paths = {path.relative_to(_ROOT / "static").as_posix(): path for path in sorted((_ROOT / "static").rglob("*.*"))}
    contents = {name: path.read_bytes() for name, path in (paths | {"plotly.min.js": plotly}).items()}
    contents |= {f"words.{lang}.json": _words(lang) for lang in get_args(Language)}
    digest = hashlib.sha256(b"".join(name.encode() + content for name, content in contents.items())).hexdigest()[:12]
    types = mimetypes.MimeTypes()  # not the system's table, which on Windows may call JavaScript plain text
    return digest, {
        name: Asset(content, types.guess_type(name)[0] or "text/plain") for name, content in contents.items()
    }


@cache
def page(template: str, lang: Language) -> Asset:
    digest, files = static_files()
    setup = {
        "themes": {name: {"colors": theme.colors, "bands": theme.bands()} for name, theme in THEMES.items()},
        "contourOpacity": CONTOUR_OPACITY,
        "equalAspects": EQUAL_ASPECTS,
        "config": CONFIG,
        "show": Display().model_dump(),
        "lang": lang,
        "mostRuns": limits.RUNS,
        "opening": OPENING,
    }
    html = Environment(loader=FileSystemLoader(_ROOT / "templates"), autoescape=True).get_template(template)
    values = {
        "static": f"static/{digest}",
        "modules": [name for name in files if name.startswith("js/") and name.endswith(".js")],
    }
    text = html.render(
        values,
        lang=lang,
        html_lang=HTML_LANGUAGES[lang],
        text=text_catalog(lang),
        setup=to_json(setup).decode(),
        api=describe_api,
    )
    return Asset(text.encode(), "text/html")

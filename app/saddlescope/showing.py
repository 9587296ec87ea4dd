"""Opening the page from a script or a notebook."""

import sys
import time
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

from saddlescope.api.operations import as_scene
from saddlescope.link import local_link
from saddlescope.scene import Scene


class Address(str):
    """A notebook displays it as the page itself."""

    def _repr_html_(self) -> str:
        frame = (
            f'<iframe src="{escape(self)}" width="100%" height="680" style="border: 0" title="Saddlescope"></iframe>'
        )
        return f'{frame}<a href="{escape(self)}" target="_blank">Saddlescope</a>'


@cache
def _server() -> str:
    from saddlescope.web.server import serve_in_background  # importing saddlescope loads no web server

    return serve_in_background()


def show(scene: Scene | Mapping[str, Any], *, browser: bool | None = None, wait: bool | None = None) -> Address:
    """Serve the whole page for a scene of any size, on this computer only, for as long as this process lives.

    Outside a notebook it opens the `browser`. In a script it then `wait`s for Ctrl+C, since the page ends with it.
    """
    link, in_notebook = local_link(as_scene(scene)), "ipykernel" in sys.modules
    address = Address(_server() + link)
    browser = not in_notebook if browser is None else browser
    wait = not (in_notebook or hasattr(sys, "ps1")) if wait is None else wait
    if browser:
        webbrowser.open(address)
    if wait:
        print(f"Saddlescope is at {address}\nPress Ctrl+C to go on.", flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)
    return address

"""Serving the application on a port."""

import errno
import gc
import logging
import socket
import sys
import threading
import webbrowser

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from saddlescope.api.describe import describe
from saddlescope.api.shown.ground import shown_ground
from saddlescope.api.shown.runs import shown_paths
from saddlescope.scene import Scene
from saddlescope.surfaces.gallery import OPENING
from saddlescope.web.app import create_app
from saddlescope.web.assets import static_files

USUAL_PORT = 8000


def _warm_up() -> None:
    """What the first visitor asks for."""
    scene = Scene(f=OPENING)
    _ = static_files()[1]["plotly.min.js"].compressed, describe(scene), shown_paths(scene), shown_ground(scene)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Winloop raises where other loops drop a reply whose client has left, and each would print a traceback."""
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, RuntimeError) and "when UVStream is closing" in str(error))


def worker_app() -> FastAPI:
    logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
    sys.setswitchinterval(0.0005)  # or a search makes a drag wait 5 ms each time that it wants the interpreter
    app = create_app()
    gc.freeze()
    threading.Thread(target=_warm_up).start()
    return app


def listen(host: str, port: int | None) -> socket.socket:
    """On the given port; or else on the usual one, or any free one if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family, backlog=2048)
    except OSError as error:
        if port is not None or error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        return socket.create_server((host, 0), family=family, backlog=2048)


def _event_loop() -> str:
    """Neither of Python's loops will do on Windows.

    The proactor closes the listener for good when a client leaves while it is being accepted
    (https://github.com/python/cpython/issues/93821), and the selector fails past 512 sockets. libuv does neither.
    """
    return "winloop:new_event_loop" if sys.platform == "win32" else "auto"


def _config(factory: str, workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        factory, factory=True, workers=workers, log_level="warning", access_log=False, ws="none",
        timeout_graceful_shutdown=5, timeout_keep_alive=65, loop=_event_loop(),
    )  # fmt: skip


def serve_in_background() -> str:
    """On a free port of this computer, inside someone else's program. Gives the address."""
    listener = listen("127.0.0.1", 0)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(_config(f"{create_app.__module__}:create_app", workers=1))
    threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


def serve(listener: socket.socket, workers: int, browser: bool) -> None:
    host, port = listener.getsockname()[:2]
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{'127.0.0.1' if host == '0.0.0.0' else f'[{host}]' if ':' in host else host}:{port}/"
    config = _config(f"{__name__}:worker_app", workers)
    print(f"Saddlescope is at {address}", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])

"""Reading a table of 1,000,000 x 8 cells over HTTP, while someone else drags the start."""

import threading
import time

import httpx
import numpy as np
from benchmarks.timing import megabytes, once, row
from tests.helpers import serving

_CELLS = {
    "plain": ["{:.3f}"] * 8,
    "currency signs": ["${:.2f}"] * 8,
    "quoted thousands": ['"€1,{:06.2f}"'] + ["{:.2f}"] * 7,
}


def _file(cells: list[str]) -> bytes:
    line = ",".join(cells) + "\n"
    values = np.random.RandomState(0).uniform(1, 999, (1_000_000, 8))
    return ("a,b,c,d,e,f,g,h\n" + "".join(line.format(*numbers) for numbers in values.tolist())).encode()


def _read_beside_drags(title: str, content: bytes) -> None:
    with serving() as (address, process), httpx.Client(base_url=address, timeout=300, trust_env=False) as client:

        def read(table: bytes) -> None:
            client.post("api/table", content=table).raise_for_status()

        def drag() -> None:
            client.post("api/paths", json={"f": "himmelblau"}).raise_for_status()

        drag()
        time.sleep(1)
        first, before = once(lambda: read(b"1,2")), megabytes(process.pid)
        alone, peak = once(lambda: read(content)), megabytes(process.pid, "VmHWM")
        reader, drags = threading.Thread(target=read, args=[content]), []
        reader.start()
        while reader.is_alive():
            drags.append(once(drag))
            time.sleep(0.03)
        row(title, alone, before, peak, float(np.median(drags)), max(drags), first)


def main() -> None:
    row("cells", "ms", "MB before", "peak MB", "a drag meanwhile, median ms", "slowest", "a server's first table, ms")
    for title, cells in _CELLS.items():
        _read_beside_drags(title, _file(cells))

"""200 students open one link within ten seconds, then each changes something once a second, on loopback."""

import asyncio
import random
import re
import statistics
import time
from urllib.parse import urlsplit

import httpx
import orjson
import uvloop
from benchmarks.timing import megabytes, row
from tests.helpers import serving

STUDENTS, SECONDS = 200, 25
LINK = "?f=hills"


class Connection:
    """Bare HTTP/1.1, because the students share the server's two cores."""

    def __init__(
        self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], prefix: str, errors: list[bytes]
    ) -> None:
        (self.reader, self.writer), self.prefix, self.errors = streams, prefix, errors

    async def ask(self, path: str, body: object = None) -> bytes:
        content = orjson.dumps(body) if body else b""
        head = (
            f"{'POST' if body else 'GET'} {self.prefix}{path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n"
        )
        self.writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        reply = await self.reader.readuntil(b"\r\n\r\n")
        if not reply.startswith(b"HTTP/1.1 200"):
            self.errors.append(reply[:40])
        return await self.reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", reply)[0]))


async def student(number: int, address: str, files: list[str], waits: list[float], errors: list[bytes]) -> None:
    chance, end, where = random.Random(number), time.monotonic() + SECONDS, urlsplit(address)
    await asyncio.sleep(chance.uniform(0, 10))
    main, side = [
        Connection(await asyncio.open_connection(where.hostname, where.port), where.path, errors) for _ in range(2)
    ]
    for path in [LINK, *files, "api/thumbnails"]:
        await main.ask(path)
    scene = orjson.loads(await main.ask("api/open", {"link": LINK}))["scene"]
    await main.ask("api/describe", scene)

    async def redraw() -> None:
        await side.ask("api/shown/ground", scene | {"runs": []})
        await side.ask("api/shown/points", scene | {"runs": []})

    moved = True
    while time.monotonic() < end:
        began = time.monotonic()
        drawing = asyncio.ensure_future(redraw()) if moved else None
        await main.ask("api/shown/paths", scene)
        waits.append(1e3 * (time.monotonic() - began))
        await main.ask("api/link", scene)
        await main.ask("api/describe", scene)
        if drawing:
            await drawing
        await asyncio.sleep(began + 1 - time.monotonic())
        change = chance.random()
        moved = change < 0.05
        if moved:
            scene["view"] = [edge + chance.uniform(-0.3, 0.3) for edge in scene["view"]]
        elif change < 0.5:
            chance.choice(scene["runs"])["params"]["lr"] = 10 ** chance.uniform(-2, 0)
        else:
            scene["start"] = [chance.uniform(-6, 6), chance.uniform(-2, 7)]
    for connection in (main, side):
        connection.writer.close()


def lecture(address: str) -> None:
    """45% of the changes move a slider, 50% the start, and 5% the view."""
    files = re.findall(r'"(static/[^"]+)"', httpx.get(address, trust_env=False).text)
    waits: list[float] = []
    errors: list[bytes] = []

    async def everyone() -> None:
        students = (student(i, address, files, waits, errors) for i in range(STUDENTS))
        await asyncio.wait_for(asyncio.gather(*students), 2 * SECONDS)

    uvloop.run(everyone())
    cuts = statistics.quantiles(waits, n=100)
    row("paths", len(waits), "median ms", cuts[49], "95%", cuts[94], "99%", cuts[98], "errors", len(errors))


def main() -> None:
    for workers in ("1", "2"):
        with serving("--port", "0", "--workers", workers) as (address, process):
            time.sleep(3)
            row("workers", workers)
            lecture(address)
            if workers == "1":
                row("peak MB", megabytes(process.pid, "VmHWM"))

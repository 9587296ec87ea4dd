"""Measuring and printing."""

import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from tests.helpers import serving


def once(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1e3 * (time.perf_counter() - began)


def side_by_side(*actions: Callable[[], object], repeats: int = 7) -> list[float]:
    """Median milliseconds of each action after a first call. They take turns, so they meet the same machine."""
    rounds = [[once(action) for action in actions] for _ in range(repeats + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def row(*cells: object) -> None:
    print(
        "| "
        + " | ".join(
            f"{cell:,.{0 if cell >= 100 else 1 if cell >= 1 else 2}f}" if isinstance(cell, float) else str(cell)
            for cell in cells
        )
        + " |",
        flush=True,
    )


def megabytes(pid: int | str = "self", field: str = "VmRSS") -> float:
    """Resident memory, or with VmHWM its peak. Linux only."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@contextmanager
def server() -> Iterator[tuple[Callable[..., bytes], int]]:
    """A fresh server: a function that posts to it, and its process id."""
    with serving() as (address, process), httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
        client.get("").raise_for_status()
        time.sleep(0.5)
        yield lambda route, **body: client.post(f"api/{route}", json=body).raise_for_status().content, process.pid

"""Long computations: stopping them when nobody waits, and spreading them over the cores."""

import math
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from threading import Event
from typing import TypeVar

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
allowance: ContextVar[float] = ContextVar("allowance", default=math.inf)
_pool = ThreadPoolExecutor(CORES, "saddlescope")


class Cancelled(Exception):
    """Whoever asked for this work has gone."""


class Heavy(Exception):
    """The work is past the caller's `allowance`, and should wait with other long jobs."""


def checkpoint() -> None:
    """Call about every 10 ms of work."""
    event = abandoned.get()
    if event is not None and event.is_set():
        raise Cancelled


def in_parallel(task: Callable[[T], object], items: Iterable[T]) -> None:
    """Run `task` on every item. The caller works too, so it never waits behind another request."""
    pending = list(items)[::-1]

    def drain() -> None:
        while True:
            try:
                item = pending.pop()
            except IndexError:
                return
            checkpoint()
            task(item)

    helpers = [_pool.submit(copy_context().run, drain) for _ in range(min(CORES, len(pending)) - 1)]
    try:
        drain()
    finally:
        pending.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()

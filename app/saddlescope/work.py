"""Long computations: stopping them when nobody waits, and spreading them over the cores."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Event, Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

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


_controller = cache(ThreadpoolController)
_blas_lock, _blas_limit, _blas_users = Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight ours. Its setting is the whole process's, so the last user puts it back."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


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

    with one_blas_thread():
        helpers = [_pool.submit(copy_context().run, drain) for _ in range(min(CORES, len(pending)) - 1)]
        try:
            drain()
        finally:
            pending.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()


def mapped_in_parallel(task: Callable[[T], R], items: Sequence[T]) -> list[R]:
    results: dict[int, R] = {}
    in_parallel(lambda i: results.__setitem__(i, task(items[i])), range(len(items)))
    return [results[i] for i in range(len(items))]

"""Bounded queues of work. A map never holds up a drag, and work for a client that has gone stops."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event
from typing import TypeVar

from fastapi import Request

from saddlescope import work
from saddlescope.api.operations import Queue
from saddlescope.errors import InputError
from saddlescope.web.settings import Settings

T = TypeVar("T")
QUICK_WORK = 1.5e9
"""A quick request that turns out larger than this moves to the heavy queue."""


class Queues:
    def __init__(self, settings: Settings) -> None:
        self._room = {"quick": settings.quick_queue, "search": settings.search_queue, "heavy": settings.heavy_queue}
        self._pools = {queue: ThreadPoolExecutor(4 if queue == "quick" else 2, queue) for queue in self._room}

    async def run(self, queue: Queue, request: Request, task: Callable[[], T]) -> T:
        """The request's body must have been read."""
        try:
            return await self._queued(queue, request, task)
        except work.Heavy:
            return await self._queued("heavy", request, task)

    async def _queued(self, queue: Queue, request: Request, task: Callable[[], T]) -> T:
        if not self._room[queue]:
            raise InputError("busy")
        gone, context = Event(), copy_context()
        context.run(work.abandoned.set, gone)
        context.run(work.allowance.set, QUICK_WORK if queue == "quick" else math.inf)
        job = self._pools[queue].submit(context.run, task)

        async def watch() -> None:
            await request.receive()  # after the body, the only message is the disconnect
            gone.set()
            job.cancel()

        self._room[queue] -= 1
        watcher = asyncio.ensure_future(watch())
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if gone.is_set():
                raise work.Cancelled from None
            raise
        finally:
            self._room[queue] += 1
            watcher.cancel()
            gone.set()

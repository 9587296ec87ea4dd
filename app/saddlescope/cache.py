"""One least-recently-used cache for the whole process, bounded in bytes. It only ever saves time."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import wraps
from threading import Lock
from typing import Any, Generic, ParamSpec, TypeVar, cast

from cachetools import LRUCache

from saddlescope.limits import budget

P = ParamSpec("P")
T = TypeVar("T")

_ENTRY_BYTES = 1_000
_entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget.cache_mb << 20, lambda entry: entry[1])
_lock = Lock()


def recall(key: Hashable) -> Any:
    """The value kept under `key`, or None."""
    with _lock:
        try:
            return _entries[key][0]
        except KeyError:
            return None


def keep(key: Hashable, value: object, size: int) -> None:
    with _lock, suppress(ValueError):  # a value larger than the whole cache is not kept
        _entries[key] = value, size + _ENTRY_BYTES


def forget() -> None:
    with _lock:
        _entries.clear()


def cached(size: Callable[[Any], int]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Remember a function's results. `size` estimates the bytes that a result and its key keep alive.

    An argument that is too large to keep alive offers a `cache_key` in its place.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (function, *[getattr(arg, "cache_key", arg) for arg in args], *kwargs.items())
            value: T | None = recall(key)
            if value is None:
                value = function(*args, **kwargs)
                keep(key, value, size(value))
            return value

        return lookup

    return decorate


class slow_property(Generic[T]):
    """Like functools.cached_property, whose lock in Python 3.11 makes all objects of a class wait for each other."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, owner: object, _: type | None = None) -> T:
        if owner is None:  # as when help() looks at the class
            return cast(T, self)
        value = vars(owner)[self._function.__name__] = self._function(owner)
        return value

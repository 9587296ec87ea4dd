"""The command's start, and single requests over HTTP."""

import random
import statistics
import time

import httpx
from benchmarks.timing import megabytes, once, row, server, side_by_side
from tests.helpers import random_formula, serving

SIX = [{"optimizer": name} for name in ("gd", "momentum", "momentum_ema", "rmsprop", "adam", "nesterov")]


def seconds_to_serve() -> float:
    began = time.perf_counter()
    with httpx.Client(trust_env=False, verify=False) as client, serving() as (address, _):
        client.get(address).raise_for_status()
        return time.perf_counter() - began


def main() -> None:
    row("command to serving the page, ms", 1e3 * statistics.median(seconds_to_serve() for _ in range(5)))
    with server() as (post, pid):
        for f in ("hills", "rosenbrock", "ackley"):
            row(
                f"6 runs x 1,000 steps on {f}, ms",
                *side_by_side(lambda f=f: post("paths", f=f, steps=1_000, runs=SIX), repeats=101),
            )
        row("resident MB", megabytes(pid))
        for depth in (1, 2, 3):
            formulas = [random_formula(random.Random(seed), depth)[0] for seed in range(15)]
            times = [
                once(lambda f=f: [post(route, f=f) for route in ("surface", "critical-points", "paths")])
                for f in formulas
            ]
            length = round(statistics.median(map(len, formulas)))
            row(
                f"a new formula of about {length} characters: surface, points, 4 paths. Median ms",
                statistics.median(times),
                "slowest",
                max(times),
            )

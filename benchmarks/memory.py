"""The server's memory over 20,000 different formulas, each compiled and run."""

from benchmarks.timing import megabytes, row, server


def main() -> None:
    with server() as (post, pid):
        for i in range(1, 20_001):
            post("probe", f=f"x^2 + {i}y", view=[0, 1, 0, 1], start=[0, 0], runs=[], at=[1, 1])
            if i % 10 == 0:
                post("paths", f=f"x^2 + {i}y", steps=10, runs=[{"optimizer": "gd"}])
            if i in (1_000, 5_000, 10_000, 20_000):
                row("formulas", i, "resident MB", megabytes(pid))

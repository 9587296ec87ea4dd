"""The one loop that runs paths, maps and grids: for each start, for each step, update the state."""

import ctypes
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.formula.graph import NODE_BYTES, ZERO, Node, dependents, named, walk
from saddlescope.formula.loops import loops_among, without_idle_variables
from saddlescope.formula.rows import COLUMNS, FIRST_ROW, INPUT, ROW_COUNT
from saddlescope.native.emitter import WIDTH, Emitter, Value
from saddlescope.native.jit import AVX512, MachineCode
from saddlescope.native.loops import compute_with_loops
from saddlescope.native.lowering import instructions, lower

BLOCK = 4 * WIDTH
"""The columns of a wide kernel's state come in multiples of this."""
LARGE = 2_000
"""Past this many instructions, compiling fast matters more than running fast."""

_ARGUMENTS = {
    "state": "ptr", "stride": "i64", "starts": "i64", "steps": "i64", "period": "i64", "uniforms": "ptr",
    "feed": "ptr", "columns": "ptr", "column_stride": "i64", "records": "ptr", "record_stride": "i64",
}  # fmt: skip
_Signature = ctypes.CFUNCTYPE(
    ctypes.c_int64, *(ctypes.c_void_p if kind == "ptr" else ctypes.c_int64 for kind in _ARGUMENTS.values())
)


@dataclass(frozen=True)
class Program:
    """Keys are names. Any other name is a uniform: one number for all starts and steps."""

    updates: Mapping[Node, Node]
    """The state, and what one step makes of it. All of it updates together."""
    varying: Sequence[Node] = ()
    """State that differs between starts, which then run in vector lanes. Empty for one start at a time."""
    watches: Mapping[Node, Node] = field(default_factory=dict)
    """More state, updated only after every `period` steps."""
    feed: Sequence[Node] = ()
    """Names with a given value at each step."""
    records: Sequence[Node] = ()
    """Written out at each step, before its update."""
    stop: Node = ZERO
    """The last step is the first at which this is not zero, in all lanes that run together."""
    across_rows: bool = False
    kind: Literal["points", "run", "brief"] = "points"
    """A run flushes denormals. Brief code runs so little that compiling it fast matters more."""


def kernel_bytes(kernel: "Kernel") -> int:
    return kernel.bytes


def _wide_state(program: Program) -> set[Node]:
    wide = {*program.varying, *program.watches} if program.varying else set()
    repeated = {node for node in walk(program.updates.values()) if node.op in ("sum", "loop") and wide}
    while True:
        affected = dependents(program.updates.values(), wide | repeated)
        more = {name for name, new in program.updates.items() if new in affected} - wide
        if not more:
            return wide
        wide |= more


class Kernel:
    def __init__(self, program: Program) -> None:
        self.state = [*program.updates, *program.watches]
        roots = [*program.updates.values(), *program.watches.values(), *program.records, program.stop]
        roots = without_idle_variables(roots)
        nodes = walk(roots)
        self._looping = [variable for loop in loops_among(nodes) for variable in loop.variables]
        given = {*self.state, *program.feed, *COLUMNS, *self._looping} - {FIRST_ROW, ROW_COUNT}  # watches see all rows
        wanted = dict.fromkeys([*nodes, FIRST_ROW, ROW_COUNT] if INPUT in nodes else nodes)
        self.uniforms = [node.name for node in wanted if node.op == "name" and node not in given]
        self._program = program
        size = instructions(roots)
        in_flight = BLOCK // WIDTH if size <= LARGE / 4 and AVX512 else 1
        self._parts = in_flight if program.varying and size <= LARGE else 0
        self.lanes = max(1, self._parts * WIDTH)
        self._code = MachineCode(
            self._module(lower(roots, inline=size <= LARGE)), optimize=size <= LARGE and program.kind != "brief"
        )
        self._function = _Signature(self._code.address)
        self.bytes = 900_000 + NODE_BYTES * size

    def _module(self, lowered: list[Node]) -> str:
        out, program, parts = Emitter(), self._program, self._parts
        updated, watched = len(program.updates), len(self.state)
        each_step = lowered[:updated] + lowered[watched:]
        wide = _wide_state(program)
        changing = [name for name, new in program.updates.items() if new is not name]

        def settle(roots: list[Node], moving: Sequence[Node]) -> None:
            """Compute now what a loop over `moving` would compute again and again."""
            nodes = walk(roots)
            later = dependents(
                roots, [*moving, *COLUMNS, *self._looping, *(node for node in nodes if node.op == "sum")]
            )
            out.compute([node for node in nodes if node not in later])

        for i, name in enumerate(self.uniforms):
            out.values[named(name)] = out.load(out.address("%uniforms", i))
        settle(lowered, [*self.state, *program.feed])
        flushing = out.flushing_denormals() if program.kind == "run" else nullcontext()
        with flushing, out.loop(0, "%starts", self.lanes) as block:
            column = out.address("%state", block.index)
            place = {name: out.address(column, out.line(f"mul i64 %stride, {i}")) for i, name in enumerate(self.state)}

            def load(names: Sequence[Node]) -> list[Value]:
                return [out.load(place[name], parts * (name in wide)) for name in names]

            def store(names: Sequence[Node], values: Sequence[Value]) -> None:
                for name, value in zip(names, values, strict=True):
                    out.store(place[name], out.widen(value, parts))

            steady = [name for name in program.updates if name not in changing]
            out.values.update(zip(steady, load(steady), strict=True))
            settle(each_step, [*changing, *program.feed])
            with out.loop(0, "%steps", "%period", load(changing)) as period:
                ahead = out.line(f"add i64 {period.index}, %period")
                end = out.line(f"select i1 {out.line(f'icmp slt i64 {ahead}, %steps')}, i64 {ahead}, i64 %steps")
                with out.loop(period.index, end, 1, period.carried) as step:
                    out.values.update(zip(changing, step.carried, strict=True))
                    self._feed(out, step.index)
                    values = compute_with_loops(out, each_step, program.across_rows, parts)
                    new = dict(zip(program.updates, values, strict=False))
                    step.following = [new[name] for name in changing]
                    for i, value in enumerate(values[updated:-1]):
                        row = out.address("%records", out.line(f"mul i64 %record_stride, {i}"))
                        out.store(out.address(row, step.index), value)
                    step.stop = period.stop = out.in_every_lane(values[-1])
                period.following = step.following
                watches = list(program.watches)
                out.values.update(zip(changing + watches, step.following + load(watches), strict=True))
                store(watches, compute_with_loops(out, lowered[updated:watched], program.across_rows, parts))
            store(changing, period.following)
        head = ", ".join(f"{kind} %{name}" for name, kind in _ARGUMENTS.items())
        body = [f"define i64 @kernel({head}) nounwind {{", *out.lines, f"ret i64 {step.passed}", "}"]
        return "\n".join([*out.declarations.values(), *body])

    def _feed(self, out: Emitter, step: str) -> None:
        row = out.address("%feed", out.line(f"mul i64 {step}, {len(self._program.feed)}"))
        out.values.update((name, out.load(out.address(row, i))) for i, name in enumerate(self._program.feed))

    def pack(self, uniforms: Mapping[str, float]) -> bytes:
        return struct.pack(f"{len(self.uniforms)}d", *[uniforms[name] for name in self.uniforms])

    def run(
        self,
        state: Floats,
        steps: int,
        uniforms: bytes,
        *,
        feed: Floats | None = None,
        rows: Floats | None = None,
        records: Floats | None = None,
        period: int | None = None,
    ) -> int:
        """Advance `state` (a row for each name, a column for each start) in place. Returns the steps made.

        `uniforms` come from `pack`. `feed` has a row for each step, `records` a column for each, and `rows`
        is the padded COLUMNS of data.
        """
        made: int = self._function(
            _address(state), state.strides[0] // 8, state.shape[1], steps, period or steps, uniforms, _address(feed),
            _address(rows), 0 if rows is None else rows.strides[0] // 8,
            _address(records), 0 if records is None else records.strides[0] // 8,
        )  # fmt: skip
        return made

    def bound(self, state: Floats, uniforms: bytes = b"", feed: Floats | None = None) -> Callable[[], object]:
        """One step of `run`, for calling often. The caller keeps the kernel and the arrays alive."""
        sizes = state.strides[0] // 8, state.shape[1], 1, 1
        return partial(self._function, _address(state), *sizes, uniforms, _address(feed), 0, 0, 0, 0)


def _address(array: Floats | None) -> int:
    if array is None:
        return 0
    # The first way is three times as fast, which a short path notices.
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.flags.c_contiguous else array.ctypes.data


def padded(columns: Sequence[Floats]) -> Floats:
    """Columns of data as kernels read them: the last vector may reach past the last row."""
    rows = np.zeros((len(columns), len(columns[0]) + WIDTH))
    for row, column in zip(rows, columns, strict=True):
        row[:-WIDTH] = column
    return rows

"""LLVM text for a lowered graph. A value is one number, or a few vectors that are in flight together."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from saddlescope.formula.graph import Node, named, walk
from saddlescope.native.elementary import ELEMENTARY
from saddlescope.native.jit import X86

WIDTH = 8

_ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv", "neg": "fneg"}
_INTRINSICS = {"sqrt": "sqrt", "abs": "fabs", "floor": "floor", "fma": "fma"}
_COMPARISONS = {"lt": "olt", "le": "ole", "eq": "oeq", "isnan": "uno"}
_BITWISE = {"bit_and": "and", "bit_xor": "xor", "shl": "shl", "lshr": "lshr"}


class Value(NamedTuple):
    parts: tuple[str, ...]
    wide: bool = False
    element: str = "double"

    @property
    def type(self) -> str:
        return f"<{WIDTH} x {self.element}>" if self.wide else self.element

    def __str__(self) -> str:
        return self.parts[0]


@dataclass
class Loop:
    index: str
    carried: list[Value]
    """Their values at the top of a pass. Put those for the next pass into `following`."""
    following: list[Value] = field(default_factory=list)
    stop: str | None = None
    passed: str = ""


def literal(value: float) -> Value:
    return Value((f"0x{struct.pack('>d', value).hex()}",))


class Emitter:
    def __init__(self) -> None:
        self.lines = ["entry:"]
        self.declarations: dict[str, str] = {}
        self.values: dict[Node, Value] = {}
        self._ids = count()
        self._block = "entry"

    def line(self, instruction: str) -> str:
        name = f"%v{next(self._ids)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def label(self) -> str:
        return f"b{next(self._ids)}"

    def begin(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self._block = label

    def each(self, template: str, *args: Value, element: str = "double") -> Value:
        """One instruction for each vector in flight. In the template, T is the first argument's type."""
        args = self.alike(*args)
        template = template.replace("T", args[0].type).replace("R", args[0]._replace(element=element).type)
        rows = zip(*(arg.parts for arg in args), strict=True)
        return Value(tuple(self.line(template.format(*row)) for row in rows), args[0].wide, element)

    def alike(self, *values: Value) -> tuple[Value, ...]:
        parts = max(len(value.parts) * value.wide for value in values)
        return tuple(self.widen(value, parts) for value in values)

    def widen(self, value: Value, parts: int) -> Value:
        if value.wide or not parts:
            return value
        wide = value._replace(wide=True)
        if not str(value).startswith("%"):
            return wide._replace(parts=(f"splat ({value.type} {value})",) * parts)
        first = self.line(f"insertelement {wide.type} poison, {value.type} {value}, i64 0")
        mask = f"<{WIDTH} x i32> zeroinitializer"
        return wide._replace(
            parts=(self.line(f"shufflevector {wide.type} {first}, {wide.type} poison, {mask}"),) * parts
        )

    def address(self, base: str, index: object) -> str:
        return self.line(f"getelementptr double, ptr {base}, i64 {index}")

    def load(self, pointer: str, parts: int = 0) -> Value:
        kind = Value((), parts > 0).type
        places = [self.address(pointer, WIDTH * i) for i in range(parts)] or [pointer]
        return Value(tuple(self.line(f"load {kind}, ptr {place}, align 8") for place in places), parts > 0)

    def store(self, pointer: str, value: Value) -> None:
        value = self.as_number(value)
        for i, part in enumerate(value.parts):
            self.lines.append(f"store {value.type} {part}, ptr {self.address(pointer, WIDTH * i)}, align 8")

    def as_number(self, value: Value) -> Value:
        return self.select(value, literal(1), literal(0)) if value.element == "i1" else value

    def as_condition(self, value: Value) -> Value:
        return value if value.element == "i1" else self.each("fcmp une T {}, {}", value, literal(0), element="i1")

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.each("select T {}, R {}, R {}", condition, a, b)

    @contextmanager
    def loop(self, first: object, end: str, step: object, carried: Sequence[Value] = ()) -> Iterator[Loop]:
        """Makes at least one pass. What the body computes is forgotten after it."""
        before, top, after = self._block, self.label(), self.label()
        self.lines.append(f"br label %{top}")
        self.begin(top)
        phis, known = len(self.lines), dict(self.values)
        loop = Loop(f"%v{next(self._ids)}", self._fresh(carried))
        yield loop
        loop.following = [
            self.alike(self.as_number(new), old)[0] for new, old in zip(loop.following, carried, strict=True)
        ]
        loop.passed = self.line(f"add i64 {loop.index}, {step}")
        done = self.line(f"icmp sge i64 {loop.passed}, {end}")
        done = self.line(f"or i1 {done}, {loop.stop}") if loop.stop else done
        self.lines.append(f"br i1 {done}, label %{after}, label %{top}")
        index = f"{loop.index} = phi i64 [{first}, %{before}], [{loop.passed}, %{self._block}]"
        self.lines[phis:phis] = [index, *self._merges(loop, carried, before)]
        self.begin(after)
        self.values = known

    @contextmanager
    def tested_loop(self, carried: Sequence[Value]) -> Iterator[tuple[Loop, Callable[[Value], None]]]:
        """It ends only where the body calls `leave_unless`. What is computed before that call is known after it."""
        before, top, body, after = self._block, self.label(), self.label(), self.label()
        self.lines.append(f"br label %{top}")
        self.begin(top)
        phis, known, loop = len(self.lines), dict[Node, Value](), Loop("", self._fresh(carried))

        def leave_unless(going: Value) -> None:
            self.lines.append(f"br i1 {self.in_any_lane(going)}, label %{body}, label %{after}")
            known.update(self.values)
            self.begin(body)

        yield loop, leave_unless
        self.lines.append(f"br label %{top}")
        self.lines[phis:phis] = self._merges(loop, carried, before)
        self.begin(after)
        self.values = known

    def _fresh(self, carried: Sequence[Value]) -> list[Value]:
        return [value._replace(parts=tuple(f"%v{next(self._ids)}" for _ in value.parts)) for value in carried]

    def _merges(self, loop: Loop, carried: Sequence[Value], before: str) -> list[str]:
        return [
            f"{name} = phi {now.type} [{first}, %{before}], [{later}, %{self._block}]"
            for now, initial, following in zip(loop.carried, carried, loop.following, strict=True)
            for name, first, later in zip(now.parts, initial.parts, following.parts, strict=True)
        ]

    def in_any_lane(self, condition: Value) -> str:
        flag = str(condition)
        for part in condition.parts[1:]:
            flag = self.line(f"or {condition.type} {flag}, {part}")
        if condition.wide:
            flag = self.line(f"icmp ne i{WIDTH} {self.line(f'bitcast {condition.type} {flag} to i{WIDTH}')}, 0")
        return flag

    def in_every_lane(self, value: Value) -> str:
        zero = self.each("fcmp oeq T {}, {}", self.as_number(value), literal(0), element="i1")
        return self.line(f"xor i1 {self.in_any_lane(zero)}, true") if value.wide else str(self.as_condition(value))

    def compute(self, roots: Sequence[Node]) -> list[Value]:
        for node in walk(roots, self.values.__contains__):
            if node.op == "number":
                self.values[node] = literal(node.value)
            else:
                self.values[node] = self._instruction(node, [self.values[arg] for arg in node.args])
        return [self.values[root] for root in roots]

    def _instruction(self, node: Node, args: list[Value]) -> Value:
        op = node.op
        if op == "after":
            return args[1]
        if op in ("or", "and"):
            return self.each(f"{op} T {{}}, {{}}", *map(self.as_condition, args), element="i1")
        if op == "where":
            return self.select(self.as_condition(args[0]), *map(self.as_number, args[1:]))
        if op.endswith("_if"):
            return self._rarely(op.removesuffix("_if"), *args)
        args = [self.as_number(arg) for arg in args]
        if op in _ARITHMETIC:
            return self.each(f"{_ARITHMETIC[op]} T " + ", ".join(["{}"] * len(args)), *args)
        if op in _COMPARISONS:
            return self.each(f"fcmp {_COMPARISONS[op]} T {{}}, {{}}", args[0], args[-1], element="i1")
        if op in _INTRINSICS:
            suffix = f"v{WIDTH}f64" if any(arg.wide for arg in args) else "f64"
            return self._call(f"llvm.{_INTRINSICS[op]}.{suffix}", self.alike(*args))
        if op == "scale":
            return self._scaled(*args)
        if op == "odd":
            return self.each("trunc T {} to R", self._bits(args[0]), element="i1")
        if op in _BITWISE:
            shift = Value((str(int(node.args[1].value)),), element="i64")
            other = self._bits(args[1]) if op.startswith("bit_") else shift
            bits = self.each(f"{_BITWISE[op]} T {{}}, {{}}", self._bits(args[0]), other, element="i64")
            return self.each("bitcast T {} to R", bits)
        return self._in_each_lane(self._outlined(op) if op in ELEMENTARY else op, args)

    def _scaled(self, value: Value, exponent: Value) -> Value:
        """value * 2^exponent, in AVX-512."""
        if value.wide:
            name, kind = "llvm.x86.avx512.mask.scalef.pd.512", value.type
        else:
            name, kind = "llvm.x86.avx512.mask.scalef.sd", "<2 x double>"
            pack = f"insertelement {kind} poison, double {{}}, i64 0"
            value, exponent = self.each(pack, value), self.each(pack, exponent)
        self.declarations[name] = f"declare {kind} @{name}({kind}, {kind}, {kind}, i8, i32)"
        result = self.each(
            f"call {kind} @{name}({kind} {{0}}, {kind} {{1}}, {kind} {{0}}, i8 -1, i32 4)", value, exponent
        )
        return result if value.wide else self.each(f"extractelement {kind} {{}}, i64 0", result)

    @contextmanager
    def flushing_denormals(self) -> Iterator[None]:
        """On x86, results below 2.3e-308 become zero. Without that, a run that has converged is 3 times slower."""
        if not X86:
            yield
            return
        self.declarations["mxcsr"] = "declare void @llvm.x86.sse.stmxcsr(ptr)\ndeclare void @llvm.x86.sse.ldmxcsr(ptr)"
        before, during = self.line("alloca i32"), self.line("alloca i32")
        self.lines.append(f"call void @llvm.x86.sse.stmxcsr(ptr {before})")
        mode = self.line(f"or i32 {self.line(f'load i32, ptr {before}')}, 32768")
        self.lines += [f"store i32 {mode}, ptr {during}", f"call void @llvm.x86.sse.ldmxcsr(ptr {during})"]
        yield
        self.lines.append(f"call void @llvm.x86.sse.ldmxcsr(ptr {before})")

    def _bits(self, value: Value) -> Value:
        return self.each("bitcast T {} to R", value, element="i64")

    def _call(self, function: str, args: Sequence[Value]) -> Value:
        kind = args[0].type
        self.declarations.setdefault(function, f"declare {kind} @{function}({', '.join([kind] * len(args))})")
        return self.each(f"call T @{function}({', '.join(['T {}'] * len(args))})", *args)

    def _define(self, name: str, kind: str, arity: int, body: Callable[["Emitter", list[Value]], Value]) -> str:
        if name not in self.declarations:
            inner = Emitter()
            inner.declarations = self.declarations
            result = body(inner, [Value((f"%a{i}",), kind != "double") for i in range(arity)])
            head = f"define internal {kind} @{name}({', '.join(f'{kind} %a{i}' for i in range(arity))}) {{"
            self.declarations[name] = "\n".join([head, *inner.lines, f"ret {kind} {result}", "}"])
        return name

    def _outlined(self, op: str) -> str:
        def body(inner: Emitter, args: list[Value]) -> Value:
            inner.values[named("a")] = args[0]
            return inner.compute([ELEMENTARY[op](named("a"))])[0]

        return self._define(f"own_{op}", "double", 1, body)

    def _in_each_lane(self, function: str, args: Sequence[Value]) -> Value:
        def body(inner: Emitter, vectors: list[Value]) -> Value:
            kind = vectors[0].type
            with inner.loop(0, str(WIDTH), 1, vectors[:1]) as loop:
                lanes = [Value((inner.line(f"extractelement {kind} {v}, i64 {loop.index}"),)) for v in vectors]
                put = f"insertelement {kind} {loop.carried[0]}, double {inner._call(function, lanes)}, i64 {loop.index}"
                loop.following = [Value((inner.line(put),), True)]
            return loop.following[0]

        args = self.alike(*args)
        return self._call(
            self._define(f"lanes_{function}", args[0].type, len(args), body) if args[0].wide else function, args
        )

    def seldom(self, flag: str, usual: Sequence[Value], mend: Callable[[], Sequence[Value]]) -> list[Value]:
        """The `usual` values; or those of `mend`, behind a branch that is taken in the rare case that `flag` holds."""
        before, rare, after = self._block, self.label(), self.label()
        self.lines.append(
            f'br i1 {flag}, label %{rare}, label %{after}, !prof !{{!"branch_weights", i32 1, i32 100000}}'
        )
        self.begin(rare)
        mended = mend()
        self.lines.append(f"br label %{after}")
        self.begin(after)
        return [
            self.each(f"phi T [{{}}, %{before}], [{{}}, %{rare}]", *pair) for pair in zip(usual, mended, strict=True)
        ]

    def _rarely(self, function: str, condition: Value, x: Value, usual: Value) -> Value:
        """libm's value in the lanes where the condition holds."""
        flag = self.in_any_lane(condition)
        return self.seldom(flag, [usual], lambda: [self.select(condition, self._in_each_lane(function, [x]), usual)])[0]

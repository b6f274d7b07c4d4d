"""Evaluates a program's tree, strictly and in order."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..tree import (
    SCALARS,
    Array,
    Assert,
    Assign,
    Block,
    Break,
    Call,
    Compose,
    Expr,
    Field,
    For,
    Generator,
    If,
    Index,
    Lambda,
    Let,
    Literal,
    Map,
    Name,
    Outline,
    Print,
    Program,
    Scalar,
    Slice,
    Statement,
    When,
    While,
    free_names,
    scalar_of,
    sizes_of,
    walk,
)
from . import arrays, elementwise, floats, folds
from .scope import Scope
from .values import (
    Data,
    Ragged,
    Run,
    Value,
    dtype_of,
    each,
    lanes_in,
    leaves,
    plain,
    repeat_over,
    shape_of,
    spread,
    uniform,
)

NO_LANES = np.zeros(1, bool)


def join(lanes: int, groups: Sequence[Data], values: Sequence[Value]) -> Value:
    """One value from those of groups of lanes."""

    def joined(*parts: Data) -> Data:
        data = np.empty((lanes, *parts[0].shape[1:]), parts[0].dtype)
        for rows, part in zip(groups, parts, strict=True):
            data[rows] = part
        return data

    return each(joined, *values)


def take_apart(value: Value, count: int) -> Sequence[Value]:
    """As a pattern does."""
    return [value] if count == 1 else value if isinstance(value, tuple) else [value[:, k] for k in range(count)]


def bind(scope: Scope, names: tuple[Name, ...], value: Value) -> None:
    for name, part in zip(names, take_apart(value, len(names)), strict=True):
        scope.declare(name.name, part)


class Interpreter:
    def __init__(self, run: Run) -> None:
        self.run = run

    # ---- Expressions ----

    def data(self, expr: Expr, scope: Scope) -> Data:
        return plain(self.value(expr, scope))

    def value(self, expr: Expr, scope: Scope) -> Value:
        match expr:
            case Literal(type=Scalar() as scalar):
                if scalar.is_float:
                    return floats.ball(floats.rounded(np.array([float(expr.value)]), scalar))
                return np.array([expr.value], dtype_of(scalar))
            case Name():
                return scope.value(expr.name)
            case Call():
                return self.call(expr, scope)
            case Index():
                array, rows = self.in_place(expr.array, scope)
                selection = self.selection(expr, array, scope)
                return each(lambda data: arrays.read(self.run, data, rows, selection), array)
            case Compose():
                parts = tuple(self.value(part, scope) for part in expr.parts)
                if isinstance(expr.type, Array):
                    return each(lambda *items: np.stack([spread(x, lanes_in(parts)) for x in items], 1), *parts)
                return parts
            case Field():
                return self.value(expr.record, scope)[expr.number]
            case If():
                return self.choice(self.data(expr.condition, scope), expr.then, expr.otherwise, scope)
            case Map():
                sources = [self.value(generator.source, scope) for generator in expr.generators]
                return self.map([generator.names for generator in expr.generators], sources, expr.body, scope)
            case Block():
                return self.block(expr, scope)
            case Outline():
                return self.value(expr.body, scope)
        raise TypeError(expr)

    def in_place(self, expr: Expr, scope: Scope) -> tuple[Value, Data | None]:
        return scope.find(expr.name) if isinstance(expr, Name) else (self.value(expr, scope), None)

    def selection(self, expr: Index, array: Value, scope: Scope) -> arrays.Selection:
        def index(index: Expr | Slice) -> Data | arrays.Span:
            if isinstance(index, Expr):
                return self.data(index, scope)
            low = self.data(index.low, scope) if index.low else np.zeros(1, np.int64)
            return arrays.Span(low, self.data(index.high, scope) if index.high else None, index.step)

        return arrays.select(shape_of(array, len(expr.indices)), [index(each_one) for each_one in expr.indices])

    def choice(self, holds: Data, then: Expr, otherwise: Expr, scope: Scope) -> Value:
        if holds.all() or not holds.any():
            return self.value(then if holds[0] else otherwise, scope)
        yes, no = np.flatnonzero(holds), np.flatnonzero(~holds)
        return join(
            scope.lanes, [yes, no], [self.value(then, scope.within(yes)), self.value(otherwise, scope.within(no))]
        )

    def block(self, block: Block, scope: Scope) -> Value:
        try:
            self.statements(block.statements, scope)
        except Ragged as ragged:
            if len(ragged.sizes) != scope.lanes:
                raise
            groups = [np.flatnonzero(ragged.sizes == size) for size in np.unique(ragged.sizes)]
            return join(scope.lanes, groups, [self.block(block, scope.within(rows)) for rows in groups])
        return self.value(block.value, scope)

    def map(self, patterns: list[tuple[Name, ...]], sources: list[Value], body: Expr, scope: Scope) -> Value:
        shape = (scope.lanes, *(shape_of(source, 1)[0] for source in sources))
        self.run.spend(math.prod(shape) * len(shape))
        is_idle = 0 in shape
        rows, *places = np.indices([1] * len(shape) if is_idle else shape).reshape(len(shape), -1)
        inner = scope.iterations(rows)
        for names, source, place in zip(patterns, sources, places, strict=True):
            selection = arrays.Selection([place], NO_LANES)
            bind(inner, names, each(lambda x, at=selection: arrays.read(self.run, x, rows, at), source))
        self.run.idle_maps += is_idle
        items = self.value(body, inner)
        self.run.idle_maps -= is_idle
        return each(lambda x: spread(x, math.prod(shape)).reshape(*shape, *x.shape[1:]), items)

    def monoid(self, neutral: Expr, op: Expr, scope: Scope) -> folds.Monoid:
        assert isinstance(op, Lambda)

        def combine(a: Value, b: Value, rows: Data) -> Value:
            inner = scope.iterations(rows)
            bind(inner, op.parameters, (a, b))
            return self.value(op.body, inner)

        adds = any(isinstance(x, Call) and x.function == "+" and scalar_of(x.type).is_float for x in walk(op))
        lanes = scope.lanes if free_names(op) else 1
        return folds.Monoid(self.run, self.value(neutral, scope), combine, lanes, op.type if adds else None)

    def call(self, call: Call, scope: Scope) -> Value:
        """Those that do not simply take the values of their arguments."""
        name, arguments = call.function, call.arguments
        match name:
            case "&&" | "||":
                goes_on = self.data(arguments[0], scope) == (name == "&&")
                return self.choice(goes_on, arguments[1], Literal(call.type, name == "||"), scope)
            case "reduce" | "scan":
                xs, monoid = self.value(arguments[0], scope), self.monoid(arguments[1], arguments[2], scope)
                rank = len(sizes_of(arguments[0].type)) - len(sizes_of(arguments[1].type))
                axis = uniform(self.data(arguments[3], scope)) if arguments[3:] else None
                return (folds.reduce if name == "reduce" else folds.scan)(monoid, xs, rank, axis)
            case "reduce_by":
                keys, items, bins = (self.value(argument, scope) for argument in arguments[:3])
                rank = len(sizes_of(arguments[1].type)) - len(sizes_of(arguments[3].type))
                monoid = self.monoid(arguments[3], arguments[4], scope)
                return folds.reduce_by(monoid, plain(keys), items, rank, uniform(plain(bins)))
            case "filter":
                assert isinstance(keep := arguments[1], Lambda)
                xs = self.value(arguments[0], scope)
                return arrays.keep(xs, plain(self.map([keep.parameters], [xs], keep.body, scope)))
            case "clamped" | "wrapped" | "padded":
                array, rows = self.in_place(arguments[0], scope)
                indices = [self.data(argument, scope) for argument in arguments[1:]]
                outside = indices.pop() if name == "padded" else None
                return arrays.near_edges(self.run, name, plain(array), rows, indices, outside)
        values = [self.value(argument, scope) for argument in arguments]
        self.run.spend(max(leaf.size for leaf in leaves(tuple(values))))
        if name in arrays.REARRANGING:
            return arrays.rearrange(self.run, name, len(sizes_of(arguments[0].type)), *values)
        return self.compute(call, *map(plain, values))

    def compute(self, call: Call, first: Data, *rest: Data) -> Value:
        name, run, scalar = call.function, self.run, scalar_of(call.arguments[0].type)
        match name:
            case "..":
                length = max(uniform(rest[0].astype(np.int64) - first.astype(np.int64)), 0)
                run.spend(length)
                return first.astype(np.int64)[:, None] + np.arange(length)
            case "dot" | "matmul":
                return folds.matmul(run, scalar, first, rest[0])
            case "bincount" | "sum_by":
                summed = scalar_of(call.type)
                wide, values = elementwise.widened(summed), rest[0] if name == "sum_by" else np.ones(1, np.int64)
                totals = folds.reduce_by(
                    folds.operator(run, "+", wide), first, values, values.ndim - 1, uniform(rest[-1])
                )
                return elementwise.convert(plain(totals), wide, summed)
            case "search":
                return np.asarray(elementwise.apply(run, "<", scalar, first, rest[0][:, None]).sum(1))
        if name in folds.NAMES:
            return folds.named(run, name, scalar, first, uniform(rest[0]) if rest else None)
        if name in SCALARS:
            return elementwise.convert(first, scalar, SCALARS[name])
        return self.operate(name, scalar, first, *rest)

    def operate(self, name: str, scalar: Scalar, *operands: Data) -> Data:
        ndim = max(operand.ndim for operand in operands)
        return elementwise.apply(self.run, name, scalar, *(repeat_over(operand, ndim) for operand in operands))

    # ---- Statements, which give the lanes that met a `break` ----

    def among(self, mask: Data, scope: Scope, action: Callable[[Scope], Data]) -> Data:
        if mask.all():
            return action(scope)
        if not mask.any():
            return NO_LANES
        rows = np.flatnonzero(mask)
        inner, broken = scope.within(rows), np.zeros(scope.lanes, bool)
        broken[rows] = action(inner)
        for name in inner.values.keys() - inner.declared:
            scope.values[name] = join(
                scope.lanes, [np.arange(scope.lanes), rows], [scope.value(name), inner.values[name]]
            )
        return broken

    def statements(self, statements: tuple[Statement, ...], scope: Scope) -> Data:
        for k, statement in enumerate(statements):
            if (broken := self.statement(statement, scope)).any():
                return broken | self.among(~broken, scope, partial(self.statements, statements[k + 1 :]))
        return NO_LANES

    def branch(
        self, condition: Expr, then: tuple[Statement, ...], otherwise: tuple[Statement, ...], scope: Scope
    ) -> Data:
        self.run.spend(scope.lanes)
        holds = self.data(condition, scope)
        broken = self.among(holds, scope, lambda inner: self.statements(then, inner))
        return broken | self.among(~holds, scope, lambda inner: self.statements(otherwise, inner))

    def loop(self, generators: tuple[Generator, ...], body: tuple[Statement, ...], scope: Scope) -> Data:
        if not generators:
            return self.statements(body, scope)
        source, broken = self.value(generators[0].source, scope), NO_LANES
        for k in range(shape_of(source, 1)[0]):
            self.run.spend(scope.lanes)
            bind(scope, generators[0].names, each(lambda data, k=k: data[:, k], source))
            broken = broken | self.among(~broken, scope, lambda inner: self.loop(generators[1:], body, inner))
        return broken

    def assign(self, place: Expr, value: Value, scope: Scope) -> None:
        match place:
            case Name():
                scope.values[place.name] = value
            case Field(record=record, number=k):
                assert isinstance(fields := self.value(record, scope), tuple)
                self.assign(record, (*fields[:k], value, *fields[k + 1 :]), scope)
            case Index(array=array):
                selection = self.selection(place, old := self.value(array, scope), scope)
                has_keys = isinstance(getattr(place.indices[0], "type", None), Array)
                self.assign(
                    array, each(lambda data, x: arrays.write(self.run, data, selection, x, has_keys), old, value), scope
                )

    def statement(self, statement: Statement, scope: Scope) -> Data:
        match statement:
            case Let():
                value = self.value(statement.value, scope)
                bind(scope, statement.names, np.array([uniform(plain(value))]) if statement.is_size else value)
            case Assign(places=places, operator=operator):
                for place, value in zip(
                    places, take_apart(self.value(statement.value, scope), len(places)), strict=True
                ):
                    if operator:
                        value = self.operate(operator, scalar_of(place.type), self.data(place, scope), plain(value))
                    self.assign(place, value, scope)
            case For():
                self.loop(statement.generators, statement.body, scope)
            case While(condition=condition, body=body):
                ended = NO_LANES
                while not ended.all():
                    ended = ended | self.among(
                        ~ended, scope, lambda inner: self.branch(condition, body, (Break(),), inner)
                    )
            case When():
                return self.branch(statement.condition, statement.then, statement.otherwise, scope)
            case Break():
                return ~NO_LANES
            case Assert() if not self.data(statement.condition, scope).all() and not self.run.idle_maps:
                self.run.has_failed = True
                self.run.must_fail |= not scope.in_map
            case Print():
                values = [self.data(value, scope) for value in statement.values]
                if scope.in_map:
                    self.run.printed = None
                elif self.run.printed is not None:
                    self.run.printed.append(" ".join(["printed", *(str(value[0]) for value in values)]))
        return NO_LANES


@dataclass
class Expectation:
    results: list[Data]  # floats are balls
    printed: list[str] | None
    zero_signs_are_known: bool
    may_fail: bool
    must_fail: bool

    def admits(self, number: int, got: Data) -> Data:
        """Which elements of a result are right."""
        wanted = self.results[number]
        with np.errstate(all="ignore"):
            return floats.admits(wanted, got, self.zero_signs_are_known) if wanted.dtype.kind == "c" else wanted == got


def evaluate(expr: Expr, values: dict[str, Data], run: Run) -> list[Data]:
    scope = Scope(1)
    for name, data in values.items():
        scope.declare(name, (floats.ball(data) if data.dtype.kind == "f" else data)[None])
    with np.errstate(all="ignore"):
        return [np.asarray(leaf[0]) for leaf in leaves(Interpreter(run).value(expr, scope))]


def expect(program: Program, values: dict[str, Data], work: int) -> Expectation:
    """An error must be reported if the results depend on what stands for the failed operations, and else it may be."""
    results = evaluate(program.body, values, run := Run(work))
    expectation = Expectation(results, run.printed, run.zero_signs_are_known, run.has_failed, run.must_fail)
    if run.has_failed and not run.must_fail:
        others = evaluate(program.body, values, Run(work, substitute=1))
        expectation.must_fail = any(
            a.shape != b.shape or ((a.real != b.real) & (a == a) & (a.imag == 0) & (b.imag == 0)).any()
            for a, b in zip(results, others, strict=True)
        )
    return expectation

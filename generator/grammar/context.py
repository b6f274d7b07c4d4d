"""What a rule may use where it is applied, and the drawing of rules."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..tree import (
    BOOL,
    I64,
    INTEGERS,
    SCALARS,
    Array,
    Expr,
    Generator,
    Literal,
    Map,
    Name,
    Parameter,
    Record,
    Scalar,
    Statement,
    Type,
    array_of,
    call,
    free_names,
    number,
    sizes_of,
    up_to,
)

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])

MOST_AXES = 4  # of an array and the loops around it, together
ENOUGH_PARAMETERS = 6


@dataclass(frozen=True)
class Rule:
    """Its function gives None where it does not apply. The first three kinds also take the type that is wanted."""

    name: str
    kind: str  # expression, leaf, test, idiom or statement
    weight: float
    apply: Callable[..., Any]


RULES: list[Rule] = []


def rule(weight: float, kind: str = "expression") -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        RULES.append(Rule(function.__name__, kind, weight, function))
        return function

    return register


@dataclass
class Growth:
    """What the whole program shares. It has few sizes and types, so that values often fit where others are wanted."""

    name: str
    random: random.Random
    sizes: tuple[Name, ...]
    scalars: tuple[Scalar, ...]
    weights: dict[str, float]
    risk: float  # how often an operation that may fail goes unguarded
    parameters: list[Parameter] = field(default_factory=list)
    unread: list[Name] = field(default_factory=list)
    applied: set[str] = field(default_factory=set)
    named: int = 0


@dataclass(frozen=True)
class Context:
    growth: Growth
    fuel: float  # about how many more rules may be applied
    sizes: tuple[Expr, ...]  # those to draw from, which are fixed for every `map`
    names: tuple[Name, ...] = ()
    indices: tuple[tuple[Name, Expr], ...] = ()  # each lies from 0 up to its size
    varying: tuple[Name, ...] = ()  # sizes that are named inside a `map`
    variables: tuple[Name, ...] = ()  # that may be assigned here
    axes: int = 0  # of the loops around
    in_map: bool = False
    may_break: bool = False

    # ---- Chance ----

    def chance(self, probability: float) -> bool:
        return self.growth.random.random() < probability

    def choose(self, choices: Sequence[T]) -> T:
        return self.growth.random.choice(choices)

    def word(self, words: str) -> str:
        return self.choose(words.split())

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.growth.random.sample(items, len(items))

    def takes_risk(self) -> bool:
        return self.chance(self.growth.risk)

    # ---- Types ----

    def scalar(self, kinds: str = "biuf") -> Scalar:
        usual = [scalar for scalar in self.growth.scalars if scalar.kind in kinds]
        if usual and self.chance(0.9):
            return self.choose(usual)
        return self.choose([scalar for scalar in SCALARS.values() if scalar.kind in kinds])

    def index_type(self) -> Scalar:
        return I64 if self.chance(0.4) else self.choose(INTEGERS)

    def element(self) -> Scalar | Record:
        return self.scalar() if self.chance(0.85) else self.record(self.scalar())

    def record(self, first: Type) -> Record:
        others = [self.scalar() for _ in range(self.choose((1, 1, 2)))]
        fields = [first, *(array_of(other, number(3)) if self.chance(0.15) else other for other in others)]
        is_struct = all(isinstance(size, Literal) for size in sizes_of(first)) and self.chance(0.3)
        return Record(tuple(self.shuffled(fields)), self.fresh(f"{self.growth.name.title()}S") if is_struct else "")

    def size(self) -> Expr:
        if self.chance(0.17):
            return number(self.choose((0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 8, 17, 33)))
        size = self.choose(self.sizes)
        if self.chance(0.07):
            return call("+", size, self.choose((number(1), number(2), self.choose(self.sizes))))
        return size

    def shape(self, ranks: Sequence[int] = (1, 1, 1, 2, 2, 3)) -> tuple[Expr, ...]:
        return tuple(self.size() for _ in range(min(self.choose(ranks), max(MOST_AXES - 1 - self.axes, 1))))

    def type(self) -> Type:
        return array_of(self.element(), *self.shape()) if self.chance(0.8 / (1 + self.axes)) else self.element()

    def has_room(self, type: Type, axes: int = 1) -> bool:
        return self.axes + len(sizes_of(type)) + axes <= MOST_AXES

    def can_store(self, *sizes: Expr) -> bool:
        return not any(name in self.varying for size in sizes for name in free_names(size))

    # ---- Names ----

    def fresh(self, prefix: str) -> str:
        self.growth.named += 1
        return f"{prefix}{self.growth.named}"

    def name(self, type: Type, prefix: str = "v") -> Name:
        return Name(type, self.fresh(prefix))

    def seeing(self, *names: Name) -> Context:
        self.growth.unread += names
        return replace(self, names=self.names + names)

    def sized(self, size: Name) -> Context:
        """After a size is named."""
        return replace(self, varying=(*self.varying, size)) if self.in_map else replace(self, sizes=(*self.sizes, size))

    def visible(self) -> list[Name]:
        return [*(p.name for p in self.growth.parameters if p.role == "data"), *self.names]

    def pick(self, names: Sequence[Name]) -> Name:
        """One of them, and if possible one that would else be dead."""
        unread = [name for name in names if name in self.growth.unread]
        name = self.choose(unread or (self.names and [name for name in names if name in self.names[-3:]]) or names)
        self.growth.unread[:] = [other for other in self.growth.unread if other != name]
        return name

    def parameter(self, type: Type, role: str = "data", bound: Expr | None = None) -> Name | None:
        """None if the sizes are not known to the caller."""
        sizes = sizes_of(type) + ((bound,) if bound else ())
        if not all(name in self.growth.sizes for size in sizes for name in free_names(size)):
            return None
        alike = [p.name for p in self.growth.parameters if (p.name.type, p.role, p.bound) == (type, role, bound)]
        if alike and (len(self.growth.parameters) >= ENOUGH_PARAMETERS or self.chance(0.4)):
            return self.choose(alike)
        name = self.name(type, "a" if role == "data" else role)
        self.growth.parameters.append(Parameter(name, role, bound))
        return name

    # ---- Growing ----

    def share(self, part: float) -> Context:
        return replace(self, fuel=self.fuel * part)

    def parallel(self, axes: int = 0) -> Context:
        """Inside a `map`, or a function that is given to a parallel operation."""
        return replace(self, in_map=True, variables=(), may_break=False, axes=self.axes + axes)

    def counting(self, index: Name, size: Expr) -> Context:
        return replace(self, indices=(*self.indices, (index, size)), axes=self.axes + 1)

    def map(self, sizes: Sequence[Expr], body: Callable[..., Expr]) -> Map:
        """`body` gets its context and an index for each size."""
        inner, indices = self.parallel(), [self.name(I64, "j") for _ in sizes]
        for index, size in zip(indices, sizes, strict=True):
            inner = inner.counting(index, size)
        item = body(inner, *indices)
        generators = tuple(Generator((index,), up_to(size)) for index, size in zip(indices, sizes, strict=True))
        return Map(array_of(item.type, *sizes), generators, item)

    def apply(self, kind: str, *arguments: Type) -> Any:
        """Tries the rules of a kind in an order that favours the heavy ones."""
        growth, spent = self.growth, replace(self, fuel=self.fuel - 1)
        for _, name, function in sorted(
            (growth.random.expovariate(growth.weights[rule.name]), rule.name, rule.apply)
            for rule in RULES
            if rule.kind == kind
        ):
            if (grown := function(spent, *arguments)) is not None:
                growth.applied.add(name)
                return grown
        raise AssertionError(f"no {kind} has the type {arguments}")

    def expr(self, type: Type, part: float = 1) -> Expr:
        inner = replace(self, fuel=self.fuel * part, variables=(), may_break=False)
        expr: Expr = inner.apply("expression" if inner.fuel >= 1 else "leaf", type)
        assert expr.type == type, (expr, type)
        return expr

    def leaf(self, type: Type) -> Expr:
        return self.expr(type, 0)

    def condition(self, part: float = 0.2, type: Type = BOOL) -> Expr:
        """Unlike a leaf, it is not nearly always true."""
        condition: Expr = self.expr(type, part) if self.fuel * part >= 1 else self.share(0).apply("test", type)
        return condition

    def array(self, element: Scalar | Record, sizes: Sequence[Expr], part: float = 1) -> Expr:
        return self.expr(Array(element, tuple(sizes)), part)

    def statements(self, count: int, part: float) -> tuple[tuple[Statement, ...], Context]:
        """Also the context that follows them."""
        grown: tuple[Statement, ...] = ()
        after = self
        for _ in range(count):
            more, after = replace(after, fuel=self.fuel * part / count).apply("statement")
            grown += more
        return grown, replace(after, fuel=self.fuel * (1 - part))

    def literal(self, scalar: Scalar) -> Literal:
        if scalar == BOOL:
            return Literal(scalar, self.chance(0.5))
        if scalar.is_float:
            rare = (-0.0, 0.1, 1e-3, 1000.0, 3.3, math.inf, -math.inf, math.nan)
            return Literal(scalar, self.choose(rare if self.chance(0.08) else (0.0, 1.0, -1.0, 2.0, 0.5, 3.0, -0.25)))
        if self.chance(0.2):
            power = 1 << self.growth.random.randrange(scalar.bits - 1)
            return Literal(scalar, self.choose((scalar.lowest, scalar.highest, power, power - 1, power + 1)))
        return Literal(scalar, self.choose([value for value in (-3, -1, 0, 1, 2, 3, 5, 7) if value >= scalar.lowest]))

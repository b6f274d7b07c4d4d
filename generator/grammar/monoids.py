"""Associative operators with their neutral elements. Many do not commute."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..tree import (
    BOOL,
    Array,
    Call,
    Compose,
    Expr,
    If,
    Lambda,
    Literal,
    Record,
    Scalar,
    Type,
    call,
    constant,
    field,
    index,
    number,
    sizes_of,
)
from .context import Context


@dataclass(frozen=True)
class Monoid:
    neutral: Expr
    combine: Callable[[Expr, Expr], Expr]
    # Makes an element whose part in the total is not soon forgotten.
    lasting: Callable[[Expr], Expr] | None = None

    def op(self, c: Context) -> Lambda:
        a, b = (c.name(self.neutral.type, prefix) for prefix in "lr")
        return Lambda(self.neutral.type, (a, b), self.combine(a, b))


def everywhere(type: Type, value: Literal) -> Expr:
    return Call(type, "fill", (value, *sizes_of(type))) if sizes_of(type) else value


def commuting(c: Context, scalar: Scalar, type: Type) -> Monoid:
    """Element by element, for a scalar or an array of them."""
    low, high = (-math.inf, math.inf) if scalar.is_float else (scalar.lowest, scalar.highest)
    neutrals = {"+": 0, "min": high, "max": low, "*": 1, "^": 0, "|": 0, "&": -1 if low else high}
    name = c.word({"b": "& | ^ ^", "f": "+ + + min max"}.get(scalar.kind, "+ + + + ^ ^ * min max | &"))
    lasting = (lambda x: call("|", x, 1)) if name == "*" else None
    return Monoid(everywhere(type, Literal(scalar, neutrals[name])), lambda a, b: call(name, a, b), lasting)


def one_that_is_set(c: Context, scalar: Scalar) -> Monoid:
    """The first or the last that is not zero."""
    keeps_first, branches = c.chance(0.5), c.chance(0.5)

    def combine(a: Expr, b: Expr) -> Expr:
        favoured, other = (a, b) if keeps_first else (b, a)
        parts = call("!=", favoured, 0), favoured, other
        return If(scalar, *parts) if branches else Call(scalar, "where", parts)

    return Monoid(Literal(scalar, 0), combine)


def affine(type: Record) -> Monoid:
    """Composes x -> a * x + b."""

    def combine(f: Expr, g: Expr) -> Expr:
        shift = call("+", call("*", field(g, 0), field(f, 1)), field(g, 1))
        return Compose(type, (call("*", field(f, 0), field(g, 0)), shift))

    neutral = Compose(type, (constant(type.fields[0], 1), constant(type.fields[1], 0)))
    return Monoid(neutral, combine, lambda f: Compose(type, (call("|", field(f, 0), 1), field(f, 1))))


def segmented(type: Record, inner: Monoid) -> Monoid:
    """A flag starts the total anew."""

    def combine(a: Expr, b: Expr) -> Expr:
        return If(type, field(b, 1), b, Compose(type, (inner.combine(field(a, 0), field(b, 0)), field(a, 1))))

    return Monoid(Compose(type, (inner.neutral, Literal(BOOL, False))), combine)


def best_pair(type: Record, first: Scalar, second: Scalar) -> Monoid:
    """The greater of two pairs: it commutes, and ties its scalars together."""

    def combine(a: Expr, b: Expr) -> Expr:
        on_a_tie = call("&&", call("==", field(a, 0), field(b, 0)), call(">", field(a, 1), field(b, 1)))
        return If(type, call("||", call(">", field(a, 0), field(b, 0)), on_a_tie), a, b)

    return Monoid(Compose(type, (Literal(first, first.lowest), Literal(second, second.lowest))), combine)


def matrices(type: Array) -> Monoid:
    """The product of 2 x 2 matrices."""
    assert isinstance(scalar := type.element, Scalar)
    row, one, zero = Array(scalar, type.sizes[1:]), Literal(scalar, 1), Literal(scalar, 0)

    def matrix(*rows: tuple[Expr, Expr]) -> Expr:
        return Compose(type, tuple(Compose(row, items) for items in rows))

    def lasting(x: Expr) -> Expr:  # with an odd determinant
        a, b, c, d = (index(x, number(i), number(j)) for i in (0, 1) for j in (0, 1))
        return matrix((call("|", a, 1), b), (call("*", c, 2), call("|", d, 1)))

    return Monoid(matrix((one, zero), (zero, one)), lambda a, b: Call(type, "matmul", (a, b)), lasting)


def side_by_side(type: Record, parts: list[Monoid]) -> Monoid:
    def combine(a: Expr, b: Expr) -> Expr:
        return Compose(type, tuple(part.combine(field(a, k), field(b, k)) for k, part in enumerate(parts)))

    return Monoid(Compose(type, tuple(part.neutral for part in parts)), combine)


def monoid(c: Context, type: Type, commutes: bool = False) -> Monoid:
    """For a type whose sizes are constants."""
    match type:
        case Scalar(kind="i" | "u") if not commutes and c.chance(0.2):
            return one_that_is_set(c, type)
        case Scalar():
            return commuting(c, type, type)
        case Array(element=Scalar(kind="i" | "u", bits=32 | 64), sizes=(Literal(value=2), Literal(value=2))) if (
            not commutes
        ):
            return matrices(type)
        case Array(element=Scalar() as scalar):
            return commuting(c, scalar, type)
        case Record(fields=(Scalar(kind="i" | "u") as first, second)) if first == second and not commutes:
            return affine(type)
        case Record(fields=(first, Scalar(kind="b"))) if not commutes:
            return segmented(type, monoid(c, first))
        case Record(fields=(Scalar(kind="i" | "u") as first, Scalar(kind="i" | "u") as second)) if c.chance(0.6):
            return best_pair(type, first, second)
        case Record():
            return side_by_side(type, [monoid(c, part, commutes) for part in type.fields])
    raise TypeError(type)


def element_for_folds(c: Context) -> Type:
    """Types that have operators of their own."""
    scalar, integer = c.scalar(), c.scalar("iu")
    if c.chance(0.02):
        return Array(scalar, (number(66),))  # past the size that is kept in registers
    pairs = Record((integer, integer)), Record((integer, integer)), Record((scalar, BOOL)), c.record(scalar)
    types: list[Type] = [scalar, *pairs, Array(integer, (number(2), number(2))), Array(scalar, (number(3),))]
    return c.choose(types)

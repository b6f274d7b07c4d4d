"""Loops whose steps make arrays from the nearby cells of earlier ones."""

from collections.abc import Sequence
from dataclasses import replace

from ..tree import (
    I64,
    U8,
    Array,
    Assign,
    Block,
    Expr,
    For,
    Generator,
    If,
    Index,
    Let,
    Name,
    Slice,
    Statement,
    When,
    call,
    convert,
    index,
    number,
    scalar_of,
    sizes_of,
    tuple_of,
    up_to,
)
from .context import Context, rule
from .elementwise import mixed
from .idioms import axes
from .reads import neighbour
from .statements import Grown


def guarded_neighbour(c: Context, array: Name, places: Sequence[Name]) -> Expr:
    axis, step = c.choose(range(len(places))), c.choose((-1, 1))
    near = call("+", places[axis], step)
    is_inside = call(">=", near, 0) if step < 0 else call("<", near, sizes_of(array.type)[axis])
    value = index(array, *places[:axis], near, *places[axis + 1 :])
    return If(value.type, is_inside, value, c.choose((index(array, *places), c.literal(scalar_of(value.type)))))


def cell(c: Context, target: Name, fields: Sequence[Name], places: Sequence[Name], edges: Sequence[str]) -> Expr:
    scalar, reach = scalar_of(target.type), c.choose((1, 1, 1, 2, 3))
    own = c.name(scalar, "x")
    value: Expr = own
    for _ in range(c.choose((1, 2, 3, 4))):
        array, edge = c.choose(fields), c.choose(edges)
        near = guarded_neighbour(c, array, places) if edge == "if" else neighbour(c, array, places, edge, reach)
        value = mixed(c, value, near)
    if scalar == U8 and c.chance(0.6):  # small enough for four in a register
        value = convert(call(c.word("> == <"), value, c.choose((0, 1, 2))), U8)
    elif scalar.is_float:
        value = call("*", value, replace(c.literal(scalar), value=0.25))
    elif c.chance(0.5):
        value = mixed(c, value, replace(c.seeing(own), fuel=2, axes=9).expr(scalar))
    return Block(scalar, (Let((own,), index(target, *places)),), value)


def border(c: Context, array: Name) -> Statement:
    assert isinstance(type := array.type, Array)
    size = type.sizes[axis := c.choose(range(len(type.sizes)))]
    rest = type.sizes[:axis] + type.sizes[axis + 1 :]
    line = Index(
        Array(type.element, rest) if rest else type.element,
        array,
        (*[Slice()] * axis, c.choose((number(0), call("-", size, 1)))),
    )
    change = Assign((line,), "", c.literal(scalar_of(type)))
    return change if c.chance(0.5) else When(call(">", size, 0), (change,))


@rule(1.5, "statement")
def stencil(c: Context) -> Grown | None:
    if c.in_map or c.axes or c.variables:
        return None
    *shape, steps = axes(c, c.choose((2, 3, 3, 3, 4)))
    if steps in shape or c.chance(0.3):
        steps = number(c.choose((2, 3, 5, 13)))
    starts = [c.array(U8 if c.chance(0.2) else c.scalar(), shape, 0.1) for _ in range(c.choose((1, 1, 2)))]
    fields = [c.name(start.type, "w") for start in starts]
    edges = [c.word("clamped wrapped padded if") for _ in range(c.choose((1, 1, 2)))]
    values = [
        c.map(shape, lambda inner, *places, target=target: cell(inner, target, fields, places, edges))
        for target in fields
    ]
    changes: list[Statement] = [Assign((name,), "", value) for name, value in zip(fields, values, strict=True)]
    if len(fields) > 1 and c.chance(0.5):
        changes = [Assign(tuple(fields), "", tuple_of(*values))]
    if c.chance(0.25):
        changes.append(border(c, c.choose(fields)))
    declarations = (Let((name,), start, "var") for name, start in zip(fields, starts, strict=True))
    return (*declarations, For((Generator((c.name(I64, "j"),), up_to(steps)),), tuple(changes))), c.seeing(*fields)

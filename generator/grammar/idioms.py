"""The outlines that have schedules of their own, which other rules would seldom meet. The rules fill them in."""

from dataclasses import replace

from ..tree import (
    BF16,
    F16,
    F32,
    I64,
    Block,
    Call,
    Expr,
    Generator,
    Let,
    Map,
    Name,
    Scalar,
    Type,
    array_of,
    call,
    convert,
    index,
    number,
    scalar_of,
    sizes_of,
)
from . import arrays, folds
from .context import Context, rule
from .elementwise import is_of, mixed
from .monoids import element_for_folds
from .reads import a_field, neighbour


def axes(c: Context, count: int) -> list[Expr]:
    """Different sizes, as far as there are any."""
    return (c.shuffled(c.sizes) * count)[:count]


def operand(c: Context, scalar: Scalar, *places: Name) -> Expr:
    """An element of an array that has just these indices' axes."""
    bounds, order = dict(c.indices), c.shuffled(places) if c.chance(0.3) else places
    outside = replace(c, indices=(), names=tuple(name for name in c.names if sizes_of(name.type)), axes=0)
    return index(outside.array(scalar, [bounds[place] for place in order], c.choose((0, 0, 0.15))), *order)


def finished(c: Context, value: Expr) -> Expr:
    """With more work on the value, or without."""
    if c.chance(0.5):
        return value
    name = c.name(value.type)
    result = mixed(c, c.seeing(name).expr(c.scalar("iuf"), 0.2), name)
    return Block(result.type, (Let((name,), value),), result)


def pairing(c: Context, first: Expr, second: Expr) -> Expr:
    paired = call(c.word("* * * + - min"), first, second)
    return c.choose((paired, paired, call("abs", paired), call("**", paired, number(2))))


@rule(3, "idiom")
def whole_fold(c: Context) -> Expr:
    element, shape = element_for_folds(c), c.shape((1, 1, 2))
    xs = c.expr(array_of(element, *shape), 0.6)
    return folds.total(c, xs, element) if c.chance(0.5) else folds.scanned(c, xs, element)


@rule(2, "idiom")
def fold_of_each_row(c: Context) -> Expr | None:
    element, (rows, length) = element_for_folds(c), axes(c, 2)

    def fold(inner: Context, _: Name) -> Expr:
        xs = inner.map([length], lambda innermost, _: innermost.expr(element, 0.4))
        return folds.total(c, xs, element) if c.chance(0.7) else folds.scanned(c, xs, element)

    return c.map([rows], fold) if c.has_room(I64, 2) else None


@rule(1.5, "idiom")
def histogram(c: Context) -> Expr:
    return folds.combined_by_keys(
        c, element_for_folds(c) if c.chance(0.4) else c.scalar(), c.size(), c.shape((0, 0, 0, 1))
    )


@rule(1.5, "idiom")
def rearrangement(c: Context) -> Expr | None:
    function, rank = c.choose(((arrays.sort, 1), (arrays.scatter, 1), (arrays.transpose, 2), (arrays.transpose, 3)))
    return function(c.share(0.5), array_of(c.element(), *axes(c, rank))) if c.has_room(I64, rank) else None


@rule(4, "idiom")
def contraction(c: Context) -> Expr | None:
    if not c.has_room(I64, 3):
        return None
    scalar = c.choose((F16, BF16)) if c.chance(0.25) else c.scalar("iuf")
    wide, (rows, columns, depth) = F32 if scalar in (F16, BF16) else scalar, axes(c, 3)

    def cell(inner: Context, *places: Name) -> Expr:
        *batch, i, j = places

        def term(innermost: Context, *steps: Name) -> Expr:
            left = convert(operand(innermost, scalar, *batch, i, *steps), wide)
            right = convert(operand(innermost, scalar, *batch[: c.choose((0, 1))], *steps, j), wide)
            return call("*", left, right) if wide != scalar and c.chance(0.8) else pairing(c, left, right)

        terms = inner.map([depth, number(c.choose((2, 3)))][: c.choose((1, 1, 1, 2))], term)
        return finished(inner, Call(wide, "sum", (terms,)) if wide != scalar else folds.total(c, terms))

    def best_column(inner: Context, i: Name) -> Expr:
        row = inner.map([columns], lambda innermost, j: cell(innermost, i, j))
        return Call(I64, c.word("argmin argmax"), (row,)) if c.chance(0.6) else folds.total(c, row)

    if c.chance(0.2):
        return c.map([rows], best_column)
    return c.map([number(c.choose((2, 3))), rows, columns][c.choose((0, 1, 1, 1)) :], cell)


@rule(2.5, "idiom")
def pairs_or_window(c: Context) -> Expr | None:
    if not c.has_room(I64, 2):
        return None
    scalar, (count, length), edge = c.scalar("iuf"), axes(c, 2), c.word("none none none inside clamped wrapped padded")
    signal = c.array(scalar, (call("+", count, length) if edge == "inside" else count,), 0.1)

    def term(inner: Context, i: Name, k: Name) -> Expr:
        near: Expr = index(signal, i if edge == "none" else call("+", i, k))
        if edge not in ("none", "inside"):
            near = neighbour(c, signal, [call(c.word("+ -"), i, k)], edge, 2)
        return pairing(c, near, operand(inner, scalar, k))

    def output(inner: Context, i: Name) -> Expr:
        return finished(inner, folds.total(c, inner.map([length], lambda innermost, k: term(innermost, i, k))))

    return c.map([count], output) if c.has_room(I64, 2) else None


@rule(2.5, "idiom")
def phases(c: Context) -> Expr | None:
    """Rows that are reduced, changed by their totals, and so on, as in a softmax."""
    if not c.has_room(I64, 2):
        return None
    matrix = c.array(c.scalar("iuf"), axes(c, 2), 0.2)
    row = first = c.name(array_of(scalar_of(matrix.type), sizes_of(matrix.type)[1]), "x")
    inner, statements = c.parallel(1), []
    for _ in range(c.choose((1, 2, 2, 3))):
        summary = folds.total(c, row) if c.chance(0.8) else folds.scanned(c, row, scalar_of(row.type))
        changed = mixed(c, inner.seeing(row).expr(row.type, 0.1), summary)
        statements.append(Let((row := c.name(row.type),), changed))
    value = row if c.chance(0.7) else folds.total(c, row)
    type = array_of(value.type, sizes_of(matrix.type)[0])
    return Map(type, (Generator((first,), matrix),), Block(value.type, tuple(statements), value))


@rule(1.5, "idiom")
def ragged_rows(c: Context) -> Expr | None:
    element: Type = c.element()
    if not c.has_room(element, 2):
        return None
    return c.map([c.choose(c.sizes)], lambda inner, _: folds.ragged(inner, element) or inner.leaf(element))


@rule(8, "idiom")
def anything(c: Context) -> Expr:
    return c.expr(c.type())


@rule(2, "idiom")
def sequential_rows(c: Context) -> Expr | None:
    """A `map` whose body has statements."""
    if not c.has_room(I64, 2):
        return None
    type = array_of(c.scalar(), *c.shape((0, 1)))
    return c.map(c.shape((1, 1, 2)), lambda inner, *_: block(inner, type))


def digest(c: Context, value: Expr, type: Type) -> Expr:
    """Something that the value decides, and that can be an operand for the type."""
    while not isinstance(value.type, Scalar):
        value = a_field(c, value)
        if sizes_of(value.type) == sizes_of(type):
            break
        if sizes_of(value.type):
            value = folds.total(c, value)
    return value


@rule(4)
def block(c: Context, type: Type) -> Expr:
    statements, inner = c.statements(c.choose((1, 1, 2)), 0.75)
    value = inner.expr(type)
    for name in inner.names[len(c.names) :]:
        if name in c.growth.unread and is_of(type, "biuf"):
            value = mixed(c, value, digest(c, name, type))
    return Block(type, statements, value)

"""Reductions and scans."""

from ..tree import (
    BOOL,
    I64,
    Array,
    Block,
    Call,
    Expr,
    Generator,
    If,
    Index,
    Lambda,
    Let,
    Map,
    Name,
    Scalar,
    Slice,
    Statement,
    Type,
    array_of,
    call,
    convert,
    element_of,
    index,
    item_of,
    number,
    scalar_of,
    sizes_of,
)
from .arrays import keys
from .context import Context, rule
from .elementwise import is_of, mixed
from .monoids import Monoid, monoid


def can_sum(type: Type) -> bool:
    return is_of(type, "f") or is_of(type, "iu") and scalar_of(type).bits >= 32


def with_axis(sizes: tuple[Expr, ...], axis: int, size: Expr) -> tuple[Expr, ...]:
    return (*sizes[:axis], size, *sizes[axis:])


def elements(c: Context, operator: Monoid, xs: Expr) -> Expr:
    if not operator.lasting or len(sizes_of(xs.type)) != len(sizes_of(operator.neutral.type)) + 1:
        return xs
    x = c.name(operator.neutral.type, "x")
    return Map(xs.type, (Generator((x,), xs),), operator.lasting(x))


def total(c: Context, xs: Expr, element: Type | None = None) -> Expr:
    """Reduces a whole array by any operator."""
    element = element or element_of(xs.type)
    if isinstance(element, Scalar) and element != BOOL and c.chance(0.5):
        return Call(element, c.word("sum sum sum minimum maximum" if can_sum(element) else "minimum maximum"), (xs,))
    operator = monoid(c, element)
    return Call(element, "reduce", (elements(c, operator, xs), operator.neutral, operator.op(c)))


def scanned(c: Context, xs: Expr, element: Type) -> Expr:
    operator, rank = monoid(c, element), len(sizes_of(xs.type)) - len(sizes_of(element))
    axis = (number(c.choose(range(rank))),) if rank > 1 or c.chance(0.2) else ()
    if isinstance(element, Scalar) and can_sum(element) and c.chance(0.4):
        return Call(xs.type, "cumsum", (xs, *axis))
    return Call(xs.type, "scan", (elements(c, operator, xs), operator.neutral, operator.op(c), *axis))


def reducible(c: Context, type: Type, element: Scalar | None = None) -> tuple[Expr, tuple[Expr, ...]]:
    """An array that reduces to the type's shape, and the axis if one is needed."""
    sizes = sizes_of(type)
    if not sizes and c.chance(0.8):
        return c.array(element or element_of(type), c.shape((1, 1, 1, 2))), ()
    axis = c.choose(range(len(sizes) + 1))
    return c.array(element or element_of(type), with_axis(sizes, axis, c.size())), (number(axis),)


@rule(4)
def reduce(c: Context, type: Type) -> Expr | None:
    if not c.has_room(type):
        return None
    (xs, axis), operator = reducible(c, type), monoid(c, element_of(type))
    return Call(type, "reduce", (elements(c, operator, xs), operator.neutral, operator.op(c), *axis))


@rule(4)
def named_reduction(c: Context, type: Type) -> Expr | None:
    if not c.has_room(type) or not is_of(type, "biuf"):
        return None
    scalar = scalar_of(type)
    if scalar != BOOL and c.chance(0.25):
        function = c.word("argmin argmax count")
        xs, axis = reducible(c, type, BOOL if function == "count" else c.scalar("iuf"))
        return convert(Call(array_of(I64, *sizes_of(type)), function, (xs, *axis)), scalar)
    sums = f"sum sum sum {'mean' if scalar.is_float else 'product'}" if can_sum(type) else ""
    xs, axis = reducible(c, type)
    return Call(type, c.word("all any" if scalar == BOOL else f"minimum maximum {sums}"), (xs, *axis))


@rule(2.5)
def scan(c: Context, type: Type) -> Expr | None:
    return scanned(c, c.expr(type), element_of(type)) if sizes_of(type) and c.can_store(*sizes_of(type)) else None


def combined_by_keys(c: Context, element: Type, bins: Expr, row: tuple[Expr, ...]) -> Expr:
    shape, type = c.shape((1, 1, 1, 2)), array_of(element, bins, *row)
    places = keys(c, shape, bins, "keys")
    if element == I64 and not row and c.chance(0.4):
        return Call(type, "bincount", (places, bins))
    values = c.expr(array_of(element, *shape, *row) if row or c.chance(0.9) else element, 0.7)
    if isinstance(element, Scalar) and can_sum(element) and c.chance(0.4):
        return Call(type, "sum_by", (places, values, bins))
    operator = monoid(c, element, commutes=True)
    return Call(type, "reduce_by", (places, values, bins, operator.neutral, operator.op(c)))


@rule(1.5)
def reduce_by(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array) or not c.can_store(*type.sizes) or not c.has_room(type):
        return None
    return combined_by_keys(c, type.element, type.sizes[0], type.sizes[1:])


@rule(1.5)
def matmul(c: Context, type: Type) -> Expr | None:
    if not can_sum(type) or len(sizes := sizes_of(type)) > 2 or not c.has_room(type):
        return None
    depth, rows = c.size(), c.choose((0, 1)) if len(sizes) == 1 else len(sizes) // 2
    shapes = (*sizes[:rows], depth), (depth, *sizes[rows:])
    return Call(type, "matmul" if sizes else "dot", tuple(c.array(scalar_of(type), shape, 0.4) for shape in shapes))


def filtered(c: Context) -> tuple[tuple[Statement, ...], Name, Name]:
    """Statements that name what a `filter` keeps, and its length."""
    xs = c.array(c.element(), c.shape((1, 1, 1, 2)), 0.6)
    size = c.name(I64, "k")
    return kept_of(c, xs, size)


def kept_of(c: Context, xs: Expr, size: Name) -> tuple[tuple[Statement, ...], Name, Name]:
    x, kept = c.name(item_of(xs.type), "x"), c.name(array_of(item_of(xs.type), size))
    keep = Lambda(BOOL, (x,), c.seeing(x).parallel(1).condition(0.3))
    statements = (
        Let((kept,), Call(kept.type, "filter", (xs, keep))),
        Let((size,), Call(I64, "len", (kept,)), is_size=True),
    )
    return statements, kept, size


def segment(c: Context) -> tuple[tuple[Statement, ...], Name, Name] | None:
    """The same for a slice whose ends come from an array of offsets."""
    i, rows = c.choose(c.indices)
    xs = c.array(c.element(), (length := c.choose(c.growth.sizes),), 0.3)
    if not (starts := c.parameter(Array(c.index_type(), (call("+", rows, 1),)), "offsets", length)):
        return None
    size, low, high = c.name(I64, "k"), index(starts, i), index(starts, call("+", i, 1))
    part = c.name(array_of(element_of(xs.type), size))
    measure = Let((size,), call("-", convert(high, I64), convert(low, I64)), is_size=True)
    return (measure, Let((part,), Index(part.type, xs, (Slice(low, high),)))), part, size


def changed(c: Context, xs: Name) -> Expr:
    """An array of the same size, each of whose elements reads one of these."""
    match c.word("same reversed mixed mixed either"):
        case "reversed":
            return Call(xs.type, "reverse", (xs,))
        case "mixed":
            return mixed(c, xs, c.expr(c.choose((xs.type, scalar_of(xs.type))), 0.1))
        case "either":
            return If(xs.type, c.condition(0.1), changed(c, xs), c.choose((changed(c, xs), c.expr(xs.type, 0.1))))
    return xs


@rule(2)
def ragged(c: Context, type: Type) -> Expr | None:
    """A reduction whose length varies from one iteration to the next."""
    if sizes_of(type) or not c.indices or not c.has_room(type):
        return None
    if made := segment(c) if c.chance(0.5) else filtered(c.share(0.4)) if c.chance(0.4) else None:
        statements, xs, size = made
        inner = c.seeing(xs).sized(size)
    else:
        size = c.name(I64, "k")
        length = c.choose((c.choose(c.indices)[0], call("%", c.expr(I64, 0.2), c.choose((3, 9, 80)))))
        statements, inner = (Let((size,), length, is_size=True),), c.sized(size)
    last = inner.array(element_of(type), (size,), 0.5)
    while isinstance(type, Scalar) and c.chance(0.45):  # a chain of branches between arrays that cannot be stored
        statements += (Let((link := c.name(last.type),), last),)
        last = If(last.type, inner.condition(0.1), changed(inner, link), changed(inner, link))
    return Block(type, statements, total(inner, last))

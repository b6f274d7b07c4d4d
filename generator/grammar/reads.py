"""The leaves of expressions: names, literals, and elements at places that are known to be inside their arrays."""

from collections.abc import Callable, Sequence

from ..tree import (
    I32,
    I64,
    U32,
    Array,
    Call,
    Compose,
    Expr,
    If,
    Literal,
    Name,
    Record,
    Scalar,
    Type,
    call,
    constant,
    convert,
    element_of,
    field,
    fields_of,
    index,
    item_of,
    number,
    scalar_of,
    sizes_of,
)
from .context import ENOUGH_PARAMETERS, Context, T, rule


def moved(c: Context, i: Name, size: Expr) -> Expr:
    """Another place below the size."""
    step = c.choose((1, 1, 2, 3, 7))
    if c.takes_risk():
        return call(c.word("+ - *"), i, step)
    if c.chance(0.2) and (places := c.parameter(Array(c.index_type(), (size,)), "indices", size)):
        return index(places, i)
    return c.choose(
        (
            call("-", call("-", size, 1), i),
            call("%", call(c.word("+ - *"), i, step), size),
            call("min", call("+", i, step), call("-", size, 1)),
            call("max", call("-", i, step), 0),
            call(c.word("/ % >> &"), i, step),
            convert(i, c.choose((I32, U32))),
        )
    )


def position(c: Context, size: Expr, taken: Sequence[Expr | None] = ()) -> Expr | None:
    """An integer below the size, if one is at hand. It is none of those `taken`, if there is a choice."""
    known = [i for i, bound in c.indices if bound == size]
    if known:
        i = c.choose([i for i in known if i not in taken] or known)
        return moved(c, i, size) if c.chance(0.2) else i
    match size:
        case Literal(value=int(count)) if count:
            return number(c.choose(range(count))) if c.chance(0.7) else call("%", any_integer(c), count)
        case Call(function="+" | "*" as operator, arguments=(first, second)):
            if (high := position(c, first)) and (low := position(c, second)):
                high = convert(high, I64)
                return call("+", high if operator == "+" else call("*", high, second), convert(low, I64))
    return None


def any_integer(c: Context) -> Expr:
    if c.indices and c.chance(0.8):
        return call("+", c.choose(c.indices)[0], c.choose((-1, 0, 1, 2)))
    return (c.chance(0.3) and c.parameter(I64)) or number(c.choose((-1, 0, 0, 1, 2, 5, 1 << 32)))


def at_places(c: Context, sizes: Sequence[Expr], use: Callable[[list[Expr]], T]) -> tuple[T, Expr | None]:
    """What `use` makes of a place on each axis, and the condition under which there are such places."""
    places: list[Expr] = []
    guard = None
    for size in sizes:
        place = position(c, size, places)
        places.append(place or call("%", any_integer(c), size if size != number(0) else number(1)))
        if not place and not c.takes_risk():
            guard = call("&&", guard, call(">", size, 0)) if guard else call(">", size, 0)
    return use(places), guard


def read(c: Context, array: Expr, axes: int | None = None) -> Expr:
    item, guard = at_places(c, sizes_of(array.type)[:axes], lambda places: index(array, *places))
    return If(item.type, guard, item, constant(item.type, 1)) if guard else item


def a_field(c: Context, value: Expr) -> Expr:
    """Down to scalars, or arrays of them."""
    while fields := fields_of(value.type):
        value = field(value, c.choose(range(len(fields))))
    return value


@rule(30, "leaf")
def unread_name(c: Context, type: Type) -> Expr | None:
    unread = [name for name in c.names if name in c.growth.unread and name.type == type]
    return c.pick(unread) if unread else None


@rule(2, "leaf")
def same_name(c: Context, type: Type) -> Expr | None:
    names = [name for name in c.visible() if name.type == type]
    return c.pick(names) if names else None


@rule(6, "leaf")
def converted_name(c: Context, type: Type) -> Expr | None:
    names = [name for name in c.names if sizes_of(name.type) == sizes_of(type)]
    if not names or not isinstance(scalar := element_of(type), Scalar):
        return None
    value = a_field(c, c.pick(names))
    return convert(value, scalar) if sizes_of(value.type) == sizes_of(type) else None


@rule(8, "leaf")
def element(c: Context, type: Type) -> Expr | None:
    bounds = [bound for _, bound in c.indices]
    arrays = [name for name in c.visible() if sizes_of(name.type)]
    arrays = [name for name in arrays if all(size in bounds for size in sizes_of(name.type)) or c.chance(0.15)]
    if not arrays or not isinstance(type, Scalar):
        return None
    array = c.pick(arrays)
    value = a_field(c, read(c, array)) if c.chance(0.5) else a_field(c, array)
    return convert(read(c, value) if sizes_of(value.type) else value, type)


@rule(3, "leaf")
def new_input(c: Context, type: Type) -> Expr | None:
    """A scalar is read from an array that has some of the axes around."""
    if not isinstance(scalar := element_of(type), Scalar):
        return None
    if sizes_of(type) or not c.indices or c.chance(0.1):
        return c.parameter(type)
    if len(c.growth.parameters) > ENOUGH_PARAMETERS:
        return None
    axes = [size for _, size in c.indices if c.chance(0.75)] or [c.indices[-1][1]]
    array = c.parameter(Array(scalar, tuple(c.shuffled(axes) if c.chance(0.25) else axes)))
    return array and read(c, array)


@rule(0.7, "leaf")
def near_edge(c: Context, type: Type) -> Expr | None:
    arrays = [x for x in c.visible() if isinstance(element_of(x.type), Scalar) and 0 < len(sizes_of(x.type)) <= 3]
    if not arrays or not isinstance(type, Scalar):
        return None
    array = c.pick(arrays)
    places: list[Expr | None] = []
    for size in sizes_of(array.type):
        places.append(position(c, size, places))
    return convert(neighbour(c, array, places, c.word("clamped wrapped padded"), 3), type)


def neighbour(c: Context, array: Expr, places: Sequence[Expr | None], edge: str, reach: int) -> Expr:
    """An element some way from a place. Only `padded` does without one."""
    scalar, edge = scalar_of(array.type), edge if all(places) else "padded"
    offsets = [c.choose(range(-reach, reach + 1)) for _ in places]
    near = [
        (call("+", convert(place, I64), offset) if offset else place) if place else any_integer(c)
        for place, offset in zip(places, offsets, strict=True)
    ]
    return Call(scalar, edge, (array, *near, *([c.literal(scalar)] if edge == "padded" else [])))


@rule(1, "leaf")
def index_or_size(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Scalar):
        return None
    return convert(c.choose(c.indices)[0] if c.indices and c.chance(0.85) else c.choose(c.sizes), type)


@rule(0.7, "leaf")
def literal(c: Context, type: Type) -> Expr | None:
    return c.literal(type) if isinstance(type, Scalar) else None


@rule(0.1, "leaf")
def from_leaves(c: Context, type: Type) -> Expr | None:
    match type:
        case Record():
            return Compose(type, tuple(c.leaf(part) for part in type.fields))
        case Array():
            return c.map(type.sizes, lambda inner, *_: inner.leaf(item_of(type, len(type.sizes))))
    return None

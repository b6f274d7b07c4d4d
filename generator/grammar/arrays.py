"""`map`s, views, records, branches, and the parallel operations that move elements."""

from dataclasses import replace

from ..tree import (
    I64,
    Array,
    Call,
    Compose,
    Expr,
    Field,
    Generator,
    If,
    Index,
    Literal,
    Map,
    Outline,
    Record,
    Scalar,
    Slice,
    Type,
    array_of,
    call,
    convert,
    element_of,
    fields_of,
    item_of,
    number,
    sizes_of,
)
from .context import Context, rule
from .reads import any_integer, read


def is_flat(type: Type) -> bool:
    """Whether its element is a scalar, or a tuple of scalars."""
    element = element_of(type)
    return isinstance(element, Scalar) or not element.struct and all(isinstance(x, Scalar) for x in element.fields)


def resized(type: Array, axis: int, size: Expr) -> Array:
    return replace(type, sizes=(*type.sizes[:axis], size, *type.sizes[axis + 1 :]))


def sliced(array: Expr, axis: int, span: Slice, size: Expr) -> Index:
    assert isinstance(array.type, Array)
    return Index(resized(array.type, axis, size), array, (*[Slice()] * axis, span))


def generator(c: Context, size: Expr, part: float) -> tuple[Generator, Context]:
    """Over the elements or rows of an array, and the context inside it."""
    arrays = [name for name in c.visible() if sizes_of(name.type)[:1] == (size,)]
    source = (
        c.pick(arrays) if arrays and c.chance(0.6) else c.expr(array_of(c.element(), size, *c.shape((0, 0, 1))), part)
    )
    item = item_of(source.type)
    apart = isinstance(item, Record) and not item.struct and c.chance(0.6)
    names = tuple(c.name(type, "x") for type in (fields_of(item) if apart else (item,)))
    return Generator(names, source), replace(c.seeing(*names), axes=c.axes + 1)


def keys(c: Context, sizes: tuple[Expr, ...], bound: Expr, role: str) -> Expr:
    """Integers in a role of `Parameter`. Computed ones may be out of range, or repeat, if the role forbids neither."""
    type = Array(c.index_type(), sizes)
    if c.chance(0.7) and (given := c.parameter(type, role, bound)):
        return given
    if role == "distinct":
        stride, start = c.choose((1, 1, 2, -1)), c.choose((number(0), number(-1), call("/", bound, 2)))
        return c.map(sizes, lambda _, i: call("+", call("*", i, stride), start))
    raw = convert(c.expr(type, 0.3), I64)
    return (
        call("%", raw, call("max", bound, 1))
        if role == "indices"
        else call("-", call("%", raw, call("+", bound, 2)), 1)
    )


@rule(14)
def map_over_indices(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array):
        return None
    axes = len(type.sizes) if c.chance(0.6) else c.choose(range(len(type.sizes))) + 1
    return c.map(type.sizes[:axes], lambda inner, *_: replace(inner, fuel=c.fuel + 1).expr(item_of(type, axes)))


@rule(5)
def map_over_items(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array):
        return None
    over, inner = generator(c, type.sizes[0], 0.3)
    return Map(type, (over,), inner.parallel().expr(item_of(type), 0.7))


@rule(2.5)
def transpose(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array) or len(sizes := type.sizes) < 2:
        return None
    return Call(type, "transpose", (c.array(type.element, (sizes[1], sizes[0], *sizes[2:])),))


@rule(1)
def reverse(c: Context, type: Type) -> Expr | None:
    return Call(type, "reverse", (c.expr(type),)) if sizes_of(type) else None


@rule(1.5)
def reshape(c: Context, type: Type) -> Expr | None:
    match type:
        case Array(sizes=(Call(function="*", arguments=factors),)):
            return Call(type, "flatten", (c.array(type.element, factors),))
        case Array(sizes=(first, second, *rest)):
            front = c.choose(((second, first), (call("*", first, second),)))
            return Call(type, "reshape", (c.array(type.element, (*front, *rest)), *type.sizes))
    return None


@rule(1.2)
def concat(c: Context, type: Type) -> Expr | None:
    match type:
        case Array(sizes=(Call(function="+", arguments=lengths), *_)):
            return Call(type, "concat", tuple(c.expr(resized(type, 0, length), 0.5) for length in lengths))
        case Array(sizes=(size, *_)):
            cut = c.choose((call("/", size, 2), call("min", size, 1), call("max", call("-", size, 3), 0)))
            front = sliced(c.expr(type, 0.5), 0, Slice(high=cut), cut)
            back = sliced(c.expr(type, 0.5), 0, Slice(cut), call("-", size, cut))
            return Call(type, "concat", (front, back))
    return None


@rule(2)
def window_of(c: Context, type: Type) -> Expr | None:
    """A slice of a longer array."""
    if not isinstance(type, Array):
        return None
    size = type.sizes[axis := c.choose(range(len(type.sizes)))]
    if c.chance(0.25):
        step = c.choose((2, 3))
        return sliced(c.expr(resized(type, axis, call("*", size, step))), axis, Slice(step=step), size)
    extra = c.choose((1, 2, 3))
    low = number(c.choose(range(extra + 1))) if c.chance(0.7) else call("%", any_integer(c), extra + 1 + c.takes_risk())
    if c.in_map and not isinstance(low, Literal):
        return None  # only names cancel from a size
    return sliced(c.expr(resized(type, axis, call("+", size, extra))), axis, Slice(low, call("+", low, size)), size)


@rule(2)
def item(c: Context, type: Type) -> Expr | None:
    """A row, a column or an element of a computed array."""
    if not c.has_room(type) or not c.can_store(*sizes_of(type)):
        return None
    size = c.choose(c.indices)[1] if c.indices and c.chance(0.8) else number(c.choose((1, 2, 3)))
    if len(sizes_of(type)) != 1 or c.chance(0.6):
        return read(c, c.expr(array_of(type, size)), 1)
    known: list[Expr] = [i for i, bound in c.indices if bound == size] or [number(0)]
    return Index(type, c.array(element_of(type), (*sizes_of(type), size)), (Slice(), c.choose(known)))


@rule(1.2)
def gather(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array):
        return None
    axes = c.choose(range(len(type.sizes))) + 1
    size = c.choose((type.sizes[0], call("+", c.size(), 1)))
    return Index(type, c.expr(array_of(item_of(type, axes), size), 0.7), (keys(c, type.sizes[:axes], size, "indices"),))


@rule(0.5)
def fill(c: Context, type: Type) -> Expr | None:
    sizes = sizes_of(type)[: c.choose((1, 2, 3))]
    return Call(type, "fill", (c.expr(item_of(type, len(sizes)), 0.5), *sizes)) if sizes else None


@rule(0.6)
def counted(c: Context, type: Type) -> Expr | None:
    match type:
        case Array(element=Scalar() as scalar, sizes=(size,)):
            first = number(c.choose((0, 0, 1, -2)))
            return convert(Call(Array(I64, (size,)), "..", (first, call("+", size, first))), scalar)
    return None


@rule(8)
def compose(c: Context, type: Type) -> Expr | None:
    match type:
        case Record():
            return Compose(type, tuple(c.expr(part, 1 / len(type.fields)) for part in type.fields))
        case Array(sizes=(Literal(value=int(count)), *rest)) if 0 < count <= 5 and c.can_store(*rest):
            return Compose(type, tuple(c.expr(item_of(type), 1 / count) for _ in range(count)))
        case Array(element=Record(struct="") as record, sizes=(_,)) if is_flat(type):
            return Call(type, "zip", tuple(c.expr(part, 1 / len(record.fields)) for part in fields_of(type)))
    return None


@rule(1)
def field_of(c: Context, type: Type) -> Expr | None:
    if not isinstance(element := element_of(type), Scalar):
        return None
    record = c.record(element)
    whole = c.expr(array_of(record, *sizes_of(type)))
    if len(sizes_of(type)) == 1 and not record.struct and c.chance(0.3):
        whole = Call(Record(fields_of(whole.type)), "unzip", (whole,))
    return Field(type, whole, record.fields.index(element))


@rule(3)
def branch(c: Context, type: Type) -> Expr | None:
    return If(type, c.condition(), c.expr(type, 0.45), c.expr(type, 0.35)) if c.can_store(*sizes_of(type)) else None


@rule(1.5)
def function(c: Context, type: Type) -> Expr:
    return Outline(type, c.fresh(f"{c.growth.name}_f"), c.word("untyped typed generic value"), c.expr(type))


@rule(0.3)
def length(c: Context, type: Type) -> Expr | None:
    if type != I64:
        return None
    shape = c.shape()
    axis = c.choose([(), *((number(axis),) for axis in range(len(shape)))])
    return Call(I64, "len", (c.array(c.element(), shape, 0.3), *axis))


@rule(1.2)
def scatter(c: Context, type: Type) -> Expr | None:
    if not isinstance(type, Array) or not c.can_store(*type.sizes):
        return None
    if c.chance(0.25):  # keys may repeat, since all have one value
        places, values = keys(c, c.shape((1, 2)), type.sizes[0], "keys"), c.expr(type.element, 0.2)
    else:
        places = keys(c, (size := c.size(),), type.sizes[0], "distinct")
        values = c.expr(resized(type, 0, size), 0.5)
    return Call(type, "scatter", (c.expr(type, 0.4), places, values))


@rule(1)
def sort(c: Context, type: Type) -> Expr | None:
    if len(sizes := sizes_of(type)) != 1 or not is_flat(type) or not c.can_store(*sizes):
        return None
    if isinstance(scalar := element_of(type), Scalar) and c.chance(0.4):
        key = c.scalar() if c.chance(0.8) else Record((c.scalar(), c.scalar()))
        return convert(Call(Array(I64, sizes), "argsort", (c.array(key, sizes),)), scalar)
    return Call(type, "sort", (c.expr(type),))


@rule(0.3)
def search(c: Context, type: Type) -> Expr | None:
    if type != I64 or not c.has_room(type):
        return None
    xs = c.array(scalar := c.scalar("iu"), (c.size(),), 0.3)
    return Call(I64, "search", (Call(xs.type, "sort", (xs,)), c.expr(scalar, 0.5)))

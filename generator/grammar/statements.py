"""Statements. A rule gives them with the context that follows."""

from dataclasses import replace

from ..tree import (
    I64,
    Array,
    Assert,
    Assign,
    Break,
    Call,
    Expr,
    For,
    Generator,
    Index,
    Let,
    Print,
    Record,
    Slice,
    Statement,
    When,
    While,
    array_of,
    call,
    element_of,
    field,
    fields_of,
    index,
    number,
    scalar_of,
    sizes_of,
    tuple_of,
    up_to,
)
from . import folds
from .arrays import generator, keys, sliced
from .context import Context, rule
from .elementwise import is_of, mixed, smaller
from .idioms import digest
from .reads import a_field, at_places

Grown = tuple[tuple[Statement, ...], Context]


# ---- Declarations ----


@rule(10, "statement")
def let(c: Context) -> Grown:
    value = c.expr(c.type()) if c.fuel < 2.5 else replace(c, variables=(), may_break=False).apply("idiom")
    apart = isinstance(value.type, Record) and not value.type.struct and c.chance(0.6)
    names = tuple(c.name(type) for type in (fields_of(value.type) if apart else (value.type,)))
    return (Let(names, value, annotation=c.choose(("sizes", "blanks")) if c.chance(0.15) else ""),), c.seeing(*names)


@rule(1, "statement")
def let_filter(c: Context) -> Grown | None:
    if c.in_map or c.fuel < 0:
        return None  # `ragged` does that
    statements, kept, size = folds.filtered(c)
    return statements, c.seeing(kept).sized(size)


@rule(0.5, "statement")
def let_size(c: Context) -> Grown | None:
    """A size that the host must fetch from the data."""
    if c.in_map:
        return None
    size = c.name(I64, "k")
    return (Let((size,), call("%", c.expr(I64), c.choose((4, 40))), is_size=True),), c.sized(size)


@rule(4, "statement")
def var(c: Context) -> Grown | None:
    """A variable, often a copy of an array that lives on, and statements that change it."""
    if c.fuel < 2:
        return None
    storable = [name for name in c.visible() if sizes_of(name.type) and c.can_store(*sizes_of(name.type))]
    value = c.choose(storable) if storable and c.chance(0.4) else c.expr(c.type(), 0.2)
    name = c.name(value.type, "w")
    inner = replace(c.seeing(name), variables=(*c.variables, name), fuel=c.fuel + 1)
    changes, after = inner.statements(c.choose((1, 2, 2, 3)), 0.9)
    c.growth.unread.append(name)
    return (Let((name,), value, "var"), *changes), replace(after, variables=c.variables)


@rule(0.3, "statement")
def growing_var(c: Context) -> Grown | None:
    """A variable whose length changes in a loop."""
    if c.in_map or c.axes:
        return None
    start = c.array(element := c.element(), (c.size(),), 0.2)
    size, last = c.name(I64, "k"), c.name(I64, "k")
    name, result = c.name(start.type, "w"), c.name(array_of(element, last))
    keeping, kept, _ = folds.kept_of(c, name, size)
    longer = Call(name.type, "concat", (kept, c.array(element, (c.size(),), 0.2)))
    loop = For(
        (Generator((c.name(I64, "j"),), up_to(number(c.choose((1, 2, 3))))),), (*keeping, Assign((name,), "", longer))
    )
    after = Let((result,), replace(name, type=result.type)), Let((last,), Call(I64, "len", (result,)), is_size=True)
    return (Let((name,), start, "var", "blanks"), loop, *after), c.seeing(result).sized(last)


# ---- Assignments ----


def a_place(c: Context) -> Expr:
    """A variable, or a field of one."""
    place: Expr = c.variables[-1] if c.chance(0.7) else c.choose(c.variables)
    while (fields := fields_of(place.type)) and c.chance(0.5):
        place = field(place, c.choose(range(len(fields))))
    return place


def assignment(c: Context, place: Expr, may_repeat: bool = False) -> Assign:
    c.growth.unread += [name for name in c.variables[-1:] if c.chance(0.7)]
    operators = {"b": "^ | &", "f": "+ + - *"}.get(getattr(element_of(place.type), "kind", ""), "+ + - * ^ | << >>")
    if is_of(place.type, "biuf") and c.chance(0.5):
        return Assign((place,), c.word(operators), smaller(c, place.type, 1))
    value = smaller(c, place.type, 1) if may_repeat and is_of(place.type, "biuf") else c.expr(place.type)
    if value == place and is_of(place.type, "biuf"):
        value = mixed(
            c, call("^" if is_of(place.type, "b") else "*", value, c.literal(scalar_of(place.type))), c.leaf(I64)
        )
    return Assign((place,), "", value)


@rule(14, "statement")
def assign_whole(c: Context) -> Grown | None:
    return ((assignment(c, a_place(c)),), c) if c.variables else None


@rule(30, "statement")
def assign_item(c: Context) -> Grown | None:
    if not c.variables or not (sizes := sizes_of((array := a_place(c)).type)):
        return None
    place, guard = at_places(c, sizes[: c.choose((None, None, 1))], lambda places: index(array, *places))
    change = assignment(c, place)
    return (When(guard, (change,)) if guard else change,), c


@rule(14, "statement")
def assign_slice(c: Context) -> Grown | None:
    """Often from another slice of the same array, which overlaps it."""
    if not c.variables or not (sizes := sizes_of((array := a_place(c)).type)):
        return None
    size = sizes[axis := c.choose(range(len(sizes)))]
    cut = c.choose((call("min", size, 1), call("min", size, 2), call("/", size, 2)))
    rest = call("-", size, cut)
    back, front = (sliced(array, axis, span, rest) for span in (Slice(cut), Slice(high=rest)))
    place, other = c.shuffled((back, front))
    if c.chance(0.4):
        return (
            Assign((place,), "", mixed(c, other, smaller(c, other.type, 0.5)) if is_of(other.type, "biuf") else other),
        ), c
    if c.chance(0.2):
        place = sliced(array, axis, Slice(step=2), call("/", call("+", size, 1), 2))
    return (assignment(c, place, may_repeat=True),), c


@rule(5, "statement")
def assign_keys(c: Context) -> Grown | None:
    if not c.variables or not (sizes := sizes_of((array := a_place(c)).type)):
        return None
    if c.chance(0.5):
        order = Call(Array(I64, sizes[:1]), "argsort", (c.array(c.scalar("iu"), sizes[:1], 0.2),))
        return (
            assignment(
                c, Index(array.type, array, (c.choose((order, Call(order.type, "reverse", (up_to(sizes[0]),)))),))
            ),
        ), c
    place = Index(array.type, array, (keys(c, sizes[:1], sizes[0], "indices"),))
    return ((Assign((place,), "", c.leaf(element_of(array.type))),), c) if is_of(array.type, "biuf") else None


@rule(6, "statement")
def assign_several(c: Context) -> Grown | None:
    """Swaps two variables or two items, with a change on the way."""
    if not c.variables:
        return None
    first = c.variables[-1]
    if alike := [name for name in c.variables[:-1] if name.type == first.type]:
        second = c.choose(alike)
        return (Assign((first, second), "", tuple_of(second, c.seeing(first).expr(first.type))),), c
    if not (sizes := sizes_of(first.type)[:1]):
        return None
    both, guard = at_places(c, sizes * 2, lambda places: tuple(index(first, place) for place in places))
    swap = Assign(both, "", tuple_of(*reversed(both)))
    return (When(guard, (swap,)) if guard else swap,), c


# ---- Control ----


def body(c: Context, part: float = 0.9) -> tuple[Statement, ...]:
    """What it declares goes into a variable in the end, or it would be dead."""
    statements, after = c.statements(c.choose((1, 1, 2)), part)
    for name in after.names[len(c.names) :]:
        if name in c.growth.unread:
            place = a_field(c, c.variables[-1])
            statements += (Assign((place,), "", mixed(c, place, digest(c, name, place.type))),)
    return statements


def turns(c: Context) -> Expr:
    """How often a loop runs: often the size of an axis of a variable."""
    sizes = sizes_of(c.variables[-1].type)
    return c.choose(sizes) if sizes and c.chance(0.6) else c.size()


@rule(25, "statement")
def for_loop(c: Context) -> Grown | None:
    if not c.variables or c.fuel < 0.5 or not c.has_room(I64):
        return None
    generators, inner = [], c
    for _ in range(c.choose((1, 1, 1, 2))):
        if c.chance(0.25):
            over, inner = generator(inner, turns(c), 0.2)
        else:
            i, size = c.name(I64, "j"), turns(c)
            over, inner = Generator((i,), up_to(size)), inner.counting(i, size)
        generators.append(over)
    return (For(tuple(generators), body(replace(inner, may_break=True))),), c


@rule(6, "statement")
def while_loop(c: Context) -> Grown | None:
    """A counter makes sure that it ends."""
    if not c.variables or c.fuel < 0.5 or not c.has_room(I64):
        return None
    counter, i, size = c.name(I64, "w"), c.name(I64, "j"), turns(c)
    condition = call("<", counter, size)
    if c.chance(0.7):
        c.growth.unread.append(c.variables[-1])
        condition = call("&&", condition, c.condition())
    inner = replace(c.counting(i, size), may_break=True)
    turn = Let((i,), counter), Assign((counter,), "+", number(c.choose((1, 1, 2)))), *body(inner, 0.7)
    return (Let((counter,), number(0), "var"), While(condition, turn)), c


@rule(8, "statement")
def when(c: Context) -> Grown | None:
    if not c.variables or c.fuel < 0.5:
        return None
    return (When(c.condition(), body(c, 0.5), body(c, 0.3) if c.chance(0.4) else ()),), c


@rule(6, "statement")
def leave(c: Context) -> Grown | None:
    if not c.may_break:
        return None
    rest = replace(c, may_break=False)
    farewell = body(rest, 0.3) if c.chance(0.3) else ()
    return tuple(c.shuffled([When(c.condition(0.3), (*farewell, Break())), assignment(c, a_place(c))])), c


@rule(0.3, "statement")
def assertion(c: Context) -> Grown:
    """It seldom fails."""
    value = c.expr(c.scalar("iu"), 0.5)
    return (Assert(c.condition() if c.takes_risk() else call("!=", value, 77)),), c


@rule(0.3, "statement")
def message(c: Context) -> Grown | None:
    return None if c.in_map else ((Print((c.expr(c.scalar("iu")),)),), c)

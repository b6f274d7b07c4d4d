"""Typed programs as immutable trees. Every name in a program is declared once, so none hides another."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# ---- Types ----


@dataclass(frozen=True)
class Scalar:
    name: str
    kind: str  # b, i, u or f
    bits: int

    @property
    def is_integer(self) -> bool:
        return self.kind in "iu"

    @property
    def is_float(self) -> bool:
        return self.kind == "f"

    @property
    def lowest(self) -> int:
        return -(1 << self.bits - 1) if self.kind == "i" else 0

    @property
    def highest(self) -> int:
        return (1 << self.bits - (self.kind == "i")) - 1


@dataclass(frozen=True)
class Record:
    fields: tuple[Type, ...]
    struct: str = ""  # its name, unless it is a tuple


@dataclass(frozen=True)
class Array:
    element: Scalar | Record
    sizes: tuple[Expr, ...]


Type = Scalar | Record | Array

BOOL = Scalar("bool", "b", 1)
INTEGERS = tuple(Scalar(f"{kind}{bits}", kind, bits) for kind in "iu" for bits in (8, 16, 32, 64))
I8, I16, I32, I64, U8, U16, U32, U64 = INTEGERS
FLOATS = F16, BF16, F32, F64 = tuple(Scalar(name, "f", int(name[-2:])) for name in ("f16", "bf16", "f32", "f64"))
SCALARS = {scalar.name: scalar for scalar in (BOOL, *INTEGERS, *FLOATS)}


def element_of(type: Type) -> Scalar | Record:
    return type.element if isinstance(type, Array) else type


def scalar_of(type: Type) -> Scalar:
    element = element_of(type)
    assert isinstance(element, Scalar)
    return element


def sizes_of(type: Type) -> tuple[Expr, ...]:
    return type.sizes if isinstance(type, Array) else ()


def array_of(item: Type, *sizes: Expr) -> Type:
    """`item` with these axes in front."""
    return Array(element_of(item), sizes + sizes_of(item)) if sizes else item


def item_of(type: Type, axes: int = 1) -> Type:
    return array_of(element_of(type), *sizes_of(type)[axes:])


def fields_of(type: Type) -> tuple[Type, ...]:
    """The fields of an array of records are arrays, and scalars have none."""
    element = element_of(type)
    return tuple(array_of(field, *sizes_of(type)) for field in element.fields) if isinstance(element, Record) else ()


# ---- Expressions ----


@dataclass(frozen=True)
class Node:
    pass


@dataclass(frozen=True)
class Expr(Node):
    type: Type


@dataclass(frozen=True)
class Literal(Expr):
    value: int | float


@dataclass(frozen=True)
class Name(Expr):
    name: str


@dataclass(frozen=True)
class Lambda(Expr):
    """Its type is that of its body."""

    parameters: tuple[Name, ...]
    body: Expr


@dataclass(frozen=True)
class Call(Expr):
    """An operator, a conversion or a function of the standard library."""

    function: str
    arguments: tuple[Expr, ...]
    untyped: bool = True  # the literals of its last argument leave out their type where they can


@dataclass(frozen=True)
class Slice(Node):
    low: Expr | None = None
    high: Expr | None = None
    step: int = 1


@dataclass(frozen=True)
class Index(Expr):
    array: Expr
    indices: tuple[Expr | Slice, ...]


@dataclass(frozen=True)
class Compose(Expr):
    """A tuple, a record or an array literal, as its type says."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class Field(Expr):
    record: Expr
    number: int


@dataclass(frozen=True)
class If(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Generator(Node):
    names: tuple[Name, ...]  # several take a tuple apart
    source: Expr


@dataclass(frozen=True)
class Map(Expr):
    generators: tuple[Generator, ...]  # no source uses an earlier one's name
    body: Expr


@dataclass(frozen=True)
class Block(Expr):
    statements: tuple[Statement, ...]
    value: Expr


@dataclass(frozen=True)
class Outline(Expr):
    """Its body, spelled as a call of a function of the names that the body uses, or as a constant."""

    name: str
    style: str  # untyped, typed, generic or value
    body: Expr


# ---- Statements ----


@dataclass(frozen=True)
class Statement(Node):
    pass


@dataclass(frozen=True)
class Let(Statement):
    names: tuple[Name, ...]
    value: Expr
    keyword: str = "let"
    annotation: str = ""  # `sizes` states the type with them, and `blanks` with `_` for each
    is_size: bool = False


@dataclass(frozen=True)
class Assign(Statement):
    places: tuple[Expr, ...]
    operator: str  # as in `+=`, without the `=`
    value: Expr


@dataclass(frozen=True)
class For(Statement):
    generators: tuple[Generator, ...]
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class While(Statement):
    condition: Expr
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class When(Statement):
    condition: Expr
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Break(Statement):
    pass


@dataclass(frozen=True)
class Assert(Statement):
    condition: Expr


@dataclass(frozen=True)
class Print(Statement):
    values: tuple[Expr, ...]  # integers


# ---- Programs ----


@dataclass(frozen=True)
class Parameter:
    name: Name
    role: str = "data"  # or, with a `bound`: indices, keys, distinct (keys) or offsets
    bound: Expr | None = None


@dataclass(frozen=True)
class Program:
    name: str
    sizes: tuple[Name, ...]
    parameters: tuple[Parameter, ...]
    body: Block  # its value is a tuple of the results, even of one

    @property
    def results(self) -> tuple[Expr, ...]:
        assert isinstance(self.body.value, Compose)
        return self.body.value.parts


def parts(node: Node) -> Iterator[tuple[str, Any]]:
    """The fields that may hold nodes."""
    return ((field.name, getattr(node, field.name)) for field in dataclasses.fields(node) if field.name != "type")


def children(node: Node) -> Iterator[Node]:
    for _, part in parts(node):
        yield from (item for item in (part if isinstance(part, tuple) else (part,)) if isinstance(item, Node))


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(list(children(node)))


def free_names(root: Node) -> list[Name]:
    used: dict[str, Name] = {}
    declared: set[str] = set()
    for node in walk(root):
        match node:
            case Name():
                used.setdefault(node.name, node)
            case Let(names=names) | Generator(names=names) | Lambda(parameters=names):
                declared.update(name.name for name in names)
        if isinstance(node, Let) and node.annotation == "sizes":
            used |= {name.name: name for size in sizes_of(node.value.type) for name in free_names(size)}
    return [name for name in used.values() if name.name not in declared]


def without_unused_inputs(program: Program) -> Program:
    used = set(free_names(program.body))
    parameters = tuple(parameter for parameter in program.parameters if parameter.name in used)
    for parameter in parameters:
        for size in (*sizes_of(parameter.name.type), *([parameter.bound] if parameter.bound else [])):
            used.update(free_names(size))
    return Program(program.name, tuple(size for size in program.sizes if size in used), parameters, program.body)


# ---- Shorthands ----

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def number(value: int) -> Literal:
    return Literal(I64, value)


def call(function: str, first: Expr, *rest: Expr | int) -> Call:
    """An element-wise call, whose whole numbers take the first argument's type."""
    arguments = (first, *(Literal(scalar_of(first.type), x) if isinstance(x, int) else x for x in rest))
    sizes = max((sizes_of(argument.type) for argument in arguments), key=len)
    return Call(array_of(BOOL if function in COMPARISONS else element_of(first.type), *sizes), function, arguments)


def convert(value: Expr, scalar: Scalar) -> Expr:
    type = array_of(scalar, *sizes_of(value.type))
    return value if element_of(value.type) == scalar else Call(type, scalar.name, (value,))


def field(record: Expr, number: int) -> Field:
    return Field(fields_of(record.type)[number], record, number)


def index(array: Expr, *indices: Expr) -> Index:
    return Index(item_of(array.type, len(indices)), array, indices)


def up_to(size: Expr) -> Call:
    return Call(Array(I64, (size,)), "..", (number(0), size))


def tuple_of(*values: Expr) -> Compose:
    return Compose(Record(tuple(value.type for value in values)), values)


def constant(type: Type, value: int) -> Expr:
    """A value of any type with this number everywhere."""
    match type:
        case Scalar():
            return Literal(type, value)
        case Record():
            return Compose(type, tuple(constant(part, value) for part in type.fields))
        case Array():
            return Call(type, "fill", (constant(item_of(type, len(type.sizes[:3])), value), *type.sizes[:3]))

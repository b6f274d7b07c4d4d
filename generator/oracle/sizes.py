"""The sizes in types, which are needed before there are any values."""

import operator
from collections.abc import Callable

from ..tree import Call, Expr, Literal, Name

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "min": min,
    "max": max,
}


def size_of(size: Expr, known: dict[str, int]) -> int:
    """A size that comes from data is guessed."""
    match size:
        case Literal():
            return int(size.value)
        case Name():
            return known[size.name] if size.name in known else max(known.values(), default=0) // 2 + 8
        case Call(arguments=(first, second)):
            return OPERATORS[size.function](size_of(first, known), size_of(second, known))
    raise TypeError(size)

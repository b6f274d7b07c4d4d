"""A whole entry."""

import random
from collections.abc import Iterator

from ..tree import (
    F32,
    I32,
    I64,
    SCALARS,
    Block,
    Expr,
    Name,
    Program,
    field,
    fields_of,
    tuple_of,
    without_unused_inputs,
)
from .context import RULES, Context, Growth


def flat_parts(value: Expr) -> Iterator[Expr]:
    if not (fields := fields_of(value.type)):
        yield value
    for number in range(len(fields)):
        yield from flat_parts(field(value, number))


def grow(seed: int) -> tuple[Program, set[str]]:
    """Also the names of the rules that were applied. Each program favours some rules and shuns others."""
    chance = random.Random(seed)
    sizes = tuple(Name(I64, name) for name in "nmp"[: chance.choice((1, 2, 3, 3, 3))])
    scalars = tuple(chance.choices([*SCALARS.values(), *[F32, I32, I64] * 2], k=chance.choice((1, 2, 2, 3))))
    weights = {rule.name: rule.weight * chance.choice((0.1, 1, 1, 1, 4)) for rule in RULES}
    growth = Growth(f"p{seed}", chance, sizes, scalars, weights, risk=chance.choice((0, 0, 0, 0, 0.15)))
    statements, after = Context(growth, chance.choice((6, 9, 12, 16, 22)), sizes).statements(
        chance.choice((1, 1, 2)), 0.8
    )
    values = [after.expr(after.type())] if not after.names or chance.random() < 0.3 else []
    values += [name for name in after.names if name in growth.unread or chance.random() < 0.3] or after.names[-1:]
    results = tuple_of(*(part for value in values for part in flat_parts(value)))
    program = Program(growth.name, sizes, tuple(growth.parameters), Block(results.type, statements, results))
    return without_unused_inputs(program), growth.applied

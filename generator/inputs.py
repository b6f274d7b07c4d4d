"""Draws a program's sizes and arguments."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .oracle import Data, Expectation, TooMuchWork, Undetermined, expect, rounded, size_of
from .tree import (
    BOOL,
    Call,
    Expr,
    For,
    Map,
    Name,
    Node,
    Parameter,
    Program,
    Scalar,
    While,
    children,
    scalar_of,
    sizes_of,
)

# Tiles, warps, vectors and the runs of blocks are all multiples of these, so a size is drawn near such a multiple.
EDGES = (4, 8, 16, 20, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 32768, 65536)
TURN_COST = 400  # what a turn of a loop costs the oracle at least, in points
ATTEMPTS = 4


@dataclass(frozen=True)
class Inputs:
    sizes: dict[str, int]
    seed: int
    is_wild: bool  # floats are then not only small and short, which keeps arithmetic exact


@dataclass(frozen=True)
class Case:
    program: Program
    inputs: Inputs
    values: dict[str, Data]  # floats are f64
    expectation: Expectation


def floats(random: np.random.Generator, scalar: Scalar, shape: tuple[int, ...], is_wild: bool) -> Data:
    if not is_wild:
        return np.asarray(random.integers(-6, 7, shape) / random.choice((1, 1, 4)))
    values = random.standard_normal(shape) * random.choice((1, 1, 100))
    special = random.choice((np.nan, np.inf, -np.inf, -0.0, 0.0, 2.0**-20, 2.0**-140, 6e4, 1e30), shape)
    with np.errstate(over="ignore"):
        return rounded(np.where(random.random(shape) < random.choice((0, 0.01, 0.2)), special, values), scalar)


def integers(random: np.random.Generator, scalar: Scalar, shape: tuple[int, ...]) -> Data:
    dtype = np.dtype(f"{scalar.kind}{scalar.bits // 8}")
    reach = int(random.choice((2, 9, 9, 100, 2**62, 2**62)))
    low, high = (scalar.lowest, scalar.highest) if reach > 100 else (max(-reach, scalar.lowest), reach)
    values = random.integers(low, high, shape, dtype, endpoint=True)
    extremes = random.choice(np.array([scalar.lowest, scalar.highest, 0], dtype), shape)
    return np.asarray(np.where(random.random(shape) < random.choice((0, 0, 0.1)), extremes, values))


def places(random: np.random.Generator, role: str, scalar: Scalar, shape: tuple[int, ...], bound: int) -> Data:
    """Keys may be out of range, and then are skipped."""
    count, top = math.prod(shape), min(bound, scalar.highest)
    if role == "offsets":
        values = np.sort(random.integers(0, top + 1, count) ** 2 // max(top, 1))
    elif role == "distinct":
        if top < bound and count > top:
            raise Undetermined
        values = np.minimum(random.permutation(max(top, count) + 2 * (top == bound))[:count], scalar.highest)
        values[(values == bound) & (bound < scalar.highest)] = -1 if scalar.lowest else bound
    else:
        margin = 2 * (role == "keys")
        values = random.integers(max(-margin, scalar.lowest), max(min(top + margin, scalar.highest), 1), count)
        values = (values, values, np.sort(values), values // 16)[random.integers(4)]
    return np.asarray(values.reshape(shape), f"{scalar.kind}{scalar.bits // 8}")


def argument(parameter: Parameter, inputs: Inputs) -> Data:
    """It depends on the parameter's name and not on its place, so it survives the shrinking of the program."""
    random = np.random.default_rng([inputs.seed, zlib.crc32(parameter.name.name.encode())])
    scalar = scalar_of(parameter.name.type)
    shape = tuple(size_of(size, inputs.sizes) for size in sizes_of(parameter.name.type))
    if parameter.bound:
        return places(random, parameter.role, scalar, shape, size_of(parameter.bound, inputs.sizes))
    if scalar == BOOL:
        return np.asarray(random.random(shape) < random.choice((0.5, 0.5, 0.02, 0.98)))
    return np.asarray(
        floats(random, scalar, shape, inputs.is_wild) if scalar.is_float else integers(random, scalar, shape)
    )


def case_of(program: Program, inputs: Inputs, work: int = 10**8) -> Case | None:
    """None if the language leaves the results open, or they are too much work for the oracle."""
    try:
        values = {size.name: np.array(inputs.sizes[size.name]) for size in program.sizes}
        values |= {parameter.name.name: argument(parameter, inputs) for parameter in program.parameters}
        return Case(program, inputs, values, expect(program, values, work))
    except (Undetermined, TooMuchWork):
        return None


Space = tuple[tuple[Expr, ...], tuple[Expr, ...]]  # the sizes of the sequential loops, and of the parallel ones


def spaces(node: Node, around: Space) -> Iterator[Space]:
    turns, points = around
    match node:
        case Map():
            points += tuple(sizes_of(generator.source.type)[0] for generator in node.generators)
        case For():
            turns += tuple(sizes_of(generator.source.type)[0] for generator in node.generators)
        case While(
            condition=Call(function="&&", arguments=(Call(arguments=(_, limit)), _)) | Call(arguments=(_, limit))
        ):
            turns += (limit,)
        case Call(function="matmul", arguments=(left, right)):
            yield turns, points + sizes_of(left.type) + sizes_of(right.type)[1:]
    yield turns, points
    if isinstance(node, Expr) and not isinstance(node, Name):
        yield around[0], around[1] + sizes_of(node.type)
    for child in children(node):
        is_source = isinstance(node, Map | For) and not isinstance(child, Expr) and child in node.generators
        yield from spaces(child, around if is_source else (turns, points))


def cost(all_spaces: set[Space], sizes: dict[str, int]) -> int:
    def count(axes: tuple[Expr, ...]) -> int:
        return math.prod(max(size_of(size, sizes), 1) for size in axes)

    return max(count(turns) * max(count(points), TURN_COST) for turns, points in all_spaces)


def near_an_edge(random: np.random.Generator) -> int:
    if random.random() < 0.15:
        return int(random.choice((1, 1, 2, 3, 0)))
    edge = int(random.choice(EDGES)) * int(random.choice((1, 1, 1, 2, 3)))
    return edge + int(random.choice((-1, 0, 0, 1, 1, int(random.integers(edge)))))


def draw_sizes(random: np.random.Generator, program: Program, all_spaces: set[Space], points: int) -> dict[str, int]:
    """Draws one size after another anew, until the largest loop nest has at most about so many points."""
    sizes = {size.name: near_an_edge(random) for size in program.sizes}
    while cost(all_spaces, sizes) > points and (large := [name for name, size in sizes.items() if size > 3]):
        name = large[random.integers(len(large))] if random.random() < 0.5 else max(large, key=sizes.__getitem__)
        smaller = [size for _ in range(6) if (size := near_an_edge(random)) < sizes[name]]
        sizes[name] = max(smaller, default=3)
    return sizes


def cases_for(program: Program, seed: int) -> list[Case]:
    """One of sizes up to 3, one of middling sizes, and a large one, as far as their results are determined."""
    random, cases = np.random.default_rng(seed), []
    all_spaces = {*spaces(program.body, ((), ())), *(((), sizes_of(p.name.type)) for p in program.parameters)}
    for points in (0, 4000, int(random.choice((40_000, 40_000, 150_000, 400_000)))):
        for attempt in range(ATTEMPTS):
            sizes = {size.name: int(random.choice((0, 1, 1, 2, 3))) for size in program.sizes}
            if points:
                sizes = draw_sizes(random, program, all_spaces, points >> 2 * attempt)
            inputs = Inputs(sizes, int(random.integers(2**31)), not attempt and random.random() < 0.3)
            if case := case_of(program, inputs, 3 * 10**6 + 40 * points):
                cases.append(case)
                break
    return cases

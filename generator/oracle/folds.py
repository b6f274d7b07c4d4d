"""Reductions and scans. Each works on elements in a row, with a sorted number for the segment that each is in."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..tree import BOOL, I64, Scalar, Type, fields_of, scalar_of
from . import elementwise, floats
from .values import Data, Run, Value, dtype_of, each, lanes_in, leaves, pad_axes, plain, repeat_over, shape_of, spread


@dataclass
class Monoid:
    run: Run
    neutral: Value
    combine: Callable[[Value, Value, Data], Value]  # also gets the lane of each pair
    lanes: int = 1
    sums: Type | None = None  # the elements' type, if it adds floats


def take(value: Value, places: Data) -> Value:
    return each(lambda data: data[places], value)


def put(target: Value, places: Data, value: Value) -> None:
    for data, items in zip(leaves(target), leaves(value), strict=True):
        data[places] = items


def in_any_order(run: Run, elements: Value, segments: Data, type: Type) -> Value:
    if isinstance(elements, tuple):
        return tuple(in_any_order(run, x, segments, part) for x, part in zip(elements, fields_of(type), strict=True))
    return floats.summands(run, elements, segments, scalar_of(type)) if scalar_of(type).is_float else elements


def prepared(monoid: Monoid, elements: Value, segments: Data) -> tuple[Value, Data]:
    """A copy to work in, and the place of each element within its segment."""
    if monoid.sums:
        elements = in_any_order(monoid.run, elements, segments, monoid.sums)
    starts = np.flatnonzero(np.diff(segments, prepend=-1))
    return each(np.array, elements), np.arange(len(segments)) - np.repeat(starts, np.diff(starts, append=len(segments)))


def fold(monoid: Monoid, elements: Value, segments: Data, lanes: int, each_lane: int) -> Value:
    """The total of each segment, from a tree of pairs."""
    elements, places = prepared(monoid, elements, segments)
    while len(right := np.flatnonzero(places & 1)):
        monoid.run.spend(4 * len(places))
        put(
            elements,
            right - 1,
            monoid.combine(take(elements, right - 1), take(elements, right), segments[right] // each_lane),
        )
        left = np.flatnonzero(places & 1 == 0)
        elements, segments, places = take(elements, left), segments[left], places[left] >> 1
    totals = each(lambda data: np.repeat(spread(data, lanes), each_lane, 0), monoid.neutral)
    put(totals, segments, elements)
    return totals


def prefixes(monoid: Monoid, elements: Value, segments: Data, each_lane: int) -> Value:
    """Up a tree of pairs, and down again."""
    elements, places = prepared(monoid, elements, segments)
    steps = [1 << level for level in range(int(places.max(initial=0)).bit_length())]
    for step, last in [(step, 2 * step - 1) for step in steps] + [(step, step - 1) for step in reversed(steps)]:
        if len(right := np.flatnonzero((places & 2 * step - 1 == last) & (places >= step))):
            monoid.run.spend(len(places))
            put(
                elements,
                right,
                monoid.combine(take(elements, right - step), take(elements, right), segments[right] // each_lane),
            )
    return elements


def lines(xs: Value, rank: int, axis: int | None, lanes: int) -> tuple[Value, Data, tuple[int, ...]]:
    """The elements line by line, the line of each, and the other axes. Without an axis, all are one line."""
    shape = shape_of(xs, rank)
    others = () if axis is None else shape[:axis] + shape[axis + 1 :]

    def in_a_row(data: Data) -> Data:
        moved = spread(data, lanes) if axis is None else np.moveaxis(spread(data, lanes), 1 + axis, rank)
        return moved.reshape(lanes * math.prod(shape), *data.shape[1 + rank :])

    length = math.prod(shape) if axis is None else shape[axis]
    return each(in_a_row, xs), np.repeat(np.arange(lanes * math.prod(others)), length), others


def reduce(monoid: Monoid, xs: Value, rank: int, axis: int | None) -> Value:
    lanes = max(monoid.lanes, lanes_in(xs, monoid.neutral))
    elements, segments, others = lines(xs, rank, axis, lanes)
    totals = fold(monoid, elements, segments, lanes, math.prod(others))
    return each(lambda data: data.reshape(lanes, *others, *data.shape[1:]), totals)


def scan(monoid: Monoid, xs: Value, rank: int, axis: int | None) -> Value:
    lanes, along = max(monoid.lanes, lanes_in(xs)), axis or 0
    elements, segments, others = lines(xs, rank, along, lanes)
    shape = (lanes, *others, shape_of(xs, rank)[along])
    scanned = prefixes(monoid, elements, segments, math.prod(others))
    return each(lambda data: np.moveaxis(data.reshape(*shape, *data.shape[1:]), rank, 1 + along), scanned)


def reduce_by(monoid: Monoid, keys: Data, values: Value, rank: int, bins: int) -> Value:
    """`rank` counts the axes of `values` that are not its elements'."""
    lanes, count = max(monoid.lanes, lanes_in(keys, values, monoid.neutral)), math.prod(keys.shape[1:])
    if not rank:
        values = each(
            lambda data: np.broadcast_to(
                repeat_over(data, data.ndim + keys.ndim - 1), (lanes, *keys.shape[1:], *data.shape[1:])
            ),
            values,
        )
        rank = keys.ndim - 1
    row = shape_of(values, rank)[keys.ndim - 1 :]
    width, flat = math.prod(row), spread(keys, lanes).reshape(lanes, count, 1).astype(np.int64)
    cells = ((np.arange(lanes)[:, None, None] * bins + flat) * width + np.arange(width)).ravel()
    kept = np.flatnonzero(np.broadcast_to((flat >= 0) & (flat < bins), (lanes, count, width)))
    order = kept[np.argsort(cells[kept], kind="stable")]
    totals = fold(monoid, take(lines(values, rank, None, lanes)[0], order), cells[order], lanes, bins * width)
    return each(lambda data: data.reshape(lanes, bins, *row, *data.shape[1:]), totals)


def operator(run: Run, name: str, scalar: Scalar) -> Monoid:
    extremes = (np.inf, -np.inf) if scalar.is_float else (scalar.highest, scalar.lowest)
    neutral = {"+": 0, "*": 1, "|": 0, "&": 1, "min": extremes[0], "max": extremes[1]}[name]
    return Monoid(
        run,
        np.array([neutral], dtype_of(scalar)),
        lambda a, b, _: elementwise.apply(run, name, scalar, plain(a), plain(b)),
        sums=scalar if name == "+" else None,
    )


def position_of(run: Run, name: str, scalar: Scalar, xs: Data, axis: int | None) -> Data:
    flat = xs.reshape(len(xs), math.prod(xs.shape[1:])) if axis is None else np.moveaxis(xs, 1 + axis, -1)
    if not flat.shape[-1]:
        return np.full(flat.shape[:-1], -1)
    places: Data = getattr(flat.real, name)(-1)
    if scalar.is_float and not floats.are_exact(flat):
        best = np.take_along_axis(flat, places[..., None], -1)
        is_other = pad_axes(places, flat.ndim) != np.arange(flat.shape[-1])
        floats.compare(np.equal, flat[is_other], np.broadcast_to(best, flat.shape)[is_other])
    return places


OPERATORS = {"sum": "+", "product": "*", "all": "&", "any": "|", "minimum": "min", "maximum": "max"}
NAMES = (*OPERATORS, "count", "mean", "cumsum", "argmin", "argmax")


def named(run: Run, name: str, scalar: Scalar, xs: Data, axis: int | None) -> Data:
    """One of NAMES."""
    if name in ("argmin", "argmax"):
        return position_of(run, name, scalar, xs, axis)
    if name == "count":
        return named(run, "sum", I64, elementwise.convert(xs, BOOL, I64), axis)
    wide = elementwise.widened(scalar)
    result = plain(
        (scan if name == "cumsum" else reduce)(operator(run, OPERATORS.get(name, "+"), wide), xs, xs.ndim - 1, axis)
    )
    if name == "mean":
        count = np.array([math.prod(xs.shape[1:]) if axis is None else xs.shape[1 + axis]])
        result = floats.divide(run, result, elementwise.convert(count, I64, wide), wide)
    return elementwise.convert(result, wide, scalar)


def matmul(run: Run, scalar: Scalar, a: Data, b: Data) -> Data:
    """Also `dot`."""
    wide, left = elementwise.widened(scalar), a.ndim - 2
    first, second = pad_axes(a, left + b.ndim), repeat_over(b, left + b.ndim)
    run.spend(math.prod(np.broadcast_shapes(first.shape, second.shape)))
    products = elementwise.apply(run, "*", wide, first, second)
    return elementwise.convert(named(run, "sum", wide, products, left), wide, scalar)

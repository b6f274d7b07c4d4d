"""Indexing, and the prelude's functions that move elements."""

import math
from dataclasses import dataclass

import numpy as np

from . import floats
from .values import (
    Data,
    Run,
    Undetermined,
    Value,
    each,
    lanes_in,
    leaves,
    pad_axes,
    repeat_over,
    shape_of,
    spread,
    uniform,
)


@dataclass
class Span:
    """An evaluated slice."""

    low: Data
    high: Data | None
    step: int


@dataclass
class Selection:
    """NumPy indices for each axis, which are all in bounds unless an axis is empty, and where the program's are not."""

    indices: list[Data]
    fails: Data

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.fails.shape, *(index.shape for index in self.indices))


def select(shape: tuple[int, ...], indices: list[Data | Span]) -> Selection:
    ndim = max(1 + sum(isinstance(index, Span) for index in indices), getattr(indices[0], "ndim", 1))
    selection, axis = Selection([], np.zeros((1,) * ndim, bool)), 1
    for size, index in zip(shape, indices, strict=False):
        if isinstance(index, Span):
            low, high = (
                index.low.astype(np.int64),
                np.array([size]) if index.high is None else index.high.astype(np.int64),
            )
            if not 0 <= (length := uniform(high - low)) < 1 << 24:
                raise Undetermined
            places = pad_axes(low, ndim) + pad_axes(repeat_over(np.arange(0, length, index.step)[None], axis + 1), ndim)
            fails, axis = (low < 0) | (low > size) | (high > size), axis + 1
        else:
            places = index.astype(np.int64)
            fails = (places < 0) | (places >= size)
        selection.indices.append(pad_axes(np.clip(places, 0, max(size - 1, 0)) if fails.any() else places, ndim))
        selection.fails = selection.fails | pad_axes(fails, ndim)
    return selection


def read(run: Run, data: Data, rows: Data | None, selection: Selection) -> Data:
    """`rows` has each lane's item of `data`, unless they are in order."""
    lanes = pad_axes(np.arange(len(data)) if rows is None or len(data) == 1 else rows, selection.fails.ndim)
    shape = np.broadcast_shapes(lanes.shape, selection.shape) + data.shape[1 + len(selection.indices) :]
    run.spend(math.prod(shape))
    return run.failing(selection.fails, data[(lanes, *selection.indices)] if data.size else np.zeros(shape, data.dtype))


def store(target: Data, places: tuple[Data, ...], items: Data, may_repeat: bool) -> None:
    target[places] = items
    if may_repeat and (kept := target[places]).tobytes() != np.broadcast_to(items, kept.shape).tobytes():
        raise Undetermined


def write(run: Run, data: Data, selection: Selection, value: Data, has_keys: bool) -> Data:
    lanes = max(len(data), len(value), selection.shape[0])
    result, ndim = np.array(spread(data, lanes)), selection.fails.ndim
    run.spend(result.size)
    if result.size:
        places = (pad_axes(np.arange(lanes), ndim), *selection.indices)
        store(result, places, repeat_over(value, ndim + data.ndim - len(places)), has_keys)
    return run.failing(np.asarray(selection.fails.any(tuple(range(1, ndim)))), result)


def near_edges(run: Run, name: str, data: Data, rows: Data | None, indices: list[Data], outside: Data | None) -> Data:
    """`clamped`, `wrapped` and `padded`."""
    places: list[Data | Span] = []
    for size, index in zip(data.shape[1:], indices, strict=False):
        index = index.astype(np.int64)
        places.append({"clamped": np.clip(index, 0, size - 1), "wrapped": index % max(size, 1), "padded": index}[name])
    selection = select(data.shape[1:], places)
    if outside is None:
        return read(run, data, rows, selection)
    inside = read(run, data, rows, Selection(selection.indices, np.zeros(1, bool)))
    return np.where(pad_axes(selection.fails, inside.ndim), outside, inside)


def scatter(data: Data, keys: Data, values: Data) -> Data:
    lanes = lanes_in(data, keys, values)
    result, keys = np.array(spread(data, lanes)), spread(keys, lanes).astype(np.int64)
    kept, shape = np.nonzero((keys >= 0) & (keys < data.shape[1])), keys.shape + data.shape[2:]
    store(result, (kept[0], keys[kept]), np.broadcast_to(repeat_over(values, len(shape)), shape)[kept], True)
    return result


def keep(xs: Value, mask: Data) -> Value:
    count = uniform(mask.sum(1))
    return each(lambda data: spread(data, len(mask))[mask].reshape(len(mask), count, *data.shape[2:]), xs)


def order_of(run: Run, xs: Value) -> Data:
    keys = []
    for data in leaves(xs):
        data = spread(data, lanes_in(xs))
        if data.dtype.kind == "c":
            is_nan = np.isnan(values := floats.signed(run, data))
            keys += [is_nan, np.where(is_nan, 0, values), is_nan | ~np.signbit(values)]
        else:
            keys.append(data)
    return np.asarray(np.lexsort(keys[::-1]))


def rearrange(run: Run, name: str, rank: int, xs: Value, *rest: Value) -> Value:
    """One of REARRANGING, on an array of this rank."""
    lanes, sizes = lanes_in(xs, *rest), []
    if name in ("fill", "reshape"):
        sizes = [uniform(size) for size in leaves(rest)]
        if min(sizes) < 0 or name == "reshape" and math.prod(sizes) != math.prod(shape_of(xs, rank)):
            raise Undetermined
        run.spend(lanes * math.prod(sizes))
    match name:
        case "len":
            return np.array([shape_of(xs, rank)[sum(int(axis[0]) for axis in leaves(rest))]])
        case "fill":
            return each(
                lambda x: np.broadcast_to(repeat_over(x, x.ndim + len(sizes)), (len(x), *sizes, *x.shape[1:])), xs
            )
        case "reshape" | "flatten":
            shape = sizes or [math.prod(shape_of(xs, rank))]
            return each(lambda x: x.reshape(len(x), *shape, *x.shape[1 + rank :]), xs)
        case "transpose":
            return each(lambda x: x.swapaxes(1, 2), xs)
        case "reverse":
            return each(lambda x: x[:, ::-1], xs)
        case "concat":
            return each(lambda a, b: np.concatenate([spread(a, lanes), spread(b, lanes)], 1), xs, *rest)
        case "zip":
            return (xs, *rest)
        case "unzip":
            return xs
        case "scatter":
            return each(lambda data, values: scatter(data, next(leaves(rest[0])), values), xs, rest[1])
        case "argsort":
            return order_of(run, xs)
        case "sort":
            order = order_of(run, xs)
            return each(lambda x: np.take_along_axis(spread(x, lanes), order, 1), xs)
    raise ValueError(name)


REARRANGING = "len fill reshape flatten transpose reverse concat zip unzip scatter argsort sort".split()

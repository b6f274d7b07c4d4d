"""How values are held, and what one evaluation has met.

All iterations of the `map`s around an expression are evaluated at once. So a value's first axis has an item for each
such *lane*, or a single item that serves all. A record, and an array of records, is a tuple of its fields' values.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tree import Scalar

Data = NDArray[Any]
Value = Data | tuple["Value", ...]

STEP_COST = 1000  # of one NumPy call, in elements


class Undetermined(Exception):
    """The language allows results that differ by more than rounding."""


class TooMuchWork(Exception):
    pass


class Ragged(Undetermined):
    """A size differs between lanes. The block that made it goes on with each size in turn."""

    def __init__(self, sizes: Data) -> None:
        self.sizes = sizes


@dataclass
class Run:
    work_left: int
    substitute: int = 0  # stands for the value of an operation that fails
    has_failed: bool = False
    must_fail: bool = False
    zero_signs_are_known: bool = True
    idle_maps: int = 0  # the empty ones around, whose bodies are evaluated only for their shapes
    printed: list[str] | None = field(default_factory=list)  # None once a `map` prints, which it may drop or repeat

    def spend(self, elements: int) -> None:
        self.work_left -= STEP_COST + elements
        if self.work_left < 0:
            raise TooMuchWork

    def failing(self, fails: Data, value: Data) -> Data:
        """`value`, but for where its operation fails. `fails` covers its leading axes."""
        if not fails.any():
            return value
        self.has_failed |= not self.idle_maps
        return np.where(pad_axes(fails, value.ndim), np.array(self.substitute, value.dtype), value)


def dtype_of(scalar: Scalar) -> np.dtype[Any]:
    """See floats.py for why floats are complex."""
    return np.dtype({"b": "?", "f": "c16"}.get(scalar.kind, f"{scalar.kind}{scalar.bits // 8}"))


def each(function: Callable[..., Data], *values: Value) -> Value:
    """Applies a function field by field."""
    if isinstance(values[0], tuple):
        return tuple(each(function, *fields) for fields in zip(*values, strict=True))
    return function(*values)


def leaves(value: Value) -> Iterator[Data]:
    if isinstance(value, tuple):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def plain(value: Value) -> Data:
    assert not isinstance(value, tuple)
    return value


def shape_of(value: Value, rank: int) -> tuple[int, ...]:
    return next(leaves(value)).shape[1 : 1 + rank]


def pad_axes(data: Data, ndim: int) -> Data:
    return data.reshape(data.shape + (1,) * (ndim - data.ndim))


def repeat_over(data: Data, ndim: int) -> Data:
    """Adds axes in front of a lane's own, as for the smaller operand of an operator."""
    return data.reshape(data.shape[:1] + (1,) * (ndim - data.ndim) + data.shape[1:])


def spread(data: Data, lanes: int) -> Data:
    return data if len(data) == lanes else np.broadcast_to(data, (lanes, *data.shape[1:]))


def lanes_in(*values: Value) -> int:
    return max(len(leaf) for leaf in leaves(values))


def pick(value: Value, lanes: Data) -> Value:
    return each(lambda data: data if len(data) == 1 else data[lanes], value)


def uniform(sizes: Data) -> int:
    if len(sizes) > 1 and (sizes != sizes[0]).any():
        raise Ragged(sizes)
    return int(sizes[0])

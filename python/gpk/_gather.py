"""Makes a strided array dense without leaving its GPU."""

import functools
import os

from ._build import Source
from ._core import Array
from ._module import Entry, module_of


def text_of(dtype: str, rank: int) -> str:
    axes = range(rank)
    parameters = ", ".join(f"{name}{axis}: i64" for name in ("size", "stride") for axis in axes)
    sizes = ", ".join(f"size{axis}" for axis in axes)
    body = "span[start" + "".join(f" + i{axis} * stride{axis}" for axis in axes) + "]"
    for axis in reversed(axes):
        body = f"map i{axis} in 0..size{axis} {{ {body} }}"
    return f"entry gather(span: [n]{dtype}, start: i64, {parameters}) -> [{sizes}]{dtype} {{ {body} }}"


@functools.cache
def gatherer(dtype: str, rank: int, device: str) -> Entry:
    # No index leaves the span, and a check would make the host wait.
    return module_of(Source(text_of(dtype, rank).encode(), None, ["--unchecked"], os.sep), device).gather


def gather(span: Array, start: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    """`span` holds every element. `start` and `strides` are counted in elements."""
    dense: Array = gatherer(span.dtype, len(shape), span.device)(span, start, *shape, *strides)
    return dense

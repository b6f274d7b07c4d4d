"""What the peers share that are written as loops. A kernel takes its results, its scratch, and then its inputs.

Results and scratch are allocated once, outside the timing, as by a caller who repeats the call.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import Array, Function, Run, Variants

f32 = partial(np.empty, dtype=np.float32)


def like_first(x: Array, *_: Any) -> list[Array]:
    return [np.empty_like(x)]


def two_like_first(x: Array, *_: Any) -> list[Array]:
    return [np.empty_like(x), np.empty_like(x)]


# From a workload's inputs to its results and scratch, for those that need more than `like_first`.
BUFFERS: dict[str, Callable[..., list[Array]]] = {
    "saxpy": lambda a, x, y: like_first(x),
    "blackscholes": two_like_first,
    "dot": lambda x, y: [f32(1)],
    "filter": lambda x: [f32(len(x)), np.empty(1, np.int64)],
    "histogram": lambda keys: [np.empty(256, np.int64)],
    "sort": two_like_first,
    "transpose": lambda a: [f32(a.shape[::-1])],
    "standardize": lambda x: [f32(x.shape), f32(x.shape[1]), f32(x.shape[1])],
    "minplus": lambda a, b: [f32((len(a), b.shape[1]))],
    "fir": lambda x, taps: [f32(len(x) - len(taps) + 1)],
    "mandelbrot": lambda re, im, limit: [np.empty((im.size, re.size), np.int32)],
    "nbody": lambda position, mass: [f32(position.shape), f32(position.shape[::-1])],
    "lorenz": lambda rayleigh, steps: [np.empty((len(rayleigh), 3))],
    "asian": lambda paths, steps: [f32(1)],
    "kmeans": lambda points, k, iterations: [f32((k, points.shape[1])), f32((points.shape[1], k))],
    "spmv": lambda start, *_: [f32(len(start) - 1)],
}

# From the filled buffers to the output, where that is not the first of them.
OUTPUTS: dict[str, Function] = {
    "blackscholes": lambda call, put: (call, put),
    "dot": lambda out: out[0],
    "asian": lambda out: out[0],
    "filter": lambda out, count: out[: count[0]],
}


def called_once(workload: str, kernel: Function, *inputs: Any) -> Run:
    allocate: Function = BUFFERS.get(workload, like_first)
    output: Function = OUTPUTS.get(workload, lambda first, *_: first)
    buffers = allocate(*inputs)

    def run() -> Any:
        kernel(*buffers, *inputs)
        return output(*buffers)

    return run


def stepped(kernel: Function, start: Array, steps: int) -> Run:
    grids = two_like_first(start)

    def run() -> Array:
        grid = start
        for step in range(steps):
            kernel(grids[step % 2], grid)
            grid = grids[step % 2]
        return grid

    return run


def loop_variants(kernels: dict[str, Function]) -> Variants:
    """A kernel is named for its workload, and then `_step` if it makes one step, or `_how` if it is one of several."""
    variants: Variants = {}
    for name, kernel in kernels.items():
        workload, _, how = name.partition("_")
        if how == "step":
            variants[workload] = partial(stepped, kernel)
        else:
            variants[name.replace("_", ":")] = partial(called_once, workload, kernel)
    return variants

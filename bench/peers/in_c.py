"""The workloads in C with OpenMP, from openmp/. For the matrix products and attention, a C program would call BLAS."""

import ctypes
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..results import Settings
from . import Array, Function, Peer
from .with_loops import loop_variants

SOURCES = sorted((Path(__file__).parent / "openmp").glob("*.c"))
FLAGS = "-O3", "-march=native", "-fopenmp"


def of_result(out: Array, *_: Any) -> Any:
    return out.shape


def of_input(out: Array, first: Array, *_: Any) -> Any:
    return first.shape


# How to find the sizes that a function takes last, from its other arguments. Most take their result's shape.
SIZES: dict[str, Function] = {
    "dot": of_input,
    "histogram": of_input,
    "transpose": of_input,
    "lorenz": of_input,
    "minplus": lambda out, a, b: (len(a), *b.shape),
    "fir": lambda out, x, taps: (len(out), len(taps)),
    "nbody": lambda out, *_: (len(out),),
    "kmeans": lambda out, axes, points, *_: points.shape,
    "asian": lambda *_: (),
}
FUNCTIONS = [
    *"copy copy_memcpy saxpy blackscholes cumsum recurrence filter sort softmax standardize spmv".split(),
    *("heat_step", "life_step", "mandelbrot", *SIZES),
]


def to_c(value: Any) -> ctypes.c_void_p | ctypes.c_float | ctypes.c_int64:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_int64(value)


def call(function: Function, sizes: Function, *arguments: Any) -> None:
    function(*map(to_c, (*arguments, *sizes(*arguments))))


def c_peer(*flags: str) -> Peer:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/peer.so"
        subprocess.run(["cc", *flags, "-shared", "-fPIC", "-o", path, *SOURCES, "-lm"], check=True)
        library = ctypes.CDLL(path)
    compiler = subprocess.check_output(["cc", "--version"], text=True).partition("\n")[0]
    variants = loop_variants({name: partial(call, library[name], SIZES.get(name, of_result)) for name in FUNCTIONS})
    return Peer(f"{compiler} {' '.join(flags)}", variants, tuple, np.asarray)


def open_peer(settings: Settings) -> Peer:
    return c_peer(*FLAGS)


def open_fast_math(settings: Settings) -> Peer:
    """Only with this flag does GCC use vector square roots and glibc's vector math functions."""
    return c_peer(*FLAGS, "-ffast-math")

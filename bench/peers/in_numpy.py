"""The workloads in NumPy: the one peer that every machine has."""

import math

import numpy as np

from ..data import from_bf16, to_bf16
from ..results import Settings
from . import Array, Function, Peer, Run, Variant, Variants, formulas, plain


def erf(x: Array) -> Array:
    """NumPy has none."""
    return np.vectorize(math.erf, otypes=[x.dtype])(x)


def heat_step(u: Array) -> Array:
    return formulas.heat_step(u, np.pad(u, 1, mode="edge"))


def life_step(cells: Array) -> Array:
    return formulas.life_step(np, cells).view(np.uint8)


def mandelbrot(re: Array, im: Array, limit: int) -> Array:
    zero = np.zeros((im.size, re.size), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        return formulas.iterate(formulas.mandelbrot_step, (zero, zero, zero.astype(np.int32)), limit, re, im)[2]


def lorenz(r: Array, steps: int) -> Array:
    return np.stack(formulas.iterate(formulas.lorenz_step, (np.full_like(r, 10),) * 3, steps, r), 1)


def asian(paths: int, steps: int) -> Array:
    normals = np.random.default_rng(0).standard_normal((steps, paths), np.float32)
    return np.float32(formulas.asian_by_matrix(np, normals))


def spmv(offsets: Array, columns: Array, values: Array, x: Array) -> Array:
    """Every row has an entry, as `reduceat` needs."""
    return np.add.reduceat(values * x[columns], offsets[:-1])


def attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.swapaxes(1, 2) * q.shape[-1] ** -0.5
    return formulas.softmax(np, scores) @ v


def in_f32(function: Function) -> Variant:
    """For bf16, which NumPy lacks. The inputs are widened outside the timing."""

    def variant(*inputs: Array) -> Run:
        widened = [from_bf16(x) for x in inputs]
        return lambda: to_bf16(function(*widened))

    return variant


VARIANTS: Variants = {
    "startup": plain(lambda x: x + 1),
    "copy": plain(np.copy),
    "saxpy": plain(lambda a, x, y: a * x + y),
    "blackscholes": plain(formulas.blackscholes, np, erf),
    "dot": plain(lambda x, y: (x * y).sum()),
    "cumsum": plain(lambda x: np.cumsum(x, dtype=np.int32)),
    "recurrence:doubling": plain(lambda a, b: formulas.recurrence_by_doubling(a.copy(), b.copy())),
    "filter": plain(lambda x: x[x > 0.5]),
    "histogram": plain(lambda keys: np.bincount(keys, minlength=256)),
    "sum_by": plain(lambda keys, values: np.bincount(keys, values, 256).astype(np.float32)),
    "sort": plain(np.sort),
    "transpose": plain(lambda x: np.ascontiguousarray(x.T)),
    "softmax": plain(formulas.softmax, np),
    "standardize": plain(formulas.standardize, np),
    "matmul": plain(np.matmul),
    "matmul_bf16": in_f32(np.matmul),
    "minplus": plain(lambda a, b: np.array([(row[:, None] + b).min(0) for row in a])),
    "fir": plain(np.correlate),
    "heat": plain(formulas.iterate, heat_step),
    "life": plain(formulas.iterate, life_step),
    "mandelbrot": plain(mandelbrot),
    "nbody": plain(formulas.nbody, np, lambda x: 1 / np.sqrt(x)),
    "lorenz": plain(lorenz),
    "asian": plain(asian),
    "kmeans:onehot": plain(formulas.kmeans_by_onehot, np),
    "spmv": plain(spmv),
    "attention": in_f32(attention),
}


def open_peer(settings: Settings) -> Peer:
    return Peer(f"NumPy {np.__version__}", VARIANTS, tuple, np.asarray)

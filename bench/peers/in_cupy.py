"""The workloads in CuPy's array functions."""

from functools import partial

import cupy as cp
from cupyx.scipy import ndimage, sparse, special

from ..results import Settings
from . import Array, Peer, Run, Variants, formulas, plain
from .with_cupy import cupy_peer

CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161


@cp.fuse()
def saxpy(a: Array, x: Array, y: Array) -> Array:
    return a * x + y


@cp.fuse()
def blackscholes(spot: Array, strike: Array, years: Array) -> formulas.Pair:
    return formulas.blackscholes(cp, special.erf, spot, strike, years)


def fir(x: Array, taps: Array) -> Array:
    margin = len(taps) // 2
    return ndimage.correlate1d(x, taps, mode="constant")[margin:-margin]


def heat(u: Array, steps: int) -> Array:
    weights = cp.array([[0, 0.2, 0], [0.2, 0.2, 0.2], [0, 0.2, 0]], cp.float32)
    for _ in range(steps):
        u = ndimage.correlate(u, weights, mode="nearest")
    return u


def life(cells: Array, steps: int) -> Array:
    for _ in range(steps):
        cells = formulas.life_step(cp, cells).view(cp.uint8)
    return cells


@cp.fuse()
def mandelbrot_step(x: Array, y: Array, count: Array, re: Array, im: Array) -> formulas.Triple:
    return formulas.mandelbrot_step((x, y, count), re, im)


def mandelbrot(re: Array, im: Array, limit: int) -> Array:
    state = [cp.zeros((im.size, re.size), dtype) for dtype in (cp.float32, cp.float32, cp.int32)]
    for _ in range(limit):
        state = mandelbrot_step(*state, re, im)
    return state[2]


@cp.fuse()
def lorenz_step(x: Array, y: Array, z: Array, r: Array) -> formulas.Triple:
    return formulas.lorenz_step((x, y, z), r)


def lorenz(r: Array, steps: int) -> Array:
    state = [cp.full_like(r, 10) for _ in "xyz"]
    for _ in range(steps):
        state = lorenz_step(*state, r)
    return cp.stack(state, 1)


def asian(paths: int, steps: int) -> Run:
    random = cp.random.RandomState(0, CURAND_RNG_PSEUDO_PHILOX4_32_10)

    def price() -> Array:
        state = cp.ones(paths, cp.float32), cp.zeros(paths, cp.float32)
        for _ in range(steps):
            state = formulas.asian_step(cp, state, random.standard_normal(paths, cp.float32), steps)
        return formulas.asian_price(state[1], steps)

    return price


def spmv(offsets: Array, columns: Array, values: Array, x: Array) -> Run:
    return partial(sparse.csr_matrix((values, columns, offsets), shape=(len(x), len(x))).dot, x)


VARIANTS: Variants = {
    "startup": plain(lambda x: x + 1),
    "copy": plain(cp.copy),
    "saxpy:fuse": plain(lambda a, x, y: saxpy(cp.float32(a), x, y)),
    "blackscholes:fuse": plain(blackscholes),
    "dot": plain(cp.dot),
    "cumsum": plain(lambda x: cp.cumsum(x, dtype=cp.int32)),
    "recurrence:doubling": plain(lambda a, b: formulas.recurrence_by_doubling(a.copy(), b.copy())),
    "filter": plain(lambda x: x[x > 0.5]),
    "histogram": plain(lambda keys: cp.bincount(keys, minlength=256)),
    "sum_by": plain(lambda keys, values: cp.bincount(keys, values, 256).astype(cp.float32)),
    "sort": plain(cp.sort),
    "transpose": plain(lambda x: cp.ascontiguousarray(x.T)),
    "softmax": plain(formulas.softmax, cp),
    "standardize": plain(formulas.standardize, cp),
    "matmul:cublas": plain(cp.matmul),
    "fir:ndimage": plain(fir),
    "heat:ndimage": plain(heat),
    "life": plain(life),
    "mandelbrot:fuse": plain(mandelbrot),
    "lorenz:fuse": plain(lorenz),
    "asian": asian,
    "kmeans:onehot": plain(formulas.kmeans_by_onehot, cp),
    "spmv:cusparse": spmv,
    "fft1024:cufft": plain(formulas.fft_of_pairs, cp, cp.fft.fft),
    "solve8": plain(formulas.solve, cp),
}


def open_peer(settings: Settings) -> Peer:
    return cupy_peer(f"CuPy {cp.__version__}", VARIANTS, settings)

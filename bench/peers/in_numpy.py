"""The workloads in NumPy: the one peer that every machine has. Having no erf, it leaves blackscholes to SciPy."""

import numpy as np
from threadpoolctl import threadpool_info

from ..data import from_bf16, to_bf16
from ..results import Settings
from . import Array, Function, Peer, Run, Variant, Variants, formulas, plain


def softmax(x: Array) -> Array:
    e = x - x.max(-1, keepdims=True)
    np.exp(e, out=e)
    e /= e.sum(-1, keepdims=True)
    return e


def standardize(x: Array) -> Array:
    centred = x - x.mean(0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(x))
    return centred


def heat_step(u: Array) -> Array:
    return formulas.heat_step(u, np.pad(u, 1, mode="edge"))


def life_step(cells: Array) -> Array:
    return formulas.life_step(np, cells).view(np.uint8)


def mandelbrot(re: Array, im: Array, limit: int) -> Array:
    zero = np.zeros((im.size, re.size), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        return formulas.iterate(formulas.mandelbrot_step, (zero, zero, zero.astype(np.int32)), limit, re, im)[2]


def nbody(position: Array, mass: Array) -> Array:
    """A few bodies at a time, since the table of all pairs would take gigabytes."""
    blocks = np.array_split(position, len(position) // 8)
    by_axis = np.asfortranarray(position)
    return np.concatenate([formulas.pulls(np, lambda x: 1 / np.sqrt(x), here, by_axis, mass) for here in blocks])


def lorenz(r: Array, steps: int) -> Array:
    return np.stack(formulas.iterate(formulas.lorenz_step, (np.full_like(r, 10),) * 3, steps, r), 1)


def asian(paths: int, steps: int) -> Array:
    normals = np.random.default_rng(0).standard_normal((steps, paths), np.float32)
    return np.float32(formulas.asian_by_matrix(np, normals))


def spmv(offsets: Array, columns: Array, values: Array, x: Array) -> Array:
    """Every row has an entry, as `reduceat` needs."""
    return np.add.reduceat(values * x[columns], offsets[:-1])


def attention(q: Array, k: Array, v: Array) -> Array:
    scaled = q * q.shape[-1] ** -0.5
    return np.stack([softmax(scaled[head] @ k[head].T) @ v[head] for head in range(len(q))])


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
    "dot": plain(lambda x, y: (x * y).sum()),
    "dot:blas": plain(np.dot),
    "cumsum": plain(lambda x: np.cumsum(x, dtype=np.int32)),
    "recurrence:doubling": plain(lambda a, b: formulas.recurrence_by_doubling(a.copy(), b.copy())),
    "filter": plain(lambda x: x[x > 0.5]),
    "filter:compress": plain(lambda x: x.compress(x > 0.5)),
    "histogram": plain(lambda keys: np.bincount(keys, minlength=256)),
    "sum_by": plain(lambda keys, values: np.bincount(keys, values, 256).astype(np.float32)),
    "sort": plain(np.sort),
    "transpose": plain(lambda x: np.ascontiguousarray(x.T)),
    "softmax": plain(formulas.softmax, np),
    "softmax:in-place": plain(softmax),
    "standardize": plain(formulas.standardize, np),
    "standardize:in-place": plain(standardize),
    "matmul": plain(np.matmul),
    "matmul_bf16": in_f32(np.matmul),
    "minplus": plain(lambda a, b: np.array([(row[:, None] + b).min(0) for row in a])),
    "fir": plain(np.correlate),
    "heat": plain(formulas.iterate, heat_step),
    "life": plain(formulas.iterate, life_step),
    "mandelbrot": plain(mandelbrot),
    "nbody": plain(nbody),
    "lorenz": plain(lorenz),
    "asian": plain(asian),
    "kmeans:onehot": plain(formulas.kmeans_by_onehot, np),
    "spmv": plain(spmv),
    "attention": in_f32(attention),
    "fft1024": plain(formulas.fft_of_pairs, np, np.fft.fft),
    "solve8": plain(formulas.solve, np),
}


def blas() -> str:
    """With the kernel that it picked, on which the speed of a product depends."""
    found = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    names = [f"{p['internal_api']} {p['version']} (kernel {p.get('architecture', 'unknown')})" for p in found]
    return " and ".join(names) or "no tuned BLAS"


def open_peer(settings: Settings) -> Peer:
    return Peer(f"NumPy {np.__version__} with {blas()}", VARIANTS, tuple, np.asarray, compiles=False)

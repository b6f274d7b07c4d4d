"""The workloads in JAX, each under one jit."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..data import BF16, HostArray, Inputs
from ..results import Settings
from . import Function, Peer, Run, Variant, Variants, each_array, formulas
from .formulas import Pair


def jitted(function: Function, *leading: Any) -> Variant:
    """Arrays are traced; sizes, step counts and other Python numbers are static."""

    def variant(*inputs: Any) -> Run:
        static = [i for i, x in enumerate(inputs) if not isinstance(x, Array)]
        return partial(jax.jit(partial(function, *leading), static_argnums=static), *inputs)

    return variant


def exact(function: Function) -> Function:
    """Keep f32 products and convolutions out of TF32."""

    def wrapped(*arguments: Any) -> Any:
        with jax.default_matmul_precision("highest"):
            return function(*arguments)

    return wrapped


def iterate(step: Function, unroll: int, state: Any, steps: int) -> Any:
    return lax.fori_loop(0, steps, lambda _, s: step(s), state, unroll=unroll)


def compact(x: Array) -> Pair:
    keep = x > 0.5
    ends = jnp.cumsum(keep, dtype=jnp.int32)
    return jnp.zeros_like(x).at[jnp.where(keep, ends - 1, len(x))].set(x, mode="drop"), ends[-1]


def filtered(x: Array) -> Run:
    """Shapes under jit are static, so the result is cut to length outside it."""
    padded_and_count = jitted(compact)(x)

    def run() -> Array:
        padded, count = padded_and_count()
        return padded[: int(count)]

    return run


def histogram(keys: Array) -> Run:
    jax.config.update("jax_enable_x64", True)  # for the counts; `upload` sets it anew for each job
    return jitted(lambda keys: jnp.bincount(keys, length=256))(keys)


def heat_step(u: Array) -> Array:
    return formulas.heat_step(u, jnp.pad(u, 1, mode="edge"))


def heat_step_by_shifts(u: Array) -> Array:
    north, south = jnp.vstack([u[:1], u[:-1]]), jnp.vstack([u[1:], u[-1:]])
    west, east = jnp.hstack([u[:, :1], u[:, :-1]]), jnp.hstack([u[:, 1:], u[:, -1:]])
    return u + 0.2 * (north + south + east + west - 4 * u)


def life_step(cells: Array) -> Array:
    return formulas.life_step(jnp, cells).astype(jnp.uint8)


def mandelbrot(unroll: int, re: Array, im: Array, limit: int) -> Array:
    zero = jnp.zeros((im.size, re.size), jnp.float32)
    step = partial(formulas.mandelbrot_step, re=re, im=im)
    return iterate(step, unroll, (zero, zero, zero.astype(jnp.int32)), limit)[2]


def nbody_by_rows(position: Array, mass: Array) -> Array:
    def pull(here: Array) -> Array:
        return formulas.pulls(jnp, lax.rsqrt, here[None], position, mass)[0]

    return lax.map(pull, position, batch_size=16)


def lorenz(unroll: int, r: Array, steps: int) -> Array:
    start = (jnp.full_like(r, 10),) * 3
    return jnp.stack(iterate(partial(formulas.lorenz_step, r=r), unroll, start, steps), 1)


def asian(key: Array, paths: int, steps: int) -> Array:
    def step(state: Pair, key: Array) -> tuple[Pair, None]:
        return formulas.asian_step(jnp, state, jax.random.normal(key, (paths,)), steps), None

    (_, total), _ = lax.scan(step, (jnp.ones(paths), jnp.zeros(paths)), jax.random.split(key, steps))
    return formulas.asian_price(total, steps)


def asian_by_matrix(key: Array, paths: int, steps: int) -> Array:
    return formulas.asian_by_matrix(jnp, jax.random.normal(key, (steps, paths)))


def keyed(function: Function) -> Variant:
    """Pass the key as an argument, so that nothing random can be folded at compile time."""
    return lambda *inputs: jitted(function)(jax.random.key(0), *inputs)


def means_by_scatter(points: Array, nearest: Array, k: int) -> Array:
    return jax.ops.segment_sum(points, nearest, k) / jnp.bincount(nearest, length=k)[:, None]


def means_by_onehot(points: Array, nearest: Array, k: int) -> Array:
    member = jax.nn.one_hot(nearest, k)
    return member.T @ points / member.sum(0)[:, None]


def kmeans(nearest: Function, means: Function, points: Array, k: int, iterations: int) -> Array:
    return iterate(lambda centres: means(points, nearest(points, centres), k), 1, points[:k], iterations)


def spmv(offsets: Array, columns: Array, values: Array, x: Array) -> Run:
    """Each entry's row is found outside the timing."""

    def product(rows: Array, columns: Array, values: Array, x: Array) -> Array:
        return jax.ops.segment_sum(values * x[columns], rows, len(x), indices_are_sorted=True)

    rows = jnp.cumsum(jnp.zeros_like(columns).at[offsets[1:-1]].add(1))
    return jitted(product)(rows.block_until_ready(), columns, values, x)


def attention(q: Array, k: Array, v: Array) -> Array:
    scores = jnp.einsum("hqd,hkd->hqk", q, k, preferred_element_type=jnp.float32)
    return jax.nn.softmax(scores * q.shape[-1] ** -0.5).astype(v.dtype) @ v


def cudnn_attention(q: Array, k: Array, v: Array) -> Array:
    """The heads go in as the batch, which avoids a transposition."""
    q, k, v = q[:, :, None], k[:, :, None], v[:, :, None]
    return jax.nn.dot_product_attention(q, k, v, implementation="cudnn")[:, :, 0]


VARIANTS: Variants = {
    "startup": jitted(lambda x: x + 1),
    "saxpy": jitted(lambda a, x, y: a * x + y),
    "blackscholes": jitted(formulas.blackscholes, jnp, lax.erf),
    "dot": jitted(lambda x, y: (x * y).sum()),
    "cumsum": jitted(jnp.cumsum),
    "recurrence": jitted(lambda a, b: lax.associative_scan(formulas.compose, (a, b))[1]),
    "filter": filtered,
    "histogram": histogram,
    "sort": jitted(lambda x: jnp.sort(x, stable=False)),
    "transpose": jitted(jnp.transpose),
    "softmax": jitted(jax.nn.softmax),
    "standardize": jitted(formulas.standardize, jnp),
    "matmul": jitted(exact(jnp.matmul)),
    "matmul_bf16": jitted(jnp.matmul),
    "minplus": jitted(lambda a, b: (a[:, :, None] + b[None]).min(1)),
    "fir:correlate": jitted(partial(jnp.correlate, precision=lax.Precision.HIGHEST)),
    "fir:shifts": jitted(formulas.fir_by_shifts),
    "heat": jitted(iterate, heat_step, 1),
    "heat:shifts-unroll2": jitted(iterate, heat_step_by_shifts, 2),
    "life": jitted(iterate, life_step, 1),
    "life:unroll2": jitted(iterate, life_step, 2),
    "mandelbrot": jitted(mandelbrot, 1),
    "mandelbrot:unroll10": jitted(mandelbrot, 10),
    "nbody": jitted(formulas.nbody, jnp, lax.rsqrt),
    "lorenz": jitted(lorenz, 1),
    "lorenz:unroll4": jitted(lorenz, 4),
    "asian": keyed(asian),
    "asian:matrix": keyed(asian_by_matrix),
    "kmeans:scatter": jitted(exact(kmeans), formulas.nearest_by_product, means_by_scatter),
    "kmeans:onehot": jitted(exact(kmeans), formulas.nearest_by_product, means_by_onehot),
    "kmeans:direct": jitted(exact(kmeans), formulas.nearest_directly, means_by_scatter),
    "spmv:scatter": spmv,
    "attention": jitted(attention),
    "attention:cudnn": jitted(cudnn_attention),
    "fft1024": jitted(formulas.fft_of_pairs, jnp, jnp.fft.fft),
    "solve8": jitted(formulas.solve, jnp),
}


# These need a GPU, or on a CPU take seconds and are no faster than another variant.
GPU_ONLY = (
    "attention:cudnn kmeans:direct kmeans:onehot fir:correlate heat life:unroll2 mandelbrot lorenz asian:matrix"
).split()

# minplus and nbody go a few rows at a time, which bounds the table of all pairs if XLA builds one.
ON_CPU: Variants = {
    **{key: variant for key, variant in VARIANTS.items() if key not in GPU_ONLY},
    "minplus": jitted(lambda a, b: lax.map(lambda row: (row[:, None] + b).min(0), a, batch_size=4)),
    "nbody": jitted(nbody_by_rows),
    "dot:product": jitted(jnp.dot),
}


def upload(inputs: Inputs) -> Inputs:
    """64-bit types are allowed only where they are needed, since JAX would also use them for indices."""
    jax.config.update("jax_enable_x64", any(isinstance(x, np.ndarray) and x.itemsize == 8 for x in inputs))
    return each_array(lambda x: jnp.asarray(x.view(jnp.bfloat16) if x.dtype == BF16 else x))(inputs)


def download(array: Array) -> HostArray:
    elements = np.asarray(array)
    return elements.view(BF16) if array.dtype == jnp.bfloat16 else elements


def open_peer(settings: Settings) -> Peer:
    jax.config.update("jax_default_device", jax.devices(settings.device)[0])  # fails rather than fall back to the CPU
    variants = ON_CPU if settings.device == "cpu" else VARIANTS
    return Peer(f"JAX {jax.__version__}", variants, upload, download, jax.block_until_ready)

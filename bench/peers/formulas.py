"""Array code that reads the same in every library. `xp` is numpy, torch, jax.numpy or cupy."""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import Array, Function

Pair = tuple[Array, Array]
Triple = tuple[Array, Array, Array]


def iterate(step: Function, state: Any, steps: int, *constants: Any) -> Any:
    for _ in range(steps):
        state = step(state, *constants)
    return state


def blackscholes(xp: ModuleType, erf: Callable[[Array], Array], spot: Array, strike: Array, years: Array) -> Pair:
    rate, vol = 0.02, 0.3
    spread = vol * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (rate + 0.5 * vol * vol) * years) / spread
    n1 = 0.5 + 0.5 * erf(d1 * 0.5**0.5)
    n2 = 0.5 + 0.5 * erf((d1 - spread) * 0.5**0.5)
    discounted = strike * xp.exp(-rate * years)
    return spot * n1 - discounted * n2, discounted * (1 - n2) - spot * (1 - n1)


def compose(first: Pair, second: Pair) -> Pair:
    """Compose two maps h -> a*h + b."""
    return first[0] * second[0], second[0] * first[1] + second[1]


def recurrence_by_doubling(a: Array, b: Array) -> Array:
    """For a library with no general scan. It overwrites both arguments."""
    for power in range((len(a) - 1).bit_length()):
        shift = 1 << power
        b[shift:] += a[shift:] * b[:-shift]
        a[shift:] = a[shift:] * a[:-shift]
    return b


def fft_of_pairs(xp: ModuleType, fft: Function, x: Array) -> Array:
    """The last axis holds a real and an imaginary part. NumPy 1 would answer in double precision."""
    return xp.asarray(fft(x.view(xp.complex64)[..., 0]), xp.complex64)[..., None].view(xp.float32)


def solve(xp: ModuleType, a: Array, b: Array) -> Array:
    return xp.linalg.solve(a, b[..., None])[..., 0]


def softmax(xp: ModuleType, x: Array) -> Array:
    e = xp.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def standardize(xp: ModuleType, x: Array) -> Array:
    centred = x - x.mean(0)
    return centred / xp.sqrt((centred * centred).mean(0))


def fir_by_shifts(x: Array, taps: Array) -> Array:
    n = len(x) - len(taps) + 1
    return sum(x[k : k + n] * taps[k] for k in range(len(taps)))


def heat_step(u: Array, padded: Array) -> Array:
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2]
    return u + 0.2 * (around - 4 * u)


def life_step(xp: ModuleType, cells: Array) -> Array:
    """The next generation, as booleans."""
    columns = cells + xp.roll(cells, 1, 0) + xp.roll(cells, -1, 0)
    block = columns + xp.roll(columns, 1, 1) + xp.roll(columns, -1, 1)
    return ((block - cells) | cells) == 3


def mandelbrot_step(state: Triple, re: Array, im: Array) -> Triple:
    """Needs no mask: a point that has left the disc never comes back."""
    x, y, count = state
    xx, yy = x * x, y * y
    return xx - yy + re, 2 * x * y + im, count + (xx + yy < 4)


def nbody(xp: ModuleType, rsqrt: Callable[[Array], Array], pos: Array, mass: Array) -> Array:
    return pulls(xp, rsqrt, pos, pos, mass)


def pulls(xp: ModuleType, rsqrt: Callable[[Array], Array], here: Array, pos: Array, mass: Array) -> Array:
    """The accelerations at the places `here`."""
    dx, dy, dz = (pos[None, :, c] - here[:, None, c] for c in range(3))
    inverse = rsqrt(dx * dx + dy * dy + dz * dz + 1e-4)
    weight = mass * inverse * inverse * inverse
    return xp.stack([(weight * d).sum(1) for d in (dx, dy, dz)], 1)


def lorenz_step(state: Triple, r: Array) -> Triple:
    def slope(x: Array, y: Array, z: Array) -> Triple:
        return 10 * (y - x), x * (r - z) - y, x * y - 8 / 3 * z

    def moved(k: Triple, h: float) -> Triple:
        return state[0] + h * k[0], state[1] + h * k[1], state[2] + h * k[2]

    dt = 0.01
    k1 = slope(*state)
    k2 = slope(*moved(k1, dt / 2))
    k3 = slope(*moved(k2, dt / 2))
    k4 = slope(*moved(k3, dt))
    x, y, z = (k1[c] + 2 * (k2[c] + k3[c]) + k4[c] for c in range(3))
    return moved((x, y, z), dt / 6)


def log_return(normal: Array, steps: int) -> Array:
    return (0.05 - 0.5 * 0.2**2) / steps + 0.2 / math.sqrt(steps) * normal


def asian_step(xp: ModuleType, state: Pair, normal: Array, steps: int) -> Pair:
    """Advance (price over spot, its running total) by one step."""
    growth = state[0] * xp.exp(log_return(normal, steps))
    return growth, state[1] + growth


def asian_price(total: Array, steps: int) -> Array:
    return math.exp(-0.05) * (100 / steps * total - 100).clip(0, None).mean()


def asian_by_matrix(xp: ModuleType, normals: Array) -> Array:
    """The price from all the normals at once, [steps, paths]."""
    steps = len(normals)
    return asian_price(xp.exp(log_return(normals, steps).cumsum(0)).sum(0), steps)


def nearest_by_product(points: Array, centres: Array) -> Array:
    """Expands the squared distance so that a matrix product does the work."""
    return ((centres * centres).sum(1) + points @ (-2 * centres).T).argmin(1)


def nearest_directly(points: Array, centres: Array) -> Array:
    return ((points[:, None] - centres[None]) ** 2).sum(2).argmin(1)


def kmeans_by_onehot(xp: ModuleType, points: Array, k: int, iterations: int) -> Array:
    centres = points[:k]
    for _ in range(iterations):
        nearest = nearest_by_product(points, centres)
        member = (nearest[:, None] == xp.arange(k)).astype(xp.float32)
        centres = member.T @ points / xp.bincount(nearest, minlength=k).astype(xp.float32)[:, None]
    return xp.ascontiguousarray(centres)

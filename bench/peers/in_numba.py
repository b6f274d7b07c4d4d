"""The workloads as parallel Numba loops. For sort, the matrix products and attention, its users call NumPy."""

import math

import numba
import numpy as np
from numba import njit, prange

from ..results import Settings
from . import Array, Function, Peer
from .with_loops import loop_variants

f32 = np.float32
PARTS = 64  # for work that keeps a total for each part

# Sums may be reordered and multiply-adds fused, as in gpk and under OpenMP's `simd reduction`.
OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
helper = njit(**OPTIONS)
KERNELS: dict[str, Function] = {}


def kernel(function: Function) -> Function:
    """Only `prange` loops go parallel. Doing the same for small array expressions costs seconds of compiling."""
    KERNELS[function.__name__] = njit(parallel={"prange": True}, **OPTIONS)(function)
    return function


@helper
def part_of(x: Array, part: int) -> Array:
    return x[len(x) * part // PARTS : len(x) * (part + 1) // PARTS]


@kernel
def startup(out: Array, x: Array) -> None:
    for i in prange(len(x)):
        out[i] = x[i] + f32(1)


@kernel
def saxpy(out: Array, a: float, x: Array, y: Array) -> None:
    for i in prange(len(x)):
        out[i] = f32(a) * x[i] + y[i]


@helper
def normal_cdf(x: Array) -> Array:
    return f32(0.5) + f32(0.5) * math.erf(x * f32(0.5**0.5))


@kernel
def blackscholes(call: Array, put: Array, spot: Array, strike: Array, years: Array) -> None:
    rate, volatility = 0.02, 0.3
    for i in prange(len(spot)):
        spread = f32(volatility) * np.sqrt(years[i])
        d1 = (np.log(spot[i] / strike[i]) + f32(rate + 0.5 * volatility**2) * years[i]) / spread
        discounted = strike[i] * np.exp(f32(-rate) * years[i])
        call[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
        put[i] = call[i] - spot[i] + discounted


@kernel
def dot(out: Array, x: Array, y: Array) -> None:
    total = 0.0
    for i in prange(len(x)):
        total += x[i] * y[i]
    out[0] = total


@kernel
def cumsum(out: Array, x: Array) -> None:
    totals = np.zeros(PARTS + 1, np.int64)
    for part in prange(PARTS):
        piece, total = part_of(x, part), 0
        for i in range(len(piece)):
            total += piece[i]
        totals[part + 1] = total
    before = np.cumsum(totals)
    for part in prange(PARTS):
        piece, sums, running = part_of(x, part), part_of(out, part), before[part]
        for i in range(len(piece)):
            running += piece[i]
            sums[i] = running


@kernel
def recurrence(out: Array, a: Array, b: Array) -> None:
    gain, before = np.empty(PARTS, f32), np.zeros(PARTS + 1, f32)
    for part in prange(PARTS):
        factors, terms, product, h = part_of(a, part), part_of(b, part), f32(1), f32(0)
        for i in range(len(terms)):
            product, h = product * factors[i], factors[i] * h + terms[i]
        gain[part], before[part + 1] = product, h
    for part in range(PARTS):
        before[part + 1] += gain[part] * before[part]
    for part in prange(PARTS):
        factors, terms, states, state = part_of(a, part), part_of(b, part), part_of(out, part), before[part]
        for i in range(len(terms)):
            states[i] = state = factors[i] * state + terms[i]


@kernel
def filter(out: Array, count: Array, x: Array) -> None:
    """Every element is stored and only a kept one moves the place on, which avoids an unpredictable branch."""
    counts = np.zeros(PARTS + 1, np.int64)
    for part in prange(PARTS):
        piece, found = part_of(x, part), 0
        for i in range(len(piece)):
            found += piece[i] > f32(0.5)
        counts[part + 1] = found
    before = np.cumsum(counts)
    for part in prange(PARTS):
        piece, kept, place = part_of(x, part), out[before[part] : before[part + 1]], 0
        for i in range(len(piece)):
            if place == len(kept):
                break
            kept[place] = piece[i]
            place += piece[i] > f32(0.5)
    count[0] = before[-1]


@kernel
def histogram(out: Array, keys: Array) -> None:
    counts = np.zeros((PARTS, len(out)), np.int64)
    for part in prange(PARTS):
        piece, own = part_of(keys, part), counts[part]
        for i in range(len(piece)):
            own[np.uint32(piece[i])] += 1
    out[:] = counts.sum(0)


@kernel
def transpose(out: Array, a: Array) -> None:
    side = 32
    for strip in prange((len(out) + side - 1) // side):
        left = strip * side
        for top in range(0, len(a), side):
            tile, turned = a[top : top + side, left : left + side], out[left : left + side, top : top + side]
            for j in range(tile.shape[1]):
                for i in range(tile.shape[0]):
                    turned[j, i] = tile[i, j]


@kernel
def softmax(out: Array, x: Array) -> None:
    for i in prange(len(x)):
        most, total = x[i, 0], f32(0)
        for j in range(x.shape[1]):
            most = max(most, x[i, j])
        for j in range(x.shape[1]):
            out[i, j] = np.exp(x[i, j] - most)
            total += out[i, j]
        inverse = f32(1) / total
        for j in range(x.shape[1]):
            out[i, j] *= inverse


@kernel
def standardize(out: Array, mean: Array, scale: Array, x: Array) -> None:
    m, n = x.shape
    sums, squares = np.zeros((PARTS, n), f32), np.zeros((PARTS, n), f32)
    for part in prange(PARTS):
        for row in part_of(x, part):
            for j in range(n):
                sums[part, j] += row[j]
    mean[:] = sums.sum(0) / m
    for part in prange(PARTS):
        for row in part_of(x, part):
            for j in range(n):
                squares[part, j] += (row[j] - mean[j]) ** 2
    scale[:] = 1 / np.sqrt(squares.sum(0) / m)
    for i in prange(m):
        for j in range(n):
            out[i, j] = (x[i, j] - mean[j]) * scale[j]


@kernel
def minplus(out: Array, a: Array, b: Array) -> None:
    """A strip of rows shares each row of `b` while it is in the cache."""
    height = 4
    for strip in prange((len(a) + height - 1) // height):
        rows, best = a[strip * height : (strip + 1) * height], out[strip * height : (strip + 1) * height]
        best[:] = np.inf
        for k in range(len(b)):
            for i in range(len(rows)):
                first = rows[i, k]
                for j in range(b.shape[1]):
                    best[i, j] = min(best[i, j], first + b[k, j])


@kernel
def fir(out: Array, x: Array, taps: Array) -> None:
    length = 1024
    for block in prange((len(out) + length - 1) // length):
        totals = out[block * length : (block + 1) * length]
        totals[:] = 0
        for k in range(len(taps)):
            shifted, tap = x[block * length + k :], taps[k]
            for i in range(len(totals)):
                totals[i] += shifted[i] * tap


@helper
def diffused(up: Array, row: Array, down: Array, west: int, j: int, east: int) -> Array:
    return row[j] + f32(0.2) * (up[j] + down[j] + row[west] + row[east] - f32(4) * row[j])


@kernel
def heat_step(out: Array, u: Array) -> None:
    h, w = u.shape
    for i in prange(h):
        up, row, down = u[max(np.int64(i) - 1, 0)], u[i], u[min(np.int64(i) + 1, h - 1)]
        out[i, 0] = diffused(up, row, down, 0, 0, 1)
        for j in range(w - 2):
            out[i, j + 1] = diffused(up, row, down, j, j + 1, j + 2)
        out[i, w - 1] = diffused(up, row, down, w - 2, w - 1, w - 1)


@helper
def lives(up: Array, row: Array, down: Array, west: int, j: int, east: int) -> Array:
    neighbours = up[west] + up[j] + up[east] + row[west] + row[east] + down[west] + down[j] + down[east]
    return np.uint8(neighbours | row[j]) == np.uint8(3)


@kernel
def life_step(out: Array, cells: Array) -> None:
    h, w = cells.shape
    for i in prange(h):
        up, row, down = cells[np.int64(i) - 1], cells[i], cells[(np.int64(i) + 1) % h]
        out[i, 0] = lives(up, row, down, w - 1, 0, 1)
        for j in range(w - 2):
            out[i, j + 1] = lives(up, row, down, j, j + 1, j + 2)
        out[i, w - 1] = lives(up, row, down, w - 2, w - 1, 0)


@kernel
def mandelbrot(out: Array, re: Array, im: Array, limit: int) -> None:
    """Rows are dealt out in turn, since those through the set take far longer."""
    for part in prange(PARTS):
        for i in range(part, len(out), PARTS):
            for j in range(out.shape[1]):
                x, y, steps = f32(0), f32(0), 0
                while steps < limit and x * x + y * y < f32(4):
                    x, y, steps = x * x - y * y + re[0, j], f32(2) * x * y + im[i, 0], steps + 1
                out[i, j] = steps


@kernel
def nbody(out: Array, axes: Array, position: Array, mass: Array) -> None:
    axes[:] = position.T
    for i in prange(len(mass)):
        ax, ay, az = f32(0), f32(0), f32(0)
        for j in range(len(mass)):
            dx, dy, dz = axes[0, j] - axes[0, i], axes[1, j] - axes[1, i], axes[2, j] - axes[2, i]
            squared = dx * dx + dy * dy + dz * dz + f32(1e-4)
            weight = mass[j] / (squared * np.sqrt(squared))
            ax, ay, az = ax + weight * dx, ay + weight * dy, az + weight * dz
        out[i, 0], out[i, 1], out[i, 2] = ax, ay, az


@helper
def slope(x: float, y: float, z: float, r: float) -> tuple[float, float, float]:
    return 10 * (y - x), x * (r - z) - y, x * y - 8 / 3 * z


@kernel
def lorenz(out: Array, rayleigh: Array, steps: int) -> None:
    """One system is a chain of dependent steps, so a group of them advances together."""
    dt, group = 0.01, 256
    for block in prange((len(out) + group - 1) // group):
        r = rayleigh[block * group : (block + 1) * group]
        state = np.full((3, len(r)), 10.0)
        for _ in range(steps):
            for i in range(len(r)):
                x, y, z = state[0, i], state[1, i], state[2, i]
                x1, y1, z1 = slope(x, y, z, r[i])
                x2, y2, z2 = slope(x + dt / 2 * x1, y + dt / 2 * y1, z + dt / 2 * z1, r[i])
                x3, y3, z3 = slope(x + dt / 2 * x2, y + dt / 2 * y2, z + dt / 2 * z2, r[i])
                x4, y4, z4 = slope(x + dt * x3, y + dt * y3, z + dt * z3, r[i])
                state[0, i] = x + dt / 6 * (x1 + 2 * (x2 + x3) + x4)
                state[1, i] = y + dt / 6 * (y1 + 2 * (y2 + y3) + y4)
                state[2, i] = z + dt / 6 * (z1 + 2 * (z2 + z3) + z4)
        out[block * group : (block + 1) * group] = state.T


@kernel
def asian(out: Array, paths: int, steps: int) -> None:
    drift, shock, payoffs = f32((0.05 - 0.5 * 0.2**2) / steps), f32(0.2 / math.sqrt(steps)), 0.0
    for _ in prange(paths):
        price, total = f32(100), f32(0)
        for _step in range(steps):
            price *= np.exp(drift + shock * f32(np.random.standard_normal()))
            total += price
        payoffs += max(float(total) / steps - 100, 0)
    out[0] = math.exp(-0.05) * payoffs / paths


@helper
def add_to_nearest(totals: Array, sizes: Array, points: Array, axes: Array) -> None:
    """`axes` holds the centres as [d, k], so that the distances to all of them are found together."""
    distances = np.empty(len(sizes), f32)
    for point in points:
        distances[:] = 0
        for j in range(len(point)):
            coordinate = point[j]
            for c in range(len(distances)):
                distances[c] += (coordinate - axes[j, c]) ** 2
        nearest = distances.argmin()
        for j in range(len(point)):
            totals[nearest, j] += point[j]
        sizes[nearest] += 1


@kernel
def kmeans(centres: Array, axes: Array, points: Array, k: int, iterations: int) -> None:
    centres[:] = points[:k]
    for _ in range(iterations):
        axes[:] = centres.T
        totals, sizes = np.zeros((PARTS, k, points.shape[1]), f32), np.zeros((PARTS, k), np.int64)
        for part in prange(PARTS):
            add_to_nearest(totals[part], sizes[part], part_of(points, part), axes)
        total, size = totals.sum(0), sizes.sum(0)
        for c in range(k):
            for j in range(points.shape[1] if size[c] else 0):
                centres[c, j] = total[c, j] / size[c]


@kernel
def spmv(out: Array, start: Array, column: Array, value: Array, x: Array) -> None:
    """Unsigned indices spare Numba its test for a negative one."""
    for i in prange(len(out)):
        total = f32(0)
        for k in range(np.uint32(start[i]), np.uint32(start[i + 1])):
            total += value[k] * x[np.uint32(column[k])]
        out[i] = total


def open_peer(settings: Settings) -> Peer:
    numba.set_num_threads(settings.threads)  # which also starts the threading layer
    return Peer(f"Numba {numba.__version__} on {numba.threading_layer()}", loop_variants(KERNELS), tuple, np.asarray)

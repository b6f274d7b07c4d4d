"""What is timed: each case's program and inputs, what it is measured against on a GPU, and its target there."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .data import Inputs, Source

FRAMEWORK = "framework"  # to be measured against: the fastest of them
FRAMEWORK_TARGET = 1.5  # for the geometric mean, over the untiled workloads
CLIFF_TARGET = 0.75

Maker = Callable[[Source], Inputs]


@dataclass(frozen=True)
class Case:
    name: str
    inputs: Maker  # the arguments of the gpk program
    against: str = ""  # "copy", FRAMEWORK, a peer, or the vendor library that a variant is named for
    target: float | None = None  # the least that its time over ours should be
    tolerance: float = 1e-5  # tight enough to reject TF32; with 0, every bit must agree
    sampled: bool = False  # a Monte Carlo result, whose tolerance grows as the scale shrinks
    reads: int = 1  # how often the program as written must read its inputs
    for_peers: Callable[..., Inputs] = lambda *inputs: inputs  # restates the inputs, outside the timing
    usual: str = ""  # for an awkward form of another case: that case, whose formula the peers use
    own_program: bool = True  # workloads/NAME.gpk, or else the usual case's

    @property
    def formula(self) -> str:
        return self.usual or self.name

    @property
    def program(self) -> str:
        return self.name if self.own_program else self.usual


# Where a maker has `short`, it takes that much from each size, to give odd ones.


def vectors(count: int, length: int = 2**28, short: int = 0) -> Maker:
    return lambda source: tuple(source.uniform(source.size(length) - short) for _ in range(count))


def scaled_vectors(short: int = 0) -> Maker:
    return lambda source: (2.5, *vectors(2, short=short)(source))


def keys(length: int, low: int = -(2**31), high: int = 2**31, short: int = 0) -> Maker:
    return lambda source: (source.integers(source.size(length) - short, low, high),)


def options(short: int = 0) -> Maker:
    ranges = (5, 30), (1, 100), (0.25, 10)
    return lambda source: tuple(source.uniform(source.size(2**26) - short, low=a, high=b) for a, b in ranges)


def square(short: int = 0) -> Maker:
    return lambda source: (source.uniform(*[source.size(16384, 2) - short] * 2),)


def rows(count: int, length: int, short: int = 0) -> Maker:
    return lambda source: (source.normal(source.size(count, least=4) - short, length - short, mean=1, deviation=3),)


def factors(side: int, draw: Callable[[Source, int, int], object], short: int = 0) -> Maker:
    return lambda source: tuple(draw(source, *[source.size(side, 3) - short] * 2) for _ in "ab")


def keyed_values(key_count: int) -> Maker:
    """Small whole numbers, whose sums are exact in any order."""
    return lambda source: (
        source.integers(source.size(2**27), 0, key_count),
        source.integers(source.size(2**27), -8, 9, np.float32),
    )


def bodies(source: Source) -> Inputs:
    return source.normal(source.size(65536, 2), 3), source.uniform(source.size(65536, 2))


def small_systems(source: Source) -> Inputs:
    """Each has one large element in every row and column, so it is well conditioned, but only with pivoting."""
    count = source.size(2**22)
    a, places = source.normal(count, 8, 8), source.uniform(count, 8).argsort()
    np.put_along_axis(a, places[..., None], 16, -1)
    return a, source.normal(count, 8)


def complex_plane(height: int, width: int, limit: int) -> Inputs:
    """A row of real parts and a column of imaginary parts."""
    re, im = (3 * np.arange(n, dtype=np.float32) / np.float32(n) for n in (width, height))
    return (re - 2).reshape(1, width), (im - 1.5).reshape(height, 1), limit


# Takes each peer's once-in-a-process costs, which would otherwise count against its first workload.
STARTUP = Case("startup", lambda source: (source.uniform(1024),))
# Its fastest variant gives the device's bandwidth.
COPY = Case("copy", vectors(1), tolerance=0)

WORKLOADS = [
    Case("saxpy", scaled_vectors(), "copy", 0.95),
    Case("blackscholes", options(), "copy", 0.95),
    Case("dot", vectors(2), "copy", 0.95, tolerance=1e-4),
    Case("cumsum", keys(2**28), "cub", 1.05, tolerance=0),
    Case("recurrence", vectors(2, 2**27), "copy", 0.85),
    Case("filter", vectors(1), "cub", 1.05, tolerance=0),
    Case("histogram", keys(2**28, 0, 256), "copy", 0.95, tolerance=0),
    Case("sort", keys(2**26), "cub", 0.8, tolerance=0),
    Case("transpose", square(), "copy", 0.9, tolerance=0),
    Case("softmax", rows(32768, 4096), "copy", 0.95),
    Case("standardize", rows(2**20, 256), "copy", 0.9, tolerance=1e-4, reads=3),
    Case("matmul", factors(4096, Source.normal), "cublas", 0.88),
    Case("matmul_bf16", factors(8192, Source.normal_bf16), "cublas", 0.9, tolerance=2e-3),
    Case("minplus", factors(4096, Source.uniform), "cuda", 1.05, tolerance=0),
    Case("fir", lambda s: (s.normal(s.size(2**26, least=256)), s.normal(127)), "cuda", 1.05),
    Case("heat", lambda s: (s.uniform(*[s.size(8192, 2)] * 2), 100), "cuda", 5.5),
    Case("life", lambda s: (s.cells(*[s.size(16384, 2)] * 2), 100), "cuda", 2.5, tolerance=0),
    # Fused multiply-adds change the counts of a few pixels on the set's boundary.
    Case("mandelbrot", lambda s: (*[s.size(4096, 2)] * 2, 1000), "cuda", 0.95, 3e-3, for_peers=complex_plane),
    Case("nbody", bodies, "cuda", 1.0, tolerance=1e-4),
    Case("lorenz", lambda s: (np.linspace(0.1, 50, s.size(2**22)), 1000), "cuda", 0.95, tolerance=1e-7),
    # Each peer draws its own normals; at full size the standard error is 7e-4 of the price.
    Case("asian", lambda s: (s.size(2**22),), "cuda", 0.9, 4e-3, sampled=True, for_peers=lambda paths: (paths, 252)),
    # Rounding moves a few points to another centre, and later rounds amplify that, to 5e-3 at a CPU's size.
    Case("kmeans", lambda s: (s.normal(s.size(2**22, least=512), 32), 128, 10), FRAMEWORK, 1.5, tolerance=0.015),
    Case("spmv", lambda s: s.sparse_system(s.size(2**22)), "cusparse", 0.9),
    Case("attention", lambda s: tuple(s.normal_bf16(32, s.size(4096, 2), 64) for _ in "qkv"), "cudnn", tolerance=1e-2),
]

# Programs that only call the standard library.
LIBRARY = [
    Case("fft1024", lambda s: (s.normal(s.size(2**17), 1024, 2),), "cufft", 0.5),
    Case("solve8", small_systems, "torch", 1.0),
]

# Timed only to be the usual form of a cliff.
SUM_BY = Case("sum_by", keyed_values(256))
USUAL = {case.name: case for case in (*WORKLOADS, SUM_BY)}


def reshaped(usual: str, suffix: str, inputs: Maker) -> Case:
    return replace(USUAL[usual], name=f"{usual}_{suffix}", inputs=inputs, usual=usual, own_program=False)


def sliced(usual: str) -> Case:
    """Its program takes one more argument, where to start, and so reads from 4 bytes past a 16-byte boundary."""
    return replace(
        USUAL[usual],
        name=f"{usual}_slice",
        inputs=lambda source: (*USUAL[usual].inputs(source), 1),
        for_peers=lambda *inputs: tuple(x[inputs[-1] :] if np.ndim(x) else x for x in inputs[:-1]),
        usual=usual,
    )


CLIFFS = [
    reshaped("saxpy", "odd", scaled_vectors(short=1)),
    reshaped("blackscholes", "odd", options(short=1)),
    reshaped("dot", "odd", vectors(2, short=1)),
    reshaped("cumsum", "odd", keys(2**28, short=1)),
    reshaped("recurrence", "odd", vectors(2, 2**27, short=1)),
    reshaped("filter", "odd", vectors(1, short=1)),
    reshaped("histogram", "odd", keys(2**28, 0, 256, short=1)),
    reshaped("sort", "odd", keys(2**26, short=1)),
    reshaped("transpose", "odd", square(short=1)),
    reshaped("softmax", "odd", rows(32768, 4096, short=1)),
    reshaped("standardize", "odd", rows(2**20, 256, short=1)),
    sliced("saxpy"),
    sliced("dot"),
    sliced("cumsum"),
    reshaped("softmax", "128", rows(2**20, 128)),
    reshaped("softmax", "32768", rows(4096, 32768)),
    reshaped("sum_by", "equal", keyed_values(1)),
]

# Each is measured against its own peer, as a workload is.
PRODUCT_SIZES = [
    replace(reshaped("matmul", str(side - short), factors(side, Source.normal, short)), target=0.85)
    for side, short in ((4096, 1), (1024, 0), (512, 0))
]

TILED = {"matmul", "matmul_bf16", "minplus", "fir", "heat", "life", "nbody", "kmeans", "attention"}
UNTILED = [case for case in WORKLOADS if case.name not in TILED]

COMPUTE_BOUND = "matmul matmul_bf16 minplus fir mandelbrot nbody lorenz asian kmeans attention".split()

# A CPU is given the full work divided by this. Arrays that are streamed still hold 64 MiB or more.
CPU_DIVISORS = {
    **dict.fromkeys(("startup", *(case.name for case in PRODUCT_SIZES)), 1),  # which are named for their sizes
    **dict.fromkeys("blackscholes sort softmax sum_by fir heat life spmv".split(), 4),
    **dict.fromkeys("copy saxpy dot cumsum recurrence filter histogram standardize matmul minplus kmeans".split(), 8),
    **dict.fromkeys("transpose mandelbrot nbody attention fft1024 solve8".split(), 16),
    "asian": 32,
    "matmul_bf16": 64,
    "lorenz": 64,
}

CASES = {case.name: case for case in (STARTUP, COPY, *WORKLOADS, *PRODUCT_SIZES, *LIBRARY, SUM_BY, *CLIFFS)}

GROUPS = {
    "workloads": WORKLOADS,
    "untiled": UNTILED,
    "tiled": [case for case in WORKLOADS if case.name in TILED] + PRODUCT_SIZES,
    "library": LIBRARY,
    "cliffs": CLIFFS,
    **{case.name: [case] for case in (*WORKLOADS, *PRODUCT_SIZES, *LIBRARY, SUM_BY, *CLIFFS)},
}


def select(names: list[str]) -> list[Case]:
    """The cases of these GROUPS, with those that their ratios need."""
    chosen = [case for name in names for case in GROUPS[name]]
    needed = {STARTUP.name} | {name for case in chosen for name in (case.name, case.usual, case.against)}
    return [case for case in CASES.values() if case.name in needed]

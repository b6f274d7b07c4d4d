"""Ways to write a case, and the inputs that the topics share."""

import numpy as np

from .kinds import Case, Refusal

F32, F64, I32, I64, U32, U64 = np.float32, np.float64, np.int32, np.int64, np.uint32, np.uint64
INF, NAN = np.inf, np.nan
INTEGERS = {f"{kind[0]}{bits}": np.dtype(f"{kind}{bits}") for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
FLOATS = {"f16": np.dtype(np.float16), "bf16": np.dtype(F32), "f32": np.dtype(F32), "f64": np.dtype(F64)}

# Sizes at each scale. None is a multiple of a vector, a warp or a tile.
LENGTH = (13, 20_011, 1_000_003)
SHORT = (13, 3001, 50_021)  # where the expected value takes a Python loop
SORTED = (13, 5003, 1_000_003)  # where a case sorts, which is slow on the simulator
TABLE = ((3, 5), (67, 259), (521, 1031))
CUBE = ((2, 3, 5), (7, 37, 67), (33, 67, 259))

MARK = "// here"


def exact(name, program, args, expect):
    """A case whose floats, too, must match exactly."""
    return Case(name, program, args, expect, rtol=0)


def worked(name, program, args, *results, rtol=0.0):
    """A case with the same arguments at every scale, and results worked out by hand."""
    return Case(name, program, lambda rng, scale: list(args), lambda *_: results, rtol)


def refused(name, program, *words):
    """A compile-time error, on the line that has MARK if the program has several."""
    return Refusal(name, program, (), _marked_line(program), words, at_compile_time=True)


def stopped(name, program, args, *words):
    """A run-time error, on the line that has MARK if the program has several."""
    return Refusal(name, program, args, _marked_line(program), words)


def _marked_line(program):
    lines = program.lstrip("\n").split("\n")
    (number,) = [k for k, line in enumerate(lines, 1) if MARK in line or len(lines) == 1]
    return number


def ints(shapes, low=-99, high=100, dtype=I32):
    """An argument of random integers from `low` to `high` - 1, with the shape in `shapes` for each scale."""
    return lambda rng, scale: rng.integers(low, high, shapes[scale]).astype(dtype)


def reals(shapes, low=-1.0, high=1.0, dtype=F32):
    return lambda rng, scale: rng.uniform(low, high, shapes[scale]).astype(dtype)


def inputs(*arguments):
    """The `args` of a case, from `ints`, `reals` and fixed values."""
    return lambda rng, scale: [argument(rng, scale) if callable(argument) else argument for argument in arguments]


def any_bits(rng, shape, dtype):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def rounded(x, type):
    """`x` rounded to a gpk float type, to the nearest and to even on ties. A `bf16` is held in an `f32`."""
    x = np.asarray(x).astype(FLOATS[type])
    if type != "bf16":
        return x
    fraction, exponent = np.frexp(x.astype(F64))
    return np.ldexp(np.rint(fraction * 256), exponent - 8).astype(F32)


# An operator that is associative but does not commute: (a, b) stands for x -> a * x + b, and `then` composes two.
THEN = "fn then(f, g) { (f.0 * g.0, f.1 * g.0 + g.1) }\n"


def affine(shapes):
    """Arguments `a` and `b` for THEN. Odd factors never wrap to 0, so every element affects the result."""
    return lambda rng, scale: [any_bits(rng, shapes[scale], U32) | U32(1), any_bits(rng, shapes[scale], U32)]


def composed(a, b, axis=0):
    """The second fields of the inclusive prefixes of THEN along `axis`."""
    result = b.copy()
    a, rows = np.moveaxis(a, axis, 0), np.moveaxis(result, axis, 0)
    for i in range(1, len(rows)):
        rows[i] += a[i] * rows[i - 1]
    return result

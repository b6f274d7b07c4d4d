"""Float arithmetic that knows how much freedom the language leaves.

A float is a ball: a complex number whose real part is the value, and whose imaginary part is how far from it a right
result may lie. That radius is 0, and the bits are fixed, unless the value comes from an inexact product (which may be
fused), a sum in an open order, or a math function. An infinite radius allows anything.
"""

import math
from collections.abc import Callable

import numpy as np

from ..tree import BF16, F16, F32, F64, Scalar
from .values import Data, Run, Undetermined

# The bits of the significand, and the exponent of the first power of two that overflows.
FORMATS = {F16: (11, 16), BF16: (8, 128), F32: (24, 128), F64: (53, 1024)}


def largest(scalar: Scalar) -> float:
    digits, top = FORMATS[scalar]
    return math.ldexp(1 - 2.0**-digits, top)


def smallest_normal(scalar: Scalar) -> float:
    return math.ldexp(1, 2 - FORMATS[scalar][1])


def ulp(x: Data, scalar: Scalar) -> Data:
    """At least the spacing of floats at x."""
    return np.asarray(np.maximum(abs(x), smallest_normal(scalar)) * 2.0 ** (1 - FORMATS[scalar][0]))


def rounded(x: Data, scalar: Scalar) -> Data:
    if scalar.bits >= 32:
        return x.astype(f"f{scalar.bits // 8}", copy=False).astype(np.float64, copy=False)
    digits, top = FORMATS[scalar]
    wide = x.astype(np.longdouble if x.dtype.kind in "iu" and x.itemsize == 8 else np.float64)
    last = np.maximum(np.frexp(wide)[1], 3 - top) - digits
    near = np.ldexp(np.rint(np.ldexp(wide, -last)), last).astype(np.float64)
    return np.asarray(np.where(abs(near) > largest(scalar), np.copysign(np.inf, near), near))


def ball(value: Data, radius: Data | None = None) -> Data:
    result = value.astype(np.complex128)
    if radius is not None:
        result.imag = radius
    return result


def are_exact(*balls: Data) -> bool:
    return not any(x.imag.any() for x in balls)


def exact(x: Data) -> Data:
    if x.imag.any():
        raise Undetermined
    return x.real


def signed(run: Run, x: Data) -> Data:
    """The exact values, for an operation that tells the two zeros apart."""
    if not run.zero_signs_are_known and (x.real == 0).any():
        raise Undetermined
    return exact(x)


def settle(true: Data, doubt: Data, scalar: Scalar) -> Data:
    """Rounds a value that is within `doubt` of what a device rounds."""
    value = rounded(true, scalar)
    radius = doubt * 1.001 + 2 * ulp(abs(value) + doubt, scalar)
    radius = np.where(abs(value) + radius < largest(scalar), radius, np.inf)
    return ball(value, np.where(doubt == 0, 0, radius))


def in_doubt(*balls: Data) -> Data:
    """A least doubt, where an operand has any."""
    return np.asarray(np.where(sum(x.imag for x in balls) == 0, 0, 5e-324))


def convert(x: Data, scalar: Scalar) -> Data:
    return ball(rounded(x.real, scalar)) if are_exact(x) else settle(x.real, x.imag, scalar)


def add(a: Data, b: Data, scalar: Scalar) -> Data:
    total = a.real + b.real
    return ball(rounded(total, scalar)) if are_exact(a, b) else settle(total, a.imag + b.imag, scalar)


def negate(x: Data) -> Data:
    return ball(-x.real, x.imag)


def multiply(a: Data, b: Data, scalar: Scalar) -> Data:
    x, y = a.real, b.real
    product = x * y
    is_sure = rounded(product, scalar) == product
    if scalar == F64:
        is_sure = (rounded(x, F32) == x) & (rounded(y, F32) == y)
    if is_sure.all() and are_exact(a, b):
        return ball(product)
    is_sure |= ~np.isfinite(x) | ~np.isfinite(y) | (x == 0) | (y == 0)
    least = in_doubt(a, b)
    carried = np.where(least == 0, 0, abs(x) * b.imag + abs(y) * a.imag + a.imag * b.imag + least)
    return settle(product, carried + np.where(is_sure, 0, 5e-324), scalar)


def divide(run: Run, a: Data, b: Data, scalar: Scalar) -> Data:
    quotient, least = a.real / b.real, in_doubt(a, b)
    carried = np.where(abs(b.real) > b.imag, (a.imag + abs(quotient) * b.imag) / (abs(b.real) - b.imag), np.inf)
    doubt = np.where(least == 0, 0, carried + least)
    return settle(quotient, doubt if run.zero_signs_are_known else np.where(b.real == 0, np.inf, doubt), scalar)


def extreme(run: Run, choose: Callable[[Data, Data], Data], a: Data, b: Data) -> Data:
    x, y = a.real, b.real
    if run.zero_signs_are_known and ((x == y) & (np.signbit(x) != np.signbit(y))).any():
        run.zero_signs_are_known = False
    return ball(choose(x, y), np.maximum(a.imag, b.imag))


def compare(test: Callable[[Data, Data], Data], a: Data, b: Data) -> Data:
    if not are_exact(a, b):
        reach = a.imag + b.imag
        if (np.isinf(reach) | (reach > 0) & (abs(a.real - b.real) <= reach)).any():
            raise Undetermined
    return test(a.real, b.real)


def stepped(function: Callable[[Data], Data], x: Data) -> Data:
    """A function that is constant between steps, if no ball spans one."""
    value = function(x.real)
    if not are_exact(x):
        spans = (function(x.real - x.imag) != value) | (function(x.real + x.imag) != value) | np.isinf(x.imag)
        if (spans & (x.imag > 0)).any():
            raise Undetermined
    return value


def smooth(function: Callable[..., Data], ulps: int, scalar: Scalar, *balls: Data) -> Data:
    """A math function. Within a narrow ball it strays at most twice as far as at the ends."""
    values = [x.real for x in balls]
    true = function(*values)
    doubt = (ulps + 1) * ulp(true, scalar if scalar.bits >= 32 else F32) if ulps else np.zeros(true.shape)
    for k, x in enumerate(balls):
        if not are_exact(x):
            ends = [function(*values[:k], x.real + side * x.imag, *values[k + 1 :]) for side in (-1, 1)]
            stray = 2 * np.maximum(abs(ends[0] - true), abs(ends[1] - true)) + ulp(true, F64)
            is_narrow = (x.imag < 0.01) & (x.imag < abs(x.real) / 100)
            doubt = doubt + np.where(x.imag == 0, 0, np.where(is_narrow, stray, np.inf))
    is_special = (in_doubt(*balls) == 0) & np.isnan(true)
    return settle(true, np.where(is_special, 0, doubt), scalar)


def summands(run: Run, x: Data, segments: Data, scalar: Scalar) -> Data:
    """Widens the terms of sums, along the first axis and in sorted segments, so that they cover every order."""
    if not x.size:
        return x
    if (np.signbit(x.real) & (x.real == 0)).any():
        run.zero_signs_are_known = False  # the neutral 0 may or may not be added
    digits = FORMATS[scalar][0]
    sizes = np.where(np.isfinite(x.real), abs(x.real), 0) + x.imag
    starts = np.flatnonzero(np.diff(segments, prepend=-1))
    totals, counts = np.add.reduceat(sizes, starts), np.diff(starts, append=len(x))
    unit = next((unit for unit in (1, 2**-2, 2**-6, 2**-12) if (np.rint(sizes / unit) == sizes / unit).all()), 0)
    if are_exact(x) and totals.max() < unit * 2**digits:
        return x
    radius = x.imag + sizes * math.expm1(min(counts.max() * 2.0 ** (1 - digits), 700)) + smallest_normal(scalar)
    return ball(x.real, np.where(np.repeat(totals, counts, 0) < largest(scalar) / 4, radius, np.inf))


def to_integer(x: Data, dtype: np.dtype[np.integer]) -> Data:
    whole, limits = np.nan_to_num(stepped(np.trunc, x), posinf=np.inf, neginf=-np.inf), np.iinfo(dtype)
    is_high = whole >= float(limits.max + 1)
    return np.where(
        is_high, np.array(limits.max, dtype), np.maximum(np.where(is_high, 0, whole), limits.min).astype(dtype)
    )


def to_bits(run: Run, x: Data, scalar: Scalar) -> Data:
    if np.isnan(values := signed(run, x)).any():
        raise Undetermined
    if scalar == BF16:
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return values.astype(f"f{scalar.bits // 8}").view(f"u{scalar.bits // 8}")


def admits(balls: Data, got: Data, zero_signs_are_known: bool) -> Data:
    value, radius = balls.real, balls.imag
    is_same = (got == value) | np.isnan(got) & np.isnan(value)
    if zero_signs_are_known:
        is_same &= (value != 0) | (np.signbit(got) == np.signbit(value))
    return np.asarray(is_same | np.isinf(radius) | (radius > 0) & (abs(got - value) <= radius))

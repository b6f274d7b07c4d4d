"""Operators, conversions and the functions that go element by element."""

import math
from collections.abc import Callable

import numpy as np

from ..tree import BOOL, F32, F64, Scalar
from . import floats
from .floats import ball
from .values import Data, Run, Undetermined, dtype_of

Function = Callable[..., Data]


def one_by_one(function: Callable[[float], float]) -> Function:
    return np.vectorize(function, otypes=[float])


COMPARISONS: dict[str, Function] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
WRAPPING: dict[str, Function] = {
    "+": np.add,
    "*": np.multiply,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "!": np.invert,
    "abs": np.abs,
    "sign": np.sign,
    "min": np.minimum,
    "max": np.maximum,
}
STEPPED: dict[str, Function] = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "round": np.rint}
# Each with its bound in ulp.
SMOOTH: dict[str, tuple[Function, int]] = {
    **{name: (getattr(np, name), 4) for name in "cbrt exp exp2 expm1 log log2 log10 log1p".split()},
    **{name: (getattr(np, name), 4) for name in "sin cos tan sinh cosh tanh hypot".split()},
    **{f"a{name}": (getattr(np, f"arc{name}"), 4) for name in ("sin", "cos", "tan", "tan2")},
    "sqrt": (np.sqrt, 0),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 4),
    "pow": (np.power, 16),
    "erf": (one_by_one(math.erf), 16),
    "erfc": (one_by_one(math.erfc), 16),
    "lgamma": (one_by_one(lambda x: math.lgamma(min(x, 1e305)) * max(x / 1e305, 1) if x >= 3 else math.nan), 16),
}


def convert(x: Data, source: Scalar, target: Scalar) -> Data:
    if not source.is_float:
        return ball(floats.rounded(x, target)) if target.is_float else x.astype(dtype_of(target))
    if target == BOOL:
        return floats.compare(np.not_equal, x, np.zeros(1, complex))
    return floats.convert(x, target) if target.is_float else floats.to_integer(x, dtype_of(target))


def bits_of(x: Data) -> Data:
    """A last axis of bits, from the lowest."""
    octets = np.ascontiguousarray(x, x.dtype.newbyteorder("<"))[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, bitorder="little")


def divide(run: Run, name: str, a: Data, b: Data) -> Data:
    is_negation = b == -1 if b.dtype.kind == "i" else np.zeros(b.shape, bool)
    safe = np.where((b == 0) | is_negation, np.ones_like(b), b)
    result = np.where(is_negation, -a, a // safe) if name == "/" else a % safe
    return run.failing(np.broadcast_to(b == 0, result.shape), result)


def shift(name: str, x: Data, count: Data, scalar: Scalar) -> Data:
    is_within = (count >= 0) & (count < scalar.bits)
    places = np.where(is_within, count, scalar.bits - 1).astype(x.dtype)
    shifted = x << places if name == "<<" else x >> places
    return np.asarray(np.where(is_within | (name == ">>" and scalar.kind == "i"), shifted, np.zeros_like(x)))


def power(run: Run, x: Data, k: Data) -> Data:
    result, rest = np.ones(np.broadcast_shapes(x.shape, k.shape), x.dtype), np.maximum(k, np.zeros_like(k))
    while rest.any():
        result, x, rest = np.where(rest % 2 == 1, result * x, result), x * x, rest // 2
    return run.failing(np.broadcast_to(k < 0, result.shape), result)


def on_integers(run: Run, name: str, scalar: Scalar, x: Data, *rest: Data) -> Data:
    match name:
        case "-":
            return x - rest[0] if rest else -x
        case "/" | "%":
            return divide(run, name, x, rest[0])
        case "<<" | ">>":
            return shift(name, x, rest[0], scalar)
        case "**":
            return power(run, x, rest[0])
        case "popcount":
            return np.asarray(bits_of(x).sum(-1).astype(x.dtype))
        case "ctz" | "clz":
            return np.asarray((bits_of(x)[..., :: 1 if name == "ctz" else -1].cumsum(-1) == 0).sum(-1).astype(x.dtype))
        case "to_bits":
            return x.astype(f"u{x.itemsize}")
        case "f32_from_bits" | "f64_from_bits":
            return ball(np.ascontiguousarray(x).view(f"f{x.itemsize}"))
    return (COMPARISONS.get(name) or WRAPPING[name])(x, *rest)


def math_function(run: Run, name: str, scalar: Scalar, *arguments: Data) -> Data:
    if name in ("rsqrt", "pow", "atan2") and not run.zero_signs_are_known:
        if any((x.real == 0).any() for x in arguments):
            raise Undetermined
    if name == "lgamma" and (arguments[0].real < 3).any():
        raise Undetermined
    return floats.smooth(*SMOOTH[name], scalar, *arguments)


def on_floats(run: Run, name: str, scalar: Scalar, x: Data, *rest: Data) -> Data:
    match name:
        case "+":
            return floats.add(x, rest[0], scalar)
        case "-":
            return floats.add(x, floats.negate(rest[0]), scalar) if rest else floats.negate(x)
        case "*":
            return floats.multiply(x, rest[0], scalar)
        case "/":
            return floats.divide(run, x, rest[0], scalar)
        case "%":
            remainder = np.remainder(x.real, rest[0].real)
            return floats.settle(remainder, np.where(floats.in_doubt(x, *rest) == 0, 0, np.inf), scalar)
        case "**" if rest[0].dtype.kind != "c" and (rest[0] == 2).all():
            return floats.multiply(x, x, scalar)
        case "**":
            return math_function(run, "pow", scalar, x, rest[0].astype(complex))
        case "fma":
            return floats.add(floats.multiply(x, rest[0], scalar), rest[1], scalar)
        case "min" | "max":
            return floats.extreme(run, WRAPPING[name], x, rest[0])
        case "abs":
            return ball(abs(x.real), x.imag)
        case "sign":
            run.zero_signs_are_known &= not (x.real == 0).any()
            return ball(floats.stepped(np.sign, x))
        case "copysign":
            if np.isnan(signs := floats.signed(run, rest[0])).any():
                raise Undetermined
            return ball(np.copysign(x.real, signs), x.imag)
        case "isnan" | "isinf":
            return floats.stepped(getattr(np, name), x)
        case "to_bits":
            return floats.to_bits(run, x, scalar)
    if name in STEPPED:
        run.zero_signs_are_known &= floats.are_exact(x)
        return ball(floats.stepped(STEPPED[name], x))
    if name in COMPARISONS:
        return floats.compare(COMPARISONS[name], x, rest[0])
    return math_function(run, name, scalar, x, *rest)


def philox(*arguments: Data) -> Data:
    """Philox4x32-10, as Salmon and others define it, on 32-bit halves of 64-bit words."""
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    words = np.broadcast_arrays(*(x.astype(np.uint64) for x in arguments))
    key, counter = [words[0] & mask, words[0] >> half], [part for x in words[1:] for part in (x & mask, x >> half)]
    for _ in range(10):
        first, second = counter[0] * np.uint64(0xD2511F53), counter[2] * np.uint64(0xCD9E8D57)
        counter = [
            second >> half ^ counter[1] ^ key[0],
            second & mask,
            first >> half ^ counter[3] ^ key[1],
            first & mask,
        ]
        key = [key[0] + np.uint64(0x9E3779B9) & mask, key[1] + np.uint64(0xBB67AE85) & mask]
    return np.stack(counter, -1).astype(np.uint32)


def apply(run: Run, name: str, scalar: Scalar, *arguments: Data) -> Data:
    """`scalar` is the type of the first argument, and all have one rank."""
    match name:
        case "where":
            return np.where(arguments[0], arguments[1], arguments[2])
        case "clamp":
            return apply(run, "min", scalar, apply(run, "max", scalar, *arguments[:2]), arguments[2])
        case "random.bits":
            return philox(*arguments)
        case "random.uniform":
            return ball((philox(*arguments)[..., 0] >> 8) / 2**24)
    return (on_floats if scalar.is_float else on_integers)(run, name, scalar, *arguments)


def widened(scalar: Scalar) -> Scalar:
    """The type in which sums are made."""
    return F32 if scalar.is_float and scalar != F64 else scalar

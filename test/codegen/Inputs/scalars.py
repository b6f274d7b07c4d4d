"""Writes IR that checks scalar ops on edge values against exact arithmetic: scalars.py ops|conversions kernel|host.

The operands come from tables, at an index that is known only when the program runs, so nothing is folded.
"""

import itertools
import math
import random
import struct
import sys
from fractions import Fraction

INTEGERS = [sign + str(width) for sign in "iu" for width in (8, 16, 32, 64)]
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}  # bits of the exponent and the fraction
ROWS = 256
generator = random.Random(1)


def width(scalar):
    return 8 if scalar == "bool" else int(scalar.lstrip("biuf"))


def limits(scalar):
    lowest = -(2 ** (width(scalar) - 1)) if scalar[0] == "i" else 0
    return lowest, lowest + 2 ** width(scalar) - 1


def nearest(scalar, x):
    """The float of this type that is nearest to an exact number."""
    if x == 0 or (isinstance(x, float) and not math.isfinite(x)):
        return float(x)
    exponent_bits, fraction_bits = FLOATS[scalar]
    top, magnitude = 2 ** (exponent_bits - 1), abs(Fraction(x))
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > magnitude
    step = Fraction(2) ** (max(exponent, 2 - top) - fraction_bits)
    rounded = round(magnitude / step) * step
    return (math.inf if rounded >= 2**top else float(rounded)) * (1 if x > 0 else -1)


def convert(scalar, x):
    if scalar == "bool":
        return x != 0
    if scalar in FLOATS:
        return nearest(scalar, x)
    lowest, highest = limits(scalar)
    if isinstance(x, float):
        return 0 if math.isnan(x) else int(min(max(x, lowest), highest))
    return (x - lowest) % 2 ** width(scalar) + lowest


def bits(scalar, x):
    if scalar not in FLOATS:
        return x % 2 ** width(scalar)
    packed = struct.pack({"f16": ">e", "f64": ">d"}.get(scalar, ">f"), x)
    return int.from_bytes(packed[: width(scalar) // 8], "big")


def edge_values(scalar):
    if scalar == "bool":
        return [False, True]
    if scalar in FLOATS:
        tiny = 2.0 ** (2 - 2 ** (FLOATS[scalar][0] - 1) - FLOATS[scalar][1])
        numbers = [
            0.0,
            -0.0,
            0.5,
            1.0,
            1.5,
            2.5,
            -2.5,
            -0.3,
            7.1,
            tiny,
            -tiny,
            3e38,
            1e15,
            math.inf,
            -math.inf,
            math.nan,
        ]
        return [nearest(scalar, x) for x in numbers]
    lowest, highest = limits(scalar)
    w = width(scalar)
    return [
        convert(scalar, x) for x in (0, 1, 2, 3, 7, -1, -2, -7, w - 1, w, w + 1, 100, -100, lowest, lowest + 1, highest)
    ]


def hard_values(scalar):
    """Also the ends of each type's range, and numbers just beside a tie, which rounding twice gets wrong."""
    ends = [2**power + offset for power in (7, 8, 15, 16, 31, 32, 63, 64) for offset in (-1, 0)] + [65519, 65520]
    ties = [
        2**power + odd * 2 ** (power - fraction_bits - 1) + nudge
        for fraction_bits, power in ((7, 14), (7, 30), (7, 45), (7, 62), (10, 14), (23, 30), (23, 62))
        for odd in (1, 3)
        for nudge in (-1, 0, 1)
    ]
    numbers = ends + ties
    if scalar in FLOATS:
        numbers += [tie * (1 + nudge * 2**-40) for tie in (1 + 2**-11, 2**-25, 2**-134, 65520) for nudge in (-1, 0, 1)]
    values = edge_values(scalar) + [convert(scalar, sign * x) for x in numbers for sign in (1, -1)]
    return values + [
        convert(scalar, generator.getrandbits(64) >> generator.randrange(64)) for _ in range(ROWS - len(values))
    ]


def exactly(scalar, operation):
    """Rounds once. Where an operand is not finite or the result is a zero, Python's floats have the answer."""

    def compute(*operands):
        exact = operation(*map(Fraction, operands)) if all(map(math.isfinite, operands)) else 0
        return nearest(scalar, exact or operation(*operands))

    return compute


def float_ops(scalar):
    def divide(x, y):
        if y == 0:
            return x * math.copysign(math.inf, y)
        return x / y if math.isinf(y) else exactly(scalar, lambda a, b: a / b)(x, y)

    def extreme(choose):
        return lambda x, y: math.nan if math.isnan(x) or math.isnan(y) else None if x == y == 0 else choose(x, y)

    def whole(function):
        return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x

    return {
        "add": exactly(scalar, lambda x, y: x + y),
        "subtract": exactly(scalar, lambda x, y: x - y),
        "multiply": exactly(scalar, lambda x, y: x * y),
        "fma": exactly(scalar, lambda x, y, z: x * y + z),
        "divide": divide,
        "min": extreme(min),
        "max": extreme(max),
        "copysign": math.copysign,
        "negate": lambda x: -x,
        "abs": abs,
        "sqrt": lambda x: math.nan if x < 0 else math.sqrt(x),
        "floor": whole(math.floor),
        "ceil": whole(math.ceil),
        "trunc": whole(math.trunc),
        "round": whole(round),
    }


def integer_ops(scalar):
    w = width(scalar)
    unsigned_ops = {"multiply_high": lambda x, y: x * y >> w} if scalar[0] == "u" else {}
    return unsigned_ops | {
        "add": lambda x, y: x + y,
        "subtract": lambda x, y: x - y,
        "multiply": lambda x, y: x * y,
        "divide": lambda x, y: x // (y or 1),
        "remainder": lambda x, y: x % (y or 1),
        "min": min,
        "max": max,
        "and": lambda x, y: x & y,
        "or": lambda x, y: x | y,
        "xor": lambda x, y: x ^ y,
        "shift_left": lambda x, y: x << (y if 0 <= y < w else w),
        "shift_right": lambda x, y: x >> (y if 0 <= y < w else w),
        "negate": lambda x: -x,
        "abs": abs,
        "not": lambda x: ~x,
        "popcount": lambda x: bits(scalar, x).bit_count(),
        "clz": lambda x: w - bits(scalar, x).bit_length(),
        "ctz": lambda x: (x & -x).bit_length() - 1 if x else w,
    }


UNARY = {"negate", "abs", "not", "popcount", "clz", "ctz", "sqrt", "floor", "ceil", "trunc", "round"}
COMPARISONS = {
    "equal": lambda x, y: x == y,
    "not_equal": lambda x, y: x != y,
    "less": lambda x, y: x < y,
    "less_equal": lambda x, y: x <= y,
}


def define(name, scalar, values):
    if scalar == "bool":
        print(f"%{name}: bool = lookup<{', '.join(str(bool(x)).lower() for x in values)}> %row")
        return
    unsigned = f"u{width(scalar)}"
    print(f"%{name}_bits: {unsigned} = lookup<{', '.join(f'{unsigned}({bits(scalar, x)})' for x in values)}> %row")
    print(f"%{name}: {scalar} = bitcast %{name}_bits")


def expect(title, code, scalar, answers):
    """An answer of None allows anything, and NaN allows any NaN."""
    print(f"%got: {scalar} = {code}")
    define("wanted", scalar, [convert(scalar, x or 0) if x != 0 else x for x in answers])
    if scalar in FLOATS:
        print(f"%got_bits: u{width(scalar)} = bitcast %got\n%same: bool = equal %got_bits, %wanted_bits")
        print("%wide: f64 = convert %got\n%is_nan: bool = not_equal %wide, %wide")
        define("wants_nan", "bool", [x is not None and math.isnan(x) for x in answers])
        define("is_free", "bool", [x is None for x in answers])
        print("%same: bool = select %wants_nan, %is_nan, %same\n%same: bool = or %same, %is_free")
    else:
        print("%same: bool = equal %got, %wanted")
    print(f'check "{title} of {{}} in row {{}} gave {{}}, not {{}}" %same, %x, %row, %got, %wanted')


def check_ops(scalar):
    rows = [(x, y, generator.choice(edge_values(scalar))) for x, y in itertools.product(edge_values(scalar), repeat=2)]
    for name, column in zip("xyz", zip(*rows, strict=True), strict=True):
        define(name, scalar, column)
    ops = float_ops(scalar) if scalar in FLOATS else integer_ops(scalar)
    for name, compute in (ops | COMPARISONS).items():
        count = 1 if name in UNARY else 3 if name == "fma" else 2
        code = f"{name} {', '.join(['%x', '%y', '%z'][:count])}"
        expect(
            f"{scalar} {name}", code, "bool" if name in COMPARISONS else scalar, [compute(*row[:count]) for row in rows]
        )
    if scalar in FLOATS:
        return
    # Constant divisors take paths of their own, and a count keeps the bits that its operand has no room for.
    for name, constant, number in [
        *((name, f"{scalar}({n})", convert(scalar, n)) for name in ("divide", "remainder") for n in (1, 7, 16, -1, -4)),
        *((name, str(n), n) for name in ("shift_left", "shift_right") for n in (3, 2**32 + 1)),
    ]:
        expect(
            f"{scalar} {name} by {number}",
            f"{name} %x, {constant}",
            scalar,
            [ops[name](row[0], number) for row in rows],
        )


def check_conversions(scalar):
    values = hard_values(scalar)
    define("x", scalar, values)
    for result in ["bool", *INTEGERS, *FLOATS]:
        expect(f"{result} from {scalar}", "convert %x", result, [convert(result, x) for x in values])


def main(subject, place):
    check, scalars = {
        "ops": (check_ops, [*INTEGERS, "f32", "f64"]),
        "conversions": (check_conversions, ["bool", *INTEGERS, *FLOATS]),
    }[subject]
    print("kernels scalars {\n%row: i64 = argument<0>")
    for scalar in scalars:
        if place == "kernel":
            print(f"kernel<{scalar}, 1> {ROWS} {{\n%row: i64 = block")
        check(scalar)
        if place == "kernel":
            print("}")
    print(f"yield {len(scalars)}\n}}")


main(*sys.argv[1:])

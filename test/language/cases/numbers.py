"""Arithmetic and conversions, for every scalar type."""

import numpy as np

from .common import (
    F32,
    F64,
    FLOATS,
    I32,
    I64,
    INF,
    INTEGERS,
    LENGTH,
    NAN,
    SHORT,
    TABLE,
    U32,
    U64,
    any_bits,
    exact,
    inputs,
    reals,
    refused,
    rounded,
    worked,
)

# Each operation in gpk, and on Python's integers, where `w` is the width. `k` is a shift count and `d` is not 0.
INTEGER_OPERATIONS = {
    "a + b": lambda a, b, **_: a + b,
    "a - b": lambda a, b, **_: a - b,
    "a * b": lambda a, b, **_: a * b,
    "-a": lambda a, **_: -a,
    "a / d": lambda a, d, **_: a // d,
    "a % d": lambda a, d, **_: a % d,
    "a / 8": lambda a, **_: a // 8,
    "a % 7": lambda a, **_: a % 7,
    "a ** 5": lambda a, **_: a**5,
    "a & b": lambda a, b, **_: a & b,
    "a | b": lambda a, b, **_: a | b,
    "a ^ b": lambda a, b, **_: a ^ b,
    "!a": lambda a, **_: ~a,
    "a << k": lambda a, k, w, **_: a << (k if 0 <= k < w else w),
    "a >> k": lambda a, k, w, **_: a >> (k if 0 <= k < w else w),
    "abs(a)": lambda a, **_: abs(a),
    "sign(a)": lambda a, **_: (a > 0) - (a < 0),
    "min(a, b)": lambda a, b, **_: min(a, b),
    "max(a, b)": lambda a, b, **_: max(a, b),
    "popcount(a)": lambda a, w, **_: f"{a % 2**w:b}".count("1"),
    "clz(a)": lambda a, w, **_: w - (a % 2**w).bit_length(),
    "ctz(a)": lambda a, w, **_: w - len(f"{a % 2**w:0{w}b}".rstrip("0")),
}
COMPARISONS = "[a == b, a != b, a < b, a <= b, a > b, a >= b]"


def compared(a, b):
    return np.stack([a == b, a != b, a < b, a <= b, a > b, a >= b])


def wrapped(numbers, dtype):
    return np.array([number % 2**64 for number in numbers], U64).astype(dtype)


def integer_arithmetic(type, dtype):
    width, limits = 8 * dtype.itemsize, np.iinfo(dtype)
    extremes = np.array([limits.min, limits.max], dtype)
    special = np.r_[extremes, wrapped([0, 1, -1, 7, -7, 2, limits.max // 2 + 1], dtype)]
    counts = [0, 1, width - 1, width, width + 1, -1, 2**32, -(2**63)]

    def args(rng, scale):
        a, b = (np.r_[edge.ravel(), any_bits(rng, SHORT[scale], dtype)] for edge in np.meshgrid(special, special))
        return [a, b, np.resize(np.array(counts, I64), len(a))]

    def expect(a, b, k):
        rows = [
            dict(a=x, b=y, d=y or 3, k=z, w=width) for x, y, z in zip(a.tolist(), b.tolist(), k.tolist(), strict=True)
        ]
        results = [wrapped([operation(**row) for row in rows], dtype) for operation in INTEGER_OPERATIONS.values()]
        return np.stack(results), compared(a, b), a.view(f"u{dtype.itemsize}"), extremes

    program = f"""
        entry main(a: [n]{type}, b: [n]{type}, k: [n]i64) -> ([_, n]{type}, [6, n]bool, [n]u{width}, [2]{type}) {{
            let d = where(b == 0, 3, b);
            ([{", ".join(INTEGER_OPERATIONS)}], {COMPARISONS}, to_bits(a), [lowest(a), highest(b[0])])
        }}"""
    return exact(f"arithmetic_{type}", program, args, expect)


def float_arithmetic(type, dtype):
    """These operations round correctly, so every result is exact."""
    special = [0.0, -0.0, 1.0, -2.5, 0.5, 3.5, INF, -INF, NAN]

    def args(rng, scale):
        edges = np.meshgrid(special, special)
        return [rounded(np.r_[edge.ravel(), rng.uniform(-50, 50, SHORT[scale])], type) for edge in edges]

    def expect(a, b):
        a, b = (x.astype(F64 if type == "f64" else F32) for x in (a, b))
        results = [a + b, a - b, a * b, a / b, -a, np.sqrt(a), abs(a), np.minimum(a, b), np.maximum(a, b)]
        results += [np.floor(a), np.ceil(a), np.trunc(a), np.rint(a), np.copysign(a, np.where(np.isnan(b), 1, b))]
        return rounded(results, type), compared(a, b), np.stack([np.isnan(a), np.isinf(a)]), [-INF, INF]

    program = f"""
        entry main(a: [n]{type}, b: [n]{type}) -> ([_, n]{type}, [6, n]bool, [2, n]bool, [2]{type}) {{
            let results = [
                a + b, a - b, a * b, a / b, -a, sqrt(a), abs(a), min(a, b), max(a, b),
                floor(a), ceil(a), trunc(a), round(a), copysign(a, where(isnan(b), 1, b)),
            ];
            (results, {COMPARISONS}, [isnan(a), isinf(a)], [lowest(a), highest(b[0])])
        }}"""
    return exact(f"arithmetic_{type}", program, args, expect)


def to_every_integer(source):
    """An entry that converts each argument `x` of `source` to each integer type."""
    parameters = ", ".join(f"x{k}: [n]{type}" for k, type in enumerate(source))
    results = ", ".join(f"[{len(source)}, n]{target}" for target in [*INTEGERS, "bool"])
    rows = (", ".join(f"{target}(x{k})" for k in range(len(source))) for target in [*INTEGERS, "bool"])
    return f"entry main({parameters}) -> ({results}) {{ ({', '.join(f'[{row}]' for row in rows)}) }}"


def saturated(xs, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([0 if x != x else int(min(max(x, low), high)) for x in xs.tolist()], dtype)


AROUND_THE_LIMITS = [0, -0.0, 0.99, -0.99, 1.5, -1.5, NAN, INF, -INF, 1e30, -1e30] + [
    sign * 2.0**bits + offset for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1) for offset in (-1, -0.5, 0)
]

with np.errstate(over="ignore"):
    FLOATS_AROUND_THE_LIMITS = [rounded(AROUND_THE_LIMITS, type) for type in FLOATS]

CASES = [
    *(integer_arithmetic(type, dtype) for type, dtype in INTEGERS.items()),
    *(float_arithmetic(type, dtype) for type, dtype in FLOATS.items()),
    exact(
        "integer_to_integer",
        to_every_integer(INTEGERS),
        lambda rng, scale: [np.append(any_bits(rng, SHORT[scale], t), t.type(0)) for t in INTEGERS.values()],
        lambda *xs: tuple(np.stack([x.astype(dtype) for x in xs]) for dtype in [*INTEGERS.values(), bool]),
    ),
    exact(
        "float_to_integer",
        to_every_integer(FLOATS),
        inputs(*FLOATS_AROUND_THE_LIMITS),
        lambda *xs: (*(np.stack([saturated(x, t) for x in xs]) for t in INTEGERS.values()), np.stack(xs) != 0),
    ),
    worked(
        "conversion_to_float",
        """
        entry main(i: [4]i64, u: u64, x: [4]f32, d: [2]f64, yes: bool)
            -> ([4]f32, f32, f64, [4]f16, [4]bf16, [2]f32, f64) {
            (f32(i), f32(u), f64(u), f16(x), bf16(x), f32(d), f64(yes) + f64(i8(yes)) + f64(!yes))
        }""",
        [
            I64([2**24 + 1, 2**24 + 3, -5, 2**60 + 2**36 + 1]),
            2**64 - 1,
            F32([2049, 257, 259, 65520]),
            F64([1 + 2**-24, 1e300]),
            True,
        ],
        F32([2**24, 2**24 + 4, -5, 2**60 + 2**37]),
        2.0**64,
        2.0**64,
        [2048, 257, 259, INF],
        [2048.0, 256, 260, 65536],
        [1, INF],
        2.0,
    ),
    worked(
        "floor_division_and_remainder",
        """
        entry main(a: [6]i32, b: [6]i32, x: [5]f32, y: [5]f32) -> ([6]i32, [6]i32, [6]i32, [6]i32, [5]f32, [3]i64) {
            (a / b, a % b, a / -4, a % -4, x % y, map i in 0..3 { (i - 1) % 3 })
        }""",
        [
            I32([7, -7, 7, -7, -8, -(2**31)]),
            I32([2, 2, -2, -2, 4, -1]),
            F32([5.5, -5.5, 5.5, -5.5, 1]),
            F32([2, 2, -2, -2, 0]),
        ],
        [3, -4, -4, 3, -2, -(2**31)],
        [1, 1, -1, -1, 0, 0],
        [-2, 1, -2, 1, 2, 2**29],
        [-1, -3, -1, -3, 0, 0],
        [1.5, 0.5, -0.5, -1.5, NAN],
        [2, 0, 1],
    ),
    worked(
        "powers_and_shift_counts",
        """
        entry main(x: f32, k: i32, byte: u8) -> ([6]f32, [4]i32, [3]i64) {
            (
                [x ** k, x ** -k, x ** 2, x ** 0, (x * x) ** 0.5, (x * x) ** f32(k)],
                [k ** k, k ** 0, (k - 3) ** (k - 3), k ** 21],
                [1i64 << byte, -1024i64 >> i8(k), i64(k << byte)],
            )
        }""",
        [-2.0, 3, 40],
        [-8, -0.125, 4, 1, 2, 64],
        [27, 1, 1, 3**21 - 2 * 2**32],
        [2**40, -128, 0],
        rtol=2e-6,
    ),
    exact(
        "square_is_a_product",
        """
        entry main(x: [n]f32, d: [n]f64, zero: f32) -> ([n]f32, [n]f64, [2]f32, i64) {
            (x ** 2, d ** 2, [zero ** 0, zero ** i32(zero)], 0 ** 0)
        }""",
        inputs(reals(SHORT, -9, 9), reals(SHORT, -9, 9, F64), 0.0),
        lambda x, d, _: (x * x, d * d, [1.0, 1.0], 1),
    ),
    worked(
        "clamp_with_crossed_bounds",
        "entry main(k: [3]i32, x: [3]f32) -> ([3]i32, [3]f32) { (clamp(k, 5, 2), clamp(x, 5, 2)) }",
        [I32([0, 3, 9]), F32([0, NAN, 9])],
        [2, 2, 2],
        [2, NAN, 2],
    ),
    worked(
        "signed_zeros_and_subnormals",
        """
        entry main(zero: f32, tiny: u32, least: u64, half: f16) -> ([7]u32, [4]u32, u64, u16, u16) {
            let (x, minus) = (f32_from_bits(tiny), -zero);
            let extremes = [max(-5, minus), max(minus, -5), min(5, minus)];
            (
                to_bits(concat(extremes, [minus + 0, zero * -1, abs(minus), round(minus - 0.4)])),
                to_bits([x + x, x / 2, x * 0.5, sqrt(x)]),
                to_bits(f64_from_bits(least) * 3),
                to_bits(half / 1024),
                to_bits(bf16(half)),
            )
        }""",
        [0.0, 2, 1, 2.0**-14],
        U32([2**31, 2**31, 2**31, 0, 2**31, 0, 2**31]),
        U32([4, 1, 1, (127 - 74) << 23]),
        U64(3),
        1,
        (127 - 14) << 7,
    ),
    exact(
        "floats_are_not_reordered",
        """
        entry main(x: [n]f32, big: f32) -> ([n]f32, [n]f32, [n]f32, f32) {
            var total = big;
            for y in x[:13] { total += y; }
            ((x + big) - big, x / 3, (x + 16777216) - 16777216, total)
        }""",
        inputs(reals(LENGTH), 2.0**24),
        lambda x, big: (
            (x + F32(big)) - F32(big),
            x / F32(3),
            (x + F32(big)) - F32(big),
            np.cumsum(np.r_[F32(big), x[:13]], dtype=F32)[-1],
        ),
    ),
    exact(
        "named_value_has_the_same_bits_at_every_use",
        """
        entry main(a: [m, n]f32, b: [m, n]f32) -> (f32, [m]f32, i64) {
            let p = a * b;
            let rows = map (x, y) in zip(a, b) { let q = x * y + x; maximum(q - maximum(q)) };
            let top = maximum(p, 0);
            (maximum(p - maximum(p)), rows, count(any(p - top == 0, 0)))
        }""",
        inputs(reals(TABLE), reals(TABLE)),
        lambda a, b: (0.0, np.zeros(len(a)), a.shape[1]),
    ),
    exact(
        "product_with_two_uses_is_not_fused",
        """
        entry main(a: [n]f32, b: [n]f32, c: [n]f32) -> ([n]f32, [n]f32) {
            let p = a * b;
            (p + c, c - p)
        }""",
        inputs(reals(SHORT), reals(SHORT), reals(SHORT)),
        lambda a, b, c: (a * b + c, c - a * b),
    ),
    exact(
        "float_sum_has_the_same_bits_at_every_use",
        """
        entry main(a: [m, n]f32) -> (bool, f32, [m]f32) {
            let totals = map row in a { sum(row) };
            let spread = map j in 0..n, i in 0..m { totals[i] };
            (any(totals == maximum(totals)), maximum(abs(spread - totals)), minimum(spread, 0) - totals)
        }""",
        inputs(reals(TABLE)),
        lambda a: (True, 0.0, np.zeros(len(a))),
    ),
    exact(
        "logic",
        """
        entry main(a: [n]bool, b: [n]bool) -> [6, n]bool {
            [a & b, a | b, a ^ b, !a, a == b, a != b]
        }""",
        lambda rng, scale: list(rng.random((2, LENGTH[scale])) < 0.5),
        lambda a, b: np.stack([a & b, a | b, a ^ b, ~a, a == b, a != b]),
    ),
    refused("float_function_of_an_integer", "entry main(k: i32) -> i32 { sqrt(k) }", "i32"),
]

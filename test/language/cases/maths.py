"""The accuracy of the math functions, and `import random`."""

import math

import numpy as np

from .common import F32, F64, I64, INF, NAN, U32, U64, rounded, stopped, worked
from .kinds import Case

SAMPLES = (13, 1031, 50_021)


def log_gamma(x, _):
    """Stirling's series at x + 30, brought back by the recurrence."""
    z = x + 30
    series = sum(1 / (d * z ** (2 * k + 1)) for k, d in enumerate((12, -360, 1260, -1680, 1188)))
    half_log_two_pi = np.log(8 * np.arctan(np.longdouble(1))) / 2
    return (z - 0.5) * np.log(z) - z + half_log_two_pi + series - np.log(np.prod([x + k for k in range(30)], 0))


# Each function in gpk and in NumPy, with the interval of its arguments.
WITHIN_4_ULP = {
    "rsqrt(x)": (lambda x, y: 1 / np.sqrt(x), 0.01, 1000),
    "cbrt(-x)": (lambda x, y: np.cbrt(-x), 0.01, 1000),
    "exp(x)": (lambda x, y: np.exp(x), -9, 9),
    "exp2(x)": (lambda x, y: np.exp2(x), -12, 12),
    "expm1(x)": (lambda x, y: np.expm1(x), 1e-4, 0.01),
    "log(x)": (lambda x, y: np.log(x), 0.01, 0.99),
    "log2(x)": (lambda x, y: np.log2(x), 1.01, 1000),
    "log10(x)": (lambda x, y: np.log10(x), 1.01, 1000),
    "log1p(x)": (lambda x, y: np.log1p(x), 1e-4, 0.01),
    "sin(x)": (lambda x, y: np.sin(x), 0.01, 100),
    "cos(x)": (lambda x, y: np.cos(x), -100, 100),
    "tan(x)": (lambda x, y: np.tan(x), 0.01, 1.5),
    "asin(x)": (lambda x, y: np.arcsin(x), 0.01, 1),
    "acos(x)": (lambda x, y: np.arccos(x), -1, 0.99),
    "atan(x)": (lambda x, y: np.arctan(x), 0.01, 20),
    "atan2(-x, -y)": (lambda x, y: np.arctan2(-x, -y), 0.1, 20),
    "sinh(x)": (lambda x, y: np.sinh(x), 0.01, 9),
    "cosh(x)": (lambda x, y: np.cosh(x), -9, 9),
    "tanh(x)": (lambda x, y: np.tanh(x), 0.01, 9),
    "hypot(x, y)": (lambda x, y: np.hypot(x, y), 0.1, 1000),
}
WITHIN_16_ULP = {
    "pow(x, y)": (np.power, 0.1, 5),
    "x ** y": (np.power, 0.1, 5),
    "erf(x)": (lambda x, y: np.vectorize(math.erf)(x.astype(F64)), 0.01, 4),
    "erfc(x)": (lambda x, y: np.vectorize(math.erfc)(x.astype(F64)), -2, 8),
    "lgamma(x)": (log_gamma, 3, 40),
}


def accuracy(name, type, functions, rtol):
    """The program divides each result by the true value, so that small results are held to `rtol` as large ones are."""

    def args(rng, scale):
        xs, ys = ([rounded(rng.uniform(*f[1:], SAMPLES[scale]), type) for f in functions.values()] for _ in "xy")
        truth = [
            f[0](x.astype(np.longdouble), y.astype(np.longdouble))
            for f, x, y in zip(functions.values(), xs, ys, strict=True)
        ]
        return [np.stack(xs), np.stack(ys), np.stack(truth).astype(F64)]

    count = len(functions)
    rows = "".join(f"{{ let (x, y) = (xs[{k}], ys[{k}]); {call} }},\n" for k, call in enumerate(functions))
    program = f"""
        entry main(xs: [{count}, n]{type}, ys: [{count}, n]{type}, truth: [{count}, n]f64) -> [{count}, n]f64 {{
            f64([{rows}]) / truth
        }}"""
    return Case(name, program, args, lambda xs, ys, truth: np.ones(truth.shape), rtol)


def philox(seed, i, j):
    """Philox4x32-10 for an array `i`."""
    low, half = U64(2**32 - 1), U64(32)
    words = [i & low, i >> half, np.full_like(i, j % 2**32), np.full_like(i, j >> 32)]
    for k in range(10):
        keys = U64((seed + k * 0x9E3779B9) % 2**32), U64(((seed >> 32) + k * 0xBB67AE85) % 2**32)
        p, q = words[0] * U64(0xD2511F53), words[2] * U64(0xCD9E8D57)
        words = [(q >> half) ^ words[1] ^ keys[0], q & low, (p >> half) ^ words[3] ^ keys[1], p & low]
    return np.stack(words, -1).astype(U32)


def box_muller(u):
    radius, angle = np.sqrt(-2 * np.log(1 - u[:, ::2])), 2 * np.pi * u[:, 1::2]
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).reshape(u.shape)


def draws(seed, n):
    i = np.arange(n, dtype=U64)
    bits = philox(seed, i + U64(2**32 - 5), 2**64 - 3)
    u = (philox(seed, i, 0) >> 8) / 2**24
    normal = box_muller(u)
    return bits, (u * 2**24).astype(U32), normal, np.stack([u[:, 0], normal[:, 0]], -1)


def wide_draws(seed, n):
    i = np.arange(n, dtype=U64)
    bits, last = philox(seed, i, 7).astype(U64), philox(seed, i, 2**64 - 1).astype(U64)
    w = (bits[:, ::2] << U64(20)) | (bits[:, 1::2] >> U64(12))
    v = (w + 0.5) * 2.0**-52
    normal = np.sqrt(-2 * np.log(v[:, 0])) * np.cos(2 * np.pi * v[:, 1])
    below = ((bits[:, 0] << U64(32)) | bits[:, 1]) % U64(10**12 + 39)
    return 2 * w[:, 0] + U64(1), normal, below.astype(I64), (last[:, 0] << U64(32)) | last[:, 1]


def streams(seed, n):
    first, third = ((philox(seed, np.arange(n, dtype=U64), j) >> 8) / 2**24 for j in (0, 3))
    whole = (np.stack([first.ravel()[:n], third.ravel()[:n]]) * 2**24).astype(U32)
    return whole, box_muller(third).ravel()[:n], np.zeros(0)


CASES = [
    accuracy("math_f32", "f32", WITHIN_4_ULP, 4 * 2**-23),
    accuracy("math_f64", "f64", WITHIN_4_ULP, 5 * 2**-52),  # the division and the true value round too
    accuracy("math_bf16", "bf16", WITHIN_4_ULP | WITHIN_16_ULP, 1.01 * 2**-8),
    accuracy("pow_and_erf_f32", "f32", WITHIN_16_ULP, 16 * 2**-23),
    accuracy("pow_and_erf_f64", "f64", WITHIN_16_ULP, 22 * 2**-52),  # the C library's erfc is itself a few ulp off
    worked(
        "math_at_the_extremes",
        """
        entry main(zero: f32, inf: f32, e: f32, d: f64, h: f16) -> ([12]f32, [3]f32, f32, f64, [2]f16) {
            (
                [
                    exp(-inf), exp(200 + zero), log(zero), log(zero - 1), rsqrt(zero), tanh(200 + zero), erf(-inf),
                    sin(inf), asin(2 + zero), pow(zero, zero), pow(zero - 8, 0.5), hypot(1e30 + zero, 0) / 1e30,
                ],
                [sign(-e), sign(zero), clamp(inf - inf, 0, 1)],
                fma(1 + e, 1 - e, -1),
                fma(1 + d, 1 - d, -1),
                [exp(h) / 8104, hypot(h * 100, h * 0) / 900],
            )
        }""",
        [0.0, INF, 2.0**-20, 2.0**-40, 9.0],
        [0, INF, -INF, NAN, INF, 1, -1, NAN, NAN, 1, NAN, 1],
        [-1, 0, NAN],
        F32(-(2.0**-40)),
        -(2.0**-80),
        [1.0, 1.0],
        rtol=2e-6,
    ),
    worked(
        "special_values_of_annex_f",
        """
        entry main(zero: f32, inf: f32) -> ([16]f32, [6]u32, f32) {
            let (one, nan) = (zero + 1, inf - inf);
            (
                [
                    pow(one, nan), pow(nan, zero), pow(-one, inf), pow(-zero, -1), pow(-inf, 3), hypot(inf, nan),
                    log1p(-one), expm1(-inf), erfc(inf), erfc(-inf), lgamma(one), lgamma(one + 1), lgamma(zero),
                    lgamma(zero - 3), lgamma(-inf), acos(one),
                ],
                to_bits([sin(-zero), tanh(-zero), erf(-zero), cbrt(-zero), sqrt(-zero), atan2(-zero, one)]),
                atan2(zero, -zero),
            )
        }""",
        [0.0, INF],
        [1, 1, 1, -INF, -INF, INF, -INF, -1, 0, 2, 0, 0, INF, INF, INF, 0],
        [2**31] * 6,
        math.pi,
        rtol=1e-6,
    ),
    worked(
        "closeness",
        """
        entry main(x: f32, a: [2, 2]f64) -> [8]bool {
            [
                close(x, 1000.5, 1e-3), close(x, 1002, 1e-3), close(x / 1e7, 0, 1e-3), close(x, NAN, 1),
                close(a, [1, 2], 0.25), close(a, [1, 2], 0.125), close(a[:0], 5, 0), close(x, 500, 0.75),
            ]
        }""",
        [1000.0, np.array([[1, 2], [1.25, 2.5]])],
        [True, False, True, False, True, False, True, False],
    ),
    worked(
        "philox_known_answers",
        """
        import random;
        entry main(zero: u8, ones: i32) -> [3, 4]u32 {
            [
                random.bits(zero, zero),
                random.bits(ones, ones, ones),
                random.bits(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e),
            ]
        }""",
        [0, -1],
        U32(
            [
                [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8],
                [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD],
                [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
            ]
        ),
    ),
    Case(
        "random_draws",
        """
        import random;
        entry main(seed: u64, n: i64) -> ([n, 4]u32, [n, 4]u32, [n, 4]f32, [n, 2]f32) {
            (
                map i in 0..n { random.bits(seed, i + 4294967291, -3) },
                map i in 0..n { u32(random.uniform4(seed, i32(i)) * 16777216) },
                map i in 0..n { random.normal4(seed, i, 0) },
                map i in 0..n { [random.uniform(seed, i), random.normal(seed, i)] },
            )
        }""",
        lambda rng, scale: [2**63 + 12345, SAMPLES[scale]],
        draws,
        rtol=1e-5,
    ),
    Case(
        "random_draws_of_64_bits",
        """
        import random;
        entry main(seed: u64, n: i64) -> ([n]u64, [n]f64, [n]i64, [n]u64) {
            (
                map i in 0..n { u64(random.uniform64(seed, i, 7) * 9007199254740992) },
                map i in 0..n { random.normal64(seed, i, 7u8) },
                map i in 0..n { random.below(1000000000039, seed, i, 7) },
                map i in 0..n { random.split(seed, i) },
            )
        }""",
        lambda rng, scale: [2**63 + 12345, SAMPLES[scale]],
        wide_draws,
        rtol=1e-13,
    ),
    Case(
        "random_arrays",
        """
        import random;
        entry main(seed: i32, n: i64) -> ([2, n]u32, [n]f32, [0]f32) {
            let uniform = [random.uniforms(seed, n), random.uniforms(seed, n, 3)];
            (u32(uniform * 16777216), random.normals(seed, n, 3), random.normals(seed, 0))
        }""",
        lambda rng, scale: [99, SAMPLES[scale]],
        streams,
        rtol=1e-5,
    ),
    stopped("random_below_0", "import random; entry main(n: i64) -> i64 { random.below(n, 1, 2) }", [0]),
]

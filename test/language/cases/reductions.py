"""The named reductions and scans, products and sorts."""

import numpy as np

from .common import (
    CUBE,
    F32,
    F64,
    FLOATS,
    I32,
    I64,
    INF,
    INTEGERS,
    LENGTH,
    NAN,
    SORTED,
    TABLE,
    U32,
    any_bits,
    exact,
    inputs,
    ints,
    refused,
    rounded,
    worked,
)
from .kinds import Case

EVERY_OPERATION = """
entry main(xs: [n]T, keys: [n]i32) -> ([3]T, [2]i64, [n]T, [n]T, [n]i64, [_]T, [n]T, [n]T, [3, n]T) {
    let order = argsort(xs);
    (
        [SUM, minimum(xs), maximum(xs)],
        [argmin(xs), argmax(xs)],
        PREFIXES,
        sort(xs),
        order,
        filter(xs, |x| x > xs[0]),
        scatter(xs, order, xs),
        BINS,
        transpose(map x in xs { [x, 1, -x] }),
    )
}"""
NAMED_SUMS = {"SUM": "sum(xs)", "PREFIXES": "cumsum(xs)", "BINS": "sum_by(keys, xs, n)"}
WRAPPING_SUMS = {  # for the integers that the named sums refuse
    "SUM": "reduce(xs, 0, |a, b| a + b)",
    "PREFIXES": "scan(xs, 0, |a, b| a + b)",
    "BINS": "reduce_by(keys, xs, n, 0, |a, b| a + b)",
}


def every_operation(type, dtype):
    def args(rng, scale):
        n = SORTED[scale]
        # Differences of small numbers: every run of them has a sum that even a bf16 holds exactly.
        xs = any_bits(rng, n, dtype) if type in INTEGERS else np.diff(rng.integers(-4, 5, n + 1)).astype(dtype)
        return [xs, rng.integers(0, n, n).astype(I32)]

    def expect(xs, keys):
        order, scattered, sums = np.argsort(xs, kind="stable"), xs.copy(), np.zeros_like(xs)
        scattered[order] = xs
        np.add.at(sums, keys, xs)
        prefixes = np.cumsum(xs, dtype=dtype)
        totals, places = np.array([prefixes[-1], xs.min(), xs.max()]), [xs.argmin(), xs.argmax()]
        table = np.stack([xs, np.ones_like(xs), -xs])
        return totals, places, prefixes, xs[order], order, xs[xs > xs[0]], scattered, sums, table

    program = EVERY_OPERATION.replace("]T", f"]{type}")
    for name, call in (WRAPPING_SUMS if type in INTEGERS and dtype.itemsize < 4 else NAMED_SUMS).items():
        program = program.replace(name, call)
    return exact(f"parallel_operations_{type}", program, args, expect)


def along(axis):
    program = f"""
        entry main(a: [l, m, n]i32) -> ([4, _, _]i32, [3, _, _]i64, [2, _, _]bool, [_, _]f64, [l, m, n]i32) {{
            let axis = {axis};
            (
                [sum(a, axis), product(a | 1, axis), minimum(a, axis), maximum(a, axis)],
                [count(a > 0, axis), argmin(a, axis), argmax(a, axis)],
                [all(a > -9, axis), any(a > 8, axis)],
                mean(f64(a), axis),
                cumsum(a, axis),
            )
        }}"""

    def expect(a):
        return (
            np.stack([a.sum(axis, I32), (a | 1).prod(axis, I32), a.min(axis), a.max(axis)]),
            np.stack([(a > 0).sum(axis), a.argmin(axis), a.argmax(axis)]),
            np.stack([(a > -9).all(axis), (a > 8).any(axis)]),
            a.mean(axis),
            a.cumsum(axis),
        )

    return Case(f"reductions_along_axis_{axis}", program, inputs(ints(CUBE, -9, 10)), expect, 1e-14)


def with_nans(rng, scale):
    xs = rng.uniform(-9, -1, LENGTH[scale]).astype(F32)
    spoiled = xs.copy()
    spoiled[[1, len(xs) // 2, -2]] = INF, NAN, NAN
    return [xs, spoiled]


# In ascending order: -inf, -1, -0.0, 0.0, the least subnormal, 1, inf; then two NaNs, of which one is negative.
ORDERED_BITS = U32([0xFF800000, 0xBF800000, 0x80000000, 0, 1, 0x3F800000, 0x7F800000, 0xFFC00000, 0x7FC00000])


def sorted_specials(bits):
    rank = (bits[:, None] == ORDERED_BITS).argmax(1).clip(max=7)
    order = np.argsort(rank, kind="stable")
    return bits[order].view(F32), bits[order][: (rank < 7).sum()], order, order


def tuples(rng, scale):
    n = (23, 3001, 1_000_003)[scale]
    return [rng.integers(-2, 3, n).astype(np.int8), rng.choice(F32([-1.5, 0, 2, NAN, -NAN]), n), rng.random(n) < 0.5]


def sorted_tuples(a, x, b):
    key = np.where(np.isnan(x), 9, x)
    order = np.lexsort((a, key))
    return np.lexsort((key, a, b)), x[order], a[order]


def factors(rng, scale):
    m, k, n = ((3, 5, 2), (35, 263, 19), (259, 1031, 131))[scale]
    return [rng.integers(0, 10, shape).astype(I32) for shape in ((m, k), (k, n))]


def products(a, b):
    whole = a.astype(F64) @ b
    halves = rounded(whole / 16, "f16"), rounded(whole, "bf16"), rounded(whole[0, 0], "bf16")
    return whole.astype(I32), whole[:, 0], whole[0].astype(I64), *halves


CASES = [
    *(every_operation(type, dtype) for type, dtype in (INTEGERS | FLOATS).items()),
    exact(
        "parallel_operations_bool",
        """
        entry main(xs: [n]bool) -> ([4]bool, i64, [n]bool, [n]i64, [n]bool, [n]bool) {
            let (never, always) = (xs & !xs, xs | !xs);
            let totals = [all(xs), any(xs), all(always), any(never)];
            (totals, count(xs), sort(xs), argsort(xs), scan(xs, false, |a, b| a ^ b), scatter(xs, reverse(0..n), xs))
        }""",
        lambda rng, scale: [rng.random(LENGTH[scale]) < 0.5],
        lambda xs: (
            [xs.all(), xs.any(), True, False],
            xs.sum(),
            np.sort(xs),
            np.argsort(xs, kind="stable"),
            xs.cumsum() % 2 == 1,
            xs[::-1],
        ),
    ),
    *(along(axis) for axis in range(3)),
    Case(
        "reductions_of_every_axis_at_once",
        """
        entry main(a: [m, n]i32) -> ([2]i32, [5]i64, f32) {
            let flipped = transpose(a);
            let positions = [count(a > 0), argmin(a), argmax(a), argmin(flipped), argmax(flipped)];
            ([sum(a), product(a | 1)], positions, mean(f32(a)))
        }""",
        inputs(ints(TABLE, 0, 4)),
        lambda a: (
            [a.sum(), (a | 1).prod(dtype=I32)],
            [(a > 0).sum(), a.argmin(), a.argmax(), a.T.argmin(), a.T.argmax()],
            a.mean(),
        ),
        rtol=1e-6,
    ),
    worked(
        "reductions_of_nothing",
        """
        entry main(x: [n]f32, k: [n]i16, a: [m, n]u8) -> ([6]f32, [4]i32, [3]i64, [2]bool, [m]u8, [m]i64, [n]u8) {
            (
                [sum(x), product(x), minimum(x), maximum(x), dot(x, x), mean(x)],
                [sum(i32(k)), product(i32(k)), i32(minimum(k)), i32(maximum(k))],
                [count(x > 0), argmin(x), argmax(k)],
                [all(x > 0), any(x > 0)],
                minimum(a, 1),
                argmax(a, 1),
                maximum(a, 0),
            )
        }""",
        [np.zeros(0, F32), np.zeros(0, np.int16), np.zeros((2, 0), np.uint8)],
        [0, 1, INF, -INF, 0, NAN],
        [0, 1, 32767, -32768],
        [0, -1, -1],
        [True, False],
        [255, 255],
        [-1, -1],
        np.zeros(0, int),
    ),
    exact(
        "extremes_of_negatives_and_nans",
        """
        entry main(xs: [n]f32, spoiled: [n]f32) -> ([4]f32, i32, [6]i64) {
            let (bottom, least) = (xs - INF, fill(lowest(0i32), n));
            (
                [maximum(xs), minimum(-xs), maximum(spoiled), minimum(spoiled)],
                maximum(i32(xs)),
                [argmax(xs), argmax(spoiled), argmin(spoiled), argmax(bottom), argmin(-bottom), argmax(least)],
            )
        }""",
        with_nans,
        lambda xs, _: ([xs.max(), -xs.max(), NAN, NAN], int(xs.max()), [xs.argmax(), *[len(xs) // 2] * 2, 0, 0, 0]),
    ),
    exact(
        "sums_do_not_stall",
        """
        entry main(n: i64, k: i64) -> (f32, f32, f16, bf16, [2]bf16, f16) {
            let ones = fill(1f32, n);
            let past_the_range_and_back = product([256f16, 256, 256, 0.00390625, 0.00390625]);
            let columns = sum(fill(1bf16, k, 2), 0);
            (sum(ones), mean(ones), sum(fill(1f16, k)), sum(fill(1bf16, k)), columns, past_the_range_and_back)
        }""",
        lambda rng, scale: [(2**10, 2**16, 2**28)[scale], 5003],
        lambda n, k: (float(n), 1.0, 5004.0, 4992.0, [4992.0, 4992.0], 256.0),
    ),
    Case(
        "sum_of_tenths",  # one running sum of 2^20 is off by a hundredth
        "entry main(x: f32, n: i64) -> f32 { sum(fill(x, n)) }",
        lambda rng, scale: [0.1, (2**10, 2**20, 2**20)[scale]],
        lambda x, n: x * n,
        rtol=1e-3,
    ),
    exact(
        "narrow_floats_accumulate_in_f32",
        """
        entry main(ones: [n]bf16) -> (bf16, [n]bf16, [2]bf16, f16) {
            (mean(ones), cumsum(ones), sum_by(fill(1, n), ones, 2), mean(f16(ones) * 1024))
        }""",
        lambda rng, scale: [np.ones(1031, F32)],
        lambda ones: (1.0, rounded(ones.cumsum(), "bf16"), [0.0, 1032.0], 1024.0),
    ),
    exact(
        "sort_of_tuples",
        """
        entry main(a: [n]i8, x: [n]f32, b: [n]bool) -> ([n]i64, [n]f32, [n]i8) {
            let sorted = sort(zip(x, a));
            (argsort(zip(b, a, x)), sorted.0, sorted.1)
        }""",
        tuples,
        sorted_tuples,
    ),
    exact(
        "sort_of_zeros_and_nans",
        """
        entry main(bits: [n]u32) -> ([n]f32, [_]u32, [n]i64, [n]i64) {
            let xs = f32_from_bits(bits);
            let sorted = sort(xs);
            (sorted, to_bits(sorted[:count(!isnan(xs))]), argsort(xs), argsort(f64(xs)))
        }""",
        lambda rng, scale: [np.r_[ORDERED_BITS[::-1], rng.choice(ORDERED_BITS, SORTED[scale])]],
        sorted_specials,
    ),
    exact(
        "products",
        """
        entry main(a: [m, k]i32, b: [k, n]i32) -> ([m, n]i32, [m]f64, [n]i64, [m, n]f16, [m, n]bf16, bf16) {
            (
                matmul(a, b),
                matmul(f64(a), f64(b[:, 0])),
                matmul(i64(a[0]), i64(b)),
                matmul(f16(a) / 16, f16(b)),
                matmul(bf16(a), bf16(b)),
                dot(bf16(a[0]), bf16(b[:, 0])),
            )
        }""",
        factors,
        products,
    ),
    refused("axis_that_is_not_constant", "entry main(a: [n, n]f32, axis: i64) -> [n]f32 { sum(a, axis) }"),
    refused("axis_past_the_rank", "entry main(a: [n, n]f32) -> [n]f32 { sum(a, 2) }"),
    refused("mean_of_integers", "entry main(a: [n]i32) -> i32 { mean(a) }", "i32"),
    refused("sum_of_bytes", "entry main(a: [n]u8) -> u8 { sum(a) }", "u8"),
    refused("product_of_i16", "entry main(a: [m, n]i16) -> [n]i16 { product(a, 0) }", "i16"),
    refused("cumsum_of_i8", "entry main(a: [n]i8) -> [n]i8 { cumsum(a) }", "i8"),
    refused("sum_by_of_u16", "entry main(a: [n]u16) -> [4]u16 { sum_by(a, a, 4) }", "u16"),
    refused("dot_of_i8", "entry main(a: [n]i8) -> i8 { dot(a, a) }", "i8"),
    refused("matmul_of_bytes", "entry main(a: [n, n]u8) -> [n, n]u8 { matmul(a, a) }", "u8"),
    refused("cumsum_of_rank_2_without_an_axis", "entry main(a: [m, n]f32) -> [m, n]f32 { cumsum(a) }"),
    refused("sort_of_tuples_of_arrays", "entry main(a: [n, 2]f32) -> [n]i64 { argsort(zip(a, a)) }"),
]

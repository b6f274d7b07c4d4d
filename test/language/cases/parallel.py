"""`reduce`, `scan`, `scatter`, `reduce_by` and `filter`, outside any `map`."""

import numpy as np

from .common import (
    CUBE,
    F32,
    I32,
    I64,
    LENGTH,
    SHORT,
    TABLE,
    THEN,
    U32,
    U64,
    affine,
    any_bits,
    composed,
    exact,
    inputs,
    ints,
    reals,
    refused,
    worked,
)
from .kinds import Case

ONE_OF_EACH = """
entry main(xs: [n]i32) -> (i32, [n]i32, [n]i32, [n]i32, [n]i64, [_]i32, [2]i32, [2]i64, [2]i32) {
    let add = |a, b| a + b;
    (
        reduce(xs, 1, |a, b| a * b),
        scan(xs, 0, add),
        cumsum(xs),
        sort(xs),
        argsort(xs),
        filter(xs, |x| x > 0),
        scatter([8i32, 9], xs, xs),
        bincount(xs, 2),
        reduce_by(xs, xs, 2, 1000, min),
    )
}"""
NONE, ONE = I32([]), I32([1])


def in_order(axis):
    program = f"""
        entry main(a: [l, m, n]u32, b: [l, m, n]u32) -> ([_, _]u32, [l, m, n]u32) {{
            let steps = map i in 0..l, j in 0..m, k in 0..n {{ (a[i, j, k], b[i, j, k]) }};
            (reduce(steps, (1, 0), then, {axis}).1, scan(steps, (1, 0), then, {axis}).1)
        }}"""

    def expect(a, b):
        prefixes = composed(a, b, axis)
        return prefixes.take(-1, axis), prefixes

    return exact(f"operand_order_along_axis_{axis}", THEN + program, affine(CUBE), expect)


def thin(name, shapes):
    program = """
        entry main(a: [m, n]u32, b: [m, n]u32) -> ([n]u32, [m]u32, [m, n]u32, [m, n]u32, u32, u32) {
            let steps = map i in 0..m, j in 0..n { (a[i, j], b[i, j]) };
            (
                reduce(steps, (1, 0), then, 0).1,
                reduce(steps, (1, 0), then, 1).1,
                scan(steps, (1, 0), then, 0).1,
                scan(steps, (1, 0), then, 1).1,
                reduce(steps, (1, 0), then).1,
                reduce(transpose(steps), (1, 0), then).1,
            )
        }"""

    def expect(a, b):
        down, across = composed(a, b, 0), composed(a, b, 1)
        whole, flipped = composed(a.ravel(), b.ravel())[-1], composed(a.T.ravel(), b.T.ravel())[-1]
        return down[-1], across[:, -1], down, across, whole, flipped

    return exact(name, THEN + program, affine(shapes), expect)


def matrix_prefixes(matrices):
    result = matrices.copy()
    for i in range(1, len(result)):
        result[i] = result[i - 1] @ result[i]
    return result[-1], result


def unimodular(rng, scale):
    """Matrices of determinant 1, whose products never wrap to 0."""
    p, q = any_bits(rng, (2, SHORT[scale]), U32)
    return [np.stack([p * q + U32(1), p, q, np.ones_like(p)], -1).reshape(-1, 2, 2)]


def scattered(dest, keys, values):
    result, inside = dest.copy(), (keys >= 0) & (keys < len(dest))
    result[keys[inside]] = values[inside]
    return result


def binned(keys, values, bins, neutral, ufunc):
    result, inside = np.full((bins, *values.shape[1:]), neutral, values.dtype), (keys >= 0) & (keys < bins)
    ufunc.at(result, keys[inside].astype(I64), values[inside])
    return result


def stray_keys(rng, scale):
    """Distinct keys, of which some lie outside, and some would lie inside if they were cut to 32 bits."""
    n = LENGTH[scale]
    keys = rng.permutation(n + 6)[:n] - 3
    keys[:3] = 2**32 + 1, -(2**32), -(2**63)
    return [ints(LENGTH)(rng, scale), keys, rng.integers(100, 200, (n, 3)).astype(I32)]


def histograms(keys, values, bins):
    return (
        binned(keys, np.ones(len(keys), I64), bins, 0, np.add),
        binned(keys, values, bins, 0, np.add),
        binned(keys, values[:, 0], bins, -1000, np.maximum),
        binned(keys, values | 1, bins, 1, np.multiply),
        binned(keys.astype(np.int8), np.ones(len(keys), I64), 200, 0, np.add),
        binned(keys.astype(U64), values[:, 1].astype(F32), bins, 0, np.add),
    )


def histogram(name, bins, keys_below):
    program = """
        entry main(keys: [n]i64, values: [n, 3]i32, bins: i64)
            -> ([bins]i64, [bins, 3]i32, [bins]i32, [bins, 3]i32, [200]i64, [bins]f32) {
            (
                bincount(keys, bins),
                sum_by(keys, values, bins),
                reduce_by(keys, values[:, 0], bins, -1000, max),
                reduce_by(keys, values | 1, bins, 1, |a, b| a * b),
                bincount(i8(keys), 200),
                sum_by(u64(keys), f32(values[:, 1]), bins),
            )
        }"""

    def args(rng, scale):
        keys = rng.integers(-2, keys_below[scale], LENGTH[scale])
        keys[:3] = 2**32, -1, bins[scale]
        return [keys, rng.integers(-9, 10, (len(keys), 3)).astype(I32), bins[scale]]

    return exact(name, program, args, histograms)


def widened(spans, keys):
    low, high = spans[..., 0], spans[..., 1]
    parts = (
        (low.min(), high.max()),
        (low.min(1), high.max(1)),
        (np.minimum.accumulate(low), np.maximum.accumulate(high)),
        (binned(keys, low, 4, 999, np.minimum), binned(keys, high, 4, -999, np.maximum)),
    )
    return tuple(np.stack(part, -1) for part in parts)


def keys_in_a_table(rng, scale):
    m, n = TABLE[scale]
    return [(rng.permutation(m * n).reshape(m, n) - 2).astype(I32), rng.integers(-99, 100, (m, n, 2)).astype(I32)]


def by_table(keys, rows):
    flat, pairs, zeros = keys.ravel(), rows.reshape(-1, 2), np.zeros((keys.size, 2), I32)
    counts = binned(flat % 11, np.ones(keys.size, I64), 9, 0, np.add)
    return (
        scattered(zeros, flat, pairs),
        7 * np.isin(np.arange(keys.size), keys[0]),
        zeros - np.isin(np.arange(keys.size), keys[:, 0])[:, None],
        counts,
        binned(flat % 11, pairs, 9, 0, np.add),
        np.stack([3 * counts, binned(flat % 11, pairs[:, 0], 9, 100, np.minimum)]),
    )


def best_of_each_bin(keys, scores):
    best = binned(keys, scores, 40, -1, np.maximum)
    return best, binned(np.where(scores == best[keys], keys, -1), np.arange(len(keys)), 40, 2**62, np.minimum)


CASES = [
    worked("parallel_operations_on_nothing", ONE_OF_EACH, [NONE], 1, *[NONE] * 5, [8, 9], [0, 0], [1000, 1000]),
    worked("parallel_operations_on_one", ONE_OF_EACH, [ONE], 1, ONE, ONE, ONE, [0], ONE, [8, 1], [0, 1], [1000, 1]),
    exact(
        "operand_order",
        THEN
        + """
        entry main(a: [n]u32, b: [n]u32) -> (u32, [n]u32, [n]u32) {
            let (steps, sparse) = (zip(a, b), where(b % 5 == 0, b, 0));
            let latest = scan(sparse, 0, |x, y| if y != 0 { y } else { x });
            (reduce(steps, (1, 0), then).1, scan(steps, (1, 0), then).1, latest)
        }""",
        affine(LENGTH),
        lambda a, b: (
            composed(a, b)[-1],
            composed(a, b),
            np.r_[U32(0), b][np.maximum.accumulate(np.where(b % 5 == 0, np.arange(len(b)) + 1, 0))],
        ),
    ),
    *(in_order(axis) for axis in range(3)),
    thin("operand_order_in_long_columns", [(7, 2), (5003, 3), (100_003, 3)]),
    thin("operand_order_in_long_rows", [(1, 7), (3, 5003), (3, 100_003)]),
    exact(
        "records_as_elements",
        """
        struct Matrix { cells: [2, 2]u32 }
        fn times(a: Matrix, b: Matrix) -> Matrix { Matrix(matmul(a.cells, b.cells)) }
        entry main(cells: [n, 2, 2]u32) -> ([2, 2]u32, [n, 2, 2]u32) {
            let (matrices, identity) = (map c in cells { Matrix(c) }, Matrix([[1, 0], [0, 1]]));
            (reduce(matrices, identity, times).cells, scan(matrices, identity, times).cells)
        }""",
        unimodular,
        matrix_prefixes,
    ),
    exact(
        "arrays_as_elements",
        """
        entry main(cells: [n, 2, 2]u32) -> ([2, 2]u32, [n, 2, 2]u32) {
            let identity = [[1, 0], [0, 1]];
            (reduce(cells, identity, matmul), scan(cells, identity, |a, b| matmul(a, b)))
        }""",
        unimodular,
        matrix_prefixes,
    ),
    exact(
        "vectors_as_elements",
        """
        fn widen(a, b) { [min(a[0], b[0]), max(a[1], b[1])] }
        entry main(spans: [m, n, 2]i32, keys: [m]i32) -> ([2]i32, [m, 2]i32, [m, n, 2]i32, [4, n, 2]i32) {
            let none = [999, -999];
            let binned = reduce_by(keys, spans, 4, none, widen);
            (reduce(spans, none, widen), reduce(spans, none, widen, 1), scan(spans, none, widen, 0), binned)
        }""",
        inputs(ints([(m, n, 2) for m, n in TABLE]), ints([m for m, _ in TABLE], 0, 3)),
        widened,
    ),
    exact(
        "operator_sees_only_elements",
        """
        fn larger(a, b) { assert(a >= 5 && b >= 5 && a < 100 && b < 100, "not an element:", a, b); max(a, b) }
        entry main(xs: [n]i32) -> (i32, [n]i32, [3]i32) {
            (reduce(xs, 5, larger), scan(xs, 5, larger), reduce_by(xs % 2, xs, 3, 5, larger))
        }""",
        inputs(ints(LENGTH, 5, 100)),
        lambda xs: (xs.max(), np.maximum.accumulate(xs), binned(xs % 2, xs, 3, 5, np.maximum)),
    ),
    exact(
        "operator_that_captures_values",
        """
        entry main(xs: [n]i64, modulus: i64, next: [5, 5]i64) -> (i64, [n]i64) {
            (reduce(xs, 0, |a, b| (a + b) % modulus), scan(xs % 5, 0, |a, b| next[a, b]))
        }""",
        inputs(ints(LENGTH, 0, 97, I64), 97, np.add.outer(np.arange(5), np.arange(5)) % 5),
        lambda xs, *_: (xs.sum() % 97, xs.cumsum() % 5),
    ),
    Case(
        "float_operators",
        """
        entry main(xs: [n]f32, keys: [n]u8) -> (f32, [n]f32, [7]f32) {
            (reduce(xs, 0, |a, b| a + b), scan(xs, 0, |a, b| a + b), reduce_by(keys, xs, 7, 0, |a, b| a + b))
        }""",
        inputs(reals(LENGTH, 0, 1), ints(LENGTH, 0, 7, np.uint8)),
        lambda xs, keys: (xs.sum(dtype=float), xs.cumsum(dtype=float), np.bincount(keys, xs, 7)),
    ),
    exact(
        "scatter_skips_keys_outside",
        """
        entry main(dest: [n]i32, keys: [n]i64, rows: [n, 3]i32) -> ([n]i32, [n, 3]i32, [n]i32, [0]i32, [n]i32) {
            let values = rows[:, 0];
            let pairs = scatter(zip(dest, f32(dest)), u64(keys), zip(values, f32(values)));
            let nowhere = scatter(dest[:0], keys, values);
            (scatter(dest, keys, values), scatter(-rows, keys, rows), pairs.0 + i32(pairs.1), nowhere, dest)
        }""",
        stray_keys,
        lambda dest, keys, rows: (
            scattered(dest, keys, rows[:, 0]),
            scattered(-rows, keys, rows),
            2 * scattered(dest, keys, rows[:, 0]),
            NONE,
            dest,
        ),
    ),
    exact(
        "scatter_that_reads_its_destination",
        """
        entry main(order: [n]i64) -> ([n]i64, [n]i64) {
            var (a, b) = (order * 10, order + 0);
            a = scatter(a, order, map i in 0..n { a[i] + a[n - 1 - i] });
            b = scatter(b, b, 0..n);
            (a, b)
        }""",
        lambda rng, scale: [rng.permutation(LENGTH[scale])],
        lambda order: (scattered(order, order, 10 * (order + order[::-1])), np.argsort(order)),
    ),
    exact(
        "scatter_with_repeated_keys",
        """
        entry main(keys: [n]i32) -> ([4]i32, [4]bool) {
            let halves = (0..n) * 0x100000001;
            let winners = scatter(fill(-1, 4), keys, halves);
            (map w in winners { if w < 0 { -1 } else { keys[w >> 32] } }, winners >> 32 == i64(i32(winners)))
        }""",
        lambda rng, scale: [rng.permutation(np.arange(LENGTH[scale], dtype=I32) % 3)],
        lambda keys: ([0, 1, 2, -1], [True] * 4),
    ),
    exact(
        "keys_of_any_rank_and_scalar_values",
        """
        entry main(keys: [m, n]i32, rows: [m, n, 2]i32)
            -> ([_, 2]i32, [_]i32, [_, 2]i32, [9]i64, [9, 2]i32, [2, 9]i32) {
            let bins = keys % 11;
            (
                scatter(fill(0i32, m * n, 2), keys, rows),
                scatter(fill(0i32, m * n), keys[0], 7),
                scatter(fill(0i32, m * n, 2), keys[:, 0], -1),
                bincount(bins, 9),
                sum_by(bins, rows, 9),
                [sum_by(bins, 3i32, 9), reduce_by(bins, rows[:, :, 0], 9, 100, min)],
            )
        }""",
        keys_in_a_table,
        by_table,
    ),
    histogram("histogram_with_keys_outside", (4, 37, 37), (6, 40, 40)),
    histogram("histogram_with_no_bins", (0, 0, 0), (2, 2, 2)),
    histogram("histogram_with_many_bins", (50, 70_001, 1_000_003), (50, 3000, 1_000_003)),
    exact(
        "reduce_by_on_tuples",
        """
        fn better(a, b) { if a.0 > b.0 || (a.0 == b.0 && a.1 < b.1) { a } else { b } }
        entry main(keys: [n]i32, scores: [n]i32) -> ([40]i32, [40]i64) {
            unzip(reduce_by(keys, zip(scores, 0..n), 40, (-1, 1 << 62), better))
        }""",
        inputs(ints(LENGTH, 0, 37), ints(LENGTH, 0, 100)),
        best_of_each_bin,
    ),
    exact(
        "filters",
        """
        entry main(a: [m, n]i32) -> ([_, n]i32, [_]i64, [_]i32, [_]i32, [_]i32, i64) {
            let xs = flatten(a);
            let even = filter(xs, |x| x % 2 == 0);
            (
                filter(a, |row| sum(row) > 0),
                filter(zip(xs, 0..m * n), |(x, i)| x > 0 && i % 3 != 0).1,
                filter(xs, |_| false),
                filter(xs, |x| x < 100),
                cumsum(reverse(sort(filter(even, |x| x > 0)))),
                len(even),
            )
        }""",
        inputs(ints(TABLE)),
        lambda a: (
            a[a.sum(1) > 0],
            np.flatnonzero((a.ravel() > 0) & (np.arange(a.size) % 3 != 0)),
            NONE,
            a.ravel(),
            np.sort(a[(a % 2 == 0) & (a > 0)])[::-1].cumsum(),
            (a % 2 == 0).sum(),
        ),
    ),
    refused("scan_of_rank_2_without_an_axis", "entry main(a: [m, n]f32) -> [m, n]f32 { scan(a, 0, |x, y| x + y) }"),
    refused("operator_of_another_type", "entry main(a: [n]i32) -> i32 { reduce(a, 0, |x, y| x < y) }", "i32", "bool"),
    refused(
        "element_of_unknown_size",
        "entry main(a: [m, n]f32) -> [n]f32 { reduce(zip(a, a), (a[0], a[0]), |x, y| x).0 }",
    ),
    refused("neutral_of_unknown_size", "entry main(a: [m, n]f32) -> [n]f32 { reduce(a, fill(0, n), |x, y| x + y) }"),
    refused("neutral_of_another_size", "entry main(a: [m, 3]f32) -> [_]f32 { reduce(a, [0, 0], |x, y| x + y) }"),
    refused("values_of_another_shape", "entry main(k: [m, n]i64) -> [9]i64 { scatter(0..9, k, transpose(k)) }"),
]

"""Where rules meet: large elements, fixed sizes that take computing, empty maps, and the ends of 64 bits."""

import numpy as np

from .common import F32, I32, I64, U32, U64, any_bits, exact, inputs, ints, refused, stopped, worked
from .parallel import binned


def matrices(rng, scale):
    """Triangular with ones on the diagonal, up or down, so that their products never wrap to 0."""
    cells = np.triu(any_bits(rng, ((3, 2), (263, 2), (263, 3))[scale] + (9, 9), U32), 1) + np.eye(9, dtype=U32)
    cells[::2] = cells[::2].swapaxes(2, 3)
    return [cells]


def prefixes(cells):
    result = cells.copy()
    for i in range(1, len(result)):
        result[i] = result[i - 1] @ result[i]
    return result


def large_products(cells):
    down, across = prefixes(cells), prefixes(cells.swapaxes(0, 1))
    return prefixes(cells.reshape(-1, 9, 9))[-1], down[-1], across.swapaxes(0, 1)


def rows_by_key(keys, rows):
    return binned(keys, rows, 3, 0, np.add), np.array([4 * np.sum(keys == 1)] * 70), np.zeros(0, I32)


CASES = [
    exact(
        "elements_too_large_for_registers",
        """
        entry main(cells: [m, n, 9, 9]u32) -> ([9, 9]u32, [n, 9, 9]u32, [m, n, 9, 9]u32) {
            let one = map i in 0..9, j in 0..9 { u32(i == j) };
            (reduce(cells, one, matmul), reduce(cells, one, matmul, 0), scan(cells, one, matmul, 1))
        }""",
        matrices,
        large_products,
    ),
    exact(
        "large_and_empty_elements_in_bins",
        """
        entry main(keys: [n]i32, rows: [n, 2, 70]i32) -> ([3, 2, 70]i32, [70]i32, [0]i32) {
            let add = |a, b| a + b;
            (
                reduce_by(keys, rows, 3, fill(0, 70), add),
                reduce_by(keys, fill(4i32, 70), 3, fill(0, 70), add)[1],
                reduce(rows[:, 0, :0], fill(0, 0), add),
            )
        }""",
        inputs(ints((7, 131, 1031), -1, 4), ints([(n, 2, 70) for n in (7, 131, 1031)])),
        rows_by_key,
    ),
    worked(
        "bins_with_rows_of_varying_size",
        """
        entry main(a: [3, n]i64) -> [n]i64 {
            map i in 0..n { sum(sum_by([1, 0, 1], a[:, :i], 2)[1]) }
        }""",
        [np.arange(12).reshape(3, 4)],
        [0, 8, 18, 30],
    ),
    worked(
        "fixed_sizes_that_are_chosen_or_computed",
        """
        fn width(k) { if k > 0 && 12 / k > 2 { 12 / k } else { 2 } }
        entry main(xs: [n]i64, k: i64, w: i32) -> ([n, _]i64, [n, _]i64, [n, _]i64, [2, _]i64) {
            (
                map x in xs { fill(x, width(k)) },
                map x in xs { var v = fill(x, 2 ** (k - 3)); v[0] = 0; v },
                map x in xs { fill(x, width(k - k)) },
                map i in 0..2 { let span = i + k - i; sort(xs[i:i + i64(w)]) + (span >> 1) },
            )
        }""",
        [np.array([7, 5, 6]), 4, 2],
        [[7] * 3, [5] * 3, [6] * 3],
        [[0, 7], [0, 5], [0, 6]],
        [[7, 7], [5, 5], [6, 6]],
        [[7, 9], [7, 8]],
    ),
    worked(
        "negative_inner_size_of_an_empty_map",
        """
        entry main(a: [m, n]i64, k: i64) -> ([m, n - 1]i64, [_]i64, i64, [m, _]i64) {
            let tails = map row in a { row[1:] };
            let wide = map i in 0..m { fill(i, if k != 0 { 6 / k } else { 3 }) };
            (tails, concat(sum(tails, 0), [1, 2]), len(tails, 1), wide)
        }""",
        [np.zeros((0, 0), I64), 0],
        np.zeros((0, 0), I64),
        [1, 2],
        0,
        np.zeros((0, 3), I64),
    ),
    worked(
        "indices_and_exponents_past_i64",
        """
        entry main(a: [3]i32, far: u64, x: f32) -> ([3]i32, [2]f32, u8) {
            ([clamped(a, far), wrapped(a, far), padded(a, far, -1)], [x ** far, x ** (far - 1)], 3u8 ** far)
        }""",
        [I32([4, 5, 6]), 2**64 - 1, -1.0],
        [6, 4, -1],
        F32([-1, 1]),
        pow(3, 2**64 - 1, 256),
    ),
    worked(
        "untyped_integers_past_i64",
        """
        const BIG = [1, 18446744073709551615];
        entry main(i: i64) -> (u64, f64, bool, [2]i64) {
            (BIG[i], f64(BIG[i]), 18446744073709551615 > -1, [(-1) ** 1000001, -5 >> 200])
        }""",
        [1],
        U64(2**64 - 1),
        2.0**64,
        True,
        [-1, -1],
    ),
    worked(
        "places_through_several_selections",
        """
        entry main(a: [3, 4]i64, keys: [2]u8) -> ([3, 4]i64, [3, 4]i64) {
            var (u, v) = (a, a);
            u[1:][1][::2][1] = -1;
            u[:, 1][keys] *= 100;
            v[keys][0][1:3] = [8, 9];
            (u, v)
        }""",
        [np.arange(12).reshape(3, 4), np.array([2, 0], np.uint8)],
        [[0, 100, 2, 3], [4, 5, 6, 7], [8, 900, -1, 11]],
        [[0, 1, 2, 3], [4, 5, 6, 7], [8, 8, 9, 11]],
    ),
    worked(
        "sizes_that_change_in_branches_and_tuples",
        """
        entry main(xs: [n]i64) -> ([_]i64, [_]f32, [_, 2]i64) {
            var pairs: [_](i64, f32) = [];
            var rows: [_, 2]i64 = [];
            for x in xs {
                if x < 0 { break; }
                if x % 2 == 1 { pairs = concat(pairs, [(x, f32(x) / 2)]); } else { rows = concat(rows, [[x, -x]]); }
                if len(pairs) > 0 { pairs[0].0 += 10; }
            }
            (pairs.0, pairs.1, rows)
        }""",
        [np.array([2, 1, 4, 3, -1, 5])],
        [31, 3],
        [0.5, 1.5],
        [[2, -2], [4, -4]],
    ),
    worked(
        "assignments_inside_expressions",
        """
        entry main(k: i64) -> (i64, bool, i64) {
            var (calls, turns) = (0, 0);
            let either = k > 0 || ({ calls += 1; true });
            let both = k > 0 && ({ calls += 10; false });
            let chosen = if both { 1 } else { calls += 100; 2 };
            while ({ turns += 1; turns < k }) { calls += 1000; }
            (calls + chosen, either, turns)
        }""",
        [3],
        2112,
        True,
        3,
    ),
    worked(
        "constants_in_branches_and_maps",
        """
        const SQUARES = map i in 0..5 { i * i };
        const TOTAL = sum(SQUARES);
        entry main(k: i64, weights: [_]f32 = [1, 2] * 0.5) -> (i64, [2, _]i64, f32) {
            (if k > 0 { SQUARES[k] } else { TOTAL }, map i in 0..2 { fill(i, TOTAL / 15) }, sum(weights))
        }""",
        [3],
        9,
        [[0, 0], [1, 1]],
        1.5,
    ),
    stopped(
        "product_of_sizes_that_overflows",
        "entry main(k: i64) -> i64 { len(flatten(fill(0, k, k))) }",
        [2**32],
        "4294967296",
        "too large",
    ),
    stopped(
        "sum_of_sizes_that_overflows",
        "entry main(k: i64) -> i64 { len(concat(0..k, 0..k)) }",
        [2**62],
        "too large",
    ),
    stopped("range_that_overflows", "entry main(a: i64, b: i64) -> i64 { len(a..b) }", [-(2**62), 2**62], "too far"),
    refused("inner_sizes_a_constant_apart", "entry main(a: [m, n]f32) -> [m, n]f32 { map row in a { row[1:] } }"),
    refused("size_from_a_var_in_a_map", "entry main(n: i64) -> i64 { sum(map i in 0..n { var w = 3; fill(i, w) }) }"),
    refused("const_in_terms_of_itself", "const A = B + 1; const B = len(fill(0, A));", "itself"),
    refused("struct_in_terms_of_itself", "struct Node { next: [2]Node }", "Node"),
    refused("function_value_given_to_itself", "const K = { let w = |f| f(f); w(w) };", "recursion"),
    refused("pattern_that_binds_twice", "const K = { let (a, (b, a)) = (1, (2, 3)); a };", "twice"),
    refused("parameter_named_as_a_size", "fn f(a: [n]f32, n: i64) -> i64 { n }", "twice"),
]

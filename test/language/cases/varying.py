"""Sizes that vary inside a `map`: what is allowed, and what is refused."""

import itertools

import numpy as np

from .common import I32, I64, SHORT, THEN, affine, composed, exact, inputs, ints, refused, worked
from .parallel import binned


def segments(rng, scale):
    """Mostly short segments, with an empty one and one that is longer than a block."""
    lengths = rng.integers(0, 6, (7, 1031, 50_021)[scale])
    lengths[1:3] = 0, (9, 5003, 70_001)[scale]
    start = np.r_[0, lengths.cumsum()].astype(I32)
    return [start, *affine([start[-1]] * 3)(rng, scale)]


def by_segment(start, a, b):
    def one(a, b):
        if not len(a):
            return [0, 0, 0, 0, 0], -1
        last = composed(a, b)[-1]
        return [b.sum(dtype=b.dtype), last, last, b[-1], b[1::2].max(initial=0)], b.argmax()

    rows = [one(a[low:high], b[low:high]) for low, high in itertools.pairwise(start)]
    return np.array([row[0] for row in rows], b.dtype), [row[1] for row in rows]


def binned_by_segment(start, a, b):
    rows = len(start) - 1
    keys = 4 * np.repeat(np.arange(rows), np.diff(start)) + b % 4
    counts = np.bincount(keys, minlength=4 * rows).reshape(rows, 4)
    return counts, binned(keys, a, 4 * rows, 0, np.maximum).reshape(rows, 4), counts > 0


def in_a_map(name, body):
    program = f"""
        entry main(a: [m, n]i64) -> i64 {{
            sum(map i in 0..m {{ {body} }}) // here
        }}"""
    return refused(name, program)


CASES = [
    exact(
        "segments_of_varying_size",
        THEN
        + """
        entry main(start: [r + 1]i32, a: [n]u32, b: [n]u32) -> ([r, 5]u32, [r]i64) {
            unzip(map i in 0..r {
                let terms = b[start[i]:start[i + 1]];
                let steps = map k in start[i]..start[i + 1] { (a[k], b[k]) };
                var h = 0u32;
                for (factor, term) in steps { h = h * factor + term; }
                let (last, odd) = if len(terms) > 0 { (terms[len(terms) - 1], maximum(terms[1::2])) } else { (0, 0) };
                ([sum(terms), reduce(steps, (1, 0), then).1, h, last, odd], argmax(terms))
            })
        }""",
        segments,
        by_segment,
    ),
    exact(
        "triangles_and_windows",
        """
        entry main(xs: [n]i64, w: i64) -> ([n]i64, [_, 3]i64, [_, w]i64, [n, 2]i64) {
            (
                map i in 0..n { sum(map j in 0..min(i, 6) { sum(xs[i - j:i]) }) },
                map i in 0..n - 2 { sort(xs[i:i + 3]) },
                map i in 0..n - w + 1 { let half = w / 2; var v = xs[i:i + w]; v[half] = 0; cumsum(v) },
                map i in 0..n { sum(map k in 0..i % 4 { [k, xs[i]] }, 0) },
            )
        }""",
        inputs(ints(SHORT, dtype=I64), 4),
        lambda xs, w: (
            [sum(xs[i - j : i].sum() for j in range(min(i, 6))) for i in range(len(xs))],
            np.sort(np.lib.stride_tricks.sliding_window_view(xs, 3)),
            (np.lib.stride_tricks.sliding_window_view(xs, w) * [1, 1, 0, 1]).cumsum(1),
            [[sum(range(i % 4)), i % 4 * x] for i, x in enumerate(xs)],
        ),
    ),
    exact(
        "keys_of_varying_size",
        """
        entry main(start: [r + 1]i32, a: [n]u32, b: [n]u32) -> ([r, 4]i64, [r, 4]u32, [r, 4]bool) {
            unzip(map i in 0..r {
                let (keys, values) = (b[start[i]:start[i + 1]] % 4, a[start[i]:start[i + 1]]);
                (bincount(keys, 4), reduce_by(keys, values, 4, 0, max), scatter(fill(false, 4), keys, true))
            })
        }""",
        segments,
        binned_by_segment,
    ),
    worked(
        "sizes_that_are_fixed",
        """
        entry main(xs: [n]i64, ends: [k, 2]i64) -> ([k, 3]i64, [2, _]i64, [n]i64, [2, n]i64) {
            let width = minimum(xs);
            (
                map (lo, hi) in ends { let w: [3]i64 = xs[lo:hi]; sort(w) },
                map i in 0..2 { var v = fill(i, width); v[0] = 9; v },
                map x in xs { sum(map j in 0..3 { fill(j, x) }) },
                map i in 0..2 { if i == 0 { xs } else { fill(i, width + 2) } },
            )
        }""",
        [np.array([5, 2, 4, 3]), np.array([[0, 3], [1, 4]])],
        [[2, 4, 5], [2, 3, 4]],
        [[9, 0], [9, 1]],
        [15, 6, 12, 9],
        [[5, 2, 4, 3], [1, 1, 1, 1]],
    ),
    worked(
        "varying_branches_and_callbacks",
        """
        entry main(xs: [n]i64) -> ([n]i64, [_]i64, i64) {
            (
                map i in 0..n { sum(if i % 2 == 0 { xs[:i] } else { xs }) },
                filter(xs, |x| sum(0..x) > 3),
                reduce(xs, 0, |a, b| a + sum(fill(1, b))),
            )
        }""",
        [np.array([5, 2, 4, 3])],
        [0, 14, 7, 14],
        [5, 4],
        14,
    ),
    in_a_map("varying_size_as_the_body", "0..i"),
    in_a_map("varying_size_in_a_var", "var v = a[i, :i]; sum(v)"),
    in_a_map("varying_size_in_a_scan", "sum(scan(0..i, 0, |x, y| x + y))"),
    in_a_map("varying_size_in_a_scatter", "sum(scatter(a[i, :i], a[i], a[i]))"),
    in_a_map("varying_size_in_a_reduce_by", "sum(reduce_by(a[i], a[i], i, 0, |x, y| x + y))"),
    in_a_map("varying_size_in_a_filter", "sum(filter(0..i, |x| x > 1))"),
    in_a_map("size_from_a_loop_in_a_sort", "var t = 0; for k in 1..n { t += sort(a[i, :k])[0]; } t"),
    in_a_map("size_from_data_in_a_var", "var v = fill(i, maximum(a)); sum(v)"),
    in_a_map("filter_in_a_map_always_varies", "filter(0..n, |x| x > 1)"),
    in_a_map("resizable_var_in_a_map", "var v: [_]i64 = a[i]; sum(v)"),
    in_a_map("size_that_varies_for_an_outer_map", "sum(map j in 0..2 { var v = fill(j, i); v[0] = 1; sum(v) })"),
    in_a_map("source_that_uses_an_earlier_generator", "sum(map j in 0..n, k in 0..j { k })"),
    in_a_map("one_varying_branch_in_a_var", "var v = if i > 0 { a[i, :i] } else { a[i] }; sum(v)"),
    in_a_map("fixed_branches_of_two_sizes", "sum(if i > 0 { a[i] } else { a[:, 0] })"),
    refused(
        "varying_size_in_a_var_of_a_callback",
        "entry main(xs: [n]i64) -> [_]i64 { filter(xs, |x| { var v = 0..x; sum(v) > 3 }) }",
    ),
]

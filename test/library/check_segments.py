from itertools import groupby, pairwise

import numpy as np
from harness import Check, main, normal, rng


def cut(n, m):
    """`n` elements in `m` segments, of which some are empty."""
    return normal(n), np.sort(np.r_[0, rng.integers(0, n + 1, m - 1), n]) if m else np.zeros(1, int)


def folds(xs, offsets):
    parts, lengths = [xs[a:b] for a, b in pairwise(offsets)], np.diff(offsets)
    return (
        np.concatenate([[], *map(np.cumsum, parts)]),
        np.concatenate([[], *map(np.maximum.accumulate, parts)]),
        np.array([part.sum() for part in parts]),
        np.array([part.max(initial=-np.inf) for part in parts]),
        np.repeat(np.arange(len(parts)), lengths),
        offsets,
    )


def expanded(xs, counts):
    return np.repeat(xs, counts), np.array([x + k for x, count in zip(xs, counts, strict=True) for k in range(count)])


def runs(xs):
    groups = [(value, len(list(run))) for value, run in groupby(xs)]
    values, counts = np.unique(xs, return_counts=True)
    return [value for value, _ in groups], [length for _, length in groups], values, counts, values


main(
    "import segments;",
    [
        Check(
            "folds",
            "xs: [n]T, offsets: [m + 1]i32",
            "[n]T, [n]T, [m]T, [m]T, [n]i64, [m + 1]i64",
            """(segments.cumsum(xs, offsets), segments.scan(xs, segments.flags(offsets, n), -INF, max),
                segments.sum(xs, offsets), segments.reduce(xs, offsets, -INF, max),
                segments.ids(offsets, n), segments.offsets(segments.lengths(offsets)))""",
            folds,
            cut,
            [(0, 0), (0, 2), (1, 1), (9, 12), (3001, 40)],
        ),
        Check(
            "expansion",
            "xs: [m]T, counts: [k]i32",
            "[_]T, [_]T",
            "(segments.repeat(xs, counts), segments.expand(xs, counts, |x, k| x + T(k)))",
            expanded,
            lambda m: (normal(m), rng.integers(0, 4, m)),
            [0, 1, 300],
            refusals=[
                ((normal(1), np.array([-1])), "a count is negative"),
                ((normal(2), np.array([1])), "but 1 counts"),
            ],
            in_a_map=False,
        ),
        Check(
            "partition",
            "xs: [n]T",
            "[n]T, i64",
            "segments.partition(xs, |x| x < 0)",
            lambda xs: (np.r_[xs[xs < 0], xs[xs >= 0]], (xs < 0).sum()),
            lambda n: (normal(n),),
            [0, 1, 300],
        ),
        Check(
            "runs",
            "xs: [n]i32",
            "[_]i32, [_]i64, [_]i32, [_]i64, [_]i32",
            """let ((values, lengths), (distinct, counts)) = (segments.run_lengths(xs), segments.unique_counts(xs));
            (values, lengths, distinct, counts, segments.unique(xs))""",
            runs,
            lambda n: (rng.integers(-2, 3, n),),
            [0, 1, 300],
            in_a_map=False,
        ),
        Check(
            "distinct",
            "xs: [n]i32",
            "i64, i64",
            "(len(segments.unique(xs)), reduce(segments.run_lengths(xs).1, 0, max))",
            lambda xs: (len(set(xs)), max(runs(xs)[1], default=0)),
            lambda n: (rng.integers(-2, 3, n),),
            [0, 1, 30],
            alone=False,
        ),
    ],
)

"""Parallel operations and loops inside one another."""

import numpy as np

from .common import CUBE, I32, I64, LENGTH, SHORT, TABLE, THEN, affine, composed, exact, inputs, ints, reals
from .kinds import Case
from .parallel import binned, scattered

SORTED_ROWS = ((3, 5), (19, 131), (521, 1031))

ROW_OPERATIONS = """
entry main(a: [m, n]i32) -> ([m, n]i32, [m, n]i32, [m, n]i64, [m, n]i32, [m, 5]i64, [m, 5]i32, [m, 2]i64) {
    let results = map row in a {
        let order = argsort(row);
        let kept = filter(row, |x| x > 0);
        (
            cumsum(row - sum(row)),
            sort(row),
            order,
            scatter(row, order, reverse(row)),
            bincount(row, 5),
            reduce_by(row % 7, row, 5, -100, max),
            [len(kept), sum(map k in 0..len(kept) { k * i64(kept[k]) })],
        )
    };
    unzip(results)
}"""


def row_operations(name, shapes):
    def one(row):
        order, kept = np.argsort(row, kind="stable"), row[row > 0]
        return (
            np.cumsum(row - row.sum(), dtype=I32),
            row[order],
            order,
            scattered(row, order, row[::-1]),
            binned(row, np.ones_like(row), 5, 0, np.add),
            binned(row % 7, row, 5, -100, np.maximum),
            np.array([len(kept), np.arange(len(kept)) @ kept]),
        )

    def expect(a):
        results = [one(row) for row in [np.zeros(a.shape[1], I32), *a]]  # the first gives the shapes for no rows
        return tuple(np.stack(column)[1:] for column in zip(*results, strict=True))

    return exact(name, ROW_OPERATIONS, inputs(ints(shapes, -9, 10)), expect)


def edit_distances(words, target):
    row = np.tile(np.arange(len(target) + 1), (len(words), 1))
    for i in range(words.shape[1]):
        above, row[:, 0] = row.copy(), i + 1
        for j, letter in enumerate(target):
            replaced = above[:, j] + (words[:, i] != letter)
            row[:, j + 1] = np.minimum(np.minimum(row[:, j], above[:, j + 1]) + 1, replaced)
    return row[:, -1], row


def collatz(xs):
    steps, peak = np.zeros_like(xs), xs
    while (going := (xs != 1) & (steps < 50)).any():
        xs = np.where(going, np.where(xs % 2, 3 * xs + 1, xs // 2), xs)
        steps, peak = steps + going, np.maximum(peak, xs)
    return steps, peak


def tree(rng, scale):
    """The parent of each node, a little before it."""
    n = LENGTH[scale]
    return [np.maximum(np.arange(n) - rng.integers(1, 3 + n // 20, n), 0)]


def roots(parent):
    rounds = 0
    while (parent[parent] != parent).any():
        parent, rounds = parent[parent], rounds + 1
    return parent, rounds


def levels(neighbours):
    level, frontier, depth = np.full(len(neighbours), -1), np.array([0]), 0
    while len(frontier):
        level[frontier], depth = depth, depth + 1
        frontier = np.unique(neighbours[frontier])
        frontier = frontier[level[frontier] < 0]
    return level


def smoothed_rows(a):
    def one(row):
        for _ in range(row[0] % 4):
            row = np.cumsum(np.roll(row, 1) - row.max(), dtype=I32) % 101
        return row

    return np.stack([one(row) for row in a])


def many_consumers(a):
    e = np.exp(a.astype(float))
    rows, columns = e.sum(1), e.sum(0)
    scaled = e / (rows[:, None] + columns)
    return scaled, rows, columns, scaled.max(), e.T - rows


CASES = [
    row_operations("operations_on_each_row", SORTED_ROWS),
    row_operations("operations_on_few_long_rows", [(1, 9), (2, 2503), (3, 100_003)]),
    row_operations("operations_on_many_short_rows", [(9, 1), (1031, 3), (20_011, 3)]),
    row_operations("operations_on_no_rows", [(0, 5)] * 3),
    row_operations("operations_on_empty_rows", [(5, 0)] * 3),
    exact(
        "operand_order_inside_maps",
        THEN
        + """
        entry main(a: [l, m, n]u32, b: [l, m, n]u32) -> ([l, n, m]u32, [l]u32, [l, m]u32) {
            let totals = map i in 0..l, j in 0..m { reduce(zip(a[i, j], b[i, j]), (1, 0), then) };
            (
                map i in 0..l, k in 0..n { scan(zip(a[i, :, k], b[i, :, k]), (1, 0), then).1 },
                map row in totals { reduce(row, (1, 0), then).1 },
                map row in totals { scan(row, (1, 0), then).1 },
            )
        }""",
        affine(CUBE),
        lambda a, b: (
            composed(a, b, 1).swapaxes(1, 2),
            composed(a.reshape(len(a), -1), b.reshape(len(a), -1), 1)[:, -1],
            composed(a.reshape(len(a), -1), b.reshape(len(a), -1), 1).reshape(a.shape)[..., -1],
        ),
    ),
    exact(
        "updates_in_loops_in_a_map",
        """
        entry main(words: [m, w]u8, target: [t]u8) -> ([m]i64, [m, t + 1]i64) {
            let first = 0..t + 1;
            unzip(map word in words {
                var row = first;
                for i in 0..w {
                    var diagonal = row[0];
                    row[0] = i + 1;
                    for j in 0..t {
                        let best = min(min(row[j], row[j + 1]) + 1, diagonal + i64(word[i] != target[j]));
                        (diagonal, row[j + 1]) = (row[j + 1], best);
                    }
                }
                (row[t], row)
            })
        }""",
        inputs(ints([(4, 3), (521, 5), (5003, 37)], 0, 3, np.uint8), ints((4, 7, 67), 0, 3, np.uint8)),
        edit_distances,
    ),
    exact(
        "small_array_indexed_by_data",
        """
        entry main(a: [m, 5]i32) -> ([m, 5]i32, [m, 4]i32) {
            unzip(map row in a {
                var v = row;
                var counts = fill(0i32, 4);
                for x in row { counts[x % 4] += 1; }
                for i in 1..5 {
                    var j = i;
                    while j > 0 && v[j - 1] > v[j] { (v[j - 1], v[j]) = (v[j], v[j - 1]); j -= 1; }
                }
                (v, counts)
            })
        }""",
        inputs(ints([(n, 5) for n in SHORT])),
        lambda a: (np.sort(a), (a[..., None] % 4 == np.arange(4)).sum(1)),
    ),
    exact(
        "while_and_break_in_a_map",
        """
        entry main(xs: [n]i64) -> ([n]i64, [n]i64) {
            unzip(map start in xs {
                var (x, steps, peak) = (start, 0, start);
                while x != 1 {
                    if steps == 50 { break; }
                    x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 };
                    (steps, peak) = (steps + 1, max(peak, x));
                }
                (steps, peak)
            })
        }""",
        inputs(ints(SHORT, 1, 60, I64)),
        collatz,
    ),
    exact(
        "parallel_phases_in_a_loop_in_a_map",
        """
        entry main(a: [m, n]i32) -> [m, n]i32 {
            map start in a {
                var row = start;
                for _ in 0..start[0] % 4 {
                    let top = maximum(row);
                    row = map j in 0..n { wrapped(row, j - 1) - top };
                    row = cumsum(row) % 101;
                }
                row
            }
        }""",
        inputs(ints(TABLE)),
        smoothed_rows,
    ),
    exact(
        "parallel_branches_in_a_map",
        """
        entry main(a: [m, n]i32) -> [m, n]i32 {
            map row in a { if row[0] % 3 == 0 { sort(row) } else if sum(row) > 0 { cumsum(row) } else { reverse(row) } }
        }""",
        inputs(ints(SORTED_ROWS)),
        lambda a: np.where(a[:, :1] % 3 == 0, np.sort(a), np.where(a.sum(1)[:, None] > 0, a.cumsum(1), a[:, ::-1])),
    ),
    exact(
        "map_in_a_while",
        """
        entry main(start: [n]i64) -> ([n]i64, i64) {
            var (parent, rounds) = (start, 0);
            while any(parent[parent] != parent) {
                parent = map p in parent { parent[p] };
                rounds += 1;
            }
            (parent, rounds)
        }""",
        tree,
        roots,
    ),
    exact(
        "frontier_of_changing_size",
        """
        entry main(neighbours: [n, 2]i64) -> [n]i64 {
            var (level, depth) = (fill(-1, n), 0);
            var frontier: [_]i64 = [0];
            while len(frontier) > 0 {
                level = scatter(level, frontier, fill(depth, len(frontier)));
                let seen = bincount(flatten(neighbours[frontier]), n);
                frontier = filter(0..n, |v| seen[v] > 0 && level[v] < 0);
                depth += 1;
            }
            level
        }""",
        lambda rng, scale: [rng.integers(0, SHORT[scale], (SHORT[scale], 2))],
        levels,
    ),
    Case(
        "one_value_with_many_consumers",
        """
        entry main(a: [m, n]f32) -> ([m, n]f32, [m]f32, [n]f32, f32, [n, m]f32) {
            let e = exp(a);
            let (rows, columns) = (sum(e, 1), sum(e, 0));
            let scaled = map i in 0..m, j in 0..n { e[i, j] / (rows[i] + columns[j]) };
            (scaled, rows, columns, maximum(scaled), transpose(e) - rows)
        }""",
        inputs(reals(TABLE)),
        many_consumers,
        rtol=1e-5,
    ),
]

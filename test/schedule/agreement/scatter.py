import numpy as np
from harness import Program, around, numbers, places, random

program = Program(
    """
entry counts(keys: [n]i32, bins: i64) -> [bins]i64 { bincount(keys, bins) }
entry sums(keys: [n]i64, x: [n]f32, bins: i64) -> [bins]f32 { sum_by(keys, x, bins) }
entry rows(keys: [n]u8, x: [n, d]i64, bins: i64) -> [bins, d]i64 { sum_by(keys, x, bins) }
entry narrow(keys: [m, n]i32, x: [m, n]u8, bins: i64) -> [bins]u8 { reduce_by(keys, x, bins, 0, max) }
entry locked(keys: [n]i32, x: [n]i16, bins: i64) -> ([bins]i16, [bins]i64) {
    let least = |a, b| if a.0 < b.0 || (a.0 == b.0 && a.1 < b.1) { a } else { b };
    unzip(reduce_by(keys, zip(x, 0..n), bins, (32767, n), least))
}
entry gathered(keys: [m]i32, at: [n]i32) -> [4]i64 { bincount(keys[at], 4) }
entry swapped(keys: [n]i32) -> [4]i32 { reduce_by(keys, 1i32, 4, 0, |a, b| { assert(a + b < 90, "too much"); a + b }) }
entry guarded(keys: [n]i32) -> [4]i32 {
    reduce_by(keys, (1i32, 1i32), 4, (0, 0), |a, b| { assert(a.0 + b.1 < 90, "too much"); (a.0 + b.1, a.1 + b.0) }).0
}
""",
    forms=["tables", "atomics"],
)


def by_key(operator, keys, values, bins):
    totals = np.zeros((bins, *values.shape[keys.ndim :]), values.dtype)
    inside = (keys >= 0) & (keys < bins)
    operator.at(totals, keys[inside], values[inside])
    return totals


def key_patterns(n, bins):
    """Even, with some outside; skewed; in runs; and all equal."""
    even = random.integers(-1, bins + 1, n)
    return [even, random.geometric(0.6, n) - 1, np.sort(even), np.full(n, bins - 1)]


def count_and_sum(keys, bins):
    x = numbers(np.float32, len(keys))
    program.agrees("counts", [keys, bins], by_key(np.add, keys, np.ones_like(keys), bins))
    program.agrees("sums", [keys, x, bins], by_key(np.add, keys, x, bins))


for n in around(2048, 8192):
    count_and_sum(key_patterns(n, 7)[0], 7)
for keys in key_patterns(9000, 100):
    count_and_sum(keys, 100)
for bins in (0, 1, 256, 257, 4096, 4097, 8192, 8193):  # where a table's copies halve, and where it no longer fits
    count_and_sum(np.append(key_patterns(500, bins)[0], bins - 1), bins)

for n, d in [(0, 3), (5, 0), (700, 3), (9, 700)]:
    keys, x = places(6, n), numbers(np.int64, n, d)
    program.agrees("rows", [keys, x, 5], by_key(np.add, keys, x, 5))

for keys in key_patterns(1100, 5):
    x = numbers(np.uint8, 11, 100)
    program.agrees("narrow", [keys.reshape(11, 100), x, 5], by_key(np.maximum, keys, x.ravel(), 5))
    x = numbers(np.int16, 1100) // 4096
    best = [min(zip(x[keys == b], np.flatnonzero(keys == b), strict=True), default=(32767, 1100)) for b in range(5)]
    program.agrees("locked", [keys, x, 5], tuple(np.transpose(best)))

program.launches("counts", [keys, 5], "tables", "map", "bins")
program.launches("counts", [keys, 5], "atomics", "map", "scatter")
program.fails("gathered", [places(4, 9), places(9, 9000, wrong=5000)])
program.fails("swapped", [places(4, 1000)], "too much")
program.fails("guarded", [places(4, 1000)], "too much")

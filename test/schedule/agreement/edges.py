import numpy as np
from harness import Program, numbers

program = Program(
    """
entry windows(x: [h, w]i32, weights: [k]i32, from: i64) -> ([h, w]i32, [h, w]i32) {
    let under = |edge| map i in 0..h, j in 0..w { sum(map t in 0..k { weights[t] * edge(x, i - 1, j + t + from) }) };
    (under(clamped), under(wrapped))
}
entry votes(x: [n]bool, y: [n]u8) -> [n]i64 {
    map i in 0..n { count(map d in -2..3 { wrapped(x, i + d) }) + i64(y[i]) }
}
"""
)

# Vectors at either edge and between them, rows shorter than one, and windows that lie wholly outside.
for w, start in [(1, -1), (15, -2), (64, 0), (131, -3), (131, -200), (131, 70)]:
    x, weights = numbers(np.int32, 3, w), numbers(np.int32, 5)
    rows, columns = np.arange(3) - 1, np.arange(w)[:, None] + np.arange(5) + start
    expected = tuple(x.take(rows, 0, mode=mode).take(columns, 1, mode=mode) @ weights for mode in ("clip", "wrap"))
    program.agrees("windows", [x, weights, start], expected)

x, y = numbers(np.uint8, 300) > 60, numbers(np.uint8, 300) | 248
program.agrees("votes", [x, y], sum(np.roll(x, d).astype(np.int64) for d in range(-2, 3)) + y)

import numpy as np
from harness import Program, numbers, places

program = Program(
    """
entry steps(x: [m, n]i32) -> [m, n]i32 { map row in x { let c = cumsum(row); reverse(c) - sum(c) } }
entry turns(x: [m, n]i64, k: i64) -> [m, n]i64 {
    map row in x { var v = row; for t in 0..k { v = reverse(v) * 3 + t; } v }
}
entry sorted(x: [m, n]u8) -> [m, n]u8 { map row in x { sort(row) } }
entry counted(x: [m, n]i32) -> [m, 50]i64 { map row in x { bincount(row, 50) } }
entry gathered(x: [k]i32, at: [m, n]i32) -> [m]i32 { map row in at { sum(cumsum(x[row])) } }
""",
    forms=["phases sequence", "whole"],
)

for m, n in [(0, 5), (5, 0), (1, 1), (3, 257), (129, 3)]:
    x = numbers(np.int32, m, n)
    c = x.cumsum(1, np.int32)
    program.agrees("steps", [x], c[:, ::-1] - c.sum(1, np.int32, keepdims=True))
    x = numbers(np.int64, m, n)
    program.agrees("turns", [x, 0], x)
    program.agrees("turns", [x, 3], x[:, ::-1] * 27 + 5)

for m, n in [(0, 5), (5, 0), (1, 1), (3, 400), (9, 3)]:
    x = numbers(np.uint8, m, n)
    program.agrees("sorted", [x], np.sort(x, 1))
    x = places(50, m, n)
    program.agrees("counted", [x], (x[:, :, None] == np.arange(50)).sum(1))

program.launches("steps", [x], "phases sequence", "scan", "rows", "map")
program.launches("sorted", [x], "phases sequence", "digits", "sort", "scatter")
program.launches("sorted", [x], "whole", "map")
program.fails("gathered", [numbers(np.int32, 9), places(9, 5, 300, wrong=700)])

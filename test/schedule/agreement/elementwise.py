import numpy as np
from harness import Program, around, numbers, places, random

program = Program("""
entry mixed(x: [n]f32, y: [n]i64) -> ([n]f32, [n]i64) { (2 * x + 1, y * 3 + i64(x)) }
entry narrow(x: [n]u8) -> ([n]u8, [n]bool) { (x * 3, x > 100) }
entry unaligned(x: [n + 3]f32) -> [n]f32 { x[1:n + 1] - x[3:] }
entry vectors(x: [n]i16) -> [n, 3]i16 { map v in x { [v, v + 1, v * v] } }
entry outer(x: [m]i32, y: [n]i32) -> [m, n]i32 { map a in x, b in y { a - b } }
entry gather(x: [m]f32, at: [n]i32) -> [n]f32 { x[at] }
entry place(into: [m]i64, keys: [n]i32, values: [n]i64) -> [m]i64 { scatter(into, keys, values) }
""")

for n in around(256, 1024, 2048):
    x, y = numbers(np.float32, n + 3), numbers(np.int64, n)
    program.agrees("mixed", [x[:n], y], (2 * x[:n] + 1, y * 3 + x[:n].astype(np.int64)))
    program.agrees("unaligned", [x], x[1 : n + 1] - x[3:])
    at = places(n + 3, n)
    program.agrees("gather", [x, at], x[at])
    keys, into = random.permutation(n + 9)[:n].astype(np.int32) - 2, numbers(np.int64, n + 2)
    wanted, inside = into.copy(), (keys >= 0) & (keys < n + 2)
    wanted[keys[inside]] = y[inside]
    program.agrees("place", [into, keys, y], wanted)

for n in around(2048, 4096):
    x, v = numbers(np.uint8, n), numbers(np.int16, n)
    program.agrees("narrow", [x], (x * 3, x > 100))
    program.agrees("vectors", [v], np.stack([v, v + 1, v * v], 1))

for m, n in [(0, 5), (5, 0), (1, 1025), (1025, 1), (32, 32), (67, 31)]:
    x, y = numbers(np.int32, m), numbers(np.int32, n)
    program.agrees("outer", [x, y], x[:, None] - y)

for wrong in (0, 1023, 1500):
    program.fails("gather", [numbers(np.float32, 9), places(9, 1501, wrong=wrong)])

import numpy as np
from harness import Program, around, numbers, places

program = Program("""
entry above(x: [n]f32, least: f32) -> [_]f32 { filter(x, |v| v > least) }
entry pairs(a: [n]u8, b: [n]i64) -> ([_]u8, [_]i64) { unzip(filter(zip(a, b), |(u, v)| i64(u) % 3 == v % 3)) }
entry rows(x: [m, n]i16) -> [_, n]i16 { filter(x, |row| sum(i32(row)) > 0) }
entry gathered(x: [m]i64, at: [n]i32) -> i64 { sum(filter(x[at], |v| v > 0)) }
""")

for n in around(32, 256, 8192) + [2 * 8192 + 300]:
    x = numbers(np.float32, n)
    for least in (-10, 0, 8, 9) if n > 8192 else (0,):  # all, half, few and none
        program.agrees("above", [x, np.float32(least)], x[x > least])

for n in around(2048):
    a, b = numbers(np.uint8, n), numbers(np.int64, n)
    program.agrees("pairs", [a, b], (a[a % 3 == b % 3], b[a % 3 == b % 3]))

for m, n in [(0, 3), (3, 0), (700, 5), (5, 700)]:
    x = numbers(np.int16, m, n)
    program.agrees("rows", [x], x[x.sum(1) > 0])

for wrong in (0, 5000, 8999):
    program.fails("gathered", [numbers(np.int64, 9), places(9, 9000, wrong=wrong)])

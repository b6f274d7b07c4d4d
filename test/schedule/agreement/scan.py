import numpy as np
from harness import COMPOSE, Program, affine_maps, around, composed, numbers, places

program = Program(
    COMPOSE
    + """
entry sums(x: [n]i32) -> [n]i32 { cumsum(x) }
entry ordered(a: [n]u64, b: [n]u64) -> ([n]u64, [n]u64) { unzip(scan(zip(a, b), (1, 0), compose)) }
entry narrow(a: [n]u8, b: [n]u8) -> [n]u8 { scan(zip(a, b), (1, 0), compose).1 }
entry wide(x: [n, 12]f64) -> [n, 12]f64 { scan(x, fill(0, 12), |a, b| a + b) }
entry gathered(x: [m]i64, at: [n]i32) -> [n]i64 { cumsum(x[at]) }
entry guarded(x: [n]i64) -> [n]i64 { scan(x, 0, |a, b| { assert(a + b < 5000, "too much"); a + b }) }
"""
)

for n in around(32, 256, 8192) + [2 * 8192 + 300]:
    x = numbers(np.int32, n)
    program.agrees("sums", [x], x.cumsum(dtype=np.int32))

# 4096 - 1 elements make more small tiles than there are resident blocks, and 40 whole ones more than a warp sees.
for n in around(2048, 4096):
    a, b = affine_maps(np.uint64, n)
    program.agrees("ordered", [a, b], composed(a, b))
    program.agrees("narrow", [a.astype(np.uint8), b.astype(np.uint8)], composed(a, b)[1].astype(np.uint8))
a, b = affine_maps(np.uint64, 40 * 2048 + 1)
program.agrees("ordered", [a, b], composed(a, b))

for n in around(256) + [1000]:
    x = numbers(np.float64, n, 12)
    program.agrees("wide", [x], x.cumsum(0))

for wrong in (0, 5000, 8999):
    program.fails("gathered", [numbers(np.int64, 9), places(9, 9000, wrong=wrong)])
for value in (1, 20, 3000):  # so that it fails in the look-back, between warps, and within a thread
    program.fails("guarded", [np.full(9000, value, np.int64)], "too much")

import numpy as np
from harness import COMPOSE, NATURAL, Program, affine_maps, around, composition, numbers, places

program = Program(
    COMPOSE
    + """
entry moments(x: [n]f32) -> (f32, f32, i64) { (sum(x), maximum(x), argmin(x)) }
entry total(x: [n]f32) -> f32 { sum(x) }
entry ordered(a: [n]u32, b: [n]u32) -> (u32, u32) { reduce(zip(a, b), (1, 0), compose) }
entry mixed(a: [n]u64, b: [n]u64) -> (u64, u8) {
    (reduce(zip(a, b), (1, 0), compose).1, reduce(zip(u8(a), u8(b)), (1, 0), compose).1)
}
entry narrow(x: [n]u8) -> (u8, bool) { (reduce(x, 0, |a, b| a ^ b), any(x == 7)) }
entry strided(x: [m, n]i64) -> i64 { sum(transpose(x)[1:]) }
entry gathered(x: [m]i64, at: [n]i32) -> i64 { sum(x[at]) }
entry guarded(x: [n]i32) -> i32 { reduce(x, 0, |a, b| { assert(a + b < 5000, "too much"); a + b }) }
"""
)

for n in around(32, 256, 1024, 2048) + [6000]:
    x = numbers(np.float32, n)
    program.agrees("total", [x], x.sum())
    program.agrees("moments", [x], (x.sum(), x.max(initial=-np.inf), x.argmin() if n else -1))
    a, b = affine_maps(np.uint32, n)
    program.agrees("ordered", [a, b], composition(a, b))

for n in around(512):
    a, b = affine_maps(np.uint64, n)
    program.agrees("mixed", [a, b], (composition(a, b)[1], composition(a, b)[1].astype(np.uint8)))

for n in around(8192):
    x = numbers(np.uint8, n)
    program.agrees("narrow", [x], (np.bitwise_xor.reduce(x), (x == 7).any()))

# More partial results than the block that finishes has threads.
a, b = affine_maps(np.uint32, 270_000)
program.agrees("ordered", [a, b], composition(a, b))
program.launches("ordered", [a[:5000], b[:5000]], NATURAL, "reduce", "finish")

for m, n in [(0, 1), (5, 1), (700, 4), (3, 700)]:
    x = numbers(np.int64, m, n)
    program.agrees("strided", [x], x[:, 1:].sum())

for wrong in (0, 2500, 4999):
    program.fails("gathered", [numbers(np.int64, 9), places(9, 5000, wrong=wrong)])
for value in (1, 20, 3000):  # so that it fails between blocks, between warps, and within a thread
    program.fails("guarded", [np.full(6000, value, np.int32)], "too much")

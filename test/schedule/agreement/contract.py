import numpy as np
from harness import COMPOSE, Program, composition, numbers

TILES = ["tiles whole large-tile", "tiles whole medium-tile", "tiles whole small-tile"]
program = Program(
    COMPOSE
    + """
entry product(a: [m, k]f32, b: [k, n]f32) -> [m, n]f32 { matmul(a, b) }
entry dense(x: [m, k]f64, w: [n, k]f64, bias: [n]f64) -> [m, n]f64 { max(matmul(2 * x, transpose(w)) + bias, 0) }
entry batched(a: [l, k, m]i32, b: [l, k, n]i32) -> [m, l, n]i32 {
    map i in 0..m, h in 0..l, j in 0..n { minimum(a[h, :, i] + b[h, :, j] - a[h, 0, i] * i32(j)) }
}
entry ordered(a: [m, k]u8, b: [k, n]u8) -> [m, n]u8 {
    map i in 0..m, j in 0..n { reduce(zip(a[i] | 1, a[i] ^ b[:, j]), (1, 0), compose).1 }
}
""",
    forms=TILES[1:],
)

# Around the sides of each tile, and no slab, one, and several with a short one after them.
for m, k, n in [(0, 3, 5), (5, 3, 0), (3, 0, 5), (1, 1, 1), (31, 7, 63), (32, 8, 64), (33, 33, 65), (65, 17, 129)]:
    a, b = numbers(np.float32, m, k), numbers(np.float32, k, n)
    program.agrees("product", [a, b], a @ b, forms=TILES)
for m, k, n in [(255, 9, 127), (256, 16, 128), (257, 8, 3)]:
    a, b = numbers(np.float32, m, k), numbers(np.float32, k, n)
    program.agrees("product", [a, b], a @ b, forms=TILES[:1])
for k in (0, 255, 256, 257, 800):
    a, b = numbers(np.float32, 5, k), numbers(np.float32, k, 3)
    program.agrees("product", [a, b], a @ b, forms=["tiles parts small-tile", "thin"])
program.launches("product", [a, b], "tiles parts small-tile", "contract", "rows")

for m, k, n in [(1, 1, 1), (33, 19, 65), (65, 8, 129)]:
    x, w, bias = numbers(np.float64, m, k), numbers(np.float64, n, k), numbers(np.float64, n)
    program.agrees("dense", [x, w, bias], np.maximum(2 * x @ w.T + bias, 0))

    a, b = numbers(np.int32, 2, k, m), numbers(np.int32, 2, k, n)
    terms = a[:, :, :, None] + b[:, :, None, :] - a[:, :1, :, None] * np.arange(n, dtype=np.int32)
    program.agrees("batched", [a, b], terms.min(1).swapaxes(0, 1))

    a, b = numbers(np.uint8, m, k), numbers(np.uint8, k, n)
    offsets = a[:, :, None] ^ b
    program.agrees("ordered", [a, b], composition(np.broadcast_to(a[:, :, None] | 1, offsets.shape), offsets, 1)[1])
program.launches("dense", [x, w, bias], TILES[1], "contract")
program.launches("ordered", [a, b], TILES[2], "contract")

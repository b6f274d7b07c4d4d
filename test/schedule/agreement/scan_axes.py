import numpy as np
from harness import COMPOSE, Program, affine_maps, composed, numbers, places

program = Program(
    COMPOSE
    + """
entry rows(a: [m, n]u32, b: [m, n]u32) -> [m, n]u32 { map i in 0..m { scan(zip(a[i], b[i]), (1, 0), compose).1 } }
entry columns(x: [m, n]f32) -> [m, n]f32 { cumsum(x, 0) }
entry middle(a: [l, m, n]u32, b: [l, m, n]u32) -> [l, m, n]u32 {
    scan(map i in 0..l, j in 0..m, k in 0..n { (a[i, j, k], b[i, j, k]) }, (1, 0), compose, 1).1
}
entry gathered(x: [k]i64, at: [m, n]i32) -> [m, n]i64 { cumsum(x[at], 0) }
""",
    forms=["lines", "look-back"],
)

for m, n in [(0, 3), (3, 0), (1, 1), (2, 2049), (2049, 2), (15, 127), (16, 128), (17, 129), (64, 65)]:
    a, b = affine_maps(np.uint32, m, n)
    program.agrees("rows", [a, b], composed(a, b)[1], forms=["look-back"])
    x = numbers(np.float32, m, n)
    program.agrees("columns", [x], x.cumsum(0))

for shape in [(0, 2, 2), (2, 0, 2), (2, 2, 0), (3, 50, 17), (1, 300, 1)]:
    a, b = affine_maps(np.uint32, *shape)
    program.agrees("middle", [a, b], composed(a, b, 1)[1])

program.launches("columns", [x], "lines", "lines")
program.launches("columns", [x], "look-back", "scan")
program.fails("gathered", [numbers(np.int64, 9), places(9, 50, 100, wrong=2345)])

import numpy as np
from harness import COMPOSE, Program, affine_maps, composition, numbers, places, random

program = Program(
    COMPOSE
    + """
entry sparse(start: [m + 1]i32, at: [n]i32, x: [k]f32) -> [m]f32 {
    map i in 0..m { sum(map j in start[i]..start[i + 1] { x[at[j]] }) }
}
entry ordered(start: [m + 1]i64, a: [n]u32, b: [n]u32) -> [m]u32 {
    map i in 0..m { reduce(zip(a, b)[start[i]:start[i + 1]], (1, 0), compose).1 }
}
entry steered(x: [k]i64, at: [m, n]i32) -> [m]i64 {
    map row in at { sum(map j in 0..minimum(x[row]) { j * j % 7 }) }
}
""",
    forms=["narrow-teams", "whole"],
)

# A row of more than 64 elements is left to the whole warp.
EDGES = [0, 1, 3, 4, 5, 15, 16, 17, 63, 64, 65, 127, 128, 129, 1025]
for lengths in ([], [0], [1], EDGES, [70] * 9, random.permutation(EDGES * 4 + [2] * 5), random.geometric(0.1, 64)):
    start = np.cumsum([0, *lengths])
    rows = [slice(start[i], start[i + 1]) for i in range(len(lengths))]
    at, x = places(9, start[-1]), numbers(np.float32, 9)
    program.agrees("sparse", [start, at, x], [x[at[row]].sum() for row in rows])
    a, b = affine_maps(np.uint32, start[-1])
    program.agrees("ordered", [start, a, b], [composition(a[row], b[row])[1] for row in rows])

start = np.cumsum([0, 5, 200, 7])
for wrong in (2, 150):
    program.fails("sparse", [start, places(9, 212, wrong=wrong), x])
program.fails("sparse", [[0, 5, 77777, 77778], places(9, 212), x], "is out of bounds for size 212")
program.fails("ordered", [[0, 5, 2, 9], a, b], "5:2")

# With all its elements failed, the minimum would be the highest i64, and the sum after it endless.
program.fails("steered", [np.arange(9), np.full((3, 40), 77777)])

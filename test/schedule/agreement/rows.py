import numpy as np
from harness import COMPOSE, Program, affine_maps, composition, numbers, places

program = Program(
    COMPOSE
    + """
entry rows(x: [m, n]f32) -> [m]f32 { sum(x, 1) }
entry columns(x: [m, n]i64) -> ([n]i64, [n]i64) { (sum(x, 0), argmax(x, 0)) }
entry ordered(a: [m, n]u8, b: [m, n]u8) -> [m]u8 { map i in 0..m { reduce(zip(a[i], b[i]), (1, 0), compose).1 } }
entry gathered(x: [k]i64, at: [m, n]i32) -> [m]i64 { map row in at { sum(x[row]) } }
""",
    forms=["parts", "whole", "whole narrow-teams"],
)

# Teams of each width, a last block that is not full, and one, two and three parts.
LENGTHS = [(5, n) for n in (0, 1, 2, 16, 17, 33, 129, 257, 1023, 1025)] + [(2, n) for n in (2047, 2048, 2049, 4097)]
for m, n in [(0, 5), (1, 1), (255, 3), (257, 3), (33, 70), *LENGTHS]:
    x = numbers(np.float32, m, n)
    program.agrees("rows", [x], x.sum(1))
    a, b = affine_maps(np.uint8, m, n)
    program.agrees("ordered", [a, b], composition(a, b)[1])

for m, n in [(0, 5), (5, 0), (1, 1), (15, 127), (16, 128), (17, 129), (1000, 3), (34000, 2)]:
    x = numbers(np.int64, m, n)
    program.agrees("columns", [x], (x.sum(0), x.argmax(0) if m else np.full(n, -1)), forms=["parts", "whole"])

x = numbers(np.float32, 2, 5000)
program.launches("rows", [x], "parts", "parts", "rows")
program.launches("rows", [x], "whole", "rows")
for m, n in [(300, 3), (3, 3000)]:
    program.fails("gathered", [numbers(np.int64, 9), places(9, m, n, wrong=m * n // 2)])

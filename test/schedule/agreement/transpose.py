import numpy as np
from harness import Program, numbers

program = Program(
    """
entry plain(x: [m, n]f32) -> [n, m]f32 { transpose(x) }
entry narrow(x: [m, n]u8) -> [n, m]u8 { reverse(transpose(x)) }
entry mixed(x: [m, n]i64, y: [m, n]i16, z: [n, m]i64) -> [n, m]i64 { transpose(x) * z + i64(transpose(y)) }
entry batch(x: [l, m, n]i32) -> [n, m, l]i32 { map k in 0..n, j in 0..m, i in 0..l { x[i, j, k] } }
""",
    forms=["tiles", "thin"],
)

for m, n in [(0, 5), (5, 0), (1, 1), (1, 130), (130, 1), (31, 33), (32, 32), (63, 65), (64, 64), (129, 65)]:
    x = numbers(np.float32, m, n)
    program.agrees("plain", [x], x.T)
    x = numbers(np.uint8, m, n)
    program.agrees("narrow", [x], x.T[::-1])
    x, y, z = numbers(np.int64, m, n), numbers(np.int16, m, n), numbers(np.int64, n, m)
    program.agrees("mixed", [x, y, z], x.T * z + y.T)

for shape in [(2, 0, 2), (65, 3, 66), (3, 65, 2)]:
    x = numbers(np.int32, *shape)
    program.agrees("batch", [x], x.T)

program.launches("batch", [x], "tiles", "transpose")
program.launches("batch", [x], "thin", "map")

import numpy as np
from harness import Program, numbers
from numpy.lib.stride_tricks import sliding_window_view

program = Program(
    """
entry nearest(points: [n, d]f32, centres: [k, d]f32) -> ([n]i64, [n]f32) {
    unzip(map p in points {
        let distances = map c in centres { sum((p - c) ** 2) };
        (argmin(distances), sum(distances) + p[0])
    })
}
entry closest(points: [n, d]f32, centres: [k, d]f32) -> [n]i64 {
    map p in points { argmin(map c in centres { sum((p - c) ** 2) }) }
}
entry layer(x: [b, c, h, w]f32, f: [o, c, kh, kw]f32) -> [b, o, _, _]f32 {
    map n in 0..b, q in 0..o, i in 0..h - kh + 1, j in 0..w - kw + 1 { sum(x[n, :, i:i + kh, j:j + kw] * f[q]) }
}
entry same(x: [h, w, c]f32, f: [o, 3, 3, c]f32) -> [h, w, o]f32 {
    map i in 0..h, j in 0..w, q in 0..o {
        sum(map di in 0..3, dj in 0..3, k in 0..c { padded(x, i + di - 1, j + dj - 1, k, 0) * f[q, di, dj, k] })
    }
}
""",
    forms=["tiles whole medium-tile", "tiles whole small-tile"],
)

# Small whole numbers give many ties, of which the first must win.
for n, k, d in [(0, 3, 2), (3, 0, 2), (1, 1, 1), (31, 63, 3), (33, 65, 8), (64, 128, 2), (65, 129, 9), (5, 257, 1)]:
    points, centres = numbers(np.float32, n, d), numbers(np.float32, k, d)
    distances = ((points[:, None] - centres) ** 2).sum(2)
    first = distances.argmin(1) if k else np.full(n, -1)
    program.agrees("closest", [points, centres], first)
    if n > 30:
        program.agrees("nearest", [points, centres], (first, distances.sum(1) + points[:, 0]))
program.launches("closest", [points, centres], "tiles medium-tile", "contract")

for shape, filters in [((1, 1, 1, 1), (1, 1, 1, 1)), ((2, 3, 9, 11), (33, 3, 2, 3))]:
    x, f = numbers(np.float32, *shape), numbers(np.float32, *filters)
    windows = sliding_window_view(x, filters[2:], (2, 3))
    program.agrees("layer", [x, f], np.einsum("nchwij,ocij->nohw", windows, f))
program.launches("layer", [x, f], "tiles whole", "contract")

x, f = numbers(np.float32, 7, 10, 3), numbers(np.float32, 5, 3, 3, 3)
windows = sliding_window_view(np.pad(x, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
program.agrees("same", [x, f], np.einsum("hwcij,oijc->hwo", windows, f))
program.launches("same", [x, f], "tiles whole", "contract")

import numpy as np
from harness import COMPOSE, Program, composition, numbers
from numpy.lib.stride_tricks import sliding_window_view

program = Program(
    COMPOSE
    + """
entry pulls(here: [n, 2]f32, there: [m, 2]f32) -> [n, 2]f32 { map p in here { sum(map q in there { abs(q - p) }, 0) } }
entry ordered(x: [n]u32, y: [m]u32) -> [n]u32 {
    map i in 0..n { reduce(map j in 0..m { (y[j] | 1, x[i] * y[j] + u32(j)) }, (1, 0), compose).1 }
}
entry correlate(x: [n]f32, taps: [t]f32) -> [_]f32 { map i in 0..n - t + 1 { dot(x[i:i + t], taps) } }
entry convolve(x: [b, n]f64, taps: [t]f64) -> [b, n]f64 {
    map row in x, i in 0..n { sum(map k in 0..t { padded(row, i - k, 0) * taps[k] }) + row[i] }
}
""",
    forms=["tiles whole"],
)

for n, m in [(0, 3), (3, 0), (1, 1), (127, 7), (129, 8), (511, 9), (513, 33), (5, 255), (5, 256), (5, 257), (2, 600)]:
    here, there = numbers(np.float32, n, 2), numbers(np.float32, m, 2)
    program.agrees("pulls", [here, there], abs(there - here[:, None]).sum(1), forms=["tiles whole", "tiles parts"])
    x, y = numbers(np.uint32, n), numbers(np.uint32, m)
    offsets = x[:, None] * y + np.arange(m, dtype=np.uint32)
    expected = composition(np.broadcast_to(y | 1, offsets.shape), offsets)[1]
    program.agrees("ordered", [x, y], expected, forms=["tiles whole", "tiles parts"])
program.launches("pulls", [here, there], "tiles parts", "pairs", "rows")

for outputs, t in [(0, 4), (1, 1), (9, 0), (2559, 15), (2560, 16), (2561, 17), (40, 127), (40, 128), (2600, 129)]:
    x, taps = numbers(np.float32, outputs + t - 1), numbers(np.float32, t)
    expected = sliding_window_view(x, t) @ taps if outputs else np.zeros(0)
    program.agrees("correlate", [x, taps], expected)
program.launches("correlate", [x, taps], "tiles whole", "window")

# A tap that is missing is skipped: were it zero, this infinity would spread as NaN.
x, taps = np.ones(40, np.float32), np.ones(3, np.float32)
x[20] = np.inf
program.agrees("correlate", [x, taps], sliding_window_view(x, 3).sum(1))

for n, t in [(1, 1), (511, 3), (512, 4), (513, 5), (600, 129), (40, 600)]:
    x, taps = numbers(np.float64, 2, n), numbers(np.float64, t)
    expected = np.stack([np.convolve(row, taps)[:n] + row for row in x])
    program.agrees("convolve", [x, taps], expected, forms=["tiles whole", "tiles parts"])
program.launches("convolve", [x, taps], "tiles whole", "window")

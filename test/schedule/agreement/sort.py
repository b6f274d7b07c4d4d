import numpy as np
from harness import NATURAL, Program, around, numbers, places, random

program = Program("""
entry floats(x: [n]f32) -> [n]f32 { sort(x) }
entry wide(x: [n]f64) -> [n]i64 { argsort(x) }
entry order(x: [n]i8) -> [n]i64 { argsort(x) }
entry pairs(a: [n]bool, b: [n]i64) -> ([n]bool, [n]i64) { unzip(sort(zip(a, b))) }
entry gathered(a: [n]u8, x: [m]u8, at: [n]i32) -> [n]u8 { sort(zip(a, x[at])).0 }
""")

for n in [0, 1, 33, 385, 7679, 7680, 7681]:
    x = random.standard_normal(n, np.float32)
    x[::7] = random.choice([np.nan, -np.inf, np.inf, 0], len(x[::7]))
    program.agrees("floats", [x], np.sort(x))
program.launches("floats", [x[:9]], NATURAL, "digits", "sort")

# Wide keys that are spread out, that tie in pairs in their highest bits, and that nearly all do.
spread = random.standard_normal(1500)
for x in (spread, np.repeat(spread, 2) + 1e-14 * numbers(np.float64, 3000), np.append(1 + 1e-15 * spread, [0, 9e9])):
    program.agrees("wide", [x], np.argsort(x, kind="stable"))

# Equal keys show whether the sort is stable. The last tile is padded with the highest digit.
for n in around(2304) + [17000]:
    for x in (numbers(np.int8, n), random.choice(np.int8([-128, 127]), n)):
        program.agrees("order", [x], np.argsort(x, kind="stable"))

for n in (0, 1, 2305):
    a, b = numbers(np.int8, n) > 0, numbers(np.int64, n)
    order = np.lexsort((b, a))
    program.agrees("pairs", [a, b], (a[order], b[order]))

# Passes are left out where all keys share a digit: none, some in the middle, the first, or all.
for mask in (-1, 0xFF, 0xFFFF, 0xFF00FF00, 0x7F << 56, 0):
    a, b = np.ones(2305, bool), numbers(np.int64, 2305) & mask
    program.agrees("pairs", [a, b], (a, np.sort(b)))

# The passes must move what was counted, and not the highest digits that lie in the argument.
a = np.full(3000, 255, np.uint8)
a[0] = 254
for wrong in (0, 2999):
    program.fails("gathered", [a, numbers(np.uint8, 9), places(9, 3000, wrong=wrong)])

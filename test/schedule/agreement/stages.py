import numpy as np
from harness import NATURAL, Program, numbers, places

program = Program(
    """
entry turns(x: [m, n]i64, k: i64) -> ([m, n]i64, [m]i64) {
    unzip(map row in x {
        var (v, total) = (row, 0);
        for t in 0..k {
            total += sum(v);
            v = reverse(v) * 3 + total + t;
        }
        (v, total)
    })
}
entry traded(x: [m, n]i32, y: [m, n]u8, k: i64) -> ([m, n]i32, [m, n]i32, [m, n]u8) {
    unzip(map i in 0..m {
        var (a, b, c) = (x[i], x[i] + 1, y[i]);
        for t in 0..k {
            if t % 2 == 0 {
                (a, b) = (b, a);
            } else {
                (a, c) = (a + reverse(b), reverse(c) + u8(a));
            }
            b[t % n] = a[n - 1];
        }
        (a, b, c)
    })
}
entry butterflies(x: [m, 96]i32, k: i64) -> [m, 96]i32 {
    map row in x {
        var v = row;
        for _ in 0..k {
            v = flatten(map j in 0..48 { [v[j] + v[j + 48], v[j] - 3 * v[j + 48]] });
        }
        v
    }
}
entry chased(x: [m, n]i32, k: i64) -> [m, n]i32 {
    map row in x {
        var v = row;
        for _ in 0..k {
            v = v[v];
        }
        v
    }
}
""",
    forms=[NATURAL],
)


def turns(v, k):
    total = np.zeros(len(v), np.int64)
    for t in range(k):
        total = total + v.sum(1)
        v = v[:, ::-1] * 3 + total[:, None] + t
    return v, total


def traded(a, c, k):
    a, b = a.copy(), a + 1
    for t in range(k):
        if t % 2 == 0:
            a, b = b, a
        else:
            a, c = a + b[:, ::-1], c[:, ::-1] + a.astype(np.uint8)
        b[:, t % a.shape[1]] = a[:, -1]
    return a, b, c


# Teams that are part of a warp, several warps and a block; a last block that is not full; and rows that do not fit.
for m, n, k in [(0, 20, 1), (19, 17, 3), (3, 33, 0), (5, 100, 4), (2, 1500, 2), (1, 7000, 2)]:
    x = numbers(np.int64, m, n)
    program.agrees("turns", [x, k], turns(x, k))
    x, y = numbers(np.int32, m, n), numbers(np.uint8, m, n)
    program.agrees("traded", [x, y, k], traded(x, y, k))

x = v = numbers(np.int32, 7, 96)
for _ in range(3):
    v = np.stack([v[:, :48] + v[:, 48:], v[:, :48] - 3 * v[:, 48:]], -1).reshape(-1, 96)
program.agrees("butterflies", [x, 3], v)

x = places(40, 9, 40)
twice = np.take_along_axis(x, x, 1)
program.agrees("chased", [x, 2], np.take_along_axis(twice, twice, 1))
program.fails("chased", [places(40, 9, 40, wrong=205), 2])

program.launches("turns", [x, 2], NATURAL, "stages")
program.launches("traded", [x, x, 2], NATURAL, "stages")
program.launches("butterflies", [v, 2], NATURAL, "stages")
program.launches("chased", [x, 2], NATURAL, "stages")

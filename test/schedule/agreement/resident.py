import numpy as np
from harness import NATURAL, Program, numbers

program = Program("""
entry centred(x: [m, n]i64) -> ([m, n]i64, [m]i64) {
    unzip(map row in x { let total = sum(row); (row - total, maximum(row ^ total)) })
}
entry softmax(x: [m, n]f32) -> [m, n]f32 { map row in x { let e = exp(row - maximum(row)); e / sum(e) } }
""")

# The lengths at which a team widens, and at which the three resident forms and the form in parts take turns.
SHORT = [(9, n) for n in (0, 1, 4, 5, 127, 128, 129, 512, 513)]
LONG = [(2, n) for n in (4095, 4096, 4097)] + [(1, n) for n in (32767, 32768, 32769)]
for m, n in [(0, 5), (257, 3), *SHORT, *LONG]:
    x = numbers(np.int64, m, n)
    total = x.sum(1, keepdims=True)
    program.agrees("centred", [x], (x - total, (x ^ total).max(1, initial=np.iinfo(np.int64).min)))
    x = numbers(np.float32, m, n)
    e = np.exp(x.astype(np.float64))
    program.agrees("softmax", [x], e / e.sum(1, keepdims=True), tolerance=1e-4)

program.launches("softmax", [x[:, :32768]], NATURAL, "rows")
program.launches("softmax", [x], NATURAL, "parts", "rows", "parts", "rows", "map")

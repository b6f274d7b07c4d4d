"""Prints a program that grows in one way: growing.py KIND COUNT"""

import sys

kind, count = sys.argv[1], int(sys.argv[2])
steps = range(1, count + 1)
lines = {
    "doubling": lambda: ["fn f0(x) { x + 1 }", *(f"fn f{k}(x) {{ f{k - 1}(f{k - 1}(x)) }}" for k in steps)],
    "items": lambda: [
        "fn g0(x) { x + 1 }",
        *(f"fn g{k}(x) {{ g{k - 1}(g{k - 1}(x)) }}" for k in range(1, 16)),
        *(f"fn f{k}(x: f32) -> f32 {{ g15(x) }}" for k in steps),
    ],
    "calls": lambda: ["fn f1(x) { x }", *(f"fn f{k}(x) {{ f{k - 1}(x) }}" for k in steps[1:])],
    "nesting": lambda: ["fn f0(x) { x }", *(f"fn f{k}(x) {{ f{k - 1}(x){' + x' * 500} }}" for k in steps)],
    "tuples": lambda: [f"fn f{count}(x) {{ let t = x; {'let t = (t, t); ' * count} x }}"],
    "table": lambda: [f"fn f{count}(x) {{ x + [{'0.5, ' * count}][i64(x)] }}"],
    "message": lambda: [f"fn f{count}(x) {{ sum(map i in 0..2 {{ print(fill(i, {count})); x }}) }}"],
}[kind]()
print(f"entry main(x: f32) -> f32 {{ f{count}(x) }}", *lines, sep="\n")

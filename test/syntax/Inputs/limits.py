"""Each way to nest is taken up to the limit and refused past it. Lists have no limit."""

from parsing import dump

LIMIT = 2048

# Each gives an item that is nested n levels deep.
NESTINGS = {
    "parentheses": lambda n: f"const A = {'(' * (n - 1)}1{')' * (n - 1)};",
    "arrays": lambda n: f"const A = {'[' * n}{']' * n};",
    "negations": lambda n: f"const A = {'-' * (n - 1)}1;",
    "sums": lambda n: f"const A = 1{' + 1' * (n - 1)};",
    "powers": lambda n: f"const A = 1{' ** 1' * (n - 1)};",
    "calls": lambda n: f"const A = f{'()' * (n - 1)};",
    "slices": lambda n: f"const A = {'a[0, 0:0:' * (n - 1)}1{']' * (n - 1)};",
    "else if": lambda n: f"const A = {'if c {} else ' * (n - 1)}{{}};",
    "loops": lambda n: f"fn f() {'{ for i in a, ' * (n - 1)}{{}}{'}' * (n - 1)}",
    "lets": lambda n: f"fn f() {'{ let x: T = ' * (n - 1)}1{'; }' * (n - 1)}",
    "types": lambda n: f"const A: {'[1]' * (n - 1)}f32 = 1;",
    "patterns": lambda n: f"fn f() {{ let {'(a, ' * (n - 2)}b{')' * (n - 2)} = 1; }}",
}

for name, nest in NESTINGS.items():
    assert dump(nest(LIMIT))[0] == 0, name
    for depth in (LIMIT + 1, 100_000):
        status, output = dump(nest(depth))
        assert status == 1 and output.count(f"error: this is nested more than {LIMIT} levels") == 1, (name, depth)

assert dump(f"const A = [{'7, ' * 100_000}];")[1].count("7") == 100_000
assert dump(f"fn f() {{ {'if c { x = 1; } ' * 50_000} }}")[1].count("(= x 1)") == 50_000
assert dump("/// Text.\nconst A = 1;\n" * 50_000)[1].count("<Text.>") == 50_000

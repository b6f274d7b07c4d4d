"""Functions, constants and imports."""

from .common import F32, I32, LENGTH, exact, inputs, ints, refused, worked
from .kinds import Case, Refusal

CASES = [
    worked(
        "generics_overloads_and_defaults",
        """
        entry main(a: [n]i32, x: f64) -> ([5]i64, i32, f64, [3]f64, [2]i32) {
            let kinds = [kind(a), kind(fill(a, 2)), kind(x), kind(a[0]), kind(x, x)];
            (kinds, halved(a), halved([x, 2]), [line(x), line(x, 3), line(x, 3, 4)], first(zip(a, fill(a[:2], n))).1)
        }
        fn kind(a: [n]T) -> i64 { 1 }
        fn kind(a: [m, n]T) -> i64 { 2 }
        fn kind(a: f64) -> i64 { 3 }
        fn kind(a) -> i64 { 4 }
        fn kind(a: i32) -> i64 { 5 }
        fn kind(a, b) -> i64 { 6 }
        fn halved(a: [n]T) -> T { sum(a) / T(2) }
        fn line(x: f64, slope: f64 = 2, offset = 0.5) -> f64 { slope * x + offset }
        fn first(a: [n]T) -> T { a[0] }""",
        [I32([1, 2, 4]), 5.0],
        [1, 2, 3, 4, 6],
        3,
        3.5,
        [10.5, 15.5, 19.0],
        [1, 2],
    ),
    exact(
        "functions_as_values",
        """
        fn twice(f, x) { f(f(x)) }
        fn each(xs, f) { map x in xs { f(x) } }
        fn add(a, b) { a + b }
        entry main(xs: [n]i32) -> ([n]i32, [n]i32, i32, i32, [n]f32) {
            var step = 3i32;
            var table = [1i32, 2];
            let advance = |x| x + step * table[0];
            step = 1000;
            table[0] = 1000;
            let plus = add;
            let larger = max;
            let four_times = |x| twice(|y| twice(advance, y), x);
            let (total, top) = (reduce(xs, 0, plus), reduce(xs, lowest(xs), larger));
            (twice(advance, xs), each(xs, four_times), total, top, each(xs, f32))
        }""",
        inputs(ints(LENGTH)),
        lambda xs: (xs + 6, xs + 12, xs.sum(), xs.max(), xs.astype(F32)),
    ),
    exact(
        "consts_and_hidden_names",
        """
        const SQUARES = map i in 0..COUNT { square(i) };
        const COUNT: i64 = 2 * HALF;
        const HALF = 4;
        const OFFSETS: [2]i64 = [sum(0..4), 7];
        fn square(x) { x * x }
        fn sum(xs) { 100 + len(xs) }
        test "not run with an entry" { assert(square(3) == 0); }
        entry main(keys: [n]i32) -> ([n]i64, f32, [2]f32) {
            let count = 1;
            let count = f32(count) + 0.5;
            (SQUARES[keys] + OFFSETS[0], count, [mean([1.0, 2.0]), dot([1.0, 2.0], [3.0, 4.0])])
        }""",
        inputs(ints(LENGTH, 0, 8)),
        lambda keys: (keys**2 + 104, 1.5, [1.5, 11.0]),
    ),
    Case(
        "entry_called_as_a_function",
        """
        entry main(x: i64) -> i64 { 0 }
        entry scaled(xs: [n]i32, by: i32 = 10) -> [n]i32 { xs * by }
        entry both(xs: [n]i32, negate: bool = true) -> [n]i32 { if negate { -scaled(xs) } else { scaled(xs, 1) } }""",
        inputs(ints(LENGTH)),
        lambda xs: -10 * xs,
        entry="both",
    ),
    worked(
        "named_results",
        """
        entry extent(xs: [n]i32) -> (low: i32, high: i32, shifted: [n]i32,) {
            (minimum(xs), maximum(xs), xs - minimum(xs))
        }
        entry main(xs: [n]i32) -> (width: i32, xs: [n]i32) {
            let (low, _, shifted) = extent(xs);
            (extent(xs).1 - low, shifted)
        }""",
        [I32([4, 9, 2])],
        7,
        [2, 7, 0],
    ),
    worked(
        "generic_that_is_never_called",
        "fn unused(x) { x + true + nowhere(1.5 << x) } entry main(k: i64) -> i64 { k }",
        [3],
        3,
    ),
    Case(
        "consts_from_the_command_line",
        """
        const SIDE = 2;
        const AREA = SIDE * SIDE;
        const GAIN: f64 = 1.0;
        entry main() -> [AREA]f64 { fill(GAIN, AREA) }""",
        inputs(),
        lambda: [0.1] * 9,
        rtol=0,
        defines={"SIDE": "3", "GAIN": "0.1"},
    ),
    worked("imports", "modules/uses_modules.gpk", [7], 70, 10, 1000),
    Refusal("private_name", "modules/private_name.gpk", (), 3, ["_gap"], at_compile_time=True),
    refused("import_cycle", "import import_cycle;", "import_cycle"),
    refused("missing_module", "import nowhere;", "nowhere"),
    refused("recursion", "fn ping(k: i64) -> i64 { pong(k) } fn pong(k: i64) -> i64 { ping(k) } const K = ping(1);"),
    refused(
        "error_in_a_generic_names_its_calls",
        """
        fn inner(x) { x & 1 }
        fn outer(x) { inner(x) }
        entry main(k: i32, x: f32) -> f32 {
            let fine = outer(k);
            outer(x) // here
        }""",
        "f32",
    ),
    refused("type_variable_with_two_types", "fn both(a: T, b: T) -> T { a } const X = both(1i32, 1f32);", "i32", "f32"),
    refused("type_variable_as_an_array", "fn same(a: T) -> T { a } const PAIR = same([1f32, 2f32]);", "same"),
    refused("named_result_is_no_field", "entry f() -> (low: i64, top: i64) { (1, 2) } const K = f().top;", "top"),
    refused("default_that_is_not_constant", "entry main(k: i64 = sum(0..4)) -> i64 { k }"),
    refused("own_name_hides_every_overload", "fn sum(x) { 1 } entry main(a: [m, n]f32) -> [n]f32 { sum(a, 0) }", "sum"),
    refused(
        "function_value_assigns_to_a_capture",
        "entry main(k: i64) -> i64 { var total = 0; let add = |x| { total += x; x }; add(k) }",
        "total",
    ),
    refused("function_returned", "fn adder(k) { |x| x + k } entry main() -> i64 { adder(1)(2) }"),
    refused("function_chosen_by_if", "entry main(c: bool) -> i64 { let f = if c { min } else { max }; f(1, 2) }"),
    refused("function_in_a_var", "entry main(k: i64) -> i64 { var f = |x| x; f(k) }"),
    refused("entry_with_a_generic_parameter", "entry main(xs: [n]T) -> i64 { n }"),
    refused("entry_without_a_result_type", "entry main(x: i64) { x }"),
    refused("entry_with_a_nested_result", "entry main(x: i64) -> (i64, (i64, i64)) { (x, (x, x)) }"),
    refused("entry_that_shares_its_name", "entry twice(x: i64) -> i64 { x } fn twice(x: f32) -> f32 { x }", "twice"),
]

"""Programs of any length, each of which grows in one way. Most steps use their input twice."""

from collections.abc import Callable

VECTOR = "entry main(x: [n]f32) -> [_]f32 {{\n{}\nx\n}}"
MATRIX = "entry main(x: [n, n]f32) -> [n, n]f32 {{\n{}\nx\n}}"
SCALAR = "entry main(start: f32) -> f32 {{\nvar x = start;\n{}\nx\n}}"
IN_PLACE = "entry main(start: [n]f32) -> [n]f32 {{\nvar x = start;\n{}\nx\n}}"
UNTYPED = "entry main(start: f32) -> f32 {{\nlet u = if start > 0 {{ 1.5 }} else {{ 2 }};\n{}\nu\n}}"
TOTAL = "entry main(x: [n]f32) -> f32 {{\nvar total = 0.0;\n{}\ntotal\n}}"
THREAD = "entry main(a: [n]f32, at: [m]i64) -> [m]f32 {{\nmap p in at {{\nvar (i, x) = (p, 1.0);\n{}\nx + a[i]\n}}\n}}"
ROW = "entry main(a: [m, n]f32) -> [m, n]f32 {{\nmap x in a {{\n{}\nx\n}}\n}}"
RAGGED = "entry main(a: [n]f32, at: [m]i64) -> [m]f32 {{\nmap i in at {{\nlet x = a[i:];\n{}\nsum(x)\n}}\n}}"


def repeat(step: str, count: int) -> str:
    """In `step`, `K` stands for its number from 1, and `J` for that of the step before."""
    return "\n".join(step.replace("K", str(k)).replace("J", str(k - 1)) for k in range(1, count + 1))


def body(frame: str, step: str) -> Callable[[int], str]:
    return lambda count: frame.format(repeat(step, count))


def items(item: str, use: str) -> Callable[[int], str]:
    return lambda count: f"{repeat(item, count)}\n{SCALAR.format(repeat(use, count))}"


PROGRAMS: dict[str, Callable[[int], str]] = {
    "scalars": body(SCALAR, "x = x * x + K;"),
    "untyped": body(UNTYPED, "let u = u * u + K;"),
    "names": body(SCALAR, "let vK = x * x + K; x = vK * start;"),
    "asserts": body(SCALAR, 'assert(x < K, "step K:", x); x = x * x;'),
    "branches": body(SCALAR, "if x > K { x = x * x; } else { x += 1; }"),
    "loops": body(SCALAR, "while x < K { x = x * x + 1; }"),
    "functions": items("fn fK(x) { x * x + K }", "x = fK(x);"),
    "constants": items("const CK = K.5;", "x = x * x + CK;"),
    "records": items("struct RK { a: f32, b: f32 }", "x = RK(x, K).a * x;"),
    "entries": lambda count: repeat("entry eK(x: [n]f32) -> [n]f32 { x * x + K }", count),
    "table": lambda count: THREAD.format(f"x = [{repeat('K.5,', count)}][i];"),
    "elements": body(VECTOR, "let x = x * x + K;"),
    "math": body(VECTOR, "let x = x * sin(x);"),
    "neighbours": body(VECTOR, "let x = x[1:] - x[:len(x) - 1];"),
    "mirrors": body(VECTOR, "let x = x + reverse(x);"),
    "rotations": body(VECTOR, "let x = concat(x[1:], x[:1]);"),
    "choices": body(VECTOR, "let x = if n > K { x + 1 } else { x * 2 };"),
    "reductions": body(VECTOR, "let x = x - mean(x);"),
    "scans": body(VECTOR, "let x = x + cumsum(x);"),
    "filters": body(VECTOR, "let x = filter(x, |v| v > x[0]);"),
    "sums": body(TOTAL, "total += sum(x ** 2 + K);"),
    "sizes": body(VECTOR, "let x = x[:len(x) - len(x) / K];"),
    "stencils": body(IN_PLACE, "for turn in 0..n { x = map i in 0..n { wrapped(x, i - 1) + wrapped(x, i + 1) }; }"),
    "updates": body(IN_PLACE, "x[K] = x[J] + x[K];"),
    "transposes": body(MATRIX, "let x = x + transpose(x);"),
    "products": body(MATRIX, "let x = matmul(x, x);"),
    "rows": body(ROW, "let x = x / sum(x);"),
    "ragged-choices": body(RAGGED, "let x = if i > K { x[1:] } else { x * 2 };"),
    "ragged-rotations": body(RAGGED, "let x = concat(x[1:], x[:1]);"),
    "ragged-paddings": body(RAGGED, "let x = if i > K { concat(x, [1.0]) } else if i < -K { reverse(x) } else { x };"),
    "ragged-elements": body(RAGGED, "let x = x * x + K;"),
    "gathers": body(THREAD, "x = x * x + a[i + K];"),
    "indices": body(THREAD, "i = (i * i + K) % n;"),
    "cases": body(THREAD, "if i == K { x = x * x + a[K]; }"),
}

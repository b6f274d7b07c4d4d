"""Prints stdlib/math_fits.gpk: the polynomials and long constants of the math functions, for f32 and f64.

    python3 stdlib/tools/fit.py > stdlib/math_fits.gpk

Each polynomial minimises the worst error that it causes in the function that uses it. Lawson's iteration finds weights
under which least squares gives that minimum. The coefficients are then rounded one at a time from the lowest power,
and the others are fitted again each time, so that they make up for the rounding.
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore

mp.mp.dps = 80
NODES = 160
LAWSON_ROUNDS = 12
PRECISIONS = {"f32": 24, "f64": 53}

Real = Any  # an mpmath number; mpmath has no type annotations


@dataclass(frozen=True)
class Shape:
    """A polynomial's number of terms, and the interval on which it holds."""

    terms: int
    low: float
    high: float


@dataclass(frozen=True)
class Fit:
    name: str
    meaning: str
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]  # the relative error of the final result, for a unit error of the polynomial
    shapes: dict[str, Shape]


def both(narrow_terms: int, wide_terms: int, low: float, high: float) -> dict[str, Shape]:
    return {"f32": Shape(narrow_terms, low, high), "f64": Shape(wide_terms, low, high)}


def odd_tail(name: str, text: str, function: Callable[[Real], Real], shapes: dict[str, Shape]) -> Fit:
    """The P of function(x) = x + x^3 P(x^2)."""
    return Fit(
        name,
        f"({text}(x) - x) / x^3, where t = x^2",
        lambda t: (function(mp.sqrt(t)) / mp.sqrt(t) - 1) / t,
        lambda t: t * mp.sqrt(t) / function(mp.sqrt(t)),
        shapes,
    )


def scaled_erfc(t: Real) -> Real:
    x = 3 * (1 + t) / (1 - t)
    return (x + 3) * mp.exp(x * x) * mp.erfc(x)


def stirling_tail(t: Real) -> Real:
    x = 1 / mp.sqrt(t)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


FITS = [
    Fit(
        "exp2_tail",
        "(2^t - 1 - t ln 2) / t^2",
        lambda t: (2**t - 1 - t * mp.ln2) / t**2,
        lambda t: t**2 / 2**t,
        both(5, 10, -0.5001, 0.5001),
    ),
    odd_tail("sinh_tail", "sinh", mp.sinh, both(2, 5, 0, 0.1202)),
    Fit(
        "cosh_tail",
        "(cosh(x) - 1) / x^2, where t = x^2",
        lambda t: (mp.cosh(mp.sqrt(t)) - 1) / t,
        mp.sqrt,
        both(3, 6, 0, 0.1202),
    ),
    odd_tail("tanh_tail", "tanh", mp.tanh, {"f32": Shape(5, 0, 0.3907)}),
    Fit(
        "log_tail",
        "(log(1 + t) - t) / t^2",
        lambda t: (mp.log1p(t) - t) / t**2,
        lambda t: t**2 / mp.log1p(t),
        {"f32": Shape(8, -0.293, 0.4143)},
    ),
    odd_tail("atanh_tail", "atanh", mp.atanh, {"f64": Shape(7, 0, 0.02944)}),
    Fit(
        "log2_tail",
        "2 (atanh(x) - x) / (x^3 ln 2), where t = x^2",
        lambda t: 2 * (mp.atanh(mp.sqrt(t)) / mp.sqrt(t) - 1) / (t * mp.ln2),
        lambda t: t * mp.ln2 / 2,
        both(3, 8, 0, 0.02944),
    ),
    odd_tail("sin_tail", "sin", mp.sin, both(3, 6, 0, 0.622)),
    Fit(
        "cos_tail",
        "(cos(x) - 1) / x^2, where t = x^2",
        lambda t: (mp.cos(mp.sqrt(t)) - 1) / t,
        lambda t: t / mp.cos(mp.sqrt(t)),
        both(3, 6, 0, 0.622),
    ),
    odd_tail("tan_tail", "tan", mp.tan, both(6, 14, 0, 0.622)),
    odd_tail("asin_tail", "asin", mp.asin, both(5, 12, 0, 0.25)),
    odd_tail("atan_tail", "atan", mp.atan, both(8, 19, 0, 1)),
    Fit(
        "erf_ratio",
        "erf(x) / x, where t = x^2",
        lambda t: mp.erf(mp.sqrt(t)) / mp.sqrt(t),
        lambda t: mp.sqrt(t) / mp.erf(mp.sqrt(t)),
        both(6, 12, 0, 1),
    ),
    Fit(
        "log2_erfc",
        "log2(erfc(1 + t))",
        lambda t: mp.log(mp.erfc(1 + t), 2),
        lambda t: mp.ln2 * mp.erfc(1 + t) / mp.erf(1 + t),
        {"f32": Shape(5, 0, 3), "f64": Shape(17, 0, 5)},
    ),
    Fit(
        "scaled_erfc",
        "(x + 3) exp(x^2) erfc(x), where t = (x - 3) / (x + 3)",
        scaled_erfc,
        lambda t: 1 / scaled_erfc(t),
        {"f32": Shape(9, -1, 0.543), "f64": Shape(22, -1, 0.802)},
    ),
    Fit(
        "lgamma_ratio",
        "lgamma(2 + t) / t",
        lambda t: mp.loggamma(2 + t) / t,
        lambda t: t / mp.loggamma(2 + t),
        both(10, 21, -0.5, 1),
    ),
    Fit(
        "stirling_tail",
        "x (lgamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2), where t = 1 / x^2",
        stirling_tail,
        lambda t: mp.sqrt(t) / mp.loggamma(1 / mp.sqrt(t)),
        both(2, 9, 0, 0.1112),
    ),
]

# Each constant's name, meaning and value, its number of parts, and how they are rounded: to nearest, or down.
CONSTANTS = [
    ("ln2", "ln 2", mp.ln2, 2, "n"),
    ("log2_e", "log2(e)", 1 / mp.ln2, 2, "n"),
    ("log10_2", "log10(2)", mp.log10(2), 2, "n"),
    ("half_pi", "pi / 2", mp.pi / 2, 3, "d"),
]


def rounded(value: Real, type: str, direction: str = "n") -> Real:
    return mp.fadd(value, 0, prec=PRECISIONS[type], rounding=direction)


def least_squares(nodes: list[Real], values: list[Real], weights: list[Real], powers: range) -> list[Real]:
    """The coefficients of `powers` that minimise the sum of weight * error^2."""
    moments, projections = [], []
    for _ in range(2 * powers.stop - 1):
        moments.append(mp.fsum(weights))
        projections.append(mp.fdot(weights, values))
        weights = [weight * node for weight, node in zip(weights, nodes, strict=True)]
    return list(mp.lu_solve([[moments[i + j] for j in powers] for i in powers], [projections[i] for i in powers]))


def solve(fit: Fit, type: str) -> tuple[list[Real], Real]:
    """The rounded coefficients from the lowest power up, and the worst relative error that they cause."""
    shape = fit.shapes[type]
    middle, radius = mp.mpf(shape.high + shape.low) / 2, mp.mpf(shape.high - shape.low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * k + 1) / (2 * NODES)) for k in range(NODES)]
    values, scales = [fit.target(t) for t in nodes], [fit.weight(t) for t in nodes]

    def errors(coefficients: list[Real]) -> list[Real]:
        return [abs((mp.polyval(coefficients[::-1], t) - values[k]) * scales[k]) for k, t in enumerate(nodes)]

    weights = [scale**2 for scale in scales]
    for _ in range(LAWSON_ROUNDS):
        trial = least_squares(nodes, values, weights, range(shape.terms))
        weights = [weight * error for weight, error in zip(weights, errors(trial), strict=True)]

    coefficients, rest = [], values
    for power in range(shape.terms):
        coefficients.append(rounded(least_squares(nodes, rest, weights, range(power, shape.terms))[0], type))
        rest = [value - coefficients[-1] * t**power for value, t in zip(rest, nodes, strict=True)]
    return coefficients, max(errors(coefficients))


def literal(value: Real, type: str) -> str:
    return f"{float(value):.9}" if type == "f32" else repr(float(value))


def rows(items: list[str], indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(", ".join(items) + ",", 120, initial_indent=margin, subsequent_indent=margin)


def print_polynomial(fit: Fit, type: str) -> None:
    coefficients, error = solve(fit, type)
    shape = fit.shapes[type]
    print(f"\n/// {fit.meaning}.")
    bits = mp.nstr(mp.log(error, 2), 3)
    print(
        f"/// For {shape.low} <= t <= {shape.high}, where it adds a relative error of 2^{bits} to its caller's result."
    )
    print(f"fn {fit.name}(t: {type}) -> {type} {{\n    _horner(t, [")
    print(rows([literal(coefficient, type) for coefficient in coefficients], 8))
    print("    ])\n}")


def print_constant(name: str, meaning: str, value: Real, count: int, direction: str) -> None:
    print(f"\n/// {meaning} as a sum of {count} {'positive ' if direction == 'd' else ''}floats of the type of `like`.")
    for type in PRECISIONS:
        parts: list[Real] = []
        for _ in range(count):
            parts.append(rounded(value - mp.fsum(parts), type, direction))
        literals = ", ".join(literal(part, type) for part in parts)
        print(f"fn {name}(like: {type}) -> ({', '.join([type] * count)}) {{ ({literals}) }}")


def print_two_over_pi(words: int) -> None:
    with mp.workprec(32 * words + 64):
        bits = int(mp.ldexp(2 / mp.pi, 32 * (words - 1)))
    print("\n/// 2 / pi in binary, with the point after the first word: enough for the largest f64.")
    print(f"const TWO_OVER_PI: [{words}]u32 = [")
    print(rows([f"0x{bits >> 32 * k & 0xFFFFFFFF:08x}" for k in reversed(range(words))], 4))
    print("];")


PREAMBLE = """\
// The polynomials and long constants of the math functions. Written by tools/fit.py: change that, not this.

/// The polynomial with these coefficients, from the lowest power up.
fn _horner(t: T, coefficients) -> T {
    let last = len(coefficients) - 1;
    var total = T(coefficients[last]);
    for i in 0..last {
        total = fma(total, t, T(coefficients[last - 1 - i]));
    }
    total
}"""


def main() -> None:
    print(PREAMBLE)
    for fit in FITS:
        for type in fit.shapes:
            print_polynomial(fit, type)
    for constant in CONSTANTS:
        print_constant(*constant)
    print_two_over_pi(38)


if __name__ == "__main__":
    main()

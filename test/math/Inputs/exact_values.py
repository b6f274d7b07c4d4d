"""Checks results that must be exact, and not merely near."""

import sys

import numpy as np
from functions import TYPES, describe, evaluate


def cases(info):
    """Each function, its arguments and its results."""
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    powers_of_two = np.ldexp(1.0, exponents)
    decades = [k for k in range(30) if 5**k < 2 ** (info.nmant + 1)]
    whole = np.arange(-255, 256)
    powers = [(x, k) for x in range(2, 200) for k in range(1, 54) if x**k < 2 ** (info.nmant + 1)]
    bases, counts, results = np.array([(x, k, x**k) for x, k in powers]).T

    for name in ("exp", "cos", "cosh", "erfc"):
        yield name, [[0]], [1]
    yield "exp2", [exponents], powers_of_two
    yield "log2", [powers_of_two], exponents
    yield "log10", [[float(10**k) for k in decades]], decades
    yield "cbrt", [whole**3], whole
    yield "pow", [bases, counts], results
    yield "pow", [whole**2, np.full(len(whole), 0.5)], abs(whole)
    yield "pow", [np.full(len(exponents), 2), exponents], powers_of_two
    yield "pow_integer", [bases, counts], results
    yield "pow_integer", [np.full(len(exponents), 2), exponents], powers_of_two
    yield "pow_integer", [[-1, 2, 0.5, -np.inf], [-(2**63)] * 4], [1, 0, np.inf, 0]
    yield "hypot", [3 * whole, 4 * whole], 5 * abs(whole)
    for name in ("erf", "tanh"):
        yield name, [[-np.inf, -20, 20, np.inf]], [-1, -1, 1, 1]
    yield "expm1", [[-np.inf, -50]], [-1, -1]
    yield "erfc", [[-np.inf, -20]], [2, 2]
    yield "asin", [[-1, 1]], [-np.pi / 2, np.pi / 2]
    yield "acos", [[-1, 0]], [np.pi, np.pi / 2]
    yield "atan", [[-np.inf, np.inf]], [-np.pi / 2, np.pi / 2]
    yield "atan2", [[0, 1, 1], [-1, 0, -0.0]], [np.pi, np.pi / 2, np.pi / 2]


def typed(name, columns, type):
    types = [type, np.int64 if name == "pow_integer" else type]
    return [np.array(column, column_type) for column, column_type in zip(columns, types, strict=False)]


def main(type):
    table = list(cases(np.finfo(type)))
    calls = [(name, typed(name, columns, type)) for name, columns, _ in table]
    failed = False
    for (name, arguments), results, (_, _, wanted) in zip(calls, evaluate(calls), table, strict=True):
        for k in np.flatnonzero(results != np.array(wanted, type))[:5]:
            print(f"{describe(name, arguments, k)} = {results[k]!s}, for {wanted[k]}")
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main(TYPES[sys.argv[1]]))

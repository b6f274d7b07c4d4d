"""Prints the worst error of each math function over seeded samples, and fails if one is past its bound."""

import argparse
import sys

import mpmath
import numpy as np
from functions import FUNCTIONS, OF_TWO_FLOATS, TYPES, WIDE, within_bounds

# Of all floats, these are the nearest to a multiple of pi/2.
HARDEST_ANGLES = {np.float32: 16367173 * 2.0**72, np.float64: 6381956970095103 * 2.0**797}


class Sampler:
    """Each method gives `count` floats."""

    def __init__(self, type, count):
        self.type, self.count, self.info = type, count, np.finfo(type)
        self.rng = np.random.default_rng(1)

    def uniform(self, low, high):
        return self.rng.uniform(low, high, self.count).astype(self.type)

    def sized(self, low, high):
        """Either sign, and sizes spread evenly over the exponents from 2^low to 2^high."""
        signed = self.uniform(1, 2) * self.rng.choice([-1, 1], self.count)
        return np.ldexp(signed, self.rng.integers(low, high, self.count)).astype(self.type)

    def anything(self):
        return self.sized(self.info.minexp - self.info.nmant, self.info.maxexp)

    def extreme(self):
        """Subnormal or nearly so, or near overflow."""
        low = self.sized(self.info.minexp - self.info.nmant, self.info.minexp + 3)
        return np.where(self.uniform(0, 1) < 0.7, low, self.sized(self.info.maxexp - 3, self.info.maxexp))

    def near(self, *centres):
        return (self.rng.choice(centres, self.count) + self.sized(-self.info.nmant - 1, -1)).astype(self.type)

    def exponents(self):
        """The binary logarithms of all results, and a little more."""
        return self.uniform(self.info.minexp - self.info.nmant - 3, self.info.maxexp + 2)

    def quarter_turns(self):
        return (np.round(self.sized(0, 45)).astype(WIDE) * 2 * np.arctan(WIDE(1))).astype(self.type)


def near_misses(type):
    """For many exponents, the float that the continued fraction of pi/2 puts nearest to one of its multiples."""
    info, angles = np.finfo(type), [HARDEST_ANGLES[type]]
    with mpmath.workprec(info.maxexp + 200):
        for exponent in [*range(-info.nmant, 10), *range(10, info.maxexp - info.nmant - 1, info.maxexp // 128)]:
            rest, previous, significand = mpmath.frac(mpmath.ldexp(2 / mpmath.pi, exponent)), 0, 1
            while (following := int(1 / rest) * significand + previous) < 2 ** (info.nmant + 1):
                rest, previous, significand = mpmath.frac(1 / rest), significand, following
            angles.append(np.ldexp(float(significand), exponent))
    return np.array(angles + [-angle for angle in angles], type)


def one_argument(name, s):
    parts = [s.anything(), s.extreme(), s.sized(-12, 6), s.uniform(-1, 1), s.uniform(-4, 4), s.near(-1, 0.5, 1, 2)]
    if name in ("exp", "expm1", "sinh", "cosh"):
        parts.append(s.exponents() * s.type(np.log(2)))
    if name == "exp2":
        parts.append(s.exponents())
    if name == "erfc":
        parts.append(np.sqrt(abs(s.exponents()) * s.type(np.log(2))))
    if name in ("sin", "cos", "tan"):
        parts += [s.sized(0, 45), s.quarter_turns(), near_misses(s.type)]
    return [np.concatenate(parts)]


def powers(s, exponent_of):
    """Bases, with exponents that spread the results over the whole range. Bases near 1 and sqrt(2) are the hardest."""
    bases = np.concatenate([s.anything(), s.sized(-4, 4), s.near(1), s.uniform(0.69, 0.73), s.uniform(1.38, 1.44)])
    logarithms = np.concatenate([s.exponents() for _ in range(5)]).astype(WIDE)
    return bases, exponent_of(np.nan_to_num(logarithms / np.log2(abs(bases).astype(WIDE)), posinf=0, neginf=0))


def arguments(name, s):
    if name == "pow_integer":
        bases, exponents = powers(s, lambda exponent: exponent.astype(np.int64))
        small = s.rng.integers(-20, 21, s.count)
        roots = np.exp2(s.exponents().astype(WIDE) / small).astype(s.type)
        return [np.concatenate([bases, -bases, roots]), np.concatenate([exponents, exponents, small])]
    if name not in OF_TWO_FLOATS:
        return one_argument(name, s)
    pairs = [(draw(), draw()) for draw in (s.anything, s.extreme, lambda: s.sized(-3, 3), lambda: s.sized(-30, 30))]
    x = s.anything()
    pairs.append((x, x * s.sized(-4, 0)))
    if name == "pow":
        bases, exponents = powers(s, lambda exponent: exponent.astype(s.type))
        pairs += [(abs(bases), exponents), (-abs(bases), np.round(exponents))]
    if name == "remainder":
        y = s.sized(-10, 10)
        pairs.append((y * np.round(s.sized(0, s.info.nmant + 3)), y))
    return [np.concatenate(column) for column in zip(*pairs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("type", choices=TYPES)
    parser.add_argument("names", nargs="*", default=FUNCTIONS, help="by default, every function")
    parser.add_argument("--samples", type=int, default=400, help="of each of a function's 5 to 9 kinds of argument")
    options = parser.parse_intermixed_args()
    type = TYPES[options.type]
    return not within_bounds([(name, arguments(name, Sampler(type, options.samples))) for name in options.names])


if __name__ == "__main__":
    sys.exit(main())

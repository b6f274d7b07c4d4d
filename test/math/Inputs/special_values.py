"""Checks zeros, infinities, NaN and the ends of the range, alone and in pairs, against the C library's values."""

import sys

import numpy as np
from functions import FUNCTIONS, OF_TWO_FLOATS, TYPES, within_bounds

INTEGERS = [0, 1, 2, 3, 8, 9, 15, 16, 17, 2**24 + 1, 2**53 + 1, 2**62, 2**63 - 1]


def pairs(first, second):
    return [column.ravel() for column in np.meshgrid(first, second)]


def main(type):
    info = np.finfo(type)
    odd = 2.0 ** (info.nmant + 1) - 1
    sizes = [0, info.smallest_subnormal, info.smallest_normal, 0.5, 1 - info.epsneg, 1, 1 + info.eps, 1.5, 2, 3, 100]
    sizes += [odd / 2, odd, odd + 1, info.max, np.inf, np.nan]
    values = np.array(sizes + [-size for size in sizes], type)
    arguments = {name: pairs(values, values) if name in OF_TWO_FLOATS else [values] for name in FUNCTIONS}
    arguments["pow_integer"] = pairs(values, [*INTEGERS, *(-k for k in INTEGERS)])
    return not within_bounds(list(arguments.items()))


if __name__ == "__main__":
    sys.exit(main(TYPES[sys.argv[1]]))

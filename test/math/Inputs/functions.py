"""The math functions under test: their true values, their bounds, and how to run them."""

import subprocess
import tempfile
from pathlib import Path

import gmpy2
import numpy as np

TYPES = {"f32": np.float32, "f64": np.float64}
WIDE = np.longdouble

np.seterr(all="ignore")
gmpy2.get_context().precision = 80


def from_mpfr(values):
    """As an exponent and two doubles each, which keep all that a long double holds."""
    parts = [gmpy2.frexp(value) if gmpy2.is_regular(value) else (0, value) for value in values]
    high = np.array([float(fraction) for _, fraction in parts], WIDE)
    low = np.array([float(fraction - float(fraction)) for _, fraction in parts], WIDE)
    exponents = np.array([exponent for exponent, _ in parts], np.int32)
    return np.ldexp(np.where(abs(low) > 0, high + low, high), exponents)


def by_mpfr(function):
    return lambda *columns: from_mpfr(map(function, *(map(gmpy2.mpfr, column.tolist()) for column in columns)))


NAMED_ALIKE = "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh hypot".split()

# Each function's true value, and its bound in ulp.
FUNCTIONS = {
    "rsqrt": (by_mpfr(lambda x: 1 / gmpy2.sqrt(x)), 4),
    **{name: (by_mpfr(getattr(gmpy2, name)), 4) for name in NAMED_ALIKE},
    "pow": (by_mpfr(pow), 16),
    "pow_integer": (by_mpfr(pow), 16),
    "erf": (by_mpfr(gmpy2.erf), 16),
    "erfc": (by_mpfr(gmpy2.erfc), 16),
    "lgamma": (by_mpfr(lambda x: gmpy2.lgamma(x)[0]), 16),
    "remainder": (lambda x, y: np.remainder(x, y).astype(WIDE), 0),
}
OPERATORS = {"pow_integer": "**", "remainder": "%"}
OF_TWO_FLOATS = ("atan2", "hypot", "pow", "remainder")


def type_name(array):
    return f"{array.dtype.kind}{8 * array.itemsize}"


def evaluate(calls):
    """Runs each (name, arrays) of `calls`, all in one program, on the device that GPK_DEVICE names."""
    inputs, parameters, types, expressions = {}, [], [], []
    for k, (name, arguments) in enumerate(calls):
        named = {f"{letter}{k}": argument for letter, argument in zip("xy", arguments, strict=False)}
        inputs |= named
        parameters += [f"{parameter}: [n{k}]{type_name(argument)}" for parameter, argument in named.items()]
        types.append(f"result{k}: [n{k}]{type_name(arguments[0])}")
        expressions.append(OPERATORS[name].join(named) if name in OPERATORS else f"{name}({', '.join(named)})")
    program = f"entry main({', '.join(parameters)}) -> ({', '.join(types)}) {{ ({', '.join(expressions)}) }}\n"

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.gpk").write_text(program)
        command = ["gpk", "run", "main.gpk"]
        for parameter, argument in inputs.items():
            np.save(Path(folder, parameter), argument)
            command.append(f"{parameter}.npy")
        for k in range(len(calls)):
            command += ["-o", f"result{k}.npy"]
        subprocess.run(command, cwd=folder, check=True)
        return [np.load(Path(folder, f"result{k}.npy")) for k in range(len(calls))]


def errors_in_ulp(results, truth, floor=0):
    """Each error, in units of the last place of the true value or of `floor`, whichever is larger.

    A wrong sign and a wrong NaN are infinite errors, and so is missing a true zero or infinity. Otherwise infinity
    counts as the next number after the largest.
    """
    info = np.finfo(results.dtype)
    top = np.ldexp(WIDE(1), info.maxexp)
    got, wanted = np.clip(results.astype(WIDE), -top, top), np.clip(truth, -top, top)
    _, exponent = np.frexp(np.clip(abs(wanted), np.maximum(floor, info.smallest_normal), info.max))
    errors = abs(got - wanted) / np.ldexp(WIDE(1), exponent - 1 - info.nmant)
    wrong = ((truth == 0) | np.isinf(truth)) & (results != truth)
    wrong |= (np.signbit(results) != np.signbit(truth)) & (floor == 0)
    return np.where(np.isnan(truth) & np.isnan(results), 0, np.where(wrong | np.isnan(errors), np.inf, errors))


def within_bounds(calls):
    """Runs the calls, and prints each one's worst error and where it is."""
    passed = True
    for (name, arguments), results in zip(calls, evaluate(calls), strict=True):
        reference, bound = FUNCTIONS[name]
        truth = reference(*arguments)
        # Between its negative poles lgamma passes through zero, where only its absolute error is small.
        errors = errors_in_ulp(results, truth, np.where(arguments[0] < 0, 4, 0) if name == "lgamma" else 0)
        k = errors.argmax()
        verdict = "ok" if errors[k] <= bound else "FAIL"
        print(f"{verdict:4} {errors[k]:5.2f} ulp  {describe(name, arguments, k)} = {results[k]!s}, for {truth[k]!s}")
        passed &= verdict == "ok"
    return passed


def describe(name, arguments, k):
    return f"{name}({', '.join(str(argument[k]) for argument in arguments)})"

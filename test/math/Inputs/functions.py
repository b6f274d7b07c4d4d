"""The math functions under test: their true values, their bounds, and how to run them."""

import math
import subprocess
import tempfile
from pathlib import Path

import mpmath
import numpy as np

TYPES = {"f32": np.float32, "f64": np.float64}
WIDE = np.longdouble

np.seterr(all="ignore")
mpmath.mp.prec = 80


def through_mpmath(rough, precise, limit):
    """For what NumPy lacks. Python's rougher function gives the special values, and those from `limit` on."""

    def one(x):
        try:
            value = rough(x)
        except (ValueError, OverflowError):  # lgamma's poles, and its overflow
            return WIDE("inf")
        return WIDE(mpmath.nstr(precise(x), 22) if 0 < abs(x) < limit else value)

    return lambda xs: np.array([one(x) for x in xs.tolist()], WIDE)


def widened(function):
    return lambda *arguments: function(*(argument.astype(WIDE) for argument in arguments))


# Each function's true value, and its bound in ulp.
FUNCTIONS = {
    "rsqrt": (widened(lambda x: 1 / np.sqrt(x)), 4),
    "cbrt": (widened(np.cbrt), 4),
    "exp": (widened(np.exp), 4),
    "exp2": (widened(np.exp2), 4),
    "expm1": (widened(np.expm1), 4),
    "log": (widened(np.log), 4),
    "log2": (widened(np.log2), 4),
    "log10": (widened(np.log10), 4),
    "log1p": (widened(np.log1p), 4),
    "sin": (widened(np.sin), 4),
    "cos": (widened(np.cos), 4),
    "tan": (widened(np.tan), 4),
    "asin": (widened(np.arcsin), 4),
    "acos": (widened(np.arccos), 4),
    "atan": (widened(np.arctan), 4),
    "atan2": (widened(np.arctan2), 4),
    "sinh": (widened(np.sinh), 4),
    "cosh": (widened(np.cosh), 4),
    "tanh": (widened(np.tanh), 4),
    "hypot": (widened(np.hypot), 4),
    "pow": (widened(np.power), 16),
    "pow_integer": (widened(np.power), 16),
    "erf": (through_mpmath(math.erf, mpmath.erf, 30), 16),
    "erfc": (through_mpmath(math.erfc, mpmath.erfc, 30), 16),
    "lgamma": (through_mpmath(math.lgamma, lambda x: mpmath.loggamma(x).real, math.inf), 16),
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

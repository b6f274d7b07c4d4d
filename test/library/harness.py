"""Holds expressions in gpk to NumPy and SciPy, on each device of GPK_TEST_DEVICES.

Each is compiled twice: as it stands with `T` as f64, and inside a `map` over a batch of its arguments with `T` as f32.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

DEVICES = os.environ.get("GPK_TEST_DEVICES", "cpu sim").split()
CARDS = dict(zip(os.getenv("GPK_TEST_CARDS", "").split(), os.getenv("GPK_TEST_CARD_TARGETS", "").split(), strict=True))
TARGETS = ",".join(CARDS.get(device, device) for device in DEVICES)
TOLERANCES = {"f32": 2e-5, "f64": 1e-12}  # as parts of a result's largest element, or of 1
BATCH = 3

rng = np.random.default_rng(0)


@dataclass
class Check:
    """`arguments` makes the arguments for each of the `sizes`, and `expect` the results from those.

    Arrays differ within a batch, and scalars do not. Each of the `refusals` is arguments, and words of the error that
    they must give. `slack` multiplies the tolerance.
    """

    name: str
    parameters: str
    results: str
    body: str
    expect: Callable[..., Any]
    arguments: Callable[..., Sequence[Any]]
    sizes: Sequence[Any]
    refusals: Sequence[tuple[Sequence[Any], str]] = ()
    slack: float = 1
    alone: bool = True
    in_a_map: bool = True


def normal(*shape):
    return rng.standard_normal(shape)


def pairs(z):
    return np.stack([np.real(z), np.imag(z)], -1)


def unpaired(x):
    return x[..., 0] + 1j * x[..., 1]


def listed(text):
    return re.split(r", (?![^\[]*\])", text)


def entry(check, is_batched):
    parameters, results, body = listed(check.parameters), listed(check.results), check.body
    if is_batched:
        arrays = [parameter.split(":")[0] for parameter in parameters if "[" in parameter]
        parameters = [parameter.replace("[", "[batch, ") for parameter in parameters]
        results = [f"[batch]{result}" for result in results]
        rows = "".join(f"let {name} = {name}[member]; " for name in arrays)
        body = f"{'unzip' if len(results) > 1 else ''}(map member in 0..batch {{ {rows}{body} }})"
    result = results[0] if len(results) == 1 else f"({', '.join(results)})"
    text = f"entry {check.name}{'_in_a_map' * is_batched}({', '.join(parameters)}) -> {result} {{ {body} }}\n"
    return re.sub(r"\bT\b", "f32" if is_batched else "f64", text)


def run(module, name, device, arguments, result_count):
    words = list(map(str, arguments))
    for k, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray):
            words[k] = module.with_name(f"in{k}.npy")
            np.save(words[k], argument)
    outputs = [module.with_name(f"out{k}.npy") for k in range(result_count)]
    words += [word for output in outputs for word in ("-o", output)]
    command = ["gpk", "run", module, "--entry", name, "--device", device, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    return done.stderr if done.returncode else [np.load(output) for output in outputs]


def expected(check, arguments):
    with np.errstate(all="ignore"):
        results = check.expect(*arguments)
    return [np.asarray(result) for result in (results if isinstance(results, tuple) else (results,))]


def sample(check, size, is_batched):
    """Arguments of this size, and their results. The reference sees the f32 values of a batch, as f64."""
    size = size if isinstance(size, tuple) else (size,)
    if not is_batched:
        arguments = check.arguments(*size)
        return arguments, expected(check, arguments)
    members = [[as_f32(argument) for argument in check.arguments(*size)] for _ in range(BATCH)]
    arguments, results = zip(*members, strict=True), zip(*(expected(check, one) for one in members), strict=True)
    stacked = [np.stack(alike) if isinstance(alike[0], np.ndarray) else alike[0] for alike in arguments]
    return stacked, [np.stack(alike) for alike in results]


def as_f32(argument):
    is_float = isinstance(argument, np.ndarray) and argument.dtype.kind == "f"
    return argument.astype(np.float32).astype(np.float64) if is_float else argument


def difference(got, wanted, tolerance):
    if isinstance(got, str):
        return got
    for k, (ours, theirs) in enumerate(zip(got, wanted, strict=True)):
        if ours.shape != theirs.shape:
            return f"result {k} has the shape {ours.shape}, not {theirs.shape}"
        limit = tolerance * np.abs(theirs[np.isfinite(theirs)]).max(initial=1) if theirs.dtype.kind == "f" else 0
        wrong = ~np.isclose(ours, theirs, rtol=0, atol=limit, equal_nan=True)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0])
            return f"result {k} at {at} is {ours[at]}, not {theirs[at]}"
    return None


def faults(module, check, is_batched):
    name, count = check.name + "_in_a_map" * is_batched, len(listed(check.results))
    tolerance = check.slack * TOLERANCES["f32" if is_batched else "f64"]
    for size in check.sizes:
        arguments, wanted = sample(check, size, is_batched)
        for device in DEVICES:
            if fault := difference(run(module, name, device, arguments, count), wanted, tolerance):
                yield f"{name} of size {size} on {device}: {fault}"
    for arguments, words in () if is_batched else check.refusals:
        for device in DEVICES:
            error = run(module, name, device, arguments, count)
            if not isinstance(error, str) or words not in error:
                yield f"{name} of {arguments} on {device} gave {error}, not an error with `{words}`"


def main(preamble, checks):
    """Runs the checks that the command line names, or all."""
    checks = [check for check in checks if check.name in sys.argv[1:] or len(sys.argv) == 1]
    forms = [(check, False) for check in checks if check.alone] + [(check, True) for check in checks if check.in_a_map]
    with tempfile.TemporaryDirectory() as folder:
        source, module = Path(folder, "checks.gpk"), Path(folder, "checks.gpkm")
        source.write_text(preamble + "\n" + "".join(entry(*form) for form in forms))
        subprocess.run(["gpkc", source, "--target", TARGETS, "-o", module], check=True)
        sys.exit("\n".join(fault for form in forms for fault in faults(module, *form)) or None)

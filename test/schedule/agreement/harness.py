"""Holds the schedules to NumPy and to the general schedule, on the device that GPK_DEVICE names.

Floats are small whole numbers wherever the order of combining is free, so that results can be compared exactly. The
runner's cache compiles a program once for each form.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

NATURAL = ""  # the form that the sizes choose
IS_CPU = os.environ.get("GPK_DEVICE") == "cpu"
random = np.random.default_rng(1)

# Composing x -> a * x + b is associative and does not commute. With every `a` odd, no element is ever forgotten.
COMPOSE = "fn compose(f, g) { (f.0 * g.0, g.0 * f.1 + g.1) }\n"


def around(*edges):
    return sorted({0, 1} | {edge + step for edge in edges for step in (-1, 0, 1)})


def numbers(dtype, *shape):
    if np.dtype(dtype).kind == "f":
        return random.integers(-9, 10, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def affine_maps(dtype, *shape):
    return numbers(dtype, *shape) | 1, numbers(dtype, *shape)


def composed(a, b, axis=-1):
    """The inclusive prefixes under `compose`."""
    a, b = np.moveaxis(a, axis, 0).copy(), np.moveaxis(b, axis, 0).copy()
    step = 1
    while step < len(a):
        a[step:], b[step:] = a[:-step] * a[step:], a[step:] * b[:-step] + b[step:]
        step *= 2
    return np.moveaxis(a, 0, axis), np.moveaxis(b, 0, axis)


def composition(a, b, axis=-1):
    """The reduction under `compose`."""
    padding = [(int(i == axis % a.ndim), 0) for i in range(a.ndim)]
    prefixes = composed(np.pad(a, padding, constant_values=1), np.pad(b, padding), axis)
    return tuple(np.take(prefix, -1, axis) for prefix in prefixes)


def places(bound, *shape, wrong=None):
    """Indices below `bound`, but for 77777 at the flat position `wrong`."""
    indices = random.integers(0, bound, shape, np.int32)
    if wrong is not None:
        indices.flat[wrong] = 77777
    return indices


class Program:
    def __init__(self, source, forms=(NATURAL,)):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "program.gpk"
        self.path.write_text(source)
        self.forms = forms

    def save(self, arguments):
        paths = [self.path.with_name(f"in{i}.npy") for i in range(len(arguments))]
        for path, argument in zip(paths, arguments, strict=True):
            np.save(path, argument)
        return paths

    def gpk(self, command, entry, form, words, status=0):
        forced = [word for name in form.split() for word in ("--force", name)]
        line = ["gpk", command, self.path, "--entry", entry, *forced, *words]
        done = subprocess.run(line, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == status, f"`{entry}` in the form `{form}`: status {done.returncode}\n{done.stderr}"
        return done

    def forms_to_try(self, forms):
        """A CPU has forms of its own. The second cuts even small work into blocks, and gives the lanes to outer ops."""
        return (NATURAL, "parts lanes tiles tables") if IS_CPU else ("general", *(forms or self.forms))

    def agrees(self, entry, arguments, expected, forms=None, tolerance=0):
        expected = expected if isinstance(expected, tuple) else (expected,)
        outputs = [self.path.with_name(f"out{i}.npy") for i in range(len(expected))]
        words = self.save(arguments) + [word for output in outputs for word in ("-o", output)]
        for form in self.forms_to_try(forms):
            self.gpk("run", entry, form, words)
            for output, wanted in zip(outputs, expected, strict=True):
                got, case = np.load(output), f"`{entry}` of {[np.shape(x) for x in arguments]} in the form `{form}`"
                assert got.shape == np.shape(wanted), f"{case}: shape {got.shape}"
                if tolerance:
                    np.testing.assert_allclose(got, wanted, rtol=tolerance, err_msg=case)
                else:
                    np.testing.assert_array_equal(got, wanted, err_msg=case)

    def fails(self, entry, arguments, message="index 77777 is out of bounds", forms=None):
        """The program's own error is reported, and no hang or fault of the threads that go on."""
        words = self.save(arguments)
        for form in self.forms_to_try(forms):
            errors = self.gpk("run", entry, form, words, status=1).stderr
            assert message in errors, f"`{entry}` in the form `{form}`:\n{errors}"

    def launches(self, entry, arguments, form, *roles):
        """The form is really taken: its kernels have these roles."""
        if IS_CPU:
            return
        profile = json.loads(self.gpk("profile", entry, form, [*self.save(arguments), "--json"]).stdout)
        found = [kernel["name"].removeprefix(f"{entry}_").split("_")[0] for kernel in profile["kernels"]]
        assert found == list(roles), f"`{entry}` in the form `{form}` launches {found}"

"""What the tests of formats share. They run in a scratch folder."""

import subprocess
from pathlib import Path

import numpy as np

INTEGERS = {f"{kind[0]}{bits}": np.dtype(f"{kind}{bits}") for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
FLOATS = {f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)}
TYPES = {"bool": np.dtype(bool), **INTEGERS, **FLOATS}


def attempt(type_name, argument, output="out.npy"):
    if not isinstance(argument, str):
        np.save("in.npy", argument)
        argument = "in.npy"
    command = ["read_array", type_name, argument, output]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    assert done.returncode in (0, 1), done.stderr
    return done


def read(type_name, argument):
    assert warning(type_name, argument) == "", argument
    return np.load("out.npy")


def refusal(type_name, argument, output="out.npy"):
    done = attempt(type_name, argument, output)
    assert done.returncode == 1, f"{type_name} took {argument}"
    return done.stdout


def assert_same(got, want):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape, want.dtype, want.shape)
    assert got.tobytes() == want.tobytes(), (got, want)


def holding(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def warning(type_name, argument, output="out.npy"):
    done = attempt(type_name, argument, output)
    assert done.returncode == 0, done.stdout
    return done.stdout


def write(array, output):
    """Returns the warnings."""
    return warning(name_of(array), array, output)


def write_refusal(array, output):
    return refusal(name_of(array), array, output)


def name_of(array):
    return next(name for name, dtype in TYPES.items() if dtype == array.dtype)


def assert_says(message, *parts):
    assert all(part in message for part in parts), (message, parts)


def assert_damage_is_safe(type_name, path, trials=12):
    """A file that is cut short is refused, and one with a changed byte at least does no harm."""
    good, bad = Path(path).read_bytes(), "bad" + Path(path).suffix
    rng = np.random.default_rng(0)
    for length in [1, 11, len(good) // 2, len(good) - 3]:
        refusal(type_name, holding(bad, good[:length]))
    for _ in range(trials):
        changed = bytearray(good)
        changed[rng.integers(min(len(good), 200))] = rng.integers(256)
        attempt(type_name, holding(bad, changed))

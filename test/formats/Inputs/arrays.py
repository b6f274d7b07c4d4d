"""What the tests of formats share. They run in a scratch folder."""

import subprocess

import numpy as np

INTEGERS = {f"{kind[0]}{bits}": np.dtype(f"{kind}{bits}") for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
FLOATS = {f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)}
TYPES = {"bool": np.dtype(bool), **INTEGERS, **FLOATS}


def attempt(type_name, argument):
    if not isinstance(argument, str):
        np.save("in.npy", argument)
        argument = "in.npy"
    command = ["read_array", type_name, argument, "out.npy"]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    assert done.returncode in (0, 1), done.stderr
    return done


def read(type_name, argument):
    done = attempt(type_name, argument)
    assert done.returncode == 0, done.stdout
    return np.load("out.npy")


def refusal(type_name, argument):
    done = attempt(type_name, argument)
    assert done.returncode == 1, f"{type_name} took {argument}"
    return done.stdout


def assert_same(got, want):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape, want.dtype, want.shape)
    assert got.tobytes() == want.tobytes(), (got, want)

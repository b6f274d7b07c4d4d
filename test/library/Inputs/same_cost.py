"""Fails unless the first of two Lorenz studies gives the second's results, in one kernel of about its length."""

import json
import re
import subprocess
import sys

import numpy as np


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def instructions(ptx):
    return len(re.findall(r"^\t[a-z@].*;", ptx, re.MULTILINE))


def lengths(program):
    ptx = output("gpkc", program, "--emit", "ptx", "--target", "sm_90")
    assert ptx.count(".entry") == 1, f"{program} has several kernels"
    loop = re.search(r"^(\$\w+):.*bra\s+\1;", ptx, re.MULTILINE | re.DOTALL)
    return np.array([instructions(ptx), instructions(loop[0])])


def states(program):
    return json.loads(output("gpk", "run", program, "[0.5, 14, 28]", "100"))


ours, theirs = sys.argv[1:]
assert (lengths(ours) <= 1.05 * lengths(theirs)).all(), f"{lengths(ours)} instructions, against {lengths(theirs)}"
np.testing.assert_allclose(states(ours), states(theirs), rtol=1e-12)

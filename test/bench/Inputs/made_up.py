"""Prints the page for some made-up timings."""

from pathlib import Path

import numpy as np

from bench.cases import select
from bench.digest import digest
from bench.report import page
from bench.results import Failure, Job, Results, Settings, Timing

results = Results(Settings("cuda", "none", Path(), scale=1, batches=1, timeout=1))


def add(case, variant, milliseconds, moved=3e9, value=1.0):
    samples = [milliseconds / 2, milliseconds, milliseconds * 9]
    results.add(Timing(Job(case, *variant.split(":")), "x", moved, 0.5, samples, digest([np.full(3, value)])))


add("copy", "cuda", 1, moved=2e9)
add("copy", "torch", 2, moved=2e9)
add("saxpy", "gpk", 2)
add("saxpy", "cuda", 1)
add("saxpy", "torch", 5)
add("saxpy", "jax", 4)
add("saxpy_odd", "gpk", 2, moved=1.5e9)
add("spmv", "gpk", 1)
add("spmv", "torch:cusparse", 8)
add("spmv", "jax", 3, value=1.001)
results.add(Failure(Job("", "cub"), "a | b\n<i> *c* [d](e) _f_ g_h"))
print(page(results, select(["spmv", "saxpy_odd"])))

"""Prints the page for some made-up timings on a CPU, with the peers that are named."""

import sys
from pathlib import Path

import numpy as np

from bench import trials
from bench.cases import COMPUTE_BOUND, WORKLOADS, select
from bench.digest import digest
from bench.report import page
from bench.results import Job, Results, Settings, Timing, Version

results = Results(Settings("cpu", "none", Path(), scale=1, batches=1, timeout=1, threads=2))
peers = sys.argv[1:]


def add(job, milliseconds, host_bytes=0):
    if job.peer in ("gpk", *peers):
        results.add(Version(job.peer, job.peer))
        results.add(Timing(job, "x", 3e7, 0.5, [milliseconds], digest([np.full(3, job.growth)]), host_bytes))


add(Job("copy", "c"), 1.5)
for case in WORKLOADS:
    fastest = {"sort": 1, "attention": 0.5, "heat": 32, "life": 16}.get(case.name, 4)
    for peer, milliseconds in {"gpk": 2, "numpy": 11 * fastest / 4, "numba": fastest}.items():
        add(Job(case.name, peer), milliseconds)
    for peer in "scipy", "c", "jax":
        add(Job(case.name, peer), 50)
add(Job("softmax", "numpy", "in-place"), 9 if len(peers) > 1 else 12)
for name in COMPUTE_BOUND:
    add(Job(name, "gpk", trial=trials.ONE_CORE), 1.7 if name == "fir" else 1.9)
    add(Job(name, "gpk", trial=trials.TWO_CORES), 1)
add(Job("dot", "gpk", trial=trials.USUAL_SIZE), 1, 2**21)
add(Job("dot", "gpk", trial=trials.GROWN, growth=10), 12, 2**24)
print(page(results, select(["workloads"])))

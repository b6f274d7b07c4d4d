"""Further runs of gpk alone, which show how it scales with the cores and with the size."""

from collections.abc import Iterator
from dataclasses import replace

from . import cases
from .cases import Case
from .isolate import run_peer
from .results import Finding, Settings

ONE_CORE, TWO_CORES, USUAL_SIZE, GROWN = "1 thread", "2 threads", "size x1", "size x10"
GROWTH = 10


def on_cores(selected: list[Case], settings: Settings) -> Iterator[Finding]:
    """A workload's two timings are taken one after the other, so that they meet the same load on the machine."""
    for case in selected:
        if case.name in cases.COMPUTE_BOUND:
            for threads, trial in (1, ONE_CORE), (2, TWO_CORES):
                yield from run_peer("gpk", [case.name], replace(settings, threads=threads, trial=trial))


def at_sizes(selected: list[Case], settings: Settings) -> Iterator[Finding]:
    """Each has a new process, so that no memory that an earlier case left behind hides what this one takes."""
    for case in selected:
        if case in cases.WORKLOADS:
            for growth, trial in (1, USUAL_SIZE), (GROWTH, GROWN):
                grown = replace(settings, growth=growth, trial=trial, timeout=settings.timeout * growth)
                yield from run_peer("gpk", [case.name], grown)

"""Times one peer, gpk being one of them. This is the part that runs in the process that holds the device."""

import gc
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from .cases import CASES, Case
from .data import Inputs, Source, describe
from .digest import digest
from .peers import ROSTER, Peer, Run, Variant
from .results import Failure, Finding, Job, Settings, Timing, Version


def clock(peer: Peer, run: Run, calls: int = 1) -> tuple[float, Any]:
    """Seconds for each of some back-to-back calls on an idle device, and the last one's output."""
    start = time.perf_counter()
    for _ in range(calls - 1):
        run()
    output = run()
    peer.wait(output)
    return (time.perf_counter() - start) / calls, output


def warm_seconds(peer: Peer, run: Run, batches: int) -> list[float]:
    seconds = clock(peer, run)[0]
    if seconds > 1:
        return [seconds]
    # Short calls go in batches of about 10 ms, so that the latency of a launch stays out of the figure.
    calls = min(20, math.ceil(0.01 / seconds))
    return [clock(peer, run, calls)[0] for _ in range(batches if seconds < 0.1 else min(batches, 3))]


def measure(job: Job, peer: Peer, variant: Variant, inputs: Inputs, batches: int) -> Timing:
    case = CASES[job.case]
    arguments = peer.upload(inputs if job.peer == "gpk" else case.for_peers(*inputs))
    run = variant(*arguments)
    peer.wait(arguments)

    first_call_s, output = clock(peer, run)
    arrays = [peer.download(array) for array in (output if isinstance(output, tuple) else (output,))]
    del output
    moved = case.reads * sum(x.nbytes for x in inputs if isinstance(x, np.ndarray)) + sum(x.nbytes for x in arrays)
    samples_ms = [1e3 * seconds for seconds in warm_seconds(peer, run, batches)]
    return Timing(job, describe(inputs), moved, first_call_s, samples_ms, digest(arrays))


def jobs(name: str, peer: Peer, case: Case) -> dict[Job, Variant]:
    if case.usual and not ROSTER[name].runs_cliffs:
        return {}
    wanted = case.program if name == "gpk" else case.formula
    named = ((key.partition(":"), variant) for key, variant in peer.variants.items())
    return {Job(case.name, name, how): variant for (formula, _, how), variant in named if formula == wanted}


def reason(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"{error.name} is not installed"
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def measure_peer(name: str, cases: list[Case], settings: Settings, skipped: list[Job]) -> Iterator[Job | Finding]:
    """Each job is announced as it begins, so that a crash can be blamed on it."""
    try:
        peer = ROSTER[name].open(settings)
    except Exception as error:
        yield Failure(Job("", name), reason(error))
        return
    yield Version(name, peer.version)
    for case in cases:
        inputs: Inputs = ()
        for job, variant in jobs(name, peer, case).items():
            if job in skipped:
                continue
            yield job
            try:
                inputs = inputs or case.inputs(Source(settings.scale))
                yield measure(job, peer, variant, inputs, settings.batches)
            except Exception as error:
                yield Failure(job, reason(error))
                return  # a fault can leave the device's context unusable, so a new process takes the rest
            gc.collect(1)
            peer.release()

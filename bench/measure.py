"""Times one peer, gpk being one of them. This is the part that runs in the process that holds the device."""

import gc
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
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


def warm_seconds(peer: Peer, run: Run, batches: int) -> tuple[list[float], Any]:
    """With the last output. Each earlier one is dropped before the next call, so that its memory can be reused."""
    seconds, output = clock(peer, run)
    if seconds > 1:
        return [seconds], output
    # Short calls go in batches of about 10 ms, so that the latency of a launch stays out of the figure.
    calls, samples = min(20, math.ceil(0.01 / seconds)), []
    for _ in range(batches if seconds < 0.1 else min(batches, 3)):
        del output
        sample, output = clock(peer, run, calls)
        samples.append(sample)
    return samples, output


def peak_resident_bytes() -> int:
    """Since the process began, or since `forget_peak`."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def forget_peak() -> int:
    """Gives the bytes that are resident now."""
    Path("/proc/self/clear_refs").write_text("5")
    return peak_resident_bytes()


def measure(job: Job, peer: Peer, variant: Variant, inputs: Inputs, batches: int) -> Timing:
    case = CASES[job.case]
    arguments = peer.upload(inputs if job.peer == "gpk" else case.for_peers(*inputs))
    run = variant(*arguments)
    peer.wait(arguments)

    resident = forget_peak() if job.trial else 0  # not in every run, since some sandboxes forbid it
    first_call_s, output = clock(peer, run)
    seconds = [first_call_s]
    if peer.compiles or first_call_s < 1:
        del output
        seconds, output = warm_seconds(peer, run, batches)
    input_bytes = sum(x.nbytes for x in inputs if isinstance(x, np.ndarray))
    held = input_bytes + peak_resident_bytes() - resident if job.trial else 0

    arrays = [peer.download(array) for array in (output if isinstance(output, tuple) else (output,))]
    moved = case.reads * input_bytes + sum(x.nbytes for x in arrays)
    return Timing(job, describe(inputs), moved, first_call_s, [1e3 * s for s in seconds], digest(arrays), held)


def jobs(name: str, peer: Peer, case: Case, settings: Settings) -> dict[Job, Variant]:
    if case.usual and not ROSTER[name].runs_cliffs:
        return {}
    wanted = case.program if name == "gpk" else case.formula
    named = ((key.partition(":"), variant) for key, variant in peer.variants.items())
    job = Job(case.name, name, trial=settings.trial, growth=settings.growth)
    return {replace(job, how=how): variant for (formula, _, how), variant in named if formula == wanted}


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
        for job, variant in jobs(name, peer, case, settings).items():
            if job in skipped:
                continue
            yield job
            try:
                inputs = inputs or case.inputs(Source(settings.scale_of(case), settings.growth))
                yield measure(job, peer, variant, inputs, settings.batches)
            except Exception as error:
                yield Failure(job, reason(error))
                return  # a fault can leave the device's context unusable, so a new process takes the rest
            gc.collect(1)
            peer.release()

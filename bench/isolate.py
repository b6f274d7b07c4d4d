"""Gives each peer a process of its own, so that none keeps the device's memory and no crash or stall ends the run."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from .cases import CASES
from .measure import measure_peer
from .results import Failure, Finding, Job, Settings

CACHES = "TMPDIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH"
# XLA sizes its thread pools by the last.
THREADS = "GPK_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "PJRT_NPROC"
START_SECONDS = 300  # enough for nvcc to compile CUB


def serve(pipe: Connection, scratch: str, peer: str, names: list[str], settings: Settings, skipped: list[Job]) -> None:
    """The child. Its compilers start from empty caches, and it sends None when it has no more to say."""
    os.setpgid(0, 0)  # so that the compilers it starts end with it
    os.environ.update({name: tempfile.mkdtemp(dir=scratch) for name in CACHES})
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # JAX takes memory as it needs it, like the others
    tempfile.tempdir = os.environ["TMPDIR"]
    for message in measure_peer(peer, [CASES[name] for name in names], settings, skipped):
        pipe.send(message)
    pipe.send(None)


def run_child(peer: str, names: list[str], settings: Settings, begun: list[Job]) -> Iterator[Finding]:
    """What one process finds, up to its first failure. The jobs that it begins are added to `begun`."""
    os.environ.update(dict.fromkeys(THREADS, str(settings.threads)))  # here, since the child loads BLAS before `serve`
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        child = context.Process(target=serve, args=(sender, scratch, peer, names, settings, begun))
        child.start()
        sender.close()
        job, patience = Job("", peer), max(START_SECONDS, settings.timeout)
        try:
            while receiver.poll(patience):
                message = receiver.recv()
                if message is None:
                    return
                if isinstance(message, Job):
                    job, patience = message, settings.timeout
                    begun.append(job)
                else:
                    yield message
            yield Failure(job, f"no result in {patience:g} seconds")
        except EOFError:
            child.join()
            yield Failure(job, f"its process died with status {child.exitcode}")
        finally:
            assert child.pid
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.join()


def run_peer(peer: str, names: list[str], settings: Settings) -> Iterator[Finding]:
    """Times a peer on the named cases. After a job fails, a new process goes on with the next."""
    begun: list[Job] = []
    while True:
        finding = None
        for finding in run_child(peer, names, settings, begun):
            yield finding
        if not (isinstance(finding, Failure) and finding.job.case):
            return

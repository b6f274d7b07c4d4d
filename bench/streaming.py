"""Measures runs in pieces: how they grow with the file, how near they come to their slowest stage, and what ranks gain.

Times are the clock's, and the best of three turns; the kernels' is from a profile. The status is 1 if a
result is wrong.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from . import DEFAULT_PREFIX
from .markdown import table

MIB = 1 << 20
TURNS = 3
PROGRAM = """import random;
entry total(x: [n]i32) -> i64 { sum(i64(x)) }
entry scaled(x: [n]i32) -> [n]i32 { 3 * x + 1 }
entry running(x: [n]i32) -> [n]i32 { cumsum(x) }
entry kept(x: [n]i32) -> [_]i32 { filter(x, |v| v % 2 == 0) }
entry darts(n: i64) -> i64 { count(map i in 0..n { abs(random.normal(1, i)) < 1 }) }"""
# What each gives for the last of so many numbers, which count from 0 to 999 again and again.
LAST: dict[str, Callable[[int], int]] = {
    "total": lambda count: count // 1000 * 499_500,
    "scaled": lambda _: 2998,
    "running": lambda count: (count // 1000 * 499_500 + 2**31) % 2**32 - 2**31,
    "kept": lambda _: 998,
}
# A process inherits its parent's peak, so a small one stands between.
REPORT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def seconds(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(TURNS):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True)
class Bench:
    gpk: Path
    folder: Path
    device: str
    cap: int

    @property
    def argument(self) -> Path:
        return self.folder / "in.raw"

    @property
    def result(self) -> Path:
        return self.folder / "out.npy"

    def command(self, verb: str, entry: str, *words: str) -> list[str]:
        source = self.folder / "streams.gpk"
        return [str(self.gpk), verb, str(source), "--entry", entry, "--device", self.device, *words]

    def streaming(self, verb: str, entry: str, *words: str) -> list[str]:
        return self.command(verb, entry, f"raw:{self.argument}", "--memory", str(self.cap), *words)

    def fill(self, caps: int) -> int:
        """Gives the argument's bytes."""
        block = (np.arange(self.cap // 4000 * 1000, dtype="i4") % 1000).tobytes()
        with self.argument.open("wb") as file:
            return sum(file.write(block) for _ in range(caps))

    def forget_result(self) -> None:
        self.result.unlink(missing_ok=True)

    def read_alone(self) -> None:
        with self.argument.open("rb", buffering=0) as file:
            buffer = bytearray(MIB)
            while file.readinto(buffer):
                pass

    def write_alone(self, size: int) -> None:
        with self.result.open("wb", buffering=0) as file:
            buffer = memoryview(b"\1" * MIB)
            for done in range(0, size, MIB):
                file.write(buffer[: size - done])


def stream(bench: Bench, entry: str, size: int) -> list[object]:
    profile = json.loads(subprocess.check_output(bench.streaming("profile", entry, "--json")))
    run = bench.streaming("run", entry, "-o", str(bench.result))
    host_peak = 1024 * int(subprocess.check_output([sys.executable, "-S", "-c", REPORT_PEAK, *run]))
    whole = seconds(partial(subprocess.check_call, run), bench.forget_result)
    result = np.load(bench.result, mmap_mode="r").reshape(-1)
    np.testing.assert_equal(result[-1], LAST[entry](size // 4))
    stages = [seconds(bench.read_alone), profile["time_ms"] / 1e3]
    stages.append(seconds(partial(bench.write_alone, result.nbytes), bench.forget_result))
    figures = [f"{peak / MIB:.1f}" for peak in (profile["peak_bytes"], host_peak)]
    figures += [f"{x:.3f}" for x in (whole, *stages)]
    return [entry, f"{size / MIB:.0f}", *figures, f"{max(stages) / whole:.2f}"]


def run_side_by_side(commands: list[list[str]]) -> list[bytes]:
    environment = os.environ | {"GPK_THREADS": "1"}
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for command in commands]
    printed = [process.communicate()[0] for process in processes]
    assert not any(process.returncode for process in processes)
    return printed


def clock_and_processor(commands: list[list[str]]) -> tuple[float, float]:
    """The second is the mean over the turns, for all processes together."""
    before = os.times()
    clock = seconds(partial(run_side_by_side, commands))
    return clock, (sum(os.times()[2:4]) - sum(before[2:4])) / TURNS


def share(bench: Bench, darts: int) -> list[list[object]]:
    """Two processes that share nothing show what the machine itself can give."""
    one, half = (bench.command("run", "darts", str(count)) for count in (darts, darts // 2))
    ways = {"one process": [one], "two ranks": [["mpirun", "-n", "2", *one]], "two processes, half each": [half, half]}
    np.testing.assert_equal(run_side_by_side(ways["two ranks"]), run_side_by_side([one]))
    times = {name: clock_and_processor(commands) for name, commands in ways.items()}
    first = times["one process"][0]
    return [[name, f"{clock:.2f}", f"{first / clock:.2f}", f"{used:.2f}"] for name, (clock, used) in times.items()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.streaming", description=__doc__)
    parser.add_argument("--cap", type=float, default=8, metavar="MIB", help="files have 10 and 100 times this (8)")
    parser.add_argument("--darts", type=int, default=2**31, metavar="N", help="for the ranks to throw, or 0 (2^31)")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, metavar="DIR", help="has bin/gpk (build)")
    arguments = parser.parse_args()
    gpk = arguments.prefix.absolute() / "bin/gpk"
    if arguments.cap < 0.01 or not gpk.is_file():
        parser.error("--cap must be 0.01 at least" if arguments.cap < 0.01 else f"cannot find {gpk}")
    if arguments.darts and not shutil.which("mpirun"):
        parser.error("cannot find mpirun; --darts 0 leaves out the ranks")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GPK_CACHE_DIR"] = scratch
        bench = Bench(gpk, Path(scratch), arguments.device, int(arguments.cap * MIB))
        (bench.folder / "streams.gpk").write_text(PROGRAM)
        rows = [stream(bench, entry, size) for size in map(bench.fill, (10, 100)) for entry in LAST]
        stages = "run, s", "reading", "kernels", "writing", "slowest / run"
        print(table(("entry", "file, MiB", "device, MiB", "host, MiB", *stages), rows), flush=True)
        if arguments.darts:
            header = "darts, on one thread each", "s", "speed", "processor, s"
            print(f"\n{table(header, share(bench, arguments.darts))}")


if __name__ == "__main__":
    main()

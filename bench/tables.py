"""Measures gpk's reading and writing of tables beside pandas', and checks that the numbers agree.

Times are the processor's, for a whole `gpk run`, and for pandas' `read_csv` or `to_csv` alone. Memory is the peak of
each one's whole process. The status is 1 if the numbers disagree.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import DEFAULT_PREFIX
from .markdown import table

HEADER = ("table", "MB", "gpk, s", "pandas, s", "ratio")
MEMORY_HEADER = ("rows", "MB", "gpk, MB", "pandas, MB")
COLUMNS = ["a", "b", "c", "d"]
PROGRAM = """entry same_f64(x: [m, n]f64) -> [m, n]f64 { x }
entry same_i64(x: [m, n]i64) -> [m, n]i64 { x }
entry rows_f64(x: [m, n]f64) -> i64 { m }
entry rows_i64(x: [m, n]i64) -> i64 { m }"""
# A process inherits its parent's peak, so a small one stands between.
REPORT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@dataclass(frozen=True)
class Sample:
    name: str
    numbers: np.ndarray
    dialect: dict[str, Any] = field(default_factory=dict)
    has_text: bool = False

    def save(self, path: Path) -> None:
        frame = pd.DataFrame(self.numbers, columns=COLUMNS)
        if self.has_text:
            frame.insert(0, "date", "2024-01-05")
            frame.insert(2, "place", "Portland, Oregon")
        frame.to_csv(path, index=False, **self.dialect)

    def load(self, path: Path) -> np.ndarray:
        return np.asarray(pd.read_csv(path, usecols=COLUMNS, **self.dialect))


def samples(rows: int) -> list[Sample]:
    floats = np.random.default_rng(0).normal(0, 1000, (rows, len(COLUMNS)))
    return [
        Sample("17 digits", floats),
        Sample("2 decimals", floats.round(2)),
        Sample("integers", floats.astype(np.int64)),
        Sample("semicolons and decimal commas", floats.round(2), {"sep": ";", "decimal": ","}),
        Sample("spaces", floats.round(2), {"sep": " "}),
        Sample("beside quoted text", floats.round(2), has_text=True),
    ]


def run(folder: Path, command: list[str]) -> bytes:
    return subprocess.check_output(command, cwd=folder, env={**os.environ, "GPK_CACHE_DIR": str(folder)})


def gpk_command(gpk: Path, sample: Sample, entry: str, *words: str) -> list[str]:
    entry += "_f64" if sample.numbers.dtype == np.float64 else "_i64"
    return [str(gpk), "run", "same.gpk", "--device", "cpu", "--entry", entry, *words]


def processor_time() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def seconds(work: Callable[[], object]) -> float:
    start = processor_time()
    work()
    return processor_time() - start


def compare(name: str, path: Path, ours: Callable[[], object], theirs: Callable[[], object]) -> list[object]:
    """The best of three turns each."""
    gpk, pandas = np.min([(seconds(ours), seconds(theirs)) for _ in range(3)], axis=0)
    return [name, f"{path.stat().st_size / 1e6:.0f}", f"{gpk:.3f}", f"{pandas:.3f}", f"{pandas / gpk:.1f}"]


def read(gpk: Path, folder: Path, sample: Sample) -> list[object]:
    path = folder / "table.csv"
    sample.save(path)
    argument = f"{path.name}:{','.join(COLUMNS)}"
    run(folder, gpk_command(gpk, sample, "same", argument, "-o", "numbers.npy"))
    np.testing.assert_array_equal(np.load(folder / "numbers.npy"), sample.numbers)
    ours = partial(run, folder, gpk_command(gpk, sample, "rows", argument))
    return compare(f"read: {sample.name}", path, ours, partial(sample.load, path))


def write(gpk: Path, folder: Path, sample: Sample) -> list[object]:
    path = folder / "ours.csv"
    np.save(folder / "numbers.npy", sample.numbers)
    ours = partial(run, folder, gpk_command(gpk, sample, "same", "numbers.npy", "-o", path.name))
    row = compare(f"write: {sample.name}", path, ours, partial(sample.save, folder / "table.csv"))
    np.testing.assert_array_equal(np.loadtxt(path, delimiter=",", ndmin=2), sample.numbers)
    return row


def weigh(gpk: Path, folder: Path, sample: Sample, copies: int) -> list[object]:
    """The peak memory of reading a table that holds the sample's rows so many times."""
    path = folder / "table.csv"
    sample.save(path)
    header, body = path.read_bytes().split(b"\n", 1)
    path.write_bytes(header + b"\n" + body * copies)
    ours = gpk_command(gpk, sample, "rows", path.name)
    theirs = [sys.executable, "-c", f"import pandas; pandas.read_csv('{path.name}')"]
    peaks = [1024 * int(run(folder, [sys.executable, "-S", "-c", REPORT_PEAK, *command])) for command in (ours, theirs)]
    return [f"{len(sample.numbers) * copies:,}", *(f"{size / 1e6:.0f}" for size in (path.stat().st_size, *peaks))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.tables", description=__doc__)
    parser.add_argument("--rows", type=int, default=250_000, metavar="N", help="of each table (250,000)")
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, metavar="DIR", help="has bin/gpk (build)")
    arguments = parser.parse_args()
    gpk = arguments.prefix.absolute() / "bin/gpk"
    if arguments.rows < 1 or not gpk.is_file():
        parser.error("--rows must be 1 at least" if arguments.rows < 1 else f"cannot find {gpk}")
    tables = samples(arguments.rows)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "same.gpk").write_text(PROGRAM)
        rows = [read(gpk, folder, sample) for sample in tables]
        rows += [write(gpk, folder, sample) for sample in tables if not sample.dialect and not sample.has_text]
        peaks = [weigh(gpk, folder, tables[1], copies) for copies in (1, 4, 16)]
    print(f"{table(HEADER, rows)}\n\nAgainst pandas {pd.__version__}; above 1, gpk is faster.")
    print(f"\n{table(MEMORY_HEADER, peaks)}")


if __name__ == "__main__":
    main()

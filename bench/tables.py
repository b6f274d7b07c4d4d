"""Times gpk's reading and writing of tables beside pandas', and checks that the numbers agree.

gpk's time is that of a whole `gpk run`, from or to a .npy file. pandas is timed after its import, and only in
`read_csv` or `to_csv`. The status is 1 if the numbers disagree.
"""

import argparse
import os
import subprocess
import tempfile
import time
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
COLUMNS = ["a", "b", "c", "d"]
PROGRAM = "entry floats(x: [m, n]f64) -> [m, n]f64 { x }\nentry integers(x: [m, n]i64) -> [m, n]i64 { x }\n"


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


def run_gpk(gpk: Path, folder: Path, sample: Sample, argument: str, output: str) -> None:
    entry = "floats" if sample.numbers.dtype == np.float64 else "integers"
    words = ["run", "same.gpk", "--device", "cpu", "--entry", entry, argument, "-o", output]
    subprocess.run([gpk, *words], cwd=folder, env={**os.environ, "GPK_CACHE_DIR": str(folder)}, check=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(name: str, path: Path, ours: Callable[[], object], theirs: Callable[[], object]) -> list[object]:
    """The best of three turns each, of which gpk's first also compiles."""
    gpk, pandas = np.min([(seconds(ours), seconds(theirs)) for _ in range(3)], axis=0)
    return [name, f"{path.stat().st_size / 1e6:.0f}", f"{gpk:.2f}", f"{pandas:.2f}", f"{pandas / gpk:.1f}"]


def read(gpk: Path, folder: Path, sample: Sample) -> list[object]:
    path = folder / "table.csv"
    sample.save(path)
    ours = partial(run_gpk, gpk, folder, sample, f"table.csv:{','.join(COLUMNS)}", "numbers.npy")
    row = compare(f"read: {sample.name}", path, ours, partial(sample.load, path))
    np.testing.assert_array_equal(np.load(folder / "numbers.npy"), sample.numbers)
    return row


def write(gpk: Path, folder: Path, sample: Sample) -> list[object]:
    path = folder / "ours.csv"
    np.save(folder / "numbers.npy", sample.numbers)
    ours = partial(run_gpk, gpk, folder, sample, "numbers.npy", path.name)
    row = compare(f"write: {sample.name}", path, ours, partial(sample.save, folder / "table.csv"))
    np.testing.assert_array_equal(np.loadtxt(path, delimiter=",", ndmin=2), sample.numbers)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.tables", description=__doc__)
    parser.add_argument("--rows", type=int, default=10**6, metavar="N", help="of each table (a million)")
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
    print(f"{table(HEADER, rows)}\n\nAgainst pandas {pd.__version__}; above 1, gpk is faster.")


if __name__ == "__main__":
    main()

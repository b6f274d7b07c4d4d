"""Measures how the compiler's time and memory grow with a program's length.

The status is 1 if a program did not compile, and 2 for a wrong command line.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import DEFAULT_PREFIX
from .long_programs import PROGRAMS
from .markdown import table

HEADER = ("program", "steps", "seconds", "ten times the steps", "ratio", "its MiB")


def measure(gpkc: Path, text: str, target: str) -> tuple[float, int]:
    """The processor time and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "long.gpk")).write_text(text)
        words = [str(gpkc), str(source), "--target", target, "-o", f"{folder}/long.gpkm"]
        _, status, usage = os.wait4(os.posix_spawn(gpkc, words, os.environ), 0)
    if status:
        sys.exit(1)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def row(gpkc: Path, name: str, target: str, seconds: float) -> tuple[object, ...]:
    """Doubles the length until it takes `seconds`, so that starting the compiler counts for little."""
    steps = 1
    while (short := measure(gpkc, PROGRAMS[name](steps), target)[0]) < seconds:
        steps *= 2
    long, memory = measure(gpkc, PROGRAMS[name](10 * steps), target)
    return name, steps, f"{short:.2f}", f"{long:.2f}", f"{long / short:.1f}", memory


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m bench.compile_time", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help=f"by default all of: {', '.join(PROGRAMS)}")
    parser.add_argument("--target", default="sm_90")
    parser.add_argument("--seconds", type=float, default=0.15, help="the least time of the shorter program")
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build to use")
    options = parser.parse_args()
    if unknown := set(options.names) - PROGRAMS.keys():
        parser.error(f"there is no program {min(unknown)}")
    if not (gpkc := options.prefix / "bin/gpkc").is_file():
        parser.error(f"there is no {gpkc}")
    print(table(HEADER, [row(gpkc, name, options.target, options.seconds) for name in options.names or PROGRAMS]))


if __name__ == "__main__":
    main()

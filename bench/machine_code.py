"""Measures each kernel's machine code. It needs ptxas and nvdisasm on the PATH, and no GPU.

The status is 1 if something did not compile, and 2 for a wrong command line or a missing program.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import DEFAULT_PREFIX, WORKLOADS, cases
from .markdown import table
from .sass import read_listing

HEADER = (
    "program",
    "kernel",
    "registers",
    "spilled bytes",
    "shared bytes",
    "instructions",
    "main loop",
    "loads in flight",
    "their bytes",
)
RESOURCES = r"Used (\d+) registers", r"(\d+) bytes spill stores", r"(\d+) bytes smem"


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)


def read_resources(log: str) -> dict[str, list[int]]:
    """Each kernel's RESOURCES, from `ptxas -v`. It leaves out shared memory where there is none."""
    _, *parts = re.split(r"Compiling entry function '(.*?)'", log)
    return {
        name: [int(found[1]) if (found := re.search(pattern, text)) else 0 for pattern in RESOURCES]
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }


def rows(source: Path, gpkc: Path, target: str) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        ptx, cubin = source, Path(folder, "kernels.cubin")
        if source.suffix != ".ptx":
            ptx = Path(folder, "kernels.ptx")
            run(gpkc, source, "--target", target, "--emit", "ptx", "-o", ptx)
        resources = read_resources(run("ptxas", "-v", f"-arch={target}", ptx, "-o", cubin).stderr)
        kernels = read_listing(run("nvdisasm", "--print-code", cubin).stdout)
        names = re.findall(r"^[^/\n]*\.entry\s+([\w$]+)", ptx.read_text(errors="replace"), re.MULTILINE)
    for name in names:
        kernel = kernels[name]
        yield [source.stem, name, *resources[name], kernel.size(), kernel.main_loop_size(), *kernel.loads_in_flight()]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.machine_code", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PROGRAM", help="a workload, or a .gpk or .ptx file; by default every workload")
    add("--target", default="sm_90", help="the GPU to assemble for (sm_90)")
    add("--prefix", type=Path, default=DEFAULT_PREFIX, metavar="DIR", help="has bin/gpkc (build)")
    arguments = parser.parse_intermixed_args()
    gpkc = arguments.prefix / "bin/gpkc"
    names = arguments.names or [case.name for case in cases.WORKLOADS]
    sources = [Path(name).absolute() if Path(name).suffix else WORKLOADS / f"{name}.gpk" for name in names]
    if unknown := [name for name, source in zip(names, sources, strict=True) if not source.is_file()]:
        parser.error(f"{unknown[0]!r} is neither a workload nor a file")
    if missing := [str(program) for program in (gpkc, "ptxas", "nvdisasm") if not shutil.which(program)]:
        parser.error(f"cannot find {' or '.join(missing)}")

    found: list[list[object]] = []
    status = 0
    for source in sources:
        try:
            found += rows(source, gpkc, arguments.target)
        except subprocess.CalledProcessError as error:
            print(f"{source.name}: {Path(error.cmd[0]).name} failed\n{error.stderr}", end="", file=sys.stderr)
            status = 1
    print(table(HEADER, found))
    return status


if __name__ == "__main__":
    sys.exit(main())

"""Times gpk beside the peers that are installed, checks that the results agree, and writes the tables.

The status is 1 if gpk failed or disagreed, and 2 for a wrong command line or an unusable device or file.
"""

import argparse
import os
import platform
import re
import signal
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from . import DEFAULT_PREFIX, cases, modules, report, stored, trials
from .cases import Case
from .isolate import run_peer
from .libgpk import Device, GpkError
from .peers import ROSTER, default_peers
from .results import Failure, Finding, Results, Settings, Timing


def fraction(text: str) -> float:
    try:
        if 0 < (value := float(Fraction(text))) <= 1:
            return value
    except (ValueError, ArithmeticError):
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and at most 1, such as 0.25 or 1/64")


def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 10**6):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to a million")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="CASE",
        help=f"by default all, or on a CPU the workloads and the library; any of {', '.join(cases.GROUPS)}",
    )
    add("--peers", metavar="LIST", help=f"by default all that suit the device; any of {','.join(ROSTER)}")
    add("--device", choices=("cuda", "cpu"), help="by default the first GPU, or else the CPU")
    add("--scale", type=fraction, default=1, help="the fraction of the device's usual work (1)")
    add("--threads", type=count, default=len(os.sched_getaffinity(0)), metavar="N", help="for gpk and each peer (all)")
    add("--cores", action=argparse.BooleanOptionalAction, help="also time two cores against one; done if no CASE")
    add("--growth", action="store_true", help=f"also measure time and memory at {trials.GROWTH} times the work")
    reuse = parser.add_mutually_exclusive_group()
    reuse.add_argument("--save", type=Path, metavar="FILE", help="keep the peers' results there")
    reuse.add_argument("--against", type=Path, metavar="FILE", help="run only gpk, against the peers of --save")
    add("--batches", type=count, default=9, metavar="N", help="how many timings the median is taken of (9)")
    add("--timeout", type=count, default=120, metavar="SECONDS", help="for one peer on one case (120)")
    add("--out", type=Path, default=DEFAULT_PREFIX / "bench", metavar="DIR", help="for results.md and results.tsv")
    add("--prefix", type=Path, default=DEFAULT_PREFIX, metavar="DIR", help="has bin/gpkc and lib/libgpk.so (build)")
    elsewhere = parser.add_mutually_exclusive_group()
    elsewhere.add_argument("--build", type=Path, metavar="DIR", help="only put the modules and libgpk there")
    elsewhere.add_argument("--modules", type=Path, metavar="DIR", help="run what --build made, with no compiler")
    add("--target", metavar="LIST", help="what gpkc compiles for; by default the device's target")
    arguments = parser.parse_intermixed_args()

    arguments.peers = arguments.peers.split(",") if arguments.peers else []
    for kind, given, known in ("case", arguments.names, cases.GROUPS), ("peer", arguments.peers, ROSTER):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"there is no {kind} {unknown[0]!r}; there are {', '.join(known)}")
    if arguments.against and arguments.peers:
        parser.error("--peers has no effect with --against, which runs only gpk")
    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        parser.error(f"--save needs a file's name in a folder that exists, not {str(arguments.save)!r}")
    if arguments.build and not arguments.target:
        parser.error("--build needs --target, such as sm_90a")
    if arguments.modules and arguments.target:
        parser.error("--target has no effect on --modules, which are already built")
    return arguments


def programs(selected: list[Case]) -> set[str]:
    return {case.program for case in selected if case not in (cases.STARTUP, cases.COPY)}


def hardware(device: Device) -> str:
    """The host counts on a GPU too, since it makes the launches."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{device.description}; host {model[1] if model else platform.machine()}"


def write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def findings(selected: list[Case], settings: Settings, arguments: argparse.Namespace) -> Iterator[Finding]:
    peers = [] if arguments.against else arguments.peers or default_peers(settings.device)
    for peer in dict.fromkeys(["gpk", *peers]):
        yield from run_peer(peer, [case.name for case in selected], settings)
    whole_run = settings.device == "cpu" and not arguments.names and len(os.sched_getaffinity(0)) > 1
    if whole_run if arguments.cores is None else arguments.cores:
        yield from trials.on_cores(selected, settings)
    if arguments.growth:
        yield from trials.at_sizes(selected, settings)


def time_all(selected: list[Case], results: Results, arguments: argparse.Namespace) -> int:
    """Both files are rewritten after each finding, since it can settle whether earlier results agree."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    for finding in findings(selected, results.settings, arguments):
        results.add(finding)
        write_whole(arguments.out / "results.tsv", results.tsv())
        write_whole(arguments.out / "results.md", report.page(results, selected))
        if isinstance(finding, Timing | Failure):
            outcome = f"{finding.median_ms:.4g} ms" if isinstance(finding, Timing) else finding.reason
            print(f"{finding.job.variant} {finding.job.case}".rstrip() + f": {outcome}", file=sys.stderr)
    print(report.page(results, selected), end="")
    if arguments.save:
        stored.save(results, arguments.save)
    return int(results.gpk_went_wrong())


def run(arguments: argparse.Namespace) -> int:
    if arguments.build:
        selected = cases.select(arguments.names or list(cases.GROUPS))
        return int(not modules.build(programs(selected), arguments.prefix, arguments.target, arguments.build))

    device = Device(modules.load_library(arguments.modules or arguments.prefix / "lib"), arguments.device)
    device.close()  # each peer is to have it alone
    if device.kind != "cpu" and (arguments.cores or arguments.growth):
        raise GpkError(f"--cores and --growth are for the cpu device, not {device.kind}")
    usual = ["workloads", "library"] if device.kind == "cpu" else list(cases.GROUPS)
    selected = cases.select(arguments.names or usual)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.modules or Path(scratch)
        limits = arguments.scale, arguments.batches, arguments.timeout, arguments.threads
        results = Results(Settings(device.kind, hardware(device), folder, *limits))
        if arguments.against:
            results.stored, kept = stored.load(arguments.against, results.settings, [case.name for case in selected])
            for finding in kept:
                results.add(finding)
        if not arguments.modules:
            modules.build(programs(selected), arguments.prefix, arguments.target or device.target, folder)
        return time_all(selected, results, arguments)


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a time limit also ends the peer's process
    try:
        return run(parse_arguments())
    except (OSError, GpkError, stored.StoreError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bench: interrupted; the results so far are kept", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

"""Times gpk beside the peers that are installed, checks that the results agree, and writes the tables.

The status is 1 if gpk failed or disagreed, and 2 for a wrong command line or an unusable device or file.
"""

import argparse
import platform
import re
import signal
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from . import DEFAULT_PREFIX, cases, modules
from .cases import Case
from .isolate import run_peer
from .libgpk import Device, GpkError
from .peers import ROSTER
from .report import Report
from .results import Failure, Results, Settings, Timing

DEFAULT_SCALES = {"cuda": 1, "cpu": 1 / 1024}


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
    add("names", nargs="*", metavar="CASE", help=f"by default all; any of {', '.join(cases.GROUPS)}")
    add("--peers", metavar="LIST", help=f"by default all that suit the device; any of {','.join(ROSTER)}")
    add("--device", choices=DEFAULT_SCALES, help="by default the first GPU, or else the CPU")
    add("--scale", type=fraction, help="the fraction of the full work; by default 1 on a GPU and 1/1024 on a CPU")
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


def time_all(selected: list[Case], peers: list[str], settings: Settings, out: Path) -> int:
    """Both files are rewritten after each finding, since it can settle whether earlier results agree."""
    out.mkdir(parents=True, exist_ok=True)
    results = Results(settings)
    report = Report(results, selected)
    for peer in dict.fromkeys(["gpk", *peers]):
        for finding in run_peer(peer, [case.name for case in selected], settings):
            results.add(finding)
            write_whole(out / "results.tsv", results.tsv())
            write_whole(out / "results.md", report.page())
            if isinstance(finding, Timing | Failure):
                outcome = f"{finding.median_ms:.4g} ms" if isinstance(finding, Timing) else finding.reason
                print(f"{finding.job.variant} {finding.job.case}".rstrip() + f": {outcome}", file=sys.stderr)
    print(report.page(), end="")
    return int(results.gpk_went_wrong())


def run(arguments: argparse.Namespace) -> int:
    selected = cases.select(arguments.names or list(cases.GROUPS))
    if arguments.build:
        return int(not modules.build(programs(selected), arguments.prefix, arguments.target, arguments.build))

    device = Device(modules.load_library(arguments.modules or arguments.prefix / "lib"), arguments.device)
    device.close()  # each peer is to have it alone
    peers = arguments.peers or [name for name, member in ROSTER.items() if device.kind in member.devices]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.modules or Path(scratch)
        if not arguments.modules:
            modules.build(programs(selected), arguments.prefix, arguments.target or device.target, folder)
        scale = arguments.scale or DEFAULT_SCALES[device.kind]
        settings = Settings(device.kind, hardware(device), folder, scale, arguments.batches, arguments.timeout)
        return time_all(selected, peers, settings, arguments.out)


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a time limit also ends the peer's process
    try:
        return run(parse_arguments())
    except (OSError, GpkError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bench: interrupted; the results so far are kept", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

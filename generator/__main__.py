"""python3 -m generator COMMAND"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .campaign import Campaign
from .grammar import grow
from .plant import hunt
from .reach import reach
from .report import write_test
from .setups import Programs, Splitting
from .shrink import shrink
from .spell import spell
from .trial import Bench


def seed_range(text: str) -> range:
    first, _, end = text.partition("..")
    return range(int(first), int(end or int(first) + 1))


def print_counts(counts: Counter[str]) -> None:
    for label, count in sorted(counts.items()):
        print(f"{count:8} {label}")


def run(campaign: Campaign, options: argparse.Namespace) -> bool:
    for fault in campaign.faults(options.seeds):
        print(fault, flush=True)
        small = fault if options.no_shrink else shrink(campaign.bench, fault)
        print(f"wrote {write_test(small, options.tests)}", flush=True)
    print_counts(campaign.tally)
    return not campaign.tally["faults"]


def show(_: Campaign, options: argparse.Namespace) -> bool:
    print(spell(grow(seed)[0] for seed in options.seeds), end="")
    return True


def count_reach(campaign: Campaign, options: argparse.Namespace) -> bool:
    print_counts(reach(campaign, options.seeds))
    return True


def plant(campaign: Campaign, options: argparse.Namespace) -> bool:
    missed = 0
    for bug, fault in hunt(campaign, options.seeds, options.build / "planted"):
        sign = f"{fault.kind} in {fault.case.program.name} on {fault.setup.device}" if fault else "not found"
        print(f"{bug.what}: {sign}", flush=True)
        missed += not fault
    return not missed


COMMANDS = {"run": run, "show": show, "reach": count_reach, "plant": plant}


def main() -> int:
    parser = argparse.ArgumentParser("python3 -m generator", description="Tests gpk on generated programs.")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("seeds", type=seed_range, help="SEED, or FIRST..END without END")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder with bin/gpkc and bin/gpk")
    parser.add_argument("--devices", type=lambda text: text.split(","), help="with commas between; by default all")
    parser.add_argument("--setups", type=int, default=3, help="how many each program is tried in; by default 3")
    parser.add_argument("--split", type=float, default=0.25, help="the share of setups in pieces; by default 0.25")
    parser.add_argument("--ranks", type=int, default=1, help="run those setups through mpirun, on so many ranks")
    parser.add_argument("--tests", type=Path, default=Path("build/faults"), help="where to write a fault's test")
    parser.add_argument("--no-shrink", action="store_true", help="write failing programs as they are")
    options = parser.parse_args()
    programs = Programs(options.build / "bin/gpkc", options.build / "bin/gpk")
    if not programs.gpk.is_file():
        parser.error(f"there is no {programs.gpk}")
    if missing := set(options.devices or ()) - programs.targets.keys():
        parser.error(f"there is no device {min(missing)}, only {', '.join(programs.targets)}")
    with tempfile.TemporaryDirectory(prefix="gpk-generator-") as folder:
        devices, splitting = options.devices or list(programs.targets), Splitting(options.split, options.ranks)
        campaign = Campaign(Bench(programs, Path(folder)), devices, options.setups, splitting)
        return 0 if COMMANDS[options.command](campaign, options) else 1


if __name__ == "__main__":
    sys.exit(main())

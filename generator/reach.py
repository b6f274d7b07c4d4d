"""Counts the rules, passes and schedules that a range of seeds reaches."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .campaign import Campaign
from .grammar import RULES, grow
from .inputs import Case
from .setups import Setup
from .trial import Bench, is_defined

DESCRIPTOR = 40  # its offset in a module, after its size


def changing_passes(dumps: str) -> Iterator[tuple[str, bool]]:
    """Each pass that ran on one entry, and whether it changed the IR."""
    steps = re.findall(r"^// after (\S+)\n(.*?)(?=^// after |\Z)", dumps, re.MULTILINE | re.DOTALL)
    for (_, before), (name, after) in itertools.pairwise(steps):
        yield name, before != after


def kernel_names(module: Path) -> list[str]:
    data = module.read_bytes()
    descriptor = json.loads(data[DESCRIPTOR:][: int.from_bytes(data[DESCRIPTOR - 8 : DESCRIPTOR], "little")])
    return [kernel["name"] for kernel in descriptor["targets"][0]["codes"][0].get("kernels", [])]


def schedules(explanation: str) -> list[str]:
    """That of each kernel: its role and what `--explain` says of it, without the numbers."""
    found: list[str] = []
    for role, rest, below in re.findall(r"kernel \d+, `(\w+)`: (.*)(?=\n *(.*))", explanation):
        like = re.search(r"scheduled like kernel (\d+)", rest)
        found.append(found[int(like[1]) - 1] if like else f"{role}: {re.sub(r'[0-9]+', 'N', below.rpartition(';')[0])}")
    return found


def reached(bench: Bench, cases: list[Case], setup: Setup) -> dict[str, bool]:
    """By one program. What is false was compiled, but changed nothing or was never launched."""
    status, explanation, dumps = bench.compile([cases[0].program], setup, "--explain", "--print-after", "all")
    if status:
        return {}
    found: dict[str, bool] = {}
    for name, has_changed in changing_passes(dumps):
        found[f"pass {name}"] = has_changed or found.get(f"pass {name}", False)
    profiles = (
        output for status, output, _ in (bench.call("profile", case, setup, "--json") for case in cases) if not status
    )
    launched = {kernel["name"] for profile in profiles for kernel in json.loads(profile)["kernels"]}
    for name, schedule in zip(kernel_names(bench.module), schedules(explanation), strict=True):
        key = f"{'cpu' if setup.device == 'cpu' else 'gpu'} {schedule}"
        found[key] = name in launched or found.get(key, False)
    return found


def reach(campaign: Campaign, seeds: range) -> Counter[str]:
    """How many programs reach each, in any of their setups."""
    counts = Counter({f"rule {rule.name}": 0 for rule in RULES})
    counts.update(f"rule {name}" for seed in seeds for name in grow(seed)[1])
    for cases, setups in campaign.batches(seeds):
        for _, group in itertools.groupby(cases, lambda case: case.program.name):
            own, found = list(group), Counter[str]()
            for setup in setups:
                if defined := [case for case in own if is_defined(case, setup)]:
                    found.update(reached(campaign.bench, defined, setup))
            counts.update({key: int(count > 0) for key, count in found.items()})
    return counts

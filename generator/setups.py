"""The ways to compile and run a program. All must give the same results."""

import json
import random
import re
import subprocess
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Setup:
    device: str
    target: str
    options: tuple[str, ...] = ()  # of gpkc, each with its operand
    environment: tuple[str, ...] = ()

    @property
    def compiler_words(self) -> list[str]:
        """The parts of a plan for splitting would double the time, and never run."""
        return ["--no-split", *" ".join(self.options).split()]

    def __str__(self) -> str:
        return " ".join([*self.environment, "--device", self.device, *self.options])

    def without(self, option: str) -> "Setup":
        return replace(self, options=tuple(other for other in self.options if other != option))


@dataclass(frozen=True)
class Programs:
    """The compiler and the runner under test."""

    gpkc: Path
    gpk: Path

    @cached_property
    def forms(self) -> list[str]:
        refusal = subprocess.run([self.gpkc, "--force", "?"], capture_output=True, text=True, check=False).stderr
        return re.findall(r"[\w-]+", refusal[refusal.index("general") :].splitlines()[0])

    @cached_property
    def targets(self) -> dict[str, str]:
        """That of each device here."""
        listing = subprocess.run([self.gpk, "devices", "--json"], capture_output=True, check=True).stdout
        return {device["name"]: device["target"] for device in json.loads(listing)["devices"]}


def draw_setups(programs: Programs, devices: list[str], seed: int, count: int) -> list[Setup]:
    """Neighbouring seeds take the devices in turn."""
    chance, setups = random.Random(f"setups {seed}"), []
    for k in range(count):
        device, eagerness = devices[(seed * count + k) % len(devices)], chance.choice((0, 0.3, 0.3, 0.5))
        forms = [form for form in programs.forms if chance.random() < eagerness / (6 if form == "general" else 1)]
        left_out = [option for option in ("--no-fuse", "--no-tile", "--unchecked") if chance.random() < 0.15]
        environment = f"GPK_THREADS={chance.choice((1, 2, 5))}", f"GPK_SIM_SEED={chance.randrange(100)}"
        setups.append(
            Setup(device, programs.targets[device], (*left_out, *(f"--force {x}" for x in forms)), environment)
        )
    return setups

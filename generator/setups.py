"""The ways to compile and run a program. All must give the same results."""

import json
import random
import re
import subprocess
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Pieces:
    """What makes a run split."""

    devices: int = 1
    memory: int = 0  # in bytes, or 0 for no cap
    ranks: int = 1


WHOLE = Pieces()


@dataclass(frozen=True)
class Setup:
    device: str
    target: str
    options: tuple[str, ...] = ()  # of gpkc, each with its operand
    environment: tuple[str, ...] = ()
    pieces: Pieces = WHOLE

    @property
    def compiler_words(self) -> list[str]:
        """The parts of a plan double the time, so they are left out where they would never run."""
        return " ".join(self.options).split() + ["--no-split"] * (self.pieces == WHOLE)

    @property
    def launcher_words(self) -> list[str]:
        return ["mpirun", "--quiet", "--oversubscribe", "-n", str(self.pieces.ranks)] if self.pieces.ranks > 1 else []

    @property
    def runner_words(self) -> list[str]:
        cap = ["--memory", str(self.pieces.memory)] if self.pieces.memory else []
        return ["--device", ",".join([self.device] * self.pieces.devices), *cap]

    def __str__(self) -> str:
        return " ".join([*self.environment, *self.launcher_words, *self.runner_words, *self.options])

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


@dataclass(frozen=True)
class Splitting:
    share: float  # of the setups
    ranks: int

    def draw(self, chance: random.Random) -> Pieces:
        if chance.random() >= self.share:
            return WHOLE
        memory = chance.choice((0, 0, 1 << 12, 1 << 14, 1 << 16))
        return Pieces(chance.choice((1, 1, 2) if memory or self.ranks > 1 else (2, 3, 5)), memory, self.ranks)


def draw_setups(programs: Programs, devices: list[str], splitting: Splitting, seed: int, count: int) -> list[Setup]:
    """Neighbouring seeds take the devices in turn."""
    chance, setups = random.Random(f"setups {seed}"), []
    for k in range(count):
        device, eagerness = devices[(seed * count + k) % len(devices)], chance.choice((0, 0.3, 0.3, 0.5))
        forms = [form for form in programs.forms if chance.random() < eagerness / (6 if form == "general" else 1)]
        left_out = [option for option in ("--no-fuse", "--no-tile", "--unchecked") if chance.random() < 0.15]
        environment = f"GPK_THREADS={chance.choice((1, 2, 5))}", f"GPK_SIM_SEED={chance.randrange(100)}"
        options = (*left_out, *(f"--force {x}" for x in forms))
        pieces = splitting.draw(random.Random(f"pieces {seed} {k}"))
        setups.append(Setup(device, programs.targets[device], options, environment, pieces))
    return setups

"""Builds the compiler with one known bug at a time, to show that generated programs find it."""

import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .campaign import Campaign
from .grammar import grow
from .setups import Setup
from .trial import Bench, Fault

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Bug:
    what: str
    file: str
    right: str
    wrong: str


def known_bugs() -> list[Bug]:
    return [Bug(**fields) for fields in tomllib.loads((ROOT / "generator/bugs.toml").read_text())["bug"]]


def copy_project(folder: Path) -> None:
    """Files keep their times, so a second run builds only what has changed."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "build", "build-*"), dirs_exist_ok=True)
    subprocess.run(["cmake", "-G", "Ninja", "-B", "build", "--log-level=WARNING"], cwd=folder, check=True)


@contextmanager
def planted(folder: Path, bug: Bug) -> Iterator[Path]:
    """Gives the faulty compiler."""
    path = folder / "compiler" / bug.file
    text = path.read_text()
    if text.count(bug.right) != 1:
        raise SystemExit(f"bugs.toml is out of date: compiler/{bug.file} must have `{bug.right}` once")
    path.write_text(text.replace(bug.right, bug.wrong))
    try:
        subprocess.run(["cmake", "--build", folder / "build", "-t", "gpkc", "--", "--quiet"], check=True)
        yield folder / "build/bin/gpkc"
    finally:
        path.write_text(text)
        subprocess.run(["cmake", "--build", folder / "build", "-t", "gpkc", "--", "--quiet"], check=True)


@cache
def kernels(bench: Bench, seeds: range, setup: Setup) -> int:
    """A hash of them."""
    status, _, _ = bench.compile([grow(seed)[0] for seed in seeds], setup, "--emit", "kernels")
    return status or hash(bench.module.read_bytes())


def first_fault(sound: Campaign, gpkc: Path, seeds: range) -> Fault | None:
    """It saves time by running only the programs whose kernels the bug changes."""
    faulty = replace(sound, bench=replace(sound.bench, programs=replace(sound.bench.programs, gpkc=gpkc)))
    for group, setups in sound.groups(seeds):
        differs = any(kernels(sound.bench, group, x) != kernels.__wrapped__(faulty.bench, group, x) for x in setups)
        if differs and (fault := next(faulty.faults(group), None)):
            return fault
    return None


def hunt(campaign: Campaign, seeds: range, folder: Path) -> Iterator[tuple[Bug, Fault | None]]:
    """Each bug, and how it showed first."""
    copy_project(folder)
    for bug in known_bugs():
        with planted(folder, bug) as gpkc:
            yield bug, first_fault(campaign, gpkc, seeds)

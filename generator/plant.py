"""Builds the compiler with one known bug at a time, to show that generated programs find it."""

import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from .campaign import Campaign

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


def hunt(campaign: Campaign, seeds: range, folder: Path) -> Iterator[tuple[Bug, str | None]]:
    """Each bug, and how it showed first."""
    copy_project(folder)
    for bug in known_bugs():
        with planted(folder, bug) as gpkc:
            bench = replace(campaign.bench, programs=replace(campaign.bench.programs, gpkc=gpkc))
            fault = next(Campaign(bench, campaign.devices, campaign.setups).faults(seeds), None)
        yield bug, fault and f"{fault.case.program.name} on {fault.setup.device}, {fault.kind}"

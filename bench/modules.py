"""Builds a folder with all that gpk's side of a run needs: a module for each program, and libgpk."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

from . import WORKLOADS
from .libgpk import Library

LIBRARY = "libgpk.so"


def copy_library(prefix: Path, folder: Path) -> None:
    """With those that it links to, bar the C library's, since the other machine may lack them."""
    library = shutil.copyfile(prefix / "lib" / LIBRARY, folder / LIBRARY)
    linked = subprocess.check_output(["ldd", library], text=True)
    (folder / "lib").mkdir(exist_ok=True)
    for name, path in re.findall(r"^\s*(?!lib[cm]\.so)(lib\S+) => (/.*) \(", linked, re.MULTILINE):
        shutil.copyfile(path, folder / "lib" / name)


def load_library(folder: Path) -> Library:
    """The loader takes a library that is already loaded before it looks for one of that name."""
    for linked in folder.glob("lib/*.so*"):
        ctypes.CDLL(str(linked.resolve()))
    return Library(folder / LIBRARY)


def build(programs: set[str], prefix: Path, target: str, folder: Path) -> bool:
    """Whether every program compiled. One that does not gets no module, not even an earlier one."""
    folder.mkdir(parents=True, exist_ok=True)
    copy_library(prefix, folder)
    all_built = True
    for program in sorted(programs):
        module = folder / f"{program}.gpkm"
        command: list[str | Path] = [prefix / "bin/gpkc", WORKLOADS / f"{program}.gpk", "--target", target]
        if subprocess.run([*command, "-o", module], check=False).returncode != 0:
            print(f"bench: {program} did not compile", file=sys.stderr)
            module.unlink(missing_ok=True)
            all_built = False
    return all_built

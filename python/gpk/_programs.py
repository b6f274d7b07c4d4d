"""The programs gpk and gpkc. A wheel holds them in the package, and its scripts come here to start them."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

FOLDER = Path(__file__).absolute().parent / "bin"


def become(name: str) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(FOLDER / name, [name, *sys.argv[1:]])


def gpk() -> NoReturn:
    become("gpk")


def gpkc() -> NoReturn:
    become("gpkc")

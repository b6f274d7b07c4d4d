"""Compiles and runs cases as a user would, and holds the outcome to the oracle's."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .inputs import Case
from .oracle import Data
from .setups import Programs, Setup
from .spell import call_signature, spell
from .tree import BF16, Program, scalar_of

PATIENCE = 300  # seconds
# What a program may fail with, as opposed to a fault that the simulator finds in a kernel.
PROGRAM_ERROR = re.compile(r"error: (index \S+ is out|the slice|assertion failed|integer division|an integer cannot)")
RUNS_ALONE = re.compile(r"gpk: warning: .* it runs on one device, .*\n.*\n")
NEEDS_MORE = re.compile(r"note: .* needs at least")


@dataclass(frozen=True)
class Fault:
    case: Case
    setup: Setup
    kind: str  # shrinking keeps it
    detail: str

    def __str__(self) -> str:
        return f"{self.case.program.name} {self.case.inputs.sizes} with {self.setup}: {self.kind}: {self.detail}"


def execute(words: Sequence[str | Path], environment: Sequence[str] = ()) -> tuple[int, str, str]:
    """The status, the output and the errors. The status is negative for a signal, and a hang is killed."""
    variables = os.environ | dict(setting.split("=") for setting in environment)
    try:
        done = subprocess.run(
            words, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False
        )
    except subprocess.TimeoutExpired:
        return -9, "", f"no end after {PATIENCE} s"
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def stored(case: Case) -> dict[str, Data]:
    """The arguments in the types of their files."""
    arguments = {}
    for name in call_signature(case.program):
        scalar, data = scalar_of(name.type), case.values[name.name]
        arguments[name.name] = (
            data.astype("f4" if scalar == BF16 else f"f{scalar.bits // 8}") if scalar.is_float else data
        )
    return arguments


def difference(case: Case, results: list[Data], errors: str) -> tuple[str, str] | None:
    expectation = case.expectation
    for number, (got, wanted) in enumerate(zip(results, expectation.results, strict=True)):
        if got.shape != wanted.shape:
            return "wrong shape", f"result {number} is {got.shape} and not {wanted.shape}"
        if len(wrong := np.argwhere(~expectation.admits(number, got))):
            place = tuple(wrong[0].tolist())
            right = f"{wanted[place].real} ± {wanted[place].imag:.2g}" if wanted.dtype.kind == "c" else wanted[place]
            return "wrong result", f"result {number} has {got[place]} for {right} at {place}; {len(wrong)} are wrong"
    if not expectation.may_fail and expectation.printed is not None and errors.splitlines() != expectation.printed:
        return "wrong output", f"{errors.splitlines()[:5]} for {expectation.printed[:5]}"
    return None


@dataclass(frozen=True)
class Bench:
    """A folder in which one module at a time is built and run."""

    programs: Programs
    folder: Path

    @property
    def module(self) -> Path:
        return self.folder / "trial.gpkm"

    def compile(self, programs: Sequence[Program], setup: Setup, *more: str) -> tuple[int, str, str]:
        (source := self.folder / "trial.gpk").write_text(spell(programs))
        return execute(
            [self.programs.gpkc, source, "--target", setup.target, *setup.compiler_words, "-o", self.module, *more]
        )

    def call(self, command: str, case: Case, setup: Setup, *more: str | Path) -> tuple[int, str, str]:
        files = []
        for name, data in stored(case).items():
            files.append(self.folder / f"{name}.npy")
            np.save(files[-1], data)
        words = [command, self.module, "--entry", case.program.name, *setup.runner_words, *files, *more]
        status, output, errors = execute([*setup.launcher_words, self.programs.gpk, *words], setup.environment)
        return status, output, RUNS_ALONE.sub("", errors)

    def judge(self, case: Case, setup: Setup) -> tuple[str, str] | None:
        """The kind of fault and its details, once the module is built."""
        outputs = [self.folder / f"result{k}.npy" for k in range(len(case.program.results))]
        status, _, errors = self.call("run", case, setup, *(word for path in outputs for word in ("-o", path)))
        if status == 1 and PROGRAM_ERROR.search(errors):
            return None if case.expectation.may_fail else ("false error", errors)
        if status == 1 and setup.pieces.memory and NEEDS_MORE.search(errors):
            return None
        if status:
            return "crash" if status < 0 else "fault in a kernel", errors or f"signal {-status}"
        if case.expectation.must_fail:
            return "missed error", "the run succeeds"
        return difference(case, [np.load(path) for path in outputs], errors)

    def faults(self, cases: Sequence[Case], setup: Setup) -> Iterator[Fault]:
        """At most one for each program. They share a module, unless one of them keeps it from being built."""
        cases = [case for case in cases if is_defined(case, setup)]
        programs = {case.program.name: case.program for case in cases}
        status, _, errors = self.compile(list(programs.values()), setup) if cases else (0, "", "")
        for name in programs:
            own = [case for case in cases if case.program.name == name]
            if status and len(programs) > 1:
                yield from self.faults(own, setup)
            elif status:
                yield Fault(own[0], setup, "refusal" if status > 0 else "compiler crash", errors or f"signal {-status}")
            else:
                faults = (Fault(case, setup, *verdict) for case in own if (verdict := self.judge(case, setup)))
                yield from [fault] if (fault := next(faults, None)) else []


def is_defined(case: Case, setup: Setup) -> bool:
    return "--unchecked" not in setup.options or not case.expectation.may_fail

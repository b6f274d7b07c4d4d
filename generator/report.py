"""Writes a fault as a test for lit, which fails until the fault is mended."""

from pathlib import Path

import numpy as np

from .oracle import Data
from .spell import spell
from .tree import BF16, Scalar, scalar_of
from .trial import Fault, stored

LONGEST_LITERAL = 40  # elements


def literal(data: Data) -> str:
    if data.ndim:
        return f"[{', '.join(map(literal, data))}]"
    return str(data[()]).lower()


def pattern(wanted: Data, scalar: Scalar) -> str:
    """For FileCheck. It leaves open the floats whose digits the language leaves open."""
    if wanted.ndim:
        return "[" + ", ".join(pattern(item, scalar) for item in wanted) + "]"
    if not scalar.is_float:
        return literal(wanted)
    return "{{[^],]+}}" if wanted.imag or scalar == BF16 else literal(wanted.real.astype(f"f{scalar.bits // 8}"))


def write_test(fault: Fault, folder: Path) -> Path:
    case, setup, words = fault.case, fault.setup, []
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in stored(case).items():
        if 0 < data.size <= LONGEST_LITERAL:
            words.append(f"'{literal(data)}'")
        else:
            np.save(folder / (file := f"{case.program.name}-{name}.npy"), data)
            words.append(f"%S/{file}")
    run = " ".join(["env", *setup.environment, *setup.launcher_words, "%gpk run %s"])
    run = " ".join([run, *setup.runner_words, *setup.options, *words])
    lines = [f"{fault.kind}: {fault.detail.strip().splitlines()[0]}"]
    if case.expectation.may_fail:
        lines.append(f"RUN: {run}; test $? {'-eq' if case.expectation.must_fail else '-le'} 1")
    else:
        lines.append(f"RUN: {run} | FileCheck --match-full-lines %s")
        for wanted, result in zip(case.expectation.results, case.program.results, strict=True):
            lines.append("CHECK: " + pattern(wanted, scalar_of(result.type)).replace("[[", "[{{\\[}}"))
    path = folder / f"{case.program.name}.gpk"
    path.write_text("".join(f"// {line}\n" for line in lines) + spell([case.program]))
    return path

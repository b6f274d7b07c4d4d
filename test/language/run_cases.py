"""Runs the cases of one topic through `gpk`, on the device that GPK_DEVICE names.

    run_cases.py arrays [--scale 2] [--only ranges,search]

Scale 0 is tiny, 1 spans several blocks at awkward sizes, and 2 is large.
"""

import argparse
import importlib
import os
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from cases.kinds import Refusal

INPUTS = Path(__file__).resolve().parent / "Inputs"
SECONDS = 300


class Mismatch(Exception):
    """The program did not do what its case says."""


def gpk(options, *words):
    command = [options.runner, *map(str, words)]
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Mismatch(f"no answer in {SECONDS} s") from None


def write_program(case, folder):
    if case.program.endswith(".gpk"):
        return INPUTS / case.program
    path = folder / f"{case.name}.gpk"
    path.write_text(case.program.lstrip("\n"), encoding="utf-8")
    return path


def write_argument(argument, path):
    if not isinstance(argument, np.ndarray):
        return str(argument).lower()
    np.save(path, argument)
    return path


def run(options, program, arguments, folder, *more):
    words = [write_argument(argument, folder / f"in{k}.npy") for k, argument in enumerate(arguments)]
    return gpk(options, "run", program, "--device", options.device, *words, *more)


def compare(got, wanted, case):
    if got.shape != wanted.shape:
        raise Mismatch(f"shape {got.shape}, expected {wanted.shape}")
    if (got.dtype.kind == "f") != (wanted.dtype.kind == "f"):
        raise Mismatch(f"element type {got.dtype}, expected {wanted.dtype}")
    if wanted.dtype.kind == "f":
        got, wanted = got.astype(np.float64), wanted.astype(np.float64)
        tolerance = case.rtol * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        wrong = ~np.isclose(got, wanted, rtol=0, atol=tolerance, equal_nan=True)
    else:
        wrong = got != wanted
    if wrong.sum() > case.mismatches * wrong.size:
        at = tuple(int(i) for i in np.argwhere(wrong)[0])
        raise Mismatch(f"{wrong.sum()} of {wrong.size} differ; at {list(at)}: {got[at]}, expected {wanted[at]}")


def check_results(options, case, program, folder):
    arguments = case.args(np.random.default_rng([options.seed, zlib.crc32(case.name.encode())]), options.scale)
    with np.errstate(all="ignore"):
        expected = case.expect(*arguments)
    wanted = expected if isinstance(expected, tuple) else (expected,)
    outputs = [folder / f"out{k}.npy" for k in range(len(wanted))]
    more = [word for name, value in case.defines.items() for word in ("-D", f"{name}={value}")]
    more += ["--entry", case.entry] if case.entry else []
    more += [word for output in outputs for word in ("-o", output)]
    done = run(options, program, arguments, folder, *more)
    if done.returncode != 0:
        raise Mismatch(f"status {done.returncode}: {done.stderr[-1000:]}")
    for k, (output, result) in enumerate(zip(outputs, wanted, strict=True)):
        try:
            compare(np.load(output), np.asarray(result), case)
        except Mismatch as mismatch:
            raise Mismatch(f"result {k}: {mismatch}") from None


def check_refusal(options, case, program, folder):
    # A run-time error must pass the checker, or it could be refused for another reason.
    done = gpk(options, "check", program)
    if not case.at_compile_time:
        if done.returncode != 0:
            raise Mismatch(f"refused before it ran: {done.stderr[:1000]}")
        done = run(options, program, case.args, folder)
    if done.returncode != 1:
        raise Mismatch(f"status {done.returncode}, expected 1: {done.stderr[-1000:]}")
    if not re.search(rf"{case.name}\.gpk:{case.line}:\d+", done.stderr):
        raise Mismatch(f"no position on line {case.line}: {done.stderr[:1000]}")
    messages = " ".join(re.findall(r"(?:error|note): (.*)", done.stderr))
    if missing := [word for word in case.words if word not in messages]:
        raise Mismatch(f"the message lacks {missing}: {messages[:1000]}")


def passes(options, case):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            check = check_refusal if isinstance(case, Refusal) else check_results
            check(options, case, write_program(case, folder), folder)
        except Mismatch as mismatch:
            print(f"FAIL {case.name}: {mismatch}", flush=True)
            return False
    return True


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("topic", help="a module of cases/")
    parser.add_argument("--device", default=os.environ.get("GPK_DEVICE", "cpu"))
    parser.add_argument("--scale", type=int, default=1, choices=[0, 1, 2])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", help="names of cases, with commas between")
    parser.add_argument("--runner", default="gpk")
    return parser.parse_args()


def main():
    options = parse_options()
    cases = importlib.import_module(f"cases.{options.topic}").CASES
    outcomes = [passes(options, case) for case in cases if not options.only or case.name in options.only.split(",")]
    print(f"{options.topic} on {options.device}: {outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())

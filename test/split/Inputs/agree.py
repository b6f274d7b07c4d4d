"""Holds the results of split runs to those of a whole one.

    agree.py SOURCE WAY...

Each line `// CASE: ENTRY ARG...` of the source is run in each way. A line `// CASE in FILE: ...` takes its entry from
another file. A way is `DEVICES[/MEMORY][*RANKS]`, and the whole run is on `cpu`.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

source = Path(sys.argv[1])
ways = [re.fullmatch(r"([\w,]+)(?:/(\w+))?(?:\*(\d+))?", way).groups() for way in sys.argv[2:]]
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def execute(*words):
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, f"{shlex.join(map(str, words))}\n{done.stderr}"
    return done


@cache
def module_of(path):
    """With the number of results of each entry."""
    targets = {"cpu"} | {device for devices, _, _ in ways for device in devices.split(",")}
    module = folder / f"{path.stem}.gpkm"
    execute("gpkc", path, "--target", ",".join(targets), "-o", module)
    entries = json.loads(execute("gpk", "info", module, "--json").stdout)["entries"]
    return module, {entry["name"]: len(entry["results"]) for entry in entries}


def call(command, words, devices="cpu", memory=None, ranks=None):
    launcher = ["mpirun", "-n", ranks] if ranks else []
    return execute(*launcher, "gpk", command, *words, "--device", devices, *(["--memory", memory] if memory else []))


def outcome(words, count, *way):
    paths = [folder / f"{k}.npy" for k in range(count)]
    printed = call("run", [*words, *(word for path in paths for word in ("-o", path))], *way).stderr
    return printed, [np.load(path) for path in paths]


def agree(got, wanted):
    if got.shape != wanted.shape or wanted.dtype.kind != "f":
        return np.array_equal(got, wanted)
    return np.allclose(got, wanted, 0, 1e-4 * np.abs(wanted[np.isfinite(wanted)]).max(initial=0), equal_nan=True)


cases = re.findall(r"CASE(?: in (\S+))?: (.*)", source.read_text())
assert cases
failures = []
for path, line in cases:
    entry, *arguments = shlex.split(line)
    module, counts = module_of(source.parent / path if path else source)
    words = [module, "--entry", entry, *arguments]
    printed, wanted = outcome(words, counts[entry])
    for way in ways:
        printed_here, got = outcome(words, counts[entry], *way)
        if printed_here != printed or not all(map(agree, got, wanted)):
            failures.append(f"{path} {line} on {way}:\n{printed_here}{got}\nand whole:\n{printed}{wanted}")
        if way[1] and not way[2]:
            profile = json.loads(call("profile", [*words, "--json"], *way).stdout)
            assert profile["peak_bytes"] <= int(way[1]), (line, profile)
            print(f"{path} {line}: {'split' if profile['pieces'] > profile['passes'] else 'whole'} in {way[1]} bytes")
sys.exit("\n".join(failures) or None)

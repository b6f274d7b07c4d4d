"""Runs a command with each driver call failing in turn. The stand-in aborts if anything leaks."""

import os
import re
import subprocess
import sys

# These fail without the caller needing to know.
HARMLESS = {"cuCtxPopCurrent", "cuGraphInstantiateWithFlags", "cuGraphDestroy"}


def run(**settings: str) -> subprocess.CompletedProcess[str]:
    environment = dict(os.environ, FAKE_CUDA_LOG="1", **settings)
    return subprocess.run(sys.argv[1:], env=environment, capture_output=True, text=True, check=False)


clean = run(FAKE_CUDA_TRACE="1")
calls = [line.removesuffix("_v2") for line in clean.stderr.splitlines() if line.startswith("cu")]
begin, end = calls.index("cuStreamBeginCapture"), calls.index("cuStreamEndCapture")
last_replay = max(i for i, name in enumerate(calls) if name == "cuGraphLaunch")
# The last commands before the capture, and all from there on.
for index in range(begin - 12, len(calls)):
    name, failing = calls[index], run(FAKE_CUDA_FAIL=str(index + 1))
    context = f"with call {index + 1}, {name}, failing:\n{failing.stderr}"
    assert "misuse" not in failing.stderr and failing.returncode in (0, 2), context
    if name in HARMLESS or begin - 1 <= index <= end:
        assert failing.stdout == clean.stdout, context
    elif index <= last_replay:
        assert re.search(rf"a planted failure \({name} gave", failing.stderr), context
        assert clean.stdout.startswith(failing.stdout), context
print(*sorted({name for name in calls if "Graph" in name or "Capture" in name}), sep="\n")

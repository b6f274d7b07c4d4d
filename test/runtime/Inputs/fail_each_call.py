"""Runs a command once for each driver call that it makes, with that call failing."""

import itertools
import os
import re
import subprocess
import sys

failed = set()
for number in itertools.count(1):
    environment = dict(os.environ, FAKE_CUDA_FAIL=str(number))
    run = subprocess.run(sys.argv[1:], env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, f"with call {number} failing:\n{run.stderr}"
    work = run.stderr.split("closing\n")[0]
    if "fake cuda: failing" not in run.stderr:
        break
    name = re.search(r"failing (\w+?)(_v2)?\n", run.stderr)[1]
    failed.add(name)
    if "failing" in work and name != "cuCtxPopCurrent":
        assert f"error 5: cuda: a planted failure ({name} gave 999" in work, f"call {number} went unreported:\n{work}"
print(len(failed), "functions failed")

"""fail_each_call KIND COMMAND...: runs a command once for each driver call that it makes, with that call failing."""

import itertools
import os
import re
import subprocess
import sys

kind, *command = sys.argv[1:]
failed = set()
previous = ""
for number in itertools.count(1):
    environment = os.environ | {f"FAKE_{kind.upper()}_FAIL": str(number)}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, f"with call {number} failing:\n{run.stderr}"
    work = run.stderr.split("closing\n")[0]
    if f"fake {kind}: failing" not in run.stderr:
        break
    name = re.search(r"failing (\w+?)(_v2|R0600)?\n", run.stderr)[1]
    failed.add(name)
    restores_card = name == "cuCtxPopCurrent" or (name == "hipSetDevice" and previous != "hipGetDevice")
    if "failing" in work and not restores_card:
        assert f"error 5: {kind}: a planted failure ({name} gave 999" in work, f"call {number} went unreported:\n{work}"
    previous = name
print(len(failed), "functions failed")

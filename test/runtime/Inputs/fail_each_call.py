"""fail_each_call KIND COMMAND...: runs a command for each driver call that it makes, with that call failing.

A call fails in three ways: for no known reason, for lack of memory, and with a fault that all later calls repeat.
"""

import itertools
import os
import re
import subprocess
import sys

kind, *command = sys.argv[1:]


def run(plan):
    """The call that failed, or None, and what was printed before the closing."""
    environment = os.environ | {f"FAKE_{kind.upper()}_FAIL": plan}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"with the failure {plan}:\n{done.stderr}"
    name = re.search(r"failing (\w+?)(_v2|R0600)?\n", done.stderr)
    return name and name[1], done.stderr.split("closing\n")[0]


failed = set()
previous = ""
for number in itertools.count(1):
    name, work = run(str(number))
    if not name:
        break
    failed.add(name)
    _, short = run(f"{number}:2")
    _, lost = run(f"{number}:700+")
    restores_card = name == "cuCtxPopCurrent" or (name == "hipSetDevice" and previous != "hipGetDevice")
    if "failing" in work and not restores_card:
        assert f"error 5: {kind}: a planted failure ({name} gave 999" in work, f"call {number} went unreported:\n{work}"
        assert re.search("error 2: .*out of memory", short), f"call {number}:\n{short}"
        assert re.search(rf"error 7: .*\({name} gave 700.*the device is lost", lost), f"call {number}:\n{lost}"
    previous = name
print(len(failed), "functions failed")

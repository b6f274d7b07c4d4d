"""Runs runtime-calls, and says what each call asked of the driver."""

import os
import re
import subprocess
import sys

environment = dict(os.environ, FAKE_CUDA_TRACE="1")
run = subprocess.run(sys.argv[1:], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
trace = run.stdout.decode()
assert "error" not in trace, trace
for call in re.findall(r"^call$(.*?)^returned$", trace, re.DOTALL | re.MULTILINE):
    direct = re.sub(r"cuStreamBeginCapture.*?cuStreamEndCapture", "", call, flags=re.DOTALL)
    issued = len(re.findall("cuLaunchKernel|cuMemsetD8|cuMemcpyDtoD", direct))
    graphs, replays = call.count("cuGraphInstantiate"), call.count("cuGraphLaunch")
    memory = len(re.findall("cuMemAlloc|cuMemHostAlloc|cuMemFree", call))
    print(f"issued {issued}, graphs {graphs}, replays {replays}, allocations and frees {memory}")

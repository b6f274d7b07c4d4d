"""agree.py FILE TEMPORARY ARG...: checks that passes give the bits of `--no-tile`, and prints the tiling.

`@` in an ARG stands for a shape, and the count of steps follows the last. Both come from what `--explain` says of the
patch: sizes lie on both sides of each point where a patch is added or begins to fit, and steps around a pass's depth.
The simulator is sim64 if GPK_DEVICE says so, and else sim. The passes of a CPU, whose forced patches are small, run on
the same sizes.
"""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

SIMULATED_UPDATES = 150_000  # past which the steps one at a time run on the CPU, to save time

source, temporary, *arguments = sys.argv[1:]
simulator = "sim64" if os.environ.get("GPK_DEVICE") == "sim64" else "sim"


def output(*command):
    done = subprocess.run(command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout}"
    return done.stdout


def sizes(text):
    return [int(size) for size in text.split(" x ")]


def invoke(command, module, shape, steps, *options):
    given = [argument.replace("@", "x".join(map(str, shape))) for argument in arguments]
    is_slow = module == "plain" and math.prod(shape) * steps > SIMULATED_UPDATES
    device = "cpu" if is_slow or module == "cpu" else simulator
    return output("gpk", command, f"{temporary}.{module}.gpkm", "--device", device, *given, str(steps), *options)


def results(module, shape, steps):
    files = [Path(f"{temporary}.{i}.npy") for i in range(result_count)]
    invoke("run", module, shape, steps, *(word for file in files for word in ("-o", str(file))))
    return [file.read_bytes() for file in files]


compiler = ["gpkc", source, "--no-split", "--target", simulator, "--force", "tiles", "-o"]
account = output(*compiler, f"{temporary}.tiled.gpkm", "--explain")
output(*compiler, f"{temporary}.plain.gpkm", "--no-tile", "--target", "cpu")
output("gpkc", source, "--no-split", "--target", "cpu", "--force", "tiles", "-o", f"{temporary}.cpu.gpkm")
tiling = re.search(r"(\d+) steps a pass: a block steps (.*) cells and stores (.*), and a thread.*", account)
assert tiling, account
print(tiling[0])
result_count = len(json.loads(output("gpk", "info", f"{temporary}.tiled.gpkm", "--json"))["entries"][0]["results"])

depth, sides, strides = int(tiling[1]), sizes(tiling[2]), sizes(tiling[3])
least = sizes(re.search(r"sizes below (.*):", account)[1])
two = [side + stride for side, stride in zip(sides, strides, strict=True)]
tiled = [
    (least, 2 * depth + 1),
    ([size + 1 for size in least], depth),
    ([*least[:-1], two[-1]], depth + 1),
    ([*least[:-1], 2 * strides[-1] + sides[-1] - 1], 3),
    ([*(size - 1 for size in two[:-1]), least[-1] + 16], depth + 2),
    ([*(max(size, 2 * stride) for size, stride in zip(least[:-1], strides[:-1], strict=True)), two[-1] + 1], 3),
    ([size + 16 * (size == two[-1]) + (axis < len(two) - 1) for axis, size in enumerate(two)], max(depth - 1, 3)),
]
tiled = [([max(size, floor) for size, floor in zip(shape, least, strict=True)], steps) for shape, steps in tiled]
rank = len(least)
single = [([0] * rank, 3), ([1] * rank, 3), ([*least[:-1], least[-1] - 1], 3), (least, 0), (least, 1)]

for shape, steps in tiled + single:
    expected = results("plain", shape, steps)
    for module in ("tiled", "cpu"):
        assert results(module, shape, steps) == expected, f"{module}, {shape}, {steps} steps: bits differ"
for module in ("tiled", "cpu"):
    assert "stencil" in invoke("profile", module, least, 3), f"{module}: no pass ran"

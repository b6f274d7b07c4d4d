"""same_work MODULE: with seeded calls of loops.gpk, the card does the same work with and without graphs."""

import os
import random
import subprocess
import sys


def run(steps: list[str], graphs: str) -> subprocess.CompletedProcess[str]:
    environment = dict(os.environ, FAKE_CUDA_LOG="1", FAKE_CUDA_TRACE="1", GPK_GRAPHS=graphs)
    command = ["runtime-calls", sys.argv[1], "cuda", *steps]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def choose_step(rng: random.Random) -> str:
    start, turns = f"iota:{rng.choice([3, 3, 500])}", rng.randrange(100) + rng.choice([0, 100, 300])
    period = rng.choice([1, 1, 2, 3, 5, 16, 31, 32, 64, 65])
    return rng.choice(["", "", "time "]) + rng.choice(
        [
            f"cycle {start} {turns} {period}",
            f"rounds {start} {turns // 3}",
            f"totals {start} {turns}",
            f"chase {start} {turns}",
            f"broken {start} {turns} {period} {rng.choice([3, 40, 200])} {rng.randrange(1, 2**31 - 1)}",
            f"broken {start} {turns} {rng.choice([1, 2])} 60 {rng.randrange(1, 2**31 - 1)}",
        ]
    )


def choose_calls(rng: random.Random) -> list[str]:
    if rng.randrange(4) == 0:
        return [f"spelt [1] {rng.randrange(30, 150)} {rng.choice([2, 4])} {rng.randrange(16)}" for _ in range(25)]
    return rng.choices([choose_step(rng) for _ in range(4)], k=7)


replayed = 0
for seed in range(24):
    steps = choose_calls(random.Random(seed))
    plain, graphed = run(steps, "0"), run(steps, "1")
    assert "\nran " in plain.stdout and "Graph" not in plain.stderr, steps
    assert plain.stdout == graphed.stdout, steps
    replayed += "cuGraphLaunch" in graphed.stderr
assert replayed >= 10, f"only {replayed} runs replayed a graph"

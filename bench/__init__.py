"""The benchmark. `python3 -m bench` times it, and `python3 -m bench.machine_code` measures its kernels' code."""

from pathlib import Path

WORKLOADS = Path(__file__).parent / "workloads"
DEFAULT_PREFIX = Path(__file__).parent.parent / "build"

"""Times a warm call from Python that adds two arrays of 16 floats, beside the same in each library that is installed.

PYTHONPATH=build/python python3 -m bench.calls
"""

import importlib.util
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gpk
import numpy as np

from .markdown import table

CALLS, ROUNDS = 2000, 25
ELEMENTS = np.arange(16, dtype=np.float32)


@dataclass
class Peer:
    name: str
    array: Any
    add: Callable[[Any, Any], Any]
    wait: Callable[[], object] = lambda: None  # for the whole device, and so for gpk's work too


def peers() -> Iterator[Peer]:
    yield Peer("NumPy", ELEMENTS, np.add)
    if importlib.util.find_spec("torch"):
        import torch

        yield Peer("PyTorch", torch.tensor(ELEMENTS), torch.add)
        if torch.cuda.is_available():
            yield Peer("PyTorch on a GPU", torch.tensor(ELEMENTS, device="cuda"), torch.add, torch.cuda.synchronize)
    if importlib.util.find_spec("cupy"):
        import cupy

        yield Peer("CuPy", cupy.array(ELEMENTS), cupy.add, cupy.cuda.runtime.deviceSynchronize)
    if importlib.util.find_spec("jax"):
        import jax

        yield Peer("JAX", jax.device_put(ELEMENTS, jax.devices("cpu")[0]), jax.numpy.add)


def microseconds(add: Callable[[Any, Any], Any], peer: Peer) -> float:
    x, start = peer.array, time.perf_counter()
    for _ in range(CALLS):
        add(x, x)
    peer.wait()
    return (time.perf_counter() - start) / CALLS * 1e6


def row(add: gpk.Entry, peer: Peer) -> list[str]:
    """The two take turns, and each keeps its best round."""
    if add(peer.array, peer.array).tolist() != (2 * ELEMENTS).tolist():
        raise SystemExit(f"gpk gives a wrong sum for the arrays of {peer.name}")
    ours = theirs = math.inf
    for _ in range(ROUNDS):
        ours, theirs = min(ours, microseconds(add, peer)), min(theirs, microseconds(peer.add, peer))
    return [peer.name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}"]


def main() -> None:
    add = gpk.compile("entry add(x: [n]f32, y: [n]f32) -> [n]f32 { x + y }").add
    print(table(["arrays of", "gpk, µs", "their own `add`, µs", "ratio"], [row(add, peer) for peer in peers()]))


if __name__ == "__main__":
    main()

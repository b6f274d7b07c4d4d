"""The workloads as written for each peer. A process imports only the one that it measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from ..data import HostArray, Inputs
from ..results import Settings

# An array of whichever library is being measured.
Array = Any

Function = Callable[..., Any]

# The call that is timed. It gives an array, or a tuple of them.
Run = Callable[[], Any]

# Takes a workload's inputs, does the set-up that is not timed, and returns the timed call.
Variant = Callable[..., Run]

# Keyed by "workload" or "workload:how".
Variants = dict[str, Variant]


@dataclass(frozen=True)
class Peer:
    version: str
    variants: Variants
    upload: Callable[[Inputs], Inputs]
    download: Callable[[Array], HostArray]
    wait: Callable[[Any], object] = lambda values: None  # for these values, and all other work that is queued
    release: Callable[[], object] = lambda: None  # hands idle memory back
    compiles: bool = True  # if not, a long first call is as good as a warm one


@dataclass(frozen=True)
class Member:
    opener: str  # "module.function", which takes the Settings and gives the Peer
    devices: tuple[str, ...]  # where it runs by default
    is_framework: bool = False
    runs_cliffs: bool = False  # there the peers only check gpk's result, so the quick starters are enough

    def open(self, settings: Settings) -> Peer:
        module, function = self.opener.split(".")
        peer: Peer = getattr(import_module(f"{__name__}.{module}"), function)(settings)
        return peer


# In the order of running, with those that the targets name first, in case the run is cut short.
ROSTER = {
    "gpk": Member("in_gpk.open_peer", ("cuda", "cpu"), runs_cliffs=True),
    "numpy": Member("in_numpy.open_peer", ("cpu",), is_framework=True, runs_cliffs=True),
    "scipy": Member("in_scipy.open_peer", ("cpu",), is_framework=True),
    "c": Member("in_c.open_peer", ("cpu",), runs_cliffs=True),
    "c.fastmath": Member("in_c.open_fast_math", ()),
    "numba": Member("in_numba.open_peer", ("cpu",)),
    "cuda": Member("in_cuda.open_peer", ("cuda",)),
    "cub": Member("in_cub.open_peer", ("cuda",)),
    "torch": Member("in_torch.open_eager", ("cuda",), is_framework=True, runs_cliffs=True),
    "cupy": Member("in_cupy.open_peer", ("cuda",), is_framework=True, runs_cliffs=True),
    "jax": Member("in_jax.open_peer", ("cuda", "cpu"), is_framework=True),
    "torch.compile": Member("in_torch.open_compiled", ("cuda",), is_framework=True),
}


def default_peers(device: str) -> list[str]:
    return [name for name, member in ROSTER.items() if device in member.devices]


def plain(function: Function, *leading: Any) -> Variant:
    """The variant that needs no set-up: it times `function(*leading, *inputs)`."""
    return lambda *inputs: partial(function, *leading, *inputs)


def each_array(convert: Callable[[HostArray], Array]) -> Callable[[Inputs], Inputs]:
    """An `upload` that leaves Python numbers as they are."""
    return lambda inputs: tuple(convert(x) if isinstance(x, np.ndarray) else x for x in inputs)

"""gpk itself, timed like any peer."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import WORKLOADS
from ..libgpk import Array, Device, Entry, Function
from ..modules import load_library
from ..results import Settings
from . import Peer, Run, Variants, each_array


def call(device: Device, module: Path, *inputs: Any) -> Run:
    """The driver compiles the PTX when the function is loaded, so that belongs to the first call."""
    entry = Entry(device.library, module)
    arguments = [
        x if isinstance(x, Array) else device.upload(np.array(x, entry.parameter_dtype(index)))
        for index, x in enumerate(inputs)
    ]
    function = cache(lambda: Function(device, entry))
    return lambda: function()(*arguments)


def open_peer(settings: Settings) -> Peer:
    library = load_library(settings.modules)
    device = Device(library, settings.device)
    programs = [source.stem for source in WORKLOADS.glob("*.gpk")]
    variants: Variants = {name: partial(call, device, settings.modules / f"{name}.gpkm") for name in programs}
    version = f"gpk {library.c.gpk_version().decode()}"
    return Peer(version, variants, each_array(device.upload), Array.download, lambda _: device.synchronize())

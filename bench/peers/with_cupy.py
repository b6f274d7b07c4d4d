"""What the peers share whose arrays are CuPy's."""

import cupy as cp

from ..results import Settings
from . import Peer, Variants, each_array


def cupy_peer(version: str, variants: Variants, settings: Settings) -> Peer:
    if settings.device != "cuda":
        raise ValueError("it runs only on cuda")
    return Peer(
        version,
        variants,
        upload=each_array(cp.asarray),
        download=lambda array: cp.asnumpy(array, order="A"),
        wait=lambda _: cp.cuda.runtime.deviceSynchronize(),
        release=cp.get_default_memory_pool().free_all_blocks,
    )

"""The workloads for which a user of NumPy turns to SciPy."""

from functools import partial

import numpy as np
import scipy
from scipy import fft, signal, sparse, special

from ..results import Settings
from . import Array, Peer, Run, Variants, formulas, plain


def fir(threads: int, x: Array, taps: Array) -> Array:
    with fft.set_workers(threads):
        return signal.oaconvolve(x, taps[::-1], mode="valid")


def spmv(offsets: Array, columns: Array, values: Array, x: Array) -> Run:
    return partial(sparse.csr_array((values, columns, offsets), (len(offsets) - 1, len(x))).dot, x)


def open_peer(settings: Settings) -> Peer:
    variants: Variants = {
        "blackscholes": plain(formulas.blackscholes, np, special.erf),
        "fir:fft": plain(fir, settings.threads),
        "spmv": spmv,
        "fft1024": plain(formulas.fft_of_pairs, np, partial(fft.fft, workers=settings.threads)),
    }
    return Peer(f"SciPy {scipy.__version__}", variants, tuple, np.asarray, compiles=False)

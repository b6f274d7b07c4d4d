"""Enough of a result to compare it with another process's, without keeping gigabytes."""

import math
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from .data import BF16, CHUNK, HostArray, from_bf16

SAMPLE = 2**16
EDGE = 256


@dataclass(frozen=True)
class Digest:
    layout: str  # types and shapes
    sample: HostArray  # both ends of each array, and fixed random places
    magnitude: float  # the sum of all elements' absolute values
    checksums: list[int]  # of all bytes, a chunk at a time

    def distance(self, other: "Digest") -> float:
        """The larger relative difference, of the samples in the 1-norm or of the magnitudes."""
        if self.layout != other.layout or not math.isfinite(self.magnitude + other.magnitude):
            return math.inf
        return max(
            float(abs(self.sample - other.sample).sum() / (abs(other.sample).sum() or 1)),
            abs(self.magnitude - other.magnitude) / (other.magnitude or 1),
        )

    def agrees(self, other: "Digest", tolerance: float) -> bool:
        return self.distance(other) <= tolerance and (tolerance > 0 or self.checksums == other.checksums)


def values(x: HostArray) -> HostArray:
    return (from_bf16(x) if x.dtype == BF16 else x).astype(np.float64)


def sample(flat: HostArray) -> HostArray:
    if len(flat) <= SAMPLE:
        return values(flat)
    places = np.random.default_rng(0).integers(len(flat), size=SAMPLE)
    return values(np.concatenate([flat[:EDGE], flat[places], flat[-EDGE:]]))


def digest(arrays: list[HostArray]) -> Digest:
    if not all(array.flags.c_contiguous for array in arrays):
        raise ValueError("the result is a view that is not in row-major order, so some of the work was left undone")
    flats = [array.reshape(-1) for array in arrays]
    chunks = [flat[start : start + CHUNK] for flat in flats for start in range(0, len(flat), CHUNK)]
    with ThreadPoolExecutor() as threads:
        magnitude = sum(threads.map(lambda chunk: float(abs(values(chunk)).sum()), chunks))
        checksums = list(threads.map(lambda chunk: zlib.crc32(chunk.data), chunks))
    layout = " ".join(f"{array.dtype}{list(array.shape)}" for array in arrays)
    return Digest(layout, np.concatenate([sample(flat) for flat in flats]), magnitude, checksums)

"""Random inputs in host memory. They depend only on the scale, so every process makes the same ones."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HostArray = NDArray[Any]
Inputs = tuple[Any, ...]  # host arrays and Python numbers

# NumPy has no bf16, and no workload has u16, so that type carries bf16's bits.
BF16 = np.dtype(np.uint16)

CHUNK = 2**22


def to_bf16(x: HostArray) -> HostArray:
    bits = x.view(np.uint32)
    rounded: HostArray = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return rounded.astype(BF16)


def from_bf16(x: HostArray) -> HostArray:
    return (x.astype(np.uint32) << 16).view(np.float32)


def describe(inputs: Inputs) -> str:
    """Each distinct input, as in "2.5, [2^28]f32"."""

    def number(n: float) -> str:
        return f"2^{n.bit_length() - 1}" if isinstance(n, int) and n > 65536 and n.bit_count() == 1 else str(n)

    def array(x: HostArray) -> str:
        element = "bf16" if x.dtype == BF16 else f"{x.dtype.kind}{8 * x.itemsize}"
        return f"[{', '.join(map(number, x.shape))}]{element}"

    return ", ".join(dict.fromkeys(array(x) if isinstance(x, np.ndarray) else number(x) for x in inputs))


class Source:
    """Makes one case's inputs, at a fraction of their full size, and then grown to `growth` times that work."""

    def __init__(self, scale: float, growth: int = 1) -> None:
        self.scale, self.growth = scale, growth
        self.seeds = np.random.SeedSequence(0)

    def size(self, full: int, dimensions: int = 1, least: int = 16) -> int:
        """A power of two, before any growth. The work is taken to grow as this size to the power of `dimensions`."""
        usual = max(least, 1 << max(0, round(math.log2(full) + math.log2(self.scale) / dimensions)))
        return round(usual * math.pow(self.growth, 1 / dimensions))

    def fill(
        self, shape: tuple[int, ...], dtype: DTypeLike, draw: Callable[[np.random.Generator, int], HostArray]
    ) -> HostArray:
        """Chunks have their own seeds, so that threads can draw a gigabyte in a fraction of a second."""
        flat = np.empty(math.prod(shape), dtype)
        chunks = [flat[start : start + CHUNK] for start in range(0, len(flat), CHUNK)]

        def fill_chunk(chunk: HostArray, seed: np.random.SeedSequence) -> None:
            chunk[:] = draw(np.random.default_rng(seed), len(chunk))

        with ThreadPoolExecutor() as threads:
            list(threads.map(fill_chunk, chunks, self.seeds.spawn(len(chunks))))
        return flat.reshape(shape)

    def uniform(self, *shape: int, low: float = 0, high: float = 1) -> HostArray:
        return self.fill(shape, np.float32, lambda random, n: low + (high - low) * random.random(n, np.float32))

    def normal(self, *shape: int, mean: float = 0, deviation: float = 1) -> HostArray:
        return self.fill(shape, np.float32, lambda random, n: mean + deviation * random.standard_normal(n, np.float32))

    def normal_bf16(self, *shape: int) -> HostArray:
        return self.fill(shape, BF16, lambda random, n: to_bf16(random.standard_normal(n, np.float32)))

    def integers(self, length: int, low: int = -(2**31), high: int = 2**31, dtype: DTypeLike = np.int32) -> HostArray:
        return self.fill((length,), dtype, lambda random, n: random.integers(low, high, n, np.int32))

    def cells(self, *shape: int) -> HostArray:
        return self.fill(shape, np.uint8, lambda random, n: random.random(n, np.float32) < 0.3)

    def sparse_system(self, n: int) -> Inputs:
        """A square matrix in compressed rows, whose lengths follow a power law from 8 to 4096, and a dense vector."""
        lengths = np.minimum(8 * (1 - self.uniform(n)) ** (-1 / 1.5), min(n, 4096)).astype(np.int32)
        offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
        # Entry k falls at random in the k-th part of its row, so the columns ascend with no sorting.
        places = np.arange(offsets[-1], dtype=np.int32) - np.repeat(offsets[:-1], lengths)
        widths = np.repeat(n // lengths, lengths)
        columns = places * widths + self.integers(len(places), 0) % widths
        return offsets, columns.astype(np.int32), self.normal(len(places)), self.normal(n)

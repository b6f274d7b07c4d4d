# 100,000 calls of each kind leak neither memory nor references.
# RUN: %python %s
import contextlib
import ctypes
import gc
import sys

import gpk
import numpy as np
from helpers import ENTRIES

CALLS = 100_000
module = gpk.load(ENTRIES)
x, numbers, far = np.arange(8, dtype=np.float32), [1.5] * 4, np.array([8])
held = module.same(numbers)


class Producer:
    __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__


class Heap(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped e f in_use g h".split()]


def usage():
    gc.collect()
    heap = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))()
    objects = x, numbers, numbers[0], far, held, None, True, gpk.Array, gpk.RunError, module.line, np.asarray, Producer
    return [heap.in_use + heap.mapped, sys.getallocatedblocks(), *map(sys.getrefcount, objects)]


def failing():
    with contextlib.suppress(gpk.RunError):
        module.pick(x, far)
    with contextlib.suppress(TypeError):
        module.saxpy(1, x, far)


for call in [
    lambda: module.line(x[::-1], a=3, device="cpu"),
    lambda: module.saxpy(2, numbers, held).__dlpack__(max_version=(1, 0)),
    lambda: np.from_dlpack(module.same(Producer())),
    failing,
]:
    call()
    before = usage()
    for _ in range(CALLS):
        call()
    growth = [after - start for start, after in zip(before, usage(), strict=True)]
    assert growth[0] < CALLS // 2 and all(abs(change) < CALLS // 100 for change in growth[1:]), growth

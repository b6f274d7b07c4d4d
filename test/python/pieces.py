# A call runs in pieces under a cap, on several devices, and after it has run out of memory.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: echo 'entry f(x: [n]i32, k: i32 = 2) -> ([n]i32, i32) { print("once"); (k * x, sum(x)) }' > f.gpk
# RUN: %gpkc f.gpk --target sim,sm_90
# RUN: export LD_LIBRARY_PATH=%build/test/fake-cuda FAKE_CUDA_SIMULATE=f.gpkm FAKE_CUDA_MEMORY=300000
# RUN: %python %s 2>&1 | FileCheck %s --implicit-check-not once
# CHECK-COUNT-5: once
import pickle

import gpk
import numpy as np

x = np.arange(50_000, dtype=np.int32)


def check(results, x=x):
    doubled, total = results
    assert isinstance(doubled, np.ndarray) and np.array_equal(doubled, 2 * x) and total == x.sum(dtype=np.int32)


capped = gpk.load("f.gpk", memory="64KiB")
check(pickle.loads(pickle.dumps(capped)).f(x[::-1]), x[::-1])
check(capped.f(x, device="cpu,cpu"))
assert capped.f([1, 2], k=3)[0].tolist() == [3, 6]
check(gpk.load("f.gpkm").f(x, device="cuda"))

try:
    gpk.load("f.gpkm", device="sim", memory=2).f(x)
    raise AssertionError
except gpk.RunError as error:
    assert "needs at least" in str(error), error
try:
    gpk.load("f.gpkm", memory="a lot")
    raise AssertionError
except TypeError as error:
    assert "not a size of memory" in str(error), error

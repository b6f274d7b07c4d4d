# CuPy's arrays.
# REQUIRES: cupy, gpu
# RUN: %python %s
import cupy
import gpk
from helpers import ENTRIES, address_of, allocates_little, run

module = gpk.load(ENTRIES)


def test_every_layout():
    whole = cupy.arange(35, dtype=cupy.int32).reshape(5, 7)
    for view in whole, whole.T, whole[1:], whole[::-1, ::-2], cupy.broadcast_to(whole[0], (3, 7)), whole[:0]:
        assert cupy.array_equal(cupy.from_dlpack(module.twice(view)), 2 * view)


def test_nothing_is_copied():
    result = allocates_little(module.same, cupy.ones(1 << 20, cupy.float32))
    assert result.device != "cpu" and cupy.from_dlpack(result).data.ptr == address_of(result)


def test_a_side_stream():
    """The stream is kept busy, so that work which was out of order with it would see too small a count."""
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(1 << 26, cupy.float32)
        module.same(x)
        for _ in range(200):
            x += 1
        result = module.same(x)
        x.fill(0)
    with cupy.cuda.Stream(non_blocking=True):
        assert cupy.from_dlpack(result).min() == 200


run(globals())

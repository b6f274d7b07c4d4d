# DLPack in host memory, against NumPy: its first versions have only the legacy form.
# RUN: %python %s
import sys

import gpk
import numpy as np
from helpers import ENTRIES, address_of, make_capsule, raises, run, versioned_in

module = gpk.load(ENTRIES)
whole = np.arange(35, dtype=np.int32).reshape(5, 7)


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class Legacy(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def test_arguments_in_every_layout():
    before = sys.getrefcount(whole)
    for producer in OnlyDLPack, Legacy:
        for take in np.asarray, np.transpose, np.flip, lambda a: a[1:, ::2], lambda a: a[:0]:
            result = module.twice(producer(take(whole)))
            assert type(result) is gpk.Array and np.array_equal(result, 2 * take(whole))
        with raises(TypeError, "rank 2 and the type i32"):
            module.same(producer(whole))
    assert sys.getrefcount(whole) == before


def test_results_are_shared_until_the_consumer_is_done():
    for producer in OnlyDLPack, Legacy:
        result = module.twice(whole.tolist())
        wrapped = producer(result)
        before = sys.getrefcount(result)
        shared = np.from_dlpack(wrapped)
        assert shared.ctypes.data == address_of(result) and np.array_equal(shared, 2 * whole)
        assert sys.getrefcount(result) == before + 1
        assert module.twice(wrapped).tolist() == (4 * whole).tolist()
        del shared
        assert sys.getrefcount(result) == before


def test_what_a_consumer_may_ask_for():
    result = module.halves([1, 2])
    assert result.__dlpack_device__() == (1, 0)
    assert '"dltensor"' in repr(result.__dlpack__()) and '"dltensor"' in repr(result.__dlpack__(max_version=(0, 8)))
    capsules = [result.__dlpack__(max_version=(2, 0), dl_device=(1, 0), copy=copy) for copy in (None, False, True)]
    loans = list(map(versioned_in, capsules))
    assert [loan.flags for loan in loans] == [0, 0, 2] and loans[0].version[0] == 1
    assert loans[0].tensor.data == loans[1].tensor.data != loans[2].tensor.data
    assert list(loans[0].tensor.type) == [4, 16, 1, 0]
    with raises(BufferError, "only as a copy on the host"):
        result.__dlpack__(dl_device=(2, 0))
    with raises(ValueError, "no streams"):
        result.__dlpack__(stream=5)
    assert np.from_dlpack(module.same([1, 2], device="sim")).tolist() == [1, 2]
    assert address_of(module.twice([[], []])) == 0 and np.from_dlpack(module.twice([[], []])).shape == (2, 0)


def test_producers_that_cannot_be_used():
    producer = OnlyDLPack(module.same([1]))
    capsule = producer.__dlpack__(max_version=(1, 0))
    versioned_in(capsule).version[0] = 2
    producer.__dlpack__ = lambda **_: capsule
    with raises(TypeError, "of DLPack 2"):
        module.same(producer)
    producer.__dlpack__ = lambda **_: make_capsule(1, b"used_dltensor", None)
    with raises(TypeError, "gives no DLPack capsule"):
        module.same(producer)
    producer.__dlpack_device__ = lambda: (8, 0)
    with raises(TypeError, "no device of DLPack's type 8"):
        module.same(producer)


run(globals())

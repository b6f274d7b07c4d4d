# Arrays on a GPU go in and out with no copy, and in order with the streams of their libraries.
#
# The stand-in must be given each kernel to simulate, and so also the one that makes strided arrays dense.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python -c 'from gpk._gather import text_of; print(text_of("i32", 2))' > gather.gpk
# RUN: %gpkc gather.gpk --target sim,sim64 --unchecked
# RUN: cat %S/Inputs/entries.gpk %S/../runtime/compiled/interrupt.gpk > all.gpk
# RUN: %gpkc all.gpk --target sim,sim64,sm_80,gfx942
# RUN: export LD_LIBRARY_PATH=%build/test/fake-cuda:%build/test/fake-hip
# RUN: env KIND=cuda FAKE_CUDA_CARDS=80 FAKE_CUDA_SIMULATE=all.gpkm:gather.gpkm %python %s
# RUN: env KIND=hip FAKE_HIP_SIMULATE=all.gpkm:gather.gpkm %python %s
import ctypes
import os
import tempfile

import gpk
import numpy as np
from foreign import DEFAULT_STREAM, IS_HIP, PLACE, Exchanging, Library, Plain, call
from helpers import address_of, raises, run, versioned_in

KIND = os.environ["KIND"]
module = gpk.load("all.gpkm", device=KIND)
here = gpk.load("all.gpkm")
whole = np.arange(35, dtype=np.int32).reshape(5, 7)


def driver_calls(action):
    """The names of the calls that do work, and what the action gives."""
    with tempfile.TemporaryFile() as trace:
        standard_error = os.dup(2)
        os.dup2(trace.fileno(), 2)
        os.environ[f"FAKE_{KIND.upper()}_TRACE"] = "1"
        result = action()
        del os.environ[f"FAKE_{KIND.upper()}_TRACE"]
        os.dup2(standard_error, 2)
        trace.seek(0)
        names = [
            name.removeprefix("cu").removeprefix("hip").removeprefix("Module") for name in trace.read().decode().split()
        ]
    return [name for name in names if "Current" not in name and not name.endswith("etDevice")], result


def lend(result, stream):
    capsule = result.__dlpack__(stream=stream, max_version=(1, 0))
    return capsule, versioned_in(capsule).tensor.data


def test_a_device_moves_host_arrays():
    assert np.array_equal(module.twice(whole.T), 2 * whole.T)
    there = module.twice([[1, 2]])
    assert there.device == f"{KIND}:0" and there.__dlpack_device__() == PLACE
    assert here.twice(there).tolist() == here.twice(there, device="sim").tolist() == [[4, 8]]
    with raises(BufferError, "not in host memory"):
        memoryview(there)
    with raises(gpk.RunError, "index 1"):
        module.pick([1], [1])
    assert module.pick([5], [0]).tolist() == [5]


def test_a_warm_call_is_one_launch():
    with Library() as library:
        x = Exchanging(library.upload(whole, 0), whole, whole, 0)
        here.twice(here.twice(x))
        names, result = driver_calls(lambda: lend(here.twice(here.twice(x)), DEFAULT_STREAM))
        assert names == ["LaunchKernel"] * 2, names


def test_a_call_runs_on_its_producers_stream():
    with Library() as library:
        side = library.stream()
        address = library.upload(whole, side)
        names, result = driver_calls(lambda: here.twice(Exchanging(address, whole, whole, side)))
        assert not any("Synchronize" in name or "Memcpy" in name for name in names), names
        call("fill", address, 0, whole.nbytes, side)  # the producer reuses its memory at once
        call("wait", side)
        assert np.array_equal(result, 2 * whole)


def test_producers_on_several_streams():
    x = np.arange(4, dtype=np.float32)
    with Library() as library:
        streams = library.stream(), library.stream()
        addresses = [library.upload(x, stream) for stream in streams]
        result = here.saxpy(2, *(Exchanging(a, x, x, s) for a, s in zip(addresses, streams, strict=True)))
        call("fill", addresses[0], 0, x.nbytes, streams[0])
        call("wait", streams[0])
        assert result.tolist() == [0, 3, 6, 9]


def test_a_producer_whose_stream_is_unknown_is_done_with_on_return():
    with Library() as library:
        side = library.stream()
        address = library.upload(whole, side)
        result = here.twice(Plain(address, whole, whole, side))
        call("fill", address, 0, whole.nbytes, side)
        call("wait", side)
        assert np.array_equal(result, 2 * whole)


def test_a_consumers_stream_gets_the_result_and_keeps_it_while_it_reads():
    with Library() as library:
        side = library.stream()
        capsule, address = lend(module.twice(whole.tolist()), side)
        first = library.download(address, whole, side)
        call("wait", side)
        assert np.array_equal(first, 2 * whole)

        second = library.download(address, whole, side)
        del capsule
        others = [module.twice((0 * whole).tolist()) for _ in range(8)]
        assert address in map(address_of, others) and not any(map(np.any, others))
        call("wait", side)
        assert np.array_equal(second, 2 * whole)


def test_strided_arrays_stay_on_the_card():
    with Library() as library:
        side = library.stream()
        for view in whole.T, whole[::-1, ::-2], whole[1:], whole[:0], np.broadcast_to(whole[1], (3, 7)):
            x = Exchanging(library.upload(whole, side), whole, view, side)
            names, result = driver_calls(lambda x=x: here.twice(x))
            assert not any("DtoH" in name for name in names) and np.array_equal(result, 2 * view)
        assert np.array_equal(here.twice(x, device="sim"), 2 * view)


def test_copies_for_a_consumer():
    result = module.twice([[1, 2]])
    on_host, on_card = (result.__dlpack__(max_version=(1, 0), **how) for how in ({"dl_device": (1, 0)}, {"copy": True}))
    assert versioned_in(on_host).flags == versioned_in(on_card).flags == 2
    assert list((ctypes.c_int32 * 2).from_address(versioned_in(on_host).tensor.data)) == [2, 4]
    assert tuple(versioned_in(on_card).tensor.device) == PLACE and versioned_in(on_card).tensor.data != address_of(
        result
    )
    with raises(BufferError):
        result.__dlpack__(dl_device=(1, 0), copy=False)


def test_a_copy_on_the_host_for_a_consumer_that_names_a_stream():
    capsule = module.twice([[1, 2]]).__dlpack__(max_version=(1, 0), dl_device=(1, 0), stream=0 if IS_HIP else 1)
    assert list((ctypes.c_int32 * 2).from_address(versioned_in(capsule).tensor.data)) == [2, 4]


def test_a_loop_is_replayed_on_the_default_stream():
    names, result = driver_calls(lambda: module.between_kernels(200))
    assert result == here.between_kernels(200, device="sim") and (IS_HIP or "GraphLaunch" in names)


run(globals())

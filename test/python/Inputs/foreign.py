"""Another library on the stand-in for a GPU, whose queued work happens only when something waits for it."""

import contextlib
import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_int32, c_int64, c_uint64, c_void_p, py_object

import numpy as np
from helpers import Tensor, Versioned, make_capsule

IS_HIP = os.environ["KIND"] == "hip"
PLACE = (10 if IS_HIP else 2, 0)
DEFAULT_STREAM = 0 if IS_HIP else 1  # as DLPack spells it
SYMBOLS = {
    "allocate": ("cuMemAlloc_v2", "hipMalloc"),
    "free": ("cuMemFree_v2", "hipFree"),
    "fill": ("cuMemsetD8Async", "hipMemsetD8Async"),
    "pin": ("cuMemHostAlloc", "hipHostMalloc"),
    "unpin": ("cuMemFreeHost", "hipHostFree"),
    "upload": ("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync"),
    "download": ("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync"),
    "new_stream": ("cuStreamCreate", "hipStreamCreateWithFlags"),
    "end_stream": ("cuStreamDestroy_v2", "hipStreamDestroy"),
    "wait": ("cuStreamSynchronize", "hipStreamSynchronize"),
    "wait_for_all": ("cuCtxSynchronize", "hipDeviceSynchronize"),
}
driver = ctypes.CDLL("libamdhip64.so.7" if IS_HIP else "libcuda.so.1")


def call(name, *arguments):
    context, card = c_void_p(), c_int()
    if not IS_HIP:
        driver.cuDeviceGet(byref(card), 0)
        driver.cuDevicePrimaryCtxRetain(byref(context), card)
        driver.cuCtxPushCurrent_v2(context)
    assert driver[SYMBOLS[name][IS_HIP]](*(c_uint64(a) if isinstance(a, int) else a for a in arguments)) == 0
    if not IS_HIP:
        driver.cuCtxPopCurrent_v2(byref(context))
        driver.cuDevicePrimaryCtxRelease_v2(card)


class Library(contextlib.ExitStack):
    """Frees what it made at the end, as the stand-in demands."""

    def __exit__(self, *outcome):
        call("wait_for_all")
        return super().__exit__(*outcome)

    def make(self, maker, ender, *arguments):
        handle = c_uint64()
        call(maker, byref(handle), *arguments)
        self.callback(call, ender, handle.value)
        return handle.value

    def stream(self):
        return self.make("new_stream", "end_stream", 1)

    def pinned(self, like):
        address = self.make("pin", "unpin", like.nbytes, 0x40000000 if IS_HIP else 0)
        return np.frombuffer((ctypes.c_char * like.nbytes).from_address(address), like.dtype).reshape(like.shape)

    def upload(self, elements, stream):
        """Gives the address at once, and the elements when the stream gets there."""
        address, staged = self.make("allocate", "free", elements.nbytes), self.pinned(elements)
        staged[...] = elements
        call("upload", address, staged.ctypes.data, elements.nbytes, stream)
        return address

    def download(self, address, like, stream):
        """Gives an array that is filled when the stream gets there."""
        staged = self.pinned(like)
        call("download", staged.ctypes.data, address, like.nbytes, stream)
        return staged


class Plain:
    """An array with only `__dlpack__`, like CuPy's and JAX's. `view` is a part of `whole`, which is at `address`."""

    def __init__(self, address, whole, view, stream):
        self.stream, sizes = stream, c_int64 * view.ndim
        strides = sizes(*(stride // view.itemsize for stride in view.strides))
        code = {"i": 0, "f": 2}[view.dtype.kind]
        offset = view.ctypes.data - whole.ctypes.data
        self.loan = Versioned(
            (1, 0), tensor=Tensor(address, PLACE, view.ndim, (code, 32, 1, 0), sizes(*view.shape), strides, offset)
        )

    def __dlpack_device__(self):
        return PLACE

    def __dlpack__(self, *, stream, max_version):
        assert stream == DEFAULT_STREAM
        call("wait", self.stream)
        return make_capsule(ctypes.addressof(self.loan), b"dltensor_versioned", None)


@CFUNCTYPE(c_int, py_object, POINTER(c_void_p))
def export(array, loan):
    Exchanging.current = array.stream
    loan[0] = ctypes.addressof(array.loan)
    return 0


@CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
def current_stream(kind, index, stream):
    stream[0] = Exchanging.current
    return 0


class Exchanging(Plain):
    """One with the C exchange, like PyTorch's."""

    name = b"dlpack_exchange_api"  # a capsule does not copy it
    table = (c_void_p * 7)(
        1 | 3 << 32, None, None, ctypes.cast(export, c_void_p), None, None, ctypes.cast(current_stream, c_void_p)
    )
    __dlpack_c_exchange_api__ = make_capsule(ctypes.addressof(table), name, None)
    __dlpack__ = None

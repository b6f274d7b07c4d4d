"""As much of gpk.h as the benchmark needs, through ctypes."""

import ctypes
import os
import weakref
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from .data import BF16, HostArray

# The values of gpk_type that the workloads use.
DTYPES: dict[int, np.dtype[Any]] = {
    3: np.dtype(np.int32),
    4: np.dtype(np.int64),
    5: np.dtype(np.uint8),
    10: BF16,
    11: np.dtype(np.float32),
    12: np.dtype(np.float64),
}
TYPES = {dtype: value for value, dtype in DTYPES.items()}


class DeviceInfo(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("description", c_char_p),
        ("target", c_char_p),
        ("memory_bytes", c_uint64),
        ("processors", c_int),
        ("is_gpu", c_bool),
    ]


class EntryInfo(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("doc", c_char_p),
        ("is_test", c_bool),
        ("parameter_count", c_int),
        ("result_count", c_int),
    ]


class ValueInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("spelling", c_char_p), ("type", c_int)]  # as far as it is read


# Every other function that is called returns an error or an int, or nothing.
RETURNS: dict[str, Any] = {
    "version": c_char_p,
    "error_message": c_char_p,
    "device_describe": POINTER(DeviceInfo),
    "module_entry": POINTER(EntryInfo),
    "entry_parameter": POINTER(ValueInfo),
    "array_shape": POINTER(c_int64),
}
FALLIBLE = "device_open device_synchronize module_load_file function_load array_create array_download call"


class GpkError(Exception):
    pass


class Library:
    def __init__(self, path: Path) -> None:
        self.c = ctypes.CDLL(str(path.resolve()))
        for name, returned in (RETURNS | dict.fromkeys(FALLIBLE.split(), c_void_p)).items():
            getattr(self.c, f"gpk_{name}").restype = returned

    def check(self, error: int | None) -> None:
        if error:
            message = self.c.gpk_error_message(c_void_p(error)).decode(errors="replace")
            self.c.gpk_error_free(c_void_p(error))
            raise GpkError(message)

    def make(self, function: Any, *arguments: Any) -> c_void_p:
        """Calls a function whose last parameter gets a new handle."""
        handle = c_void_p()
        self.check(function(*arguments, byref(handle)))
        return handle


class Array:
    def __init__(self, library: Library, handle: c_void_p) -> None:
        self.library, self.handle = library, handle
        weakref.finalize(self, library.c.gpk_array_free, handle)

    def download(self) -> HostArray:
        c = self.library.c
        shape = c.gpk_array_shape(self.handle)[: c.gpk_array_rank(self.handle)]
        elements = np.empty(shape, DTYPES[c.gpk_array_type(self.handle)])
        self.library.check(c.gpk_array_download(self.handle, c_void_p(elements.ctypes.data)))
        return elements


class Device:
    def __init__(self, library: Library, name: str | None) -> None:
        """With no name, the first GPU, or else the CPU."""
        self.library = library
        self.handle = library.make(library.c.gpk_device_open, name.encode() if name else None)
        self.close = weakref.finalize(self, library.c.gpk_device_free, self.handle)
        info = library.c.gpk_device_describe(self.handle).contents
        self.kind: str = info.name.decode().partition(":")[0]
        self.description: str = info.description.decode()
        self.target: str = info.target.decode()

    def upload(self, elements: HostArray) -> Array:
        assert elements.flags.c_contiguous
        layout = TYPES[elements.dtype], elements.ndim, (c_int64 * elements.ndim)(*elements.shape)
        handle = self.library.make(
            self.library.c.gpk_array_create, self.handle, *layout, c_void_p(elements.ctypes.data)
        )
        return Array(self.library, handle)

    def synchronize(self) -> None:
        self.library.check(self.library.c.gpk_device_synchronize(self.handle))


class Entry:
    """The first entry of a module."""

    def __init__(self, library: Library, path: Path) -> None:
        self.library = library
        module = library.make(library.c.gpk_module_load_file, os.fsencode(path))
        weakref.finalize(self, library.c.gpk_module_free, module)
        self.info = library.c.gpk_module_entry(module, 0)

    def parameter_dtype(self, index: int) -> np.dtype[Any]:
        return DTYPES[self.library.c.gpk_entry_parameter(self.info, index).contents.type]


class Function:
    def __init__(self, device: Device, entry: Entry) -> None:
        self.library = library = device.library
        self.handle = library.make(library.c.gpk_function_load, device.handle, entry.info)
        weakref.finalize(self, library.c.gpk_function_free, self.handle)
        self.result_count: int = entry.info.contents.result_count

    def __call__(self, *arguments: Array) -> tuple[Array, ...]:
        handles = (c_void_p * len(arguments))(*(argument.handle for argument in arguments))
        results = (c_void_p * self.result_count)()
        self.library.check(self.library.c.gpk_call(self.handle, handles, len(handles), results, len(results), None))
        return tuple(Array(self.library, c_void_p(result)) for result in results)

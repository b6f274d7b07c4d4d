import contextlib
import ctypes
import tracemalloc
from pathlib import Path

ENTRIES = Path(__file__).with_name("entries.gpk")


@contextlib.contextmanager
def raises(kind, words=""):
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"nothing raised {kind.__name__}: {words}")


def run(tests):
    """Calls each function of a script whose name starts with `test_`."""
    found = [function for name, function in tests.items() if name.startswith("test_")]
    assert found
    for function in found:
        function()


def allocates_little(entry, argument):
    """The result of a warm call, during which Python, where any copy on the host would be made, allocates little."""
    entry(argument)
    tracemalloc.start()
    result = entry(argument)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10000, "a copy was made"
    return result


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_uint64),
        ("device", ctypes.c_int32 * 2),
        ("rank", ctypes.c_int32),
        ("type", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


class Versioned(ctypes.Structure):
    _fields_ = [
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    ]


open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
make_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def versioned_in(capsule):
    return Versioned.from_address(open_capsule(capsule, b"dltensor_versioned"))


def address_of(array):
    capsule = array.__dlpack__(max_version=(1, 0))
    return versioned_in(capsule).tensor.data

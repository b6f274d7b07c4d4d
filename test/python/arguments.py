# What an argument may be, and what the results then are.
# RUN: %python %s
import array
import ctypes
import gc
import mmap

import gpk
import numpy as np
from helpers import ENTRIES, allocates_little, raises, run

module = gpk.load(ENTRIES)
x = np.arange(4, dtype=np.float32)
DTYPES = {"bool": np.bool_} | {
    f"{k}{bits}": np.dtype(f"{k}{bits // 8}") for k in "iuf" for bits in (8, 16, 32, 64) if (k, bits) != ("f", 8)
}
each = gpk.compile("".join(f"entry {t}_of(x: [n]{t}, s: {t}) -> ([n]{t}, {t}) {{ (reverse(x), s) }}" for t in DTYPES))


def test_positions_names_and_defaults():
    assert module.saxpy(2, x, x).tolist() == module.saxpy(y=x, a=2.0, x=x).tolist() == [0, 3, 6, 9]
    assert module.line(x)[0].tolist() == [1, 3, 5, 7]
    assert module.line(x, b=[5, 0])[0].tolist() == [5, 7, 9, 11]


def test_numpy_gives_numpy_and_others_give_an_array():
    y, total = module.line(x)
    assert type(y) is np.ndarray and y.dtype == np.float32 and y.flags.writeable
    assert type(total) is np.float32 and total == 16
    for other in [0, 1, 2, 3], (0, 1, 2, 3), range(4), array.array("f", x), (ctypes.c_float * 4)(*x), memoryview(x):
        y, total = module.line(other)
        assert type(y) is gpk.Array and y.tolist() == [1, 3, 5, 7]
        assert type(total) is float and total == 16
    assert (y.shape, y.ndim, y.dtype, y.device, len(y)) == ((4,), 1, "f32", "cpu", 4)
    assert repr(y) == "gpk.Array([1.0, 3.0, 5.0, 7.0], dtype='f32', device='cpu')"
    assert module.same(y).tolist() == np.asarray(y).tolist() == memoryview(y).tolist()


def test_containers_that_are_indexed_by_label():
    class Column:
        def __len__(self):
            return 2

        def __iter__(self):
            return iter([5, 7])

        def __getitem__(self, label):
            return {1: 5, 0: 7}[label]

    class Convertible(Column):
        def __array__(self):
            return x

    assert module.twice([Column()]).tolist() == [[10, 14]]
    assert module.same(Convertible()).tolist() == x.tolist()


def test_every_type_keeps_its_extremes():
    for name, dtype in DTYPES.items():
        limits = None if name == "bool" else np.finfo(dtype) if name[0] == "f" else np.iinfo(dtype)
        values = np.array([limits.min, limits.max] if limits else [False, True], dtype)
        entry = getattr(each, f"{name}_of")
        for scalar in values[1], np.array(values[1]):
            flipped, same = entry(values, scalar)
            assert (
                flipped.dtype == same.dtype == dtype and flipped.tolist() == values[::-1].tolist() and same == values[1]
            )
        flipped, same = entry(values.tolist(), values[0].item())
        assert flipped.tolist() == values[::-1].tolist() and repr(same) == repr(values[0].item())
    assert each.u8_of(b"ab", 0)[0].tolist() == [98, 97]
    assert each.f64_of([2**100], 0)[0].tolist() == [2.0**100]


def test_bf16_is_f32_to_numpy():
    halves = module.halves([1, 3.0])
    assert (
        halves.dtype == "bf16" and np.asarray(halves).dtype == np.float32 and np.asarray(halves).tolist() == [0.5, 1.5]
    )


def test_every_layout():
    whole = np.arange(35, dtype=np.int32).reshape(5, 7)
    unaligned = np.frombuffer(b"." + whole.tobytes(), np.int32, offset=1).reshape(5, 7)
    strided = [whole.T, whole[::-1], whole[:, ::-2], whole[1:], whole[:, 1:], np.broadcast_to(whole[0], (3, 7))]
    for view in (
        *strided,
        whole,
        unaligned,
        whole[:0],
        whole[:, :0],
        whole[:1, :1],
        [list(row) for row in whole],
        list(whole),
    ):
        for device in None, "sim":
            assert np.array_equal(module.twice(view, device=device), 2 * np.array(view))
    assert module.twice([]).shape == (0, 0) and module.twice([[], []]).shape == (2, 0)


def test_nothing_is_copied_either_way():
    large = np.ones(1 << 20, np.float32)
    assert not allocates_little(module.same, large).flags.owndata
    with raises(AssertionError, "a copy was made"):
        allocates_little(module.same, large[::-1])


def test_an_argument_is_neither_changed_nor_read_past_its_end():
    pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    elements = np.frombuffer(pages, np.float32, mmap.PAGESIZE // 4)
    elements[:] = 1
    for page, protection in enumerate([mmap.PROT_READ, 0]):
        start = ctypes.c_void_p(elements.ctypes.data + page * mmap.PAGESIZE)
        assert ctypes.CDLL(None).mprotect(start, mmap.PAGESIZE, protection) == 0
    for count in range(4, 200, 4):
        tail = elements[-count:]
        assert module.cleared(tail).sum() == count - 1 and module.line(tail)[1] == 3 * count
        assert not np.shares_memory(module.same(tail), tail)


def test_a_result_outlives_its_module():
    result = gpk.compile("entry count(n: i64) -> [n]i64 { map i in 0..n { i } }").count(1000)
    view = np.asarray(result)
    del result
    gc.collect()
    module.same(np.zeros(2000, np.float32))
    assert view.tolist() == list(range(1000))


def test_arrays_on_a_simulator():
    there = module.same([1, 2], device="sim")
    assert there.device == "sim" and module.saxpy(1, there, x[:2]).device == "sim"
    assert module.same(there, device="cpu").device == "cpu" and np.asarray(there).tolist() == [1, 2]
    assert gpk.load(ENTRIES, device="sim").same([1]).device == "sim"
    with raises(TypeError, "arrays on both sim and sim64"):
        module.saxpy(1, there, module.same(there, device="sim64"))


def test_wrong_arguments():
    for call, words in [
        (
            lambda: module.same(x.astype(float)),
            "`same` takes `x: [n]f32`, but the argument is an array of rank 1 and the type f64",
        ),
        (lambda: module.same(x.reshape(2, 2)), "rank 2"),
        (lambda: module.same(np.zeros([1] * 12, np.float32)), "rank 12"),
        (lambda: module.same(x.astype(">f4")), "big-endian"),
        *((lambda t=t: module.same(x.astype(t)), "a type that gpk lacks") for t in (complex, object, "U1", "m8[s]")),
        (lambda: module.same(1.0), "the type float in place of an array"),
        (lambda: module.same("12"), "the type str in place of an array"),
        (lambda: module.same([[1]]), "the type list in place of a number"),
        (lambda: module.same([None]), "NoneType"),
        (lambda: module.twice([[1], [2, 3]]), "lists of both 1 and 2 items on axis 1"),
        (lambda: module.twice([[1.5]]), "1.5 is not of the type i32"),
        (lambda: module.saxpy(x[:1], x, x), "ndarray in place of a number"),
        (lambda: module.saxpy(True, x, x), "True is not of the type f32"),
        (lambda: each.bool_of([True], 1), "1 is not of the type bool"),
        (lambda: each.bool_of(np.array([2], np.uint8).view(bool), True), "a bool is 0 or 1"),
        (lambda: each.u8_of([256], 0), "256 is outside the range of u8"),
        (lambda: each.i64_of([], -(2**63) - 1), "outside the range"),
        (lambda: each.u64_of([], 2**64), "outside the range"),
        (lambda: module.same(), "no argument is given"),
        (lambda: module.same(x, x), "has 1 parameters, but was given 2"),
        (lambda: module.same(x, x=x), "both by position and by name"),
        (lambda: module.same(x, y=x), "has no parameter `y`"),
        (lambda: module.same(x, device=0), "a device is a name"),
    ]:
        with raises(TypeError, words):
            call()


def test_errors_leave_the_device_usable():
    for device in "cpu", "sim":
        with raises(gpk.RunError, "entries.gpk:19:"):
            module.pick(x, [4], device=device)
        with raises(gpk.RunError, "entries.gpk:2:"):
            module.saxpy(1, x, x[1:], device=device)
        assert module.pick(x, [3], device=device).tolist() == [3]
    with raises(gpk.RunError, "out of memory"):
        gpk.compile("entry count(n: i64) -> [n]i64 { map i in 0..n { i } }").count(2**47)
    with raises(gpk.RunError, "unknown device `tpu`"):
        module.same(x, device="tpu")


run(globals())

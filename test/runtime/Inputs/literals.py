"""Compares gpk_format_literal with NumPy's shortest floats and Python's lists."""

import subprocess

import numpy as np


def literal(name, array, mode="whole"):
    command = ["runtime-format", name, mode, *map(str, array.shape)]
    return subprocess.run(command, input=array.tobytes(), capture_output=True, check=True).stdout.decode()


def items(name, array):
    return literal(name, array)[1:-1].split(", ")


def check_floats(name, values):
    for value, text in zip(values, items(name, values), strict=True):
        assert text == repr(float(np.format_float_scientific(value, unique=True))), (name, value, text)


random = np.random.default_rng(1)
every_16_bits = np.arange(1 << 16, dtype=np.uint16)
check_floats("f16", every_16_bits.view(np.float16))
for name, kind in ("f32", np.float32), ("f64", np.float64):
    limits = np.finfo(kind)
    powers = np.ldexp(kind(1), np.arange(limits.minexp - limits.nmant, limits.maxexp))
    edges = [0, -0.0, np.inf, -np.inf, np.nan, -np.nan, limits.max, 0.1, 100, 1e-4, 9.9e-5, 1e15, 1e16, 1e23]
    check_floats(name, np.concatenate([powers, np.nextafter(powers, kind(0)), np.array(edges, kind)]))
    check_floats(name, np.frombuffer(random.bytes(80000), kind))
    everyday = random.random(3000) * 10.0 ** random.integers(-25, 20, 3000)
    halves = np.ldexp(random.integers(2**limits.nmant, 2 ** (limits.nmant + 1), 2000), random.integers(-6, 7, 2000))
    check_floats(name, np.concatenate([everyday, everyday.round(3), halves]).astype(kind))

# NumPy has no bf16: each finite one must be nearer to its text than its neighbours are, a tie going to the even one.
bits = every_16_bits[:0x7F80]
exact = (bits.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
texts = items("bf16", bits)
error = np.array(texts, np.float64) - exact
gaps = np.diff(exact, prepend=-exact[1], append=2.0**128)
room = np.where(error < 0, gaps[:-1], gaps[1:]) / 2
assert np.all((abs(error) < room) | ((abs(error) == room) & (bits % 2 == 0)))
assert [texts[i] for i in (0x3DCD, 0x3F80, 0x4049, 0x7F7F, 1)] == ["0.1", "1.0", "3.14", "3.39e+38", "9e-41"]

for kind in np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64:
    ends = np.array([np.iinfo(kind).min, np.iinfo(kind).max], kind)
    assert literal(f"{ends.dtype.kind}{8 * ends.itemsize}", ends) == str(ends.tolist())
assert literal("bool", np.array([True, False])) == "[true, false]"

for shape in (), (0,), (2, 0), (0, 2), (2, 1, 3), (300,):
    array = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    assert literal("i32", array) == str(array.tolist())

assert literal("i64", np.arange(200), "short") == str(list(range(200)))
assert literal("i64", np.arange(201), "short") == "[0, 1, 2, ..., 198, 199, 200]"
rows = np.arange(400).reshape(2, 200)
assert literal("i64", rows, "short") == "[[0, 1, 2, ..., 197, 198, 199], [200, 201, 202, ..., 397, 398, 399]]"
endless = np.empty((1 << 40, 0), np.uint8)
assert literal("u8", endless, "short") == "[[], [], [], ..., [], [], []]"
assert literal("u8", endless) == "NULL"

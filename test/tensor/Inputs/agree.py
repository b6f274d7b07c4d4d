"""Runs one entry on tensor cores and with --no-tile, and compares both with NumPy.

    agree.py ENTRY FORMS SIZES...

FORMS are for --force, with commas between. Each of SIZES is like 129x257x65, in the order of the case's parameters.
The form `mfma` runs on sim64, and all others on sim and any NVIDIA GPU.
Operands are small integers, so that every order of summing gives the same bits.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
RANDOM = np.random.default_rng(1)


def small(*shape: int) -> np.ndarray:
    return RANDOM.integers(-4, 5, shape).astype(np.float32)


Case = tuple[list[np.ndarray], list[np.ndarray], float]  # arguments, results and the tolerance


def plain(m: int, n: int, k: int) -> Case:
    a, b = small(m, k), small(k, n)
    return [a, b], [a @ b], 0


def library(m: int, n: int, k: int) -> Case:
    """One operand is subnormal in f16."""
    a, b = small(m, k) * 2.0**-20, small(k, n) * 2.0**10
    return [a, b], [(a @ b).astype(np.float16)], 0


def transposed(m: int, n: int, k: int) -> Case:
    a, b = small(k, m), small(n, k)
    return [a, b], [b @ a], 0


def batched(h: int, m: int, n: int, k: int) -> Case:
    """The infinities at the start of the last batch must not reach the one before."""
    a, b = small(h, m, k), small(h, k, n)
    a[-1, :1], b[-1, :1] = np.inf, np.inf
    return [a, b], [(a[..., None] * b[:, None]).sum(2)], 0


def batch_last(h: int, m: int, n: int, k: int) -> Case:
    a, b = small(m, k, h), small(k, n, h)
    return [a, b], [np.einsum("ikp,kjp->ijp", a, b)], 0


def dense(m: int, n: int, k: int) -> Case:
    x, w, bias = small(m, k), small(k, n), small(n)
    y = (x + 1) @ w + bias
    return [x, w, bias], [np.maximum(y, 0), y < 0], 0


def heavy(m: int, n: int, k: int) -> Case:
    a, b = small(m, k), small(k, n)
    y = (a @ b).astype(np.float64) / 64
    return [a, b], [np.tanh(y) + np.exp(-y * y) + np.sin(y) + np.subtract.outer(np.arange(m), np.arange(n))], 1e-4


def convolution(h: int, w: int, c: int, f: int) -> Case:
    image, filters = small(h, w, c), small(3, 3, c, f)
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (0, 1))
    return [image, filters], [np.einsum("yxcij,ijcf->yxf", windows, filters)], 0


def attention(heads: int, n: int, d: int) -> Case:
    q, k, v = small(heads, n, d) / 4, small(heads, n, d) / 4, small(heads, n, d) / 4
    weights = np.exp(np.einsum("hid,hjd->hij", q, k) / d**0.5)
    return [q, k, v], [weights @ v / weights.sum(-1, keepdims=True)], 4e-3


def compile_entry(entry: str, targets: str, flags: list[str], module: Path) -> Path:
    """Leaves the other entries out, which would take longer than the runs."""
    entries = "\n".join(path.read_text() for path in sorted(HERE.glob("*.gpk"))).split("entry ")
    source = module.with_suffix(".gpk")
    source.write_text("entry " + next(text for text in entries if text.startswith(f"{entry}(")))
    subprocess.run(["gpkc", source, "--target", targets, "-o", module, *flags], check=True)
    return module


def check(module: Path, device: str, case: Case, label: str) -> None:
    arguments, results, tolerance = case
    inputs = [module.with_name(f"in{i}.npy") for i in range(len(arguments))]
    outputs = [module.with_name(f"out{i}.npy") for i in range(len(results))]
    for path, argument in zip(inputs, arguments, strict=True):
        np.save(path, argument)
    subprocess.run(
        ["gpk", "run", module, "--device", device, *inputs, *(word for path in outputs for word in ("-o", path))],
        check=True,
    )
    for path, wanted in zip(outputs, results, strict=True):
        got = np.load(path)
        assert got.shape == wanted.shape, label
        np.testing.assert_allclose(got.astype(float), wanted, rtol=0, atol=tolerance, err_msg=label)


def main() -> None:
    entry, forms, *all_sizes = sys.argv[1:]
    if "mfma" in forms.split(","):
        cards = [target for target in os.environ["GPK_TEST_CARD_TARGETS"].split() if target.startswith("gfx9")]
        devices, targets = ["sim64", *(["hip"] if cards else [])], ",".join(["sim64", *cards])
    elif "cuda" in os.environ["GPK_TEST_DEVICES"]:
        devices, targets = ["sim", "cuda"], "sim,sm_80,sm_90a"
    else:
        devices, targets = ["sim"], "sim"
    with tempfile.TemporaryDirectory() as name, np.errstate(invalid="ignore"):
        forced = [word for form in f"tiles,{forms}".split(",") for word in ("--force", form)]
        tiled = compile_entry(entry, targets, forced, Path(name, "tiled.gpkm"))
        untiled = compile_entry(entry, targets, ["--no-tile"], Path(name, "untiled.gpkm"))
        for sizes in all_sizes:
            case = globals()[entry](*map(int, sizes.split("x")))
            for device in devices:
                check(tiled, device, case, f"{sizes} on {device}")
            if sizes == all_sizes[0]:
                check(untiled, devices[0], case, f"{sizes} with --no-tile")


main()

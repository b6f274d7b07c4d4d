"""The workloads in PyTorch, eager and under torch.compile in its default mode."""

import re
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch._higher_order_ops import associative_scan
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import flex_attention

from ..data import BF16, HostArray
from ..results import Settings
from . import Function, Peer, Run, Variant, Variants, each_array, formulas, plain
from .formulas import Pair, iterate


def compiled(function: Function, *leading: Any) -> Variant:
    def variant(*inputs: Any) -> Run:
        torch.compiler.reset()
        return partial(torch.compile(function), *leading, *inputs)

    return variant


def compiled_step(loop: Function, step: Function) -> Variant:
    """Compile one step, and loop over it in Python."""

    def variant(*inputs: Any) -> Run:
        torch.compiler.reset()
        return partial(loop, torch.compile(step), *inputs)

    return variant


def recurrence_in_two_levels(a: Tensor, b: Tensor) -> Tensor:
    """Inductor gives a scan of pairs one thread block per row, so make many rows."""
    a, b = associative_scan(formulas.compose, (a.view(-1, 4096), b.view(-1, 4096)), 1)
    _, ends = associative_scan(formulas.compose, (a[:, -1].clone(), b[:, -1].clone()), 0)
    return (a * F.pad(ends[:-1], (1, 0))[:, None] + b).view(-1)


def standardize_in_one_pass(x: Tensor) -> Tensor:
    std, mean = torch.std_mean(x, 0, correction=0)
    return (x - mean) / std


def heat_step(u: Tensor) -> Tensor:
    return formulas.heat_step(u, F.pad(u[None], (1, 1, 1, 1), mode="replicate")[0])


def life_step(cells: Tensor) -> Tensor:
    return formulas.life_step(torch, cells).to(torch.uint8)


def mandelbrot(step: Function, re: Tensor, im: Tensor, limit: int) -> Tensor:
    x = re.new_zeros(im.numel(), re.numel())
    return iterate(step, (x, x.clone(), x.int()), limit, re, im)[2]


def lorenz(step: Function, r: Tensor, steps: int) -> Tensor:
    return torch.stack(iterate(step, tuple(torch.full_like(r, 10) for _ in "xyz"), steps, r), 1)


def asian_step(state: Pair, steps: int) -> Pair:
    return formulas.asian_step(torch, state, torch.randn_like(state[0]), steps)


def asian(step: Function, paths: int, steps: int, device: str) -> Tensor:
    start = torch.ones(paths, device=device), torch.zeros(paths, device=device)
    return formulas.asian_price(iterate(step, start, steps, steps)[1], steps)


def asian_by_matrix(paths: int, steps: int, device: str) -> Tensor:
    return formulas.asian_by_matrix(torch, torch.randn(steps, paths, device=device))


def lloyd_by_scatter(centres: Tensor, points: Tensor) -> Tensor:
    nearest = formulas.nearest_by_product(points, centres)
    counts = torch.histc(nearest.float(), len(centres), 0, len(centres))
    return torch.zeros_like(centres).index_add_(0, nearest, points) / counts[:, None]


def lloyd_by_onehot(centres: Tensor, points: Tensor) -> Tensor:
    nearest = formulas.nearest_by_product(points, centres)
    member = (nearest[:, None] == torch.arange(len(centres), device=points.device)).float()
    return member.T @ points / member.sum(0)[:, None]


def kmeans(step: Function, points: Tensor, k: int, iterations: int) -> Tensor:
    return iterate(step, points[:k].clone(), iterations, points)


def spmv(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor) -> Run:
    return partial(torch.mv, torch.sparse_csr_tensor(offsets, columns, values, (len(x), len(x))), x)


def spmv_by_scatter(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor) -> Run:
    """torch.compile takes no sparse tensors. Each entry's row is found outside the timing."""

    def product(rows: Tensor, columns: Tensor, values: Tensor, x: Tensor) -> Tensor:
        return torch.zeros_like(x).index_add_(0, rows, values * x[columns])

    return compiled(product)(torch.repeat_interleave(offsets.diff()), columns, values, x)


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return torch.softmax(q @ k.mT * q.shape[-1] ** -0.5, -1) @ v


def fused_attention(backend: SDPBackend, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    with sdpa_kernel(backend):
        return F.scaled_dot_product_attention(q[None], k[None], v[None])[0]


# Written the same way with and without torch.compile.
COMMON: dict[str, Function] = {
    "startup": lambda x: x + 1,
    "saxpy": lambda a, x, y: torch.add(y, x, alpha=a),
    "blackscholes": lambda s, k, t: formulas.blackscholes(torch, torch.erf, s, k, t),
    "filter": lambda x: x[x > 0.5],
    "histogram": lambda keys: torch.histc(keys, 256, 0, 256).long(),
    "sort": lambda x: x.sort().values,
    "transpose": lambda x: x.T.contiguous(),
    "softmax": lambda x: torch.softmax(x, 1),
    "standardize": lambda x: formulas.standardize(torch, x),
    "standardize:welford": standardize_in_one_pass,
    "matmul:cublas": lambda a, b: a @ b,
    "matmul_bf16:cublas": lambda a, b: a @ b,
    "asian:matrix": asian_by_matrix,
    "attention": attention,
}

# A loop and its step.
STEPPED: dict[str, tuple[Function, Function]] = {
    "heat": (iterate, heat_step),
    "life": (iterate, life_step),
    "mandelbrot": (mandelbrot, formulas.mandelbrot_step),
    "lorenz": (lorenz, formulas.lorenz_step),
    "asian": (asian, asian_step),
    "kmeans:scatter": (kmeans, lloyd_by_scatter),
    "kmeans:onehot": (kmeans, lloyd_by_onehot),
}

EAGER: Variants = {
    **{key: plain(function) for key, function in COMMON.items()},
    **{key: plain(loop, step) for key, (loop, step) in STEPPED.items()},
    "copy": plain(torch.clone),
    "dot:cublas": plain(torch.dot),
    "cumsum": plain(lambda x: x.cumsum(0, dtype=torch.int32)),
    "recurrence:doubling": plain(lambda a, b: formulas.recurrence_by_doubling(a.clone(), b.clone())),
    "histogram:bincount": plain(lambda keys: torch.bincount(keys, minlength=256)),
    "sum_by": plain(lambda keys, values: values.new_zeros(256).index_add_(0, keys, values)),
    "fir:conv1d": plain(lambda x, taps: F.conv1d(x[None, None], taps[None, None])[0, 0]),
    "spmv:cusparse": spmv,
    "attention:flash": plain(fused_attention, SDPBackend.FLASH_ATTENTION),
    "attention:cudnn": plain(fused_attention, SDPBackend.CUDNN_ATTENTION),
    "fft1024:cufft": plain(lambda x: torch.view_as_real(torch.fft.fft(torch.view_as_complex(x)))),
    "solve8": plain(torch.linalg.solve),
    "solve8:unchecked": plain(lambda a, b: torch.linalg.solve_ex(a, b).result),
}

COMPILED: Variants = {
    **{key: compiled(function) for key, function in COMMON.items()},
    **{key: compiled_step(loop, step) for key, (loop, step) in STEPPED.items()},
    "dot": compiled(lambda x, y: (x * y).sum()),
    "cumsum": compiled(lambda x: x.cumsum(0, dtype=torch.int32)),
    "recurrence": compiled(lambda a, b: associative_scan(formulas.compose, (a, b), 0)[1]),
    "recurrence:two-level": compiled(recurrence_in_two_levels),
    "minplus": compiled(lambda a, b: (a[:, :, None] + b[None]).amin(1)),
    "fir:shifts": compiled(formulas.fir_by_shifts),
    "nbody": compiled(lambda pos, mass: formulas.nbody(torch, torch.rsqrt, pos, mass)),
    "spmv:scatter": spmv_by_scatter,
    "attention:flex": compiled(lambda q, k, v: flex_attention(q[None], k[None], v[None])[0]),
}


GPU_ONLY = "histogram", "attention:cudnn", "recurrence", "recurrence:two-level"


def to_tensor(x: HostArray, device: str) -> Tensor:
    tensor = torch.from_numpy(x.view(np.int16)).view(torch.bfloat16) if x.dtype == BF16 else torch.from_numpy(x)
    return tensor.to(device)


def download(tensor: Tensor) -> HostArray:
    is_bf16 = tensor.dtype == torch.bfloat16
    elements: HostArray = (tensor.view(torch.int16) if is_bf16 else tensor).cpu().numpy()
    return elements.view(BF16) if is_bf16 else elements


def told_device(variant: Variant, device: str) -> Variant:
    """For a workload with no input array to take the device from."""
    return lambda *inputs: variant(*inputs, device)


def on_cpu(variants: Variants) -> Variants:
    """The same formulas, which there do not go to NVIDIA's libraries."""
    return {re.sub(r":cu(blas|sparse|fft)$", "", key): v for key, v in variants.items() if key not in GPU_ONLY}


def torch_peer(version: str, variants: Variants, device: str) -> Peer:
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.manual_seed(0)
    torch.empty(1, device=device)  # fails now if this build lacks the device
    variants = {key: told_device(v, device) if key.startswith("asian") else v for key, v in variants.items()}
    upload = each_array(partial(to_tensor, device=device))
    if device == "cpu":
        return Peer(version, on_cpu(variants), upload, download)
    return Peer(version, variants, upload, download, lambda _: torch.cuda.synchronize(), torch.cuda.empty_cache)


def open_eager(settings: Settings) -> Peer:
    return torch_peer(f"PyTorch {torch.__version__}", EAGER, settings.device)


def open_compiled(settings: Settings) -> Peer:
    return torch_peer(f"torch.compile {torch.__version__}", COMPILED, settings.device)

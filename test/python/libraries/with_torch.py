# PyTorch's tensors, on the CPU and on a GPU if it has one.
# REQUIRES: torch
# RUN: %python %s
import gpk
import torch
from helpers import ENTRIES, address_of, allocates_little, raises, run

module = gpk.load(ENTRIES)
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


class Plain:
    """A tensor without the C exchange, as in older versions."""

    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


def test_every_layout():
    for device in DEVICES:
        whole = torch.arange(35, dtype=torch.int32, device=device).reshape(5, 7)
        for view in whole, whole.T, whole[1:], whole[:, 1::2], whole[0].expand(3, 7), whole[:0]:
            for argument in view, Plain(view):
                result = torch.from_dlpack(module.twice(argument))
                assert result.device == whole.device and torch.equal(result, 2 * view)


def test_nothing_is_copied():
    for device in DEVICES:
        x = torch.ones(1 << 20, device=device)
        result = allocates_little(module.same, x)
        assert torch.from_dlpack(result).data_ptr() == address_of(result) != x.data_ptr()


def test_types():
    x = torch.arange(4.0)
    halves = torch.from_dlpack(module.halves(x.bfloat16()))
    assert halves.dtype == torch.bfloat16 and halves.tolist() == [0, 0.5, 1, 1.5]
    assert module.saxpy(torch.tensor(2.0), x, torch.nn.Parameter(x)).tolist() == [0, 3, 6, 9]
    with raises(TypeError, "the type f64"):
        module.same(x.double())


def test_a_negation_that_was_put_off():
    negated = torch.tensor([1j, 2j]).conj().imag
    assert negated.is_neg() and module.same(negated).tolist() == [-1, -2]


def test_a_side_stream():
    """The stream is kept busy, so that work which was out of order with it would see zeros."""
    if "cuda" not in DEVICES:
        return
    for wrap in lambda x: x, Plain:
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.zeros(1 << 20, device="cuda")
            module.same(x)
            torch.cuda._sleep(1 << 28)
            x += 1
            result = module.saxpy(2, wrap(x), wrap(x))
            x.zero_()
        with torch.cuda.stream(torch.cuda.Stream()):
            assert torch.from_dlpack(result).min().item() == 3


run(globals())

"""The two kinds of case that run_cases.py runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Case:
    """A program whose results must match an independent computation.

    `program` is the name of a file in Inputs, or source text. `args` gets a generator and a
    scale: 0 is tiny, 1 spans several blocks at awkward sizes, 2 is large. Floats pass when
    max|got - want| <= rtol * max|want|, with NaNs and infinities in the same places; the rest is exact.
    `mismatches` is the fraction of each result's elements that may differ all the same, for programs in
    which rounding decides a branch. `defines` are given with `-D`.
    """

    name: str
    program: str
    args: Callable[[np.random.Generator, int], list[Any]]
    expect: Callable[..., Any]
    rtol: float = 1e-4
    entry: str | None = None
    mismatches: float = 0.0
    defines: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Refusal:
    """A program that must stop with exit status 1 and an error at `line` that holds each of `words`."""

    name: str
    program: str
    args: Sequence[Any]
    line: int
    words: Sequence[str] = ()
    at_compile_time: bool = False

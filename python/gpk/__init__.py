"""Calls gpk programs on NumPy, PyTorch, JAX and CuPy arrays.

module = gpk.load("matmul.gpk")
c = module.matmul(a, b)
"""

from ._build import CompileError
from ._core import Array, RunError
from ._core import version as __version__
from ._module import Entry, Module, compile, load

__all__ = ["Array", "CompileError", "Entry", "Module", "RunError", "__version__", "compile", "load"]

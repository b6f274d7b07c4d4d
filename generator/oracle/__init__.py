"""What docs/language.md says that a program gives, computed with NumPy and with nothing of the compiler's."""

from .floats import rounded
from .interpreter import Expectation, expect
from .sizes import size_of
from .values import Data, TooMuchWork, Undetermined

__all__ = ["Data", "Expectation", "TooMuchWork", "Undetermined", "expect", "rounded", "size_of"]

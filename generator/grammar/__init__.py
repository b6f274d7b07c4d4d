"""Grows a well-typed program from a seed.

An expression is grown from the type that it must have, by a rule that is drawn from those that can give that type.
Sizes agree because they are the same trees. A parameter is added wherever an input of some type is wanted.
"""

from . import arrays, elementwise, folds, idioms, reads, statements, stencils
from .context import RULES
from .program import grow

__all__ = ["RULES", "arrays", "elementwise", "folds", "grow", "idioms", "reads", "statements", "stencils"]

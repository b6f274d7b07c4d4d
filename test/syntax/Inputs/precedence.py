"""Random operator trees, written with no more parentheses than the language's table needs, parse back to themselves."""

import random

from parsing import dump

LEVELS = ["..", "||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %"]
UNCHAINED = (0, 3)
UNARY, POWER, NAME = range(len(LEVELS), len(LEVELS) + 3)

generator = random.Random(1)


def operand(depth, least):
    """The text and the dump of a tree, in parentheses unless it binds at least as tightly as level `least`."""
    level, text, tree = expression(depth)
    return text if level >= least else f"({text})", tree


def expression(depth):
    level = generator.randrange(NAME + 1) if depth else NAME
    if level == NAME:
        name = generator.choice("abcdefgh")
        return level, name, name
    if level == UNARY:
        sign, (text, tree) = generator.choice("-!"), operand(depth - 1, UNARY)
        return level, sign + text, f"({sign} {tree})"
    if level == POWER:
        sign, left, right = "**", operand(depth - 1, NAME), operand(depth - 1, UNARY)
    else:
        sign = generator.choice(LEVELS[level].split())
        left, right = operand(depth - 1, level + (level in UNCHAINED)), operand(depth - 1, level + 1)
    return level, f"{left[0]} {sign} {right[0]}", f"({sign} {left[1]} {right[1]})"


cases = [operand(4, 0) for _ in range(2000)]
_, output = dump("".join(f"\nPARSE: {text}" for text, _ in cases), "--cases")
for (text, tree), line in zip(cases, output.splitlines(), strict=True):
    assert line.strip() == tree, (text, line)

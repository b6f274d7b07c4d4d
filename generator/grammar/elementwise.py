"""Operators, conversions and the functions that go element by element."""

from ..tree import (
    BOOL,
    COMPARISONS,
    F32,
    F64,
    FLOATS,
    SCALARS,
    U32,
    Call,
    Expr,
    Literal,
    Scalar,
    Type,
    array_of,
    call,
    convert,
    element_of,
    index,
    number,
    scalar_of,
    sizes_of,
)
from .context import Context, rule

ONE_ARGUMENT = "sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf erfc"


def is_of(type: Type, kinds: str) -> bool:
    return isinstance(element := element_of(type), Scalar) and element.kind in kinds


def like(type: Type, scalar: Scalar) -> Type:
    return array_of(scalar, *sizes_of(type))


def smaller(c: Context, type: Type, part: float) -> Expr:
    """An operand that is repeated, or not, to fit the type."""
    if c.chance(0.2):
        return c.literal(scalar_of(type))
    dropped = 0 if c.chance(0.7) else c.choose(range(len(sizes_of(type)) + 1))
    return c.expr(array_of(element_of(type), *sizes_of(type)[dropped:]), part)


def operate(c: Context, function: str, type: Type, count: int = 2, result: Type | None = None) -> Call:
    operands = [c.expr(type, 1 / count), *(smaller(c, type, 1 / count) for _ in range(count - 1))]
    if count > 1 and operands[0] == operands[1] and c.chance(0.9):  # as in `x - x`, which folds away
        operands[1] = c.parameter(type) or c.literal(scalar_of(type))
    return Call(result or type, function, tuple(c.shuffled(operands) if c.chance(0.3) else operands), c.chance(0.8))


def mixed(c: Context, first: Expr, second: Expr) -> Expr:
    """A value of the first one's type that depends on both."""
    scalar = scalar_of(first.type)
    return call("^" if scalar == BOOL else c.word("+ -"), first, convert(second, scalar))


@rule(12)
def arithmetic(c: Context, type: Type) -> Expr | None:
    return operate(c, c.word("+ + + - - * * * min max"), type) if is_of(type, "iuf") else None


@rule(2)
def division(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "iuf"):
        return None
    divisor = smaller(c, type, 0.4)
    if is_of(type, "iu") and (
        divisor == Literal(divisor.type, 0) or not isinstance(divisor, Literal) and not c.takes_risk()
    ):
        divisor = c.choose((call("|", divisor, 1), call("max", divisor, 1)))
    return call(c.word("/ %"), c.expr(type, 0.6), divisor)


@rule(3)
def bitwise(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "biu"):
        return None
    return operate(c, "!", type, 1) if c.chance(0.15) else operate(c, c.word("& | ^"), type)


@rule(1.2)
def shift(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "iu"):
        return None
    return call(c.word("<< >>"), c.expr(type, 0.7), smaller(c, like(type, c.scalar("iu")), 0.3))


@rule(0.5)
def power(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "iuf"):
        return None
    exponent: Expr = number(c.choose((0, 1, 2, 2, 2, 3, 5)))
    if c.chance(0.3):
        exponent = smaller(c, like(type, c.scalar("iu")), 0.3)
        exponent = exponent if c.takes_risk() and not isinstance(exponent, Literal) else call("&", exponent, 7)
    return call("**", c.expr(type, 0.7), exponent)


@rule(50)
def truth(c: Context, type: Type) -> Expr | None:
    return c.apply("test", type) if is_of(type, "b") else None


@rule(3, "test")
def comparison(c: Context, type: Type) -> Expr:
    scalar = c.scalar("iuf") if c.chance(0.95) else BOOL
    test = operate(c, c.choose(COMPARISONS[: 2 if scalar == BOOL else None]), like(type, scalar), result=type)
    return call("!", test) if c.chance(0.25) else test


@rule(1, "test")
def index_test(c: Context, type: Type) -> Expr | None:
    """A condition from which the integer analysis learns."""
    if type != BOOL or not c.indices:
        return None
    i, size = c.choose(c.indices)
    side = c.choose((i, i, call(c.word("+ - * % /"), i, c.choose((1, 2, 3)))))
    other = c.choose((number(0), number(1), size, call("-", size, 1), call("/", size, 2), c.choose(c.indices)[0]))
    return call(c.choose(COMPARISONS), side, other)


@rule(5)
def short_circuit(c: Context, type: Type) -> Expr | None:
    return call(c.word("&& ||"), c.condition(0.5), c.condition(0.5)) if type == BOOL else None


@rule(3)
def conversion(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "biuf"):
        return None
    return convert(c.expr(like(type, c.choose((c.scalar(), c.choose(list(SCALARS.values())))))), scalar_of(type))


@rule(2.5)
def where(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "biuf"):
        return None
    condition = c.condition(0.3, BOOL if c.chance(0.2) else like(type, BOOL))
    return Call(type, "where", (condition, c.expr(type, 0.4), smaller(c, type, 0.3)))


@rule(2)
def exact_function(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "iuf"):
        return None
    special = "floor ceil trunc round fma copysign" if is_of(type, "f") else "popcount clz ctz"
    function = c.word(f"- abs sign clamp {special}")
    return operate(c, function, type, {"clamp": 3, "fma": 3, "copysign": 2}.get(function, 1))


@rule(1.5)
def math_function(c: Context, type: Type) -> Expr | None:
    if not is_of(type, "f"):
        return None
    function = c.word(f"{ONE_ARGUMENT} sqrt exp lgamma pow ** atan2 hypot")
    if function == "lgamma":
        return call(function, call("max", c.expr(type), 3))
    return operate(c, function, type, 1 if function in ONE_ARGUMENT.split() else 2)


@rule(0.5)
def representation(c: Context, type: Type) -> Expr | None:
    """Functions that look at a float's bits."""
    scalar = element_of(type)
    if scalar == BOOL:
        return operate(c, c.word("isnan isinf"), like(type, c.scalar("f")), 1, type)
    if scalar in (F32, F64):
        bits = SCALARS[f"u{scalar_of(type).bits}"]
        return operate(c, f"{scalar_of(type).name}_from_bits", like(type, bits), 1, type) if c.chance(0.3) else None
    sources = [source for source in FLOATS if is_of(type, "u") and source.bits == scalar_of(type).bits]
    return operate(c, "to_bits", like(type, c.choose(sources)), 1, type) if sources else None


@rule(0.3)
def random_number(c: Context, type: Type) -> Expr | None:
    if type not in (F32, U32):
        return None
    counters = tuple(c.expr(c.scalar("iu"), 0.3) for _ in range(3))
    if type == F32:
        return Call(F32, "random.uniform", counters)
    return index(Call(array_of(U32, number(4)), "random.bits", counters), number(c.choose(range(4))))

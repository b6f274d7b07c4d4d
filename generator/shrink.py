"""Makes a failing case small, by changes that keep its types and the kind of its fault."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .inputs import Inputs, case_of
from .setups import WHOLE, Setup
from .spell import spell
from .tree import (
    Array,
    Block,
    Call,
    Expr,
    For,
    Lambda,
    Let,
    Literal,
    Name,
    Node,
    Program,
    Scalar,
    Statement,
    When,
    constant,
    convert,
    element_of,
    free_names,
    parts,
    sizes_of,
    tuple_of,
    walk,
    without_unused_inputs,
)
from .trial import Bench, Fault

# Their arguments must stay as they are, for the operator to have its laws, or for the sizes to hold.
FROZEN = {"reduce": 1, "scan": 1, "reduce_by": 3, "fill": 1, "reshape": 1, "..": 0, "search": 0, "len": 1}


def replacements(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Literal | Lambda) or isinstance(expr, Name) and not sizes_of(expr.type):
        return
    if expr not in (simple := [constant(expr.type, 0), constant(expr.type, 1)]):
        yield from simple
    for inner in walk(expr):
        if inner is not expr and isinstance(inner, Expr) and not isinstance(inner, Literal | Lambda):
            scalar = element_of(expr.type)
            if inner.type == expr.type:
                yield inner
            elif isinstance(scalar, Scalar) and isinstance(element_of(inner.type), Scalar):
                yield from [convert(inner, scalar)] if sizes_of(inner.type) == sizes_of(expr.type) else []


def shorter(statements: tuple[Statement, ...]) -> Iterator[tuple[Statement, ...]]:
    for k, statement in reversed(list(enumerate(statements))):
        inside = [statement.then, statement.otherwise] if isinstance(statement, When) else []
        for kept in [(), *inside, *([statement.body] if isinstance(statement, For) else [])]:
            yield statements[:k] + kept + statements[k + 1 :]


def variants(node: Any, is_free: bool = True) -> Iterator[Any]:
    """Each with one change, the outer ones first. A node that is not free keeps its own form."""
    if isinstance(node, tuple):
        if node and isinstance(node[0], Statement):
            yield from shorter(node)
        for k, item in enumerate(node):
            yield from (node[:k] + (other,) + node[k + 1 :] for other in variants(item, is_free))
    elif isinstance(node, Node) and not (isinstance(node, Let) and node.is_size):
        if is_free and isinstance(node, Expr):
            yield from replacements(node)
        for name, part in parts(node):
            if isinstance(node, Call) and name == "arguments" and node.function in FROZEN:
                count = FROZEN[node.function]
                yield from (replace(node, arguments=other + part[count:]) for other in variants(part[:count]))
            elif name not in ("names", "parameters", "places", "low", "high"):
                yield from (replace(node, **{name: other}) for other in variants(part))


def with_results(program: Program, statements: tuple[Statement, ...], results: tuple[Expr, ...]) -> Program:
    value = tuple_of(*results)
    return without_unused_inputs(replace(program, body=Block(value.type, statements, value)))


def smaller_programs(program: Program) -> Iterator[Program]:
    statements, results = program.body.statements, program.results
    inputs = {*program.sizes, *(parameter.name for parameter in program.parameters)}
    inner = [x for x in walk(program.body) if isinstance(x, Expr) and isinstance(x.type, Array) and x not in inputs]
    choices = [*(results if results[1:] else ()), *(x for x in inner if isinstance(element_of(x.type), Scalar))]
    changes = [(statements, (result,)) for result in choices] + [((), (result,)) for result in choices]
    changes += [(other, results) for other in variants(statements)] + [
        (statements, other) for other in variants(results)
    ]
    for changed in (with_results(program, *change) for change in changes):
        if set(free_names(changed.body)) <= inputs:
            yield changed


def smaller_inputs(inputs: Inputs) -> Iterator[Inputs]:
    if inputs.is_wild:
        yield replace(inputs, is_wild=False)
    for name, size in inputs.sizes.items():
        for smaller in sorted({1, 2, size // 8, size // 2, size // 2 + 1, size - size // 8, size - 1}):
            if 0 <= smaller < size:
                yield replace(inputs, sizes=inputs.sizes | {name: smaller})


class Shrinker:
    def __init__(self, bench: Bench, fault: Fault) -> None:
        self.bench, self.fault = bench, fault
        self.tried: set[str] = set()

    def adopt(self, program: Program, inputs: Inputs, setup: Setup) -> bool:
        case = case_of(program, inputs)
        fault = case and next(self.bench.faults([case], setup), None)
        if not fault or signature(fault) != signature(self.fault):
            return False
        self.fault = fault
        return True

    def step(self) -> bool:
        case, setup = self.fault.case, self.fault.setup
        length = len(spell([case.program]))
        texts = {text: x for x in smaller_programs(case.program) if len(text := spell([x])) < length}
        for text in sorted(texts.keys() - self.tried, key=lambda text: (len(text), text)):
            self.tried.add(text)
            if self.adopt(texts[text], case.inputs, setup):
                return True
        return False

    def trim_inputs(self) -> None:
        """The module is built once for all sizes."""
        fault = self.fault
        if self.bench.compile([fault.case.program], fault.setup)[0]:
            return
        for inputs in smaller_inputs(fault.case.inputs):
            case = case_of(fault.case.program, inputs)
            if case and (verdict := self.bench.judge(case, fault.setup)) and verdict[0] == fault.kind:
                self.fault = Fault(case, fault.setup, *verdict)
                return self.trim_inputs()

    def trim_options(self) -> None:
        case, setup = self.fault.case, self.fault.setup
        self.adopt(case.program, case.inputs, replace(self.fault.setup, pieces=WHOLE))
        for option in setup.options:
            self.adopt(case.program, case.inputs, self.fault.setup.without(option))


def signature(fault: Fault) -> tuple[str, str]:
    """A refusal of a badly shrunk program must not pass for the first."""
    cause = fault.detail.partition("error:")[2].partition("\n")[0] if fault.kind == "refusal" else ""
    return fault.kind, "".join(filter(str.isalpha, cause))[:20]


def shrink(bench: Bench, fault: Fault) -> Fault:
    shrinker = Shrinker(bench, fault)
    shrinker.trim_inputs()
    shrinker.trim_options()
    while shrinker.step():
        pass
    shrinker.trim_options()
    shrinker.trim_inputs()
    return shrinker.fault

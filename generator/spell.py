"""Turns programs into source."""

import math
from collections.abc import Iterable

from .tree import (
    BOOL,
    I64,
    Array,
    Assert,
    Assign,
    Block,
    Break,
    Call,
    Compose,
    Expr,
    Field,
    For,
    Generator,
    If,
    Index,
    Lambda,
    Let,
    Literal,
    Map,
    Name,
    Outline,
    Print,
    Program,
    Record,
    Scalar,
    Slice,
    Statement,
    Type,
    When,
    While,
    element_of,
    free_names,
    scalar_of,
    sizes_of,
)

# An untyped last argument of these takes the type of the one before.
SHARE_A_TYPE = ("min", "max", "clamp", "where", "fma", "copysign")


def listed(texts: Iterable[str]) -> str:
    return ", ".join(texts)


def pattern(names: Iterable[str]) -> str:
    text = listed(names := list(names))
    return f"({text})" if len(names) > 1 else text


def braced(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return "{\n    " + text.replace("\n", "\n    ") + "\n}" if "\n" in text else f"{{ {text} }}"


def literal(scalar: Scalar, value: float, suffix: str) -> str:
    if scalar == BOOL:
        return "true" if value else "false"
    if not math.isfinite(value):
        word = "NAN" if math.isnan(value) else "INF" if value > 0 else "-INF"
        return f"{suffix}({word})"
    text = hex(value) if isinstance(value, int) and scalar.kind == "u" and value > 999 else repr(value)
    return f"({text}{suffix})" if text.startswith("-") else text + suffix


def is_operator(expr: Expr) -> bool:
    return isinstance(expr, Call) and not expr.function[0].isalpha()


def call_signature(program: Program) -> list[Name]:
    """What a caller passes: the parameters, after the sizes that no array binds before they are needed."""
    unbound, passed = set(program.sizes), set()
    for parameter in program.parameters:
        for size in sizes_of(parameter.name.type):
            if not isinstance(size, Name):
                passed |= unbound.intersection(free_names(size))
            unbound -= {size, *passed}
    return [size for size in program.sizes if size in unbound | passed] + [p.name for p in program.parameters]


class Speller:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.items: dict[str, str] = {}

    def type(self, type: Type, blanks: bool = False) -> str:
        match type:
            case Scalar():
                return type.name
            case Array():
                return f"[{listed('_' if blanks else self.size(size) for size in type.sizes)}]{self.type(type.element)}"
            case Record(struct=""):
                return f"({listed(self.type(field, blanks) for field in type.fields)})"
            case Record():
                fields = listed(f"p{k}: {self.type(field)}" for k, field in enumerate(type.fields))
                self.items[type.struct] = f"struct {type.struct} {{ {fields} }}"
                return type.struct

    def size(self, expr: Expr) -> str:
        return self.untyped(expr) if expr.type == I64 else self.expr(expr)

    def untyped(self, expr: Expr) -> str:
        match expr:
            case Literal(type=Scalar() as scalar):
                return literal(scalar, expr.value, "")
            case Compose(type=Array()):
                return f"[{listed(map(self.untyped, expr.parts))}]"
            case If(then=Literal(), otherwise=Literal()):
                then, otherwise = self.untyped(expr.then), self.untyped(expr.otherwise)
                return f"if {self.head(expr.condition)} {{ {then} }} else {{ {otherwise} }}"
        return self.expr(expr)

    def head(self, expr: Expr) -> str:
        """Where a block follows."""
        return self.expr(expr) if is_operator(expr) else self.operand(expr)

    def operand(self, expr: Expr, untyped: bool = False) -> str:
        text = self.untyped(expr) if untyped else self.expr(expr)
        is_closure = isinstance(expr, Outline) and expr.style == "value"
        return f"({text})" if is_operator(expr) or is_closure or isinstance(expr, If | Map | Block) else text

    def call(self, call: Call) -> str:
        name, arguments = call.function, call.arguments
        if is_operator(call):
            if len(arguments) == 1:
                return name + self.operand(arguments[0])
            first = self.operand(arguments[0], name == "..")
            untyped = call.untyped and (name != "**" or not scalar_of(arguments[1].type).is_float)
            return f"{first} {name} {self.operand(arguments[1], untyped)}"
        if "." in name:
            self.imports.add(f"import {name.partition('.')[0]};")
        texts = [self.expr(argument) for argument in arguments]
        if len(texts) > 1 and call.untyped and (name in SHARE_A_TYPE or arguments[-1].type == I64):
            texts[-1] = self.untyped(arguments[-1]) if name != "zip" else texts[-1]
        return f"{name}({listed(texts)})"

    def index(self, index: Expr | Slice) -> str:
        if isinstance(index, Expr):
            return self.size(index)
        ends = ":".join(self.size(end) if end else "" for end in (index.low, index.high))
        return ends if index.step == 1 else f"{ends}:{index.step}"

    def generators(self, generators: tuple[Generator, ...]) -> str:
        return listed(f"{pattern(name.name for name in g.names)} in {self.head(g.source)}" for g in generators)

    def outline(self, outline: Outline) -> str:
        name, used, body = outline.name, free_names(outline.body), self.body(outline.body)
        arguments = listed(argument.name for argument in used)
        if outline.style == "value":
            given = [listed(argument.name for argument in used[:2]), listed(argument.name for argument in used[:2])]
            return braced([f"let {name} = |{given[0] or '_'}| {body};", f"{name}({given[1] or 0})"])
        if not used and outline.style == "typed":
            self.items[name] = f"const {name} = {body};"
            return name
        parameters, result = arguments, ""
        if outline.style != "untyped":
            letters = dict(zip({element_of(argument.type) for argument in used[:1]}, "T", strict=False))
            parameters = listed(
                self.parameter(argument, letters if outline.style == "generic" else {}) for argument in used
            )
            result = f" -> {self.type(outline.type, blanks=True)}"
        self.items[name] = f"fn {name}({parameters}){result} {body}"
        return f"{name}({arguments})"

    def parameter(self, name: Name, letters: dict[Scalar | Record, str]) -> str:
        """A function with types is also checked by itself, so a constant size must stay one."""
        element, sizes = element_of(name.type), sizes_of(name.type)
        axes = f"[{listed(self.size(size) if isinstance(size, Literal) else '_' for size in sizes)}]" if sizes else ""
        return f"{name.name}: {axes}{letters.get(element) or self.type(element)}"

    def body(self, expr: Expr) -> str:
        return self.expr(expr) if isinstance(expr, Block) else braced([self.expr(expr)])

    def expr(self, expr: Expr) -> str:
        match expr:
            case Literal(type=Scalar() as scalar):
                return literal(scalar, expr.value, scalar.name)
            case Name():
                return expr.name
            case Lambda():
                return f"|{listed(name.name for name in expr.parameters)}| {self.expr(expr.body)}"
            case Call():
                return self.call(expr)
            case Index():
                return f"{self.operand(expr.array)}[{listed(map(self.index, expr.indices))}]"
            case Compose(type=Record(struct=struct)):
                return f"{struct and self.type(expr.type)}({listed(map(self.expr, expr.parts))})"
            case Compose():
                return f"[{listed(map(self.expr, expr.parts))}]"
            case Field():
                record = element_of(expr.record.type)
                prefix = "p" if isinstance(record, Record) and record.struct else ""
                return f"{self.operand(expr.record)}.{prefix}{expr.number}"
            case If():
                return f"if {self.head(expr.condition)} {self.body(expr.then)} else {self.body(expr.otherwise)}"
            case Map():
                return f"map {self.generators(expr.generators)} {self.body(expr.body)}"
            case Block():
                return braced([*map(self.statement, expr.statements), self.value(expr.value)])
            case Outline():
                return self.outline(expr)
        raise TypeError(expr)

    def value(self, expr: Expr) -> str:
        return self.expr(expr.parts[0] if is_single_result(expr) and isinstance(expr, Compose) else expr)

    def statements(self, statements: tuple[Statement, ...]) -> str:
        return braced(map(self.statement, statements))

    def statement(self, statement: Statement) -> str:
        match statement:
            case Let(names=names, value=value, annotation=annotation):
                stated = f": {self.type(value.type, annotation == 'blanks')}" if annotation else ""
                text = self.untyped(value) if annotation else self.expr(value)
                return f"{statement.keyword} {pattern(name.name for name in names)}{stated} = {text};"
            case Assign():
                return (
                    f"{pattern(map(self.expr, statement.places))} {statement.operator}= {self.expr(statement.value)};"
                )
            case For():
                return f"for {self.generators(statement.generators)} {self.statements(statement.body)}"
            case While():
                return f"while {self.head(statement.condition)} {self.statements(statement.body)}"
            case When():
                otherwise = f" else {self.statements(statement.otherwise)}" if statement.otherwise else ""
                return f"if {self.head(statement.condition)} {self.statements(statement.then)}{otherwise}"
            case Break():
                return "break;"
            case Assert():
                return f'assert({self.expr(statement.condition)}, "refuted");'
            case Print():
                return f'print("printed", {listed(map(self.expr, statement.values))});'
        raise TypeError(statement)

    def entry(self, program: Program) -> None:
        parameters = listed(f"{name.name}: {self.type(name.type)}" for name in call_signature(program))
        results = pattern(self.type(result.type, blanks=True) for result in program.results)
        self.items[program.name] = f"entry {program.name}({parameters}) -> {results} {self.expr(program.body)}"


def is_single_result(expr: Expr) -> bool:
    return isinstance(expr.type, Record) and len(expr.type.fields) == 1


def spell(programs: Iterable[Program]) -> str:
    speller = Speller()
    for program in programs:
        speller.entry(program)
    return "\n\n".join([*sorted(speller.imports), *speller.items.values()]) + "\n"

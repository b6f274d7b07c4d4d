"""Modules and their entries."""

import keyword
import os
from collections.abc import Mapping, Sequence
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

from . import _core
from ._build import Build, Source, compiler_options, expression

Memory = int | str | None


def keywords_for(names: list[str]) -> tuple[str, ...]:
    """The parameters' names, with underscores after those that Python keeps for itself."""

    def freed(name: str) -> str:
        return freed(name + "_") if name in names else name

    return tuple(freed(name) if keyword.iskeyword(name) else name for name in names)


def signature_of(keywords: tuple[str, ...], parameters: "list[_core._Value]") -> Signature:
    listed = []
    for place, (name, (_, spelling, default)) in enumerate(zip(keywords, parameters, strict=True)):
        is_last_defaults = all(later is not None for _, _, later in parameters[place:])  # Python shows no others
        shown = default if is_last_defaults else Parameter.empty
        listed.append(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=shown, annotation=spelling))
    if "device" not in keywords:
        listed.append(Parameter("device", Parameter.KEYWORD_ONLY, default=None))
    return Signature(listed)


def spell(values: "list[_core._Value]") -> str:
    return ", ".join(
        (f"{name}: " if name else "") + spelling + ("" if default is None else f" = {expression(default)}")
        for name, spelling, default in values
    )


def documentation(declaration: "_core._Declaration") -> str:
    name, doc, parameters, results = declaration
    gives = spell(results) if len(results) == 1 and not results[0][0] else f"({spell(results)})"
    return f"{name}({spell(parameters)}) -> {gives}" + (f"\n\n{doc}" if doc else "")


class Entry(_core.Entry):
    """An entry of a module. A call runs where its arrays are, or on `device=`, and gives a tuple of several results."""

    __module__ = "gpk"

    def __init__(self, build: Build, declaration: "_core._Declaration", device: str | None, memory: Memory) -> None:
        name, _, parameters, _ = declaration
        keywords = keywords_for([str(name) for name, _, _ in parameters])
        super().__init__(build.first, name, keywords, device, None if memory is None else str(memory))
        self._origin = build, declaration, device, memory
        self._program_for, self._planned_for = build.program_for, build.planned_for  # which _core calls
        self.__name__ = name
        self.__doc__ = documentation(declaration)
        self.__signature__ = signature_of(keywords, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Entry, self._origin

    def __repr__(self) -> str:
        return f"<gpk.Entry {documentation(self._origin[1]).splitlines()[0]}>"


class Module:
    """A gpk program, whose attributes are its entries."""

    __module__ = "gpk"
    __slots__ = ("__dict__", "__origin", "__weakref__")

    def __init__(self, build: Build, device: str | None, memory: Memory) -> None:
        self.__origin = build, device, memory
        vars(self).update({entry[0]: Entry(build, entry, device, memory) for entry in build.first.entries()})

    def __getattr__(self, name: str) -> Entry:
        raise AttributeError(f"the module has no entry `{name}`, only: {', '.join(vars(self))}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, self.__origin

    def __repr__(self) -> str:
        return f"<gpk.Module with {', '.join(vars(self)) or 'no entries'}>"


def module_of(source: Source, device: str | None, memory: Memory = None) -> Module:
    """Without a device this compiles for the CPU, which finds the program's errors and starts no GPU's driver."""
    return Module(Build.of_source(source, _core.target_of(device or "cpu")), device, memory)


def load(
    path: str | os.PathLike[str],
    *,
    consts: Mapping[str, Any] | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    device: str | None = None,
    memory: Memory = None,
) -> Module:
    """Loads a compiled module if the name ends in .gpkm, and otherwise source.

    `consts` replaces the values of constants, `include` lists more folders for imports, and `device` is for the calls
    that name none. `memory`, such as "8GiB", caps what a call takes on each device; it runs in pieces where it must.
    """
    path, options = os.fsdecode(path), compiler_options(consts, include)
    if not path.lower().endswith(".gpkm"):
        return module_of(Source(Path(path).read_bytes(), path, options, os.getcwd()), device, memory)
    if options:
        raise TypeError(f"consts and include have no effect on {path}, which is already compiled")
    return Module(Build.of_module(path), device, memory)


def compile(
    text: str,
    *,
    consts: Mapping[str, Any] | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    device: str | None = None,
    memory: Memory = None,
) -> Module:
    """Like `load`, for the text of a program. Its imports are first looked for in the current folder."""
    return module_of(Source(str.encode(text), None, compiler_options(consts, include), os.getcwd()), device, memory)

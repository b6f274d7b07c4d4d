"""From source to compiled modules, through `gpk compile` and therefore through the runner's cache."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _core, _programs


class CompileError(Exception):
    """A program was refused, or a module is damaged."""

    __module__ = "gpk"


def expression(value: Any) -> str:
    """A Python value as gpk spells it. A string already is an expression."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case bool():
            return "true" if value else "false"
        case str() | int() | float():
            return str(value)
        case list():
            return f"[{', '.join(map(expression, value))}]"
        case tuple():
            return f"({', '.join(map(expression, value))})"
    raise TypeError(f"a const is a number, a list, a tuple or the text of an expression, not {value!r}")


def compiler_options(consts: Mapping[str, Any] | None, include: Sequence[str | os.PathLike[str]]) -> list[str]:
    if isinstance(include, str):
        raise TypeError("include takes a list of folders")
    definitions = [word for name, value in (consts or {}).items() for word in ("-D", f"{name}={expression(value)}")]
    return definitions + [word for folder in include for word in ("-I", os.fspath(folder))]


@dataclass
class Source:
    """A program's main file as it was when it was loaded, with what is needed to compile it again."""

    text: bytes
    path: str | None
    options: list[str]
    folder: str  # where relative paths start

    def is_still_there(self) -> bool:
        if self.path is None:
            return False
        file = Path(self.folder, self.path)
        return file.is_file() and file.read_bytes() == self.text

    def compile(self, target: str, plans: bool = False) -> _core.Program:
        """The plans for running in pieces take about as long again."""
        words = ["--target", target, *([] if plans else ["--no-split"])]
        if self.is_still_there():
            return self.run_compiler([*words, *self.options, "--", str(self.path)], subprocess.DEVNULL)
        beside = os.path.dirname(self.path or "") or "."
        with open(os.memfd_create("gpk-source"), "wb") as file:  # the cache reads no pipes
            file.write(self.text)
            file.flush()
            return self.run_compiler([*words, "-I", beside, *self.options, "/dev/stdin"], file.fileno())

    def run_compiler(self, words: list[str], stdin: int) -> _core.Program:
        command = [str(_programs.FOLDER / "gpk"), "compile", *words]
        folder = self.folder if os.path.isdir(self.folder) else None
        done = subprocess.run(command, cwd=folder, stdin=stdin, capture_output=True, check=False)
        messages = done.stderr.decode(errors="replace")
        if done.returncode != 0:
            raise CompileError(messages.rstrip() or f"gpk ended with status {done.returncode}")
        print(messages, end="", file=sys.stderr)
        return _core.Program(done.stdout)


@dataclass
class Build:
    """A program, compiled for each target when that is first wanted. Without a source, `first` has to serve all."""

    first: _core.Program
    source: Source | None
    programs: dict[str, _core.Program]
    planned: dict[str, _core.Program] = field(default_factory=dict)

    @classmethod
    def of_source(cls, source: Source, target: str) -> "Build":
        program = source.compile(target)
        return cls(program, source, {target: program})

    @classmethod
    def of_module(cls, path: str) -> "Build":
        try:
            return cls(_core.Program(Path(path).read_bytes()), None, {})
        except _core.RunError as error:
            raise CompileError(f"{path}: {error}") from None

    def program_for(self, target: str) -> _core.Program:
        if self.source and target not in self.programs:
            self.programs[target] = self.source.compile(target)
        return self.programs.get(target, self.first)

    def planned_for(self, targets: Sequence[str]) -> _core.Program:
        listed = ",".join(sorted(set(targets)))
        if self.source and listed not in self.planned:
            self.planned[listed] = self.source.compile(listed, plans=True)
        return self.planned.get(listed, self.first)

"""Reads NVIDIA machine code as nvdisasm lists it, and measures a kernel's loops and loads."""

import re
from dataclasses import dataclass, field

INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s+(@!?\w+\s+)?([\w.]+)\s*(.*?)\s*;")
WIDTHS = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16, "256": 32}


@dataclass(frozen=True)
class Instruction:
    opcode: str
    modifiers: list[str]
    operands: str
    predicated: bool

    @property
    def registers(self) -> list[int]:
        """A wide operand shows as its first register alone."""
        return [int(number) for number in re.findall(r"\bR(\d+)", self.operands)]

    @property
    def access_bytes(self) -> int:
        return next((WIDTHS[modifier] for modifier in self.modifiers if modifier in WIDTHS), 4)

    @property
    def jump_label(self) -> str | None:
        label = re.search(r"`\((.*)\)", self.operands)
        return label[1] if label and self.opcode == "BRA" else None

    @property
    def leaves(self) -> bool:
        """Whether the next instruction never follows it. A branch can also have its condition as an operand."""
        conditional = self.predicated or (self.opcode == "BRA" and not self.operands.startswith("`"))
        return self.opcode in ("BRA", "BRX", "EXIT", "RET") and not conditional


@dataclass
class Kernel:
    code: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)

    def target(self, place: int) -> int | None:
        return self.labels.get(self.code[place].jump_label or "")

    def size(self, places: range | None = None) -> int:
        """Leaves out padding, and the branch to itself that ends every kernel."""
        return sum(self.code[p].opcode != "NOP" and self.target(p) != p for p in places or range(len(self.code)))

    def reaches(self, start: int, end: int) -> bool:
        """Whether control can get from one place to another without leaving the code between them."""
        reached = {start}
        for place in range(start, end):
            if place in reached:
                reached |= {self.target(place) or start, start if self.code[place].leaves else place + 1}
        return end in reached

    def loops(self) -> list[range]:
        """ptxas puts rare paths at the end, and their jumps back are no loops. One head makes one loop."""
        ends = {}
        for end in range(len(self.code)):
            start = self.target(end)
            if start is not None and start < end and self.reaches(start, end):
                ends[start] = end
        return [range(start, end + 1) for start, end in ends.items()]

    def main_loop_size(self) -> int:
        """Of the largest loop that has none inside it, or 0."""
        loops = self.loops()
        innermost = (a for a in loops if not any(a.start < b.start and b.stop <= a.stop for b in loops))
        return max(map(self.size, innermost), default=0)

    def loads_in_flight(self) -> tuple[int, int]:
        """The count and bytes of the widest run of global loads before one of them is used, or a global store."""
        runs: list[list[int]] = [[]]
        awaited: set[int] = set()
        for instruction in self.code:
            if awaited & {*instruction.registers} or instruction.opcode == "STG" or instruction.leaves:
                runs.append([])
                awaited.clear()
            if instruction.opcode == "LDG":
                runs[-1].append(instruction.access_bytes)
                for first in instruction.registers[:1]:
                    awaited.update(range(first, first + max(1, instruction.access_bytes // 4)))
        widest = max(runs, key=sum)
        return len(widest), sum(widest)


def read_listing(text: str) -> dict[str, Kernel]:
    kernels: dict[str, Kernel] = {}
    kernel = Kernel()
    for line in text.splitlines():
        if section := re.match(r"\s*\.section\s+\.text\.([^,]+)", line):
            kernel = kernels[section[1]] = Kernel()
        elif label := re.match(r"(\S+):", line):
            kernel.labels[label[1]] = len(kernel.code)
        elif parts := INSTRUCTION.match(line):
            opcode, *modifiers = parts[2].split(".")
            kernel.code.append(Instruction(opcode, modifiers, parts[3], bool(parts[1])))
    return kernels

"""Tries a range of seeds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .grammar import grow
from .inputs import Case, cases_for
from .setups import WHOLE, Setup, Splitting, draw_setups
from .trial import Bench, Fault, is_defined

BATCH = 5  # programs in a module, which share their setups


@dataclass
class Campaign:
    bench: Bench
    devices: list[str]
    setups: int  # for each program
    splitting: Splitting
    tally: Counter[str] = field(default_factory=Counter)

    def groups(self, seeds: range) -> Iterator[tuple[range, list[Setup]]]:
        """A seed has the same setups in whatever range it is tried."""
        for number in range(seeds.start // BATCH, (seeds.stop - 1) // BATCH + 1):
            group = range(max(number * BATCH, seeds.start), min((number + 1) * BATCH, seeds.stop))
            yield group, draw_setups(self.bench.programs, self.devices, self.splitting, number, self.setups)

    def batches(self, seeds: range) -> Iterator[tuple[list[Case], list[Setup]]]:
        for group, setups in self.groups(seeds):
            cases = []
            for seed in group:
                cases += (own := cases_for(grow(seed)[0], seed))
                self.tally["programs" if own else "programs left out, whose results are never determined"] += 1
            yield cases, setups

    def faults(self, seeds: range) -> Iterator[Fault]:
        """At most one for each program."""
        for cases, setups in self.batches(seeds):
            for setup in setups:
                self.count([case for case in cases if is_defined(case, setup)], setup)
                for fault in list(self.bench.faults(cases, setup)):
                    cases = [case for case in cases if case.program is not fault.case.program]
                    self.tally["faults"] += 1
                    yield fault

    def count(self, cases: list[Case], setup: Setup) -> None:
        for label in (f"on {setup.device}", *(f"with {option}" for option in {x.split()[0] for x in setup.options})):
            self.tally[f"runs {label}"] += len(cases)
        self.tally["runs that may split"] += len(cases) * (setup.pieces != WHOLE)
        self.tally["runs"] += len(cases)
        self.tally["runs that must fail"] += sum(case.expectation.must_fail for case in cases)

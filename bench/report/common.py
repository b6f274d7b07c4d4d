"""What the page of tables has on every device. Every ratio is the other's time over gpk's, so more is better."""

import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from .. import cases
from ..cases import Case
from ..markdown import escape, table
from ..peers import ROSTER
from ..results import Job, Results, Timing

ABSENT = "-"
OURS = "inputs", "agrees", "gpk, ms"


def milliseconds(time: float | None) -> str:
    return ABSENT if time is None else f"{time:.4g}"


def figure(ratio: float | None) -> str:
    """Three digits, so that a ratio just short of its target does not read as the target."""
    return ABSENT if ratio is None else f"{ratio:#.3g}".rstrip(".")


class Report(ABC):
    def __init__(self, results: Results, selected: list[Case]) -> None:
        self.results = results
        self.selected = selected
        self.targets_apply = results.settings.scale == 1

    def ours(self, case: str) -> Timing | None:
        return next((t for t in self.results.timings if t.job == Job(case, "gpk")), None)

    def fastest(self, case: str, wanted: Callable[[Job], bool], trial: str = "") -> Timing | None:
        """A result that disagrees with all the others does not count."""
        timings = (t for t in self.results.timings if (t.job.case, t.job.trial) == (case, trial) and wanted(t.job))
        return min((t for t in timings if self.results.agreement(t) != "no"), key=lambda t: t.median_ms, default=None)

    def our_counted(self, case: str, trial: str = "") -> Timing | None:
        return self.fastest(case, lambda job: job.peer == "gpk", trial)

    def copy(self) -> Timing | None:
        return self.fastest(cases.COPY.name, lambda job: True)

    def copy_ms(self, case: Case) -> float | None:
        """What the fastest copy, at its rate, takes for the bytes that must move."""
        ours, copy = self.ours(case.name), self.copy()
        return ours.moved_bytes / copy.bytes_per_ms if ours and copy else None

    def ratio(self, case: Case, their_ms: float | None) -> float | None:
        ours = self.our_counted(case.name)
        return their_ms / ours.median_ms if ours and their_ms else None

    def target(self, ratio: float | None, target: float | None) -> str:
        if target is None:
            return ABSENT
        if ratio is None or not self.targets_apply:
            return f"{target:g}"
        return f"{target:g}, {'met' if ratio >= target else 'missed'}"

    def our_cells(self, case: Case) -> list[str]:
        ours = self.ours(case.name)
        if ours is None:
            return [case.name, ABSENT, ABSENT, ABSENT]
        return [case.name, ours.inputs, self.results.agreement(ours), milliseconds(ours.median_ms)]

    def cliff_row(self, case: Case) -> list[str]:
        awkward, usual = self.our_counted(case.name), self.our_counted(case.usual)
        kept = awkward.bytes_per_ms / usual.bytes_per_ms if awkward and usual else None
        usual_ms = milliseconds(usual.median_ms if usual else None)
        return [*self.our_cells(case), usual_ms, figure(kept), self.target(kept, cases.CLIFF_TARGET)]

    def first_call_rows(self) -> Iterator[list[str]]:
        for peer in ROSTER:
            timings = (t for t in self.results.timings if t.job.peer == peer and not t.job.trial)
            extra = [(t.job.case, max(0, t.first_call_s - t.median_ms / 1e3)) for t in timings]
            if times := [time for case, time in extra if cases.CASES[case] in cases.WORKLOADS]:
                startup = next((f"{time:.3f}" for case, time in extra if case == cases.STARTUP.name), ABSENT)
                yield [peer, *(f"{pick(times):.3f}" for pick in (min, statistics.median, max)), startup]

    def heading(self) -> str:
        settings, copy = self.results.settings, self.copy()
        facts = [f"Hardware: {settings.hardware}.", f"Versions: {', '.join(self.results.versions.values())}."]
        if settings.device == "cpu":
            facts.append(f"Threads for gpk and for each peer: {settings.threads}.")
        if self.results.stored:
            facts.append(f"STORED PEERS, timed {self.results.stored}. These ratios are for tuning, not for publishing.")
        if copy:
            facts.append(f"A device copy ({copy.job.variant}) moves {copy.bytes_per_ms / 1e6:.1f} GB/s.")
        if not self.targets_apply:
            facts.append(f"On {settings.device} at scale {settings.scale:.3g}; the targets are for scale 1.")
        return "\n".join(f"- {escape(fact)}" for fact in facts)

    @abstractmethod
    def workload_sections(self, workloads: list[Case]) -> Iterator[str]:
        """How gpk compares with the peers, and with its targets on this kind of device."""

    def sections(self) -> Iterator[str]:
        yield self.heading()
        compared = *cases.WORKLOADS, *cases.PRODUCT_SIZES, *cases.LIBRARY
        if workloads := [case for case in self.selected if case in compared]:
            yield from self.workload_sections(workloads)
        if cliffs := [case for case in self.selected if case in cases.CLIFFS]:
            yield "### Awkward inputs"
            yield table(("case", *OURS, "usual, ms", "speed kept", "target"), map(self.cliff_row, cliffs))
        yield "### First call, in seconds beyond a warm call"
        yield table(("peer", "least", "median", "most", "start-up"), self.first_call_rows())
        left_out = [(f.job, f.reason) for f in self.results.failures]
        left_out += [(t.job, "its result disagrees") for t in self.results.timings if self.results.agreement(t) == "no"]
        if left_out:
            yield "### Left out"
            yield table(("peer", "case", "why"), ((job.variant, job.case or "all", why) for job, why in left_out))

    def page(self) -> str:
        return "\n\n".join(self.sections()) + "\n"

"""The tables for a GPU, where each workload has its own rival and target."""

import statistics
from collections.abc import Iterator

from .. import cases
from ..cases import Case
from ..markdown import table
from ..peers import ROSTER
from ..results import Timing
from .common import ABSENT, OURS, Report, figure, milliseconds


class GpuReport(Report):
    def framework(self, case: Case) -> Timing | None:
        return self.fastest(case.name, lambda job: ROSTER[job.peer].is_framework)

    def against_ms(self, case: Case) -> float | None:
        if case.against == cases.COPY.name:
            return self.copy_ms(case)
        if case.against == cases.FRAMEWORK:
            theirs = self.framework(case)
        else:
            theirs = self.fastest(case.name, lambda job: case.against in (job.peer, job.how))
        return theirs.median_ms if theirs else None

    def framework_ratio(self, case: Case) -> float | None:
        framework = self.framework(case)
        return self.ratio(case, framework.median_ms) if framework else None

    def workload_row(self, case: Case) -> list[str]:
        against_ms, framework = self.against_ms(case), self.framework(case)
        ratio = self.ratio(case, against_ms)
        return [
            *self.our_cells(case),
            *(case.against, milliseconds(against_ms), figure(ratio), self.target(ratio, case.target)),
            *((framework.job.variant, milliseconds(framework.median_ms)) if framework else (ABSENT, ABSENT)),
            figure(self.framework_ratio(case)),
        ]

    def mean(self) -> str:
        targeted = cases.UNTILED
        ratios = [ratio for case in targeted if (ratio := self.framework_ratio(case))]
        mean = statistics.geometric_mean(ratios) if ratios else None
        target = self.target(mean if len(ratios) == len(targeted) else None, cases.FRAMEWORK_TARGET)
        return (
            f"Geometric mean against the fastest framework, over {len(ratios)} of the {len(targeted)} untiled "
            f"workloads: {figure(mean)} (target {target})."
        )

    def workload_sections(self, workloads: list[Case]) -> Iterator[str]:
        header = "workload", *OURS, "against", "ms", "ratio", "target", "fastest framework", "ms", "ratio"
        yield from ("### Workloads", table(header, map(self.workload_row, workloads)), self.mean())

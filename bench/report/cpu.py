"""The tables for a CPU, and gpk's targets there."""

import statistics
from collections.abc import Callable, Iterator

from .. import cases, trials
from ..cases import Case
from ..markdown import table
from ..peers import ROSTER, default_peers
from ..results import Timing
from .common import ABSENT, OURS, Report, figure, milliseconds

MEAN_TARGET = 1.7
EACH_TARGET = 0.8
EXEMPT = "matmul", "matmul_bf16", "attention", "fft1024", "solve8"  # from EACH_TARGET
COPY_TARGETS = {"saxpy": 0.7, "dot": 0.7, "standardize": 0.7}
NUMPY_TARGETS = {"matmul": 0.8, "filter": 6, "transpose": 6, "softmax": 5, "standardize": 4, "fft1024": 1, "solve8": 1}
CORES_TARGET = 1.8

Row = list[str]
Ratio = Callable[[Case], float | None]


def median_ms(timing: Timing | None) -> float | None:
    return timing.median_ms if timing else None


def quotient(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


class CpuReport(Report):
    def best_of(self, case: Case, peer: str) -> Timing | None:
        return self.fastest(case.name, lambda job: job.peer == peer)

    def best_peer(self, case: Case) -> Timing | None:
        return self.fastest(case.name, lambda job: job.peer != "gpk")

    def best_ratio(self, case: Case) -> float | None:
        return self.ratio(case, median_ms(self.best_peer(case)))

    def cores_ratio(self, case: Case) -> float | None:
        one, two = (self.our_counted(case.name, trial) for trial in (trials.ONE_CORE, trials.TWO_CORES))
        return quotient(median_ms(one), median_ms(two))

    def all_peers_ran(self) -> bool:
        """Against fewer, the fastest peer may be a slow one."""
        return set(default_peers("cpu")) <= set(self.results.versions)

    def workload_row(self, case: Case, peers: list[str]) -> Row:
        best, ratio = self.best_peer(case), self.best_ratio(case)
        target = None if case.formula in EXEMPT else EACH_TARGET
        return [
            *self.our_cells(case),
            *(milliseconds(median_ms(self.best_of(case, peer))) for peer in peers),
            best.job.variant if best else ABSENT,
            figure(ratio),
            self.target(ratio if self.all_peers_ran() else None, target),
        ]

    def mean_row(self) -> Row:
        ratios = [ratio for case in cases.WORKLOADS if (ratio := self.best_ratio(case))]
        mean = statistics.geometric_mean(ratios) if ratios else None
        whole = len(ratios) == len(cases.WORKLOADS) and self.all_peers_ran()
        work = f"geometric mean, over {len(ratios)} of {len(cases.WORKLOADS)}"
        return [work, "the fastest peer on each", figure(mean), self.target(mean if whole else None, MEAN_TARGET)]

    def worst_row(self, group: list[Case], ratio_of: Ratio, against: str, target: float, fair: bool = True) -> Row:
        """For a target that every one of a group must meet."""
        ratios = [(ratio, case.name) for case in group if (ratio := ratio_of(case))]
        worst, name = min(ratios, default=(None, ABSENT))
        verdict = self.target(worst if fair and len(ratios) == len(group) else None, target)
        return [f"the worst, over {len(ratios)} of {len(group)}: {name}", against, figure(worst), verdict]

    def numpy_rows(self, case: Case) -> Iterator[Row]:
        """Against the plain expression, and against a more careful form if that is faster."""
        plain = self.fastest(case.name, lambda job: job.variant == "numpy")
        best = self.best_of(case, "numpy")
        for timing in [plain] if best is plain else [plain, best]:
            ratio = self.ratio(case, median_ms(timing))
            against = timing.job.variant if timing else "numpy"
            yield [case.name, against, figure(ratio), self.target(ratio, NUMPY_TARGETS[case.name])]

    def target_rows(self, workloads: list[Case]) -> Iterator[Row]:
        yield self.mean_row()
        held = [case for case in cases.WORKLOADS if case.name not in EXEMPT]
        yield self.worst_row(held, self.best_ratio, "the fastest peer", EACH_TARGET, self.all_peers_ran())
        for case in workloads:
            if case.name in COPY_TARGETS:
                ratio = self.ratio(case, self.copy_ms(case))
                judged = ratio if self.best_of(cases.COPY, "c") else None  # only that peer copies on every thread
                yield [case.name, "copy", figure(ratio), self.target(judged, COPY_TARGETS[case.name])]
            if case.name in NUMPY_TARGETS:
                yield from self.numpy_rows(case)
        compute_bound = [cases.CASES[name] for name in cases.COMPUTE_BOUND]
        yield self.worst_row(compute_bound, self.cores_ratio, "gpk on one core, from two", CORES_TARGET)

    def cores_rows(self, workloads: list[Case]) -> Iterator[Row]:
        for case in workloads:
            if ratio := self.cores_ratio(case):
                times = (median_ms(self.our_counted(case.name, t)) for t in (trials.ONE_CORE, trials.TWO_CORES))
                yield [case.name, *map(milliseconds, times), figure(ratio), self.target(ratio, CORES_TARGET)]

    def workload_sections(self, workloads: list[Case]) -> Iterator[str]:
        peers = [peer for peer in ROSTER if peer != "gpk" and peer in self.results.versions]
        header = "workload", *OURS, *peers, "fastest peer", "ratio", "target"
        yield from ("### Workloads", table(header, (self.workload_row(case, peers) for case in workloads)))
        if peers:
            yield from ("### Targets", table(("work", "against", "ratio", "target"), self.target_rows(workloads)))
        if rows := list(self.cores_rows(workloads)):
            yield from ("### Two cores against one", table(("workload", "one, ms", "two, ms", "ratio", "target"), rows))
        if rows := list(self.growth_rows(workloads)):
            header = "workload", "inputs", "ms", "grown, ms", "time grew", "MiB", "grown, MiB", "memory grew"
            yield from (f"### At {trials.GROWTH} times the work", table(header, rows))

    def growth_rows(self, workloads: list[Case]) -> Iterator[Row]:
        for case in workloads:
            usual, grown = (self.our_counted(case.name, trial) for trial in (trials.USUAL_SIZE, trials.GROWN))
            if usual and grown:
                yield [
                    case.name,
                    grown.inputs,
                    *(milliseconds(t.median_ms) for t in (usual, grown)),
                    figure(grown.median_ms / usual.median_ms),
                    *(f"{t.host_bytes / 2**20:.1f}" for t in (usual, grown)),
                    figure(quotient(grown.host_bytes, usual.host_bytes)),
                ]

"""What a run is asked to do, what it has found so far, and its raw form as TSV."""

import csv
import io
import math
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from .cases import CASES, CPU_DIVISORS, Case
from .digest import Digest

COLUMNS = (
    "hardware case inputs variant median_ms min_ms max_ms first_call_s moved_bytes magnitude agrees failure "
    "host_bytes stored"
)


@dataclass(frozen=True)
class Settings:
    device: str  # "cuda" or "cpu"
    hardware: str
    modules: Path
    scale: float
    batches: int
    timeout: float
    threads: int = 1
    growth: int = 1  # how many times the work that the scale gives
    trial: str = ""  # names a further run of gpk, in which the threads or the growth differ

    def scale_of(self, case: Case) -> float:
        """The fraction of the case's full work."""
        return self.scale / (CPU_DIVISORS.get(case.name, CPU_DIVISORS[case.formula]) if self.device == "cpu" else 1)


@dataclass(frozen=True)
class Job:
    case: str  # empty for a peer as a whole
    peer: str
    how: str = ""  # a formulation, or the vendor library that does the work
    trial: str = ""
    growth: int = 1

    @property
    def variant(self) -> str:
        return ":".join(filter(None, (self.peer, self.how, self.trial)))

    @property
    def library(self) -> str:
        return self.peer.partition(".")[0]


@dataclass(frozen=True)
class Timing:
    job: Job
    inputs: str
    moved_bytes: int  # the least that must be read and written
    first_call_s: float
    samples_ms: list[float]
    digest: Digest
    host_bytes: int = 0  # in a trial: the inputs, and the most that the calls added to the process's resident memory

    @property
    def median_ms(self) -> float:
        return statistics.median(self.samples_ms)

    @property
    def bytes_per_ms(self) -> float:
        return self.moved_bytes / self.median_ms


@dataclass(frozen=True)
class Failure:
    job: Job
    reason: str


@dataclass(frozen=True)
class Version:
    peer: str
    text: str


Finding = Timing | Failure | Version


@dataclass
class Results:
    settings: Settings
    timings: list[Timing] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    confirmed: dict[Job, bool] = field(default_factory=dict)  # for those that have been compared
    stored: str = ""  # when and where the peers were timed, if not in this run

    def add(self, finding: Finding) -> None:
        match finding:
            case Timing():
                self.compare(finding)
                self.timings.append(finding)
            case Failure():
                self.failures.append(finding)
            case Version():
                self.versions[finding.peer] = finding.text

    def compare(self, new: Timing) -> None:
        case = CASES[new.job.case]
        tolerance = case.tolerance / math.sqrt(self.settings.scale_of(case)) if case.sampled else case.tolerance
        for old in self.timings:
            if (old.job.case, old.job.growth) == (case.name, new.job.growth) and old.job.library != new.job.library:
                agrees = new.digest.agrees(old.digest, tolerance)
                for job in old.job, new.job:
                    self.confirmed[job] = self.confirmed.get(job, False) or agrees

    def agreement(self, timing: Timing) -> str:
        """Whether some other library gave the same result: "yes", "no", or "unchecked" if none ran the case."""
        return {True: "yes", False: "no", None: "unchecked"}[self.confirmed.get(timing.job)]

    def gpk_went_wrong(self) -> bool:
        failed = any(failure.job.peer == "gpk" for failure in self.failures)
        return failed or any(self.agreement(timing) == "no" for timing in self.timings if timing.job.peer == "gpk")

    def tsv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(COLUMNS.split())
        for t in self.timings:
            times = t.median_ms, min(t.samples_ms), max(t.samples_ms), t.first_call_s
            figures = [
                *(f"{time:.6g}" for time in times),
                t.moved_bytes,
                f"{t.digest.magnitude:.9g}",
                self.agreement(t),
            ]
            more = t.host_bytes or "", self.stored if t.job.peer != "gpk" else ""
            writer.writerow([self.settings.hardware, t.job.case, t.inputs, t.job.variant, *figures, "", *more])
        for f in self.failures:
            writer.writerow([self.settings.hardware, f.job.case, "", f.job.variant, *[""] * 7, f.reason, "", ""])
        return text.getvalue()

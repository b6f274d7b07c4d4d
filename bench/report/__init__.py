"""The page of tables for a run."""

from ..cases import Case
from ..results import Results
from .cpu import CpuReport
from .gpu import GpuReport


def page(results: Results, selected: list[Case]) -> str:
    return (CpuReport if results.settings.device == "cpu" else GpuReport)(results, selected).page()

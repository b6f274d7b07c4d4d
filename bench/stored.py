"""Keeps the peers' results in a file, so that gpk can be timed and checked against them without running them again."""

import json
import zipfile
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from .digest import Digest
from .results import Failure, Finding, Job, Results, Settings, Timing, Version


class StoreError(Exception):
    pass


def conditions(settings: Settings) -> str:
    return f"--device {settings.device} --threads {settings.threads} --scale {settings.scale:g}"


def save(results: Results, path: Path) -> None:
    """An .npz file: the digests' samples in order, and all else as JSON."""
    timings = [t for t in results.timings if t.job.peer != "gpk"]
    facts = {
        "conditions": conditions(results.settings),
        "origin": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC on {results.settings.hardware}",
        "versions": {peer: text for peer, text in results.versions.items() if peer != "gpk"},
        "timings": [asdict(replace(t, digest=replace(t.digest, sample=np.empty(0)))) for t in timings],
        "failures": [asdict(f) for f in results.failures if f.job.peer != "gpk"],
    }
    draft = path.with_name(f".{path.name}.new.npz")
    np.savez_compressed(draft, *(t.digest.sample for t in timings), facts=json.dumps(facts, default=list))
    draft.replace(path)


def timing(fields: dict[str, Any], sample: Any) -> Timing:
    fields["digest"]["sample"] = sample
    fields.update(job=Job(**fields["job"]), digest=Digest(**fields["digest"]))
    return Timing(**fields)


def load(path: Path, settings: Settings, names: list[str]) -> tuple[str, list[Finding]]:
    """When and where the file was made, and what it holds for the named cases."""
    try:
        with np.load(path) as file:
            facts = json.loads(str(file["facts"]))
            if facts["conditions"] != conditions(settings):
                raise StoreError(f"{path} was saved with {facts['conditions']}, not {conditions(settings)}")
            failures = [Failure(Job(**f["job"]), f["reason"]) for f in facts["failures"]]
            return facts["origin"], [
                *(Version(*pair) for pair in facts["versions"].items()),
                *(timing(t, file[f"arr_{i}"]) for i, t in enumerate(facts["timings"]) if t["job"]["case"] in names),
                *(failure for failure in failures if failure.job.case in ("", *names)),
            ]
    except (ValueError, TypeError, KeyError, AttributeError, EOFError, zipfile.BadZipFile) as error:
        raise StoreError(f"{path} is not a file that this benchmark's --save wrote") from error

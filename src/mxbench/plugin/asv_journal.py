"""What one `asv run` command has measured, so that the same command goes on from there.

asv saves a commit's file once, after all its benchmarks. A part of one would pass for the whole
with `asv run NEW`, so until then each case's reading is kept here.
"""

from __future__ import annotations

import base64
import json
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asv.benchmarks import Benchmarks
from asv.results import Results
from asv.runner import BenchmarkResult

from ..util.files import digest
from ..util.journal_file import JournalFile


class AsvJournal:
    def __init__(self, state_dir: Path, command: object) -> None:
        self._folder = state_dir / "journals"
        self._name = f"asv-{digest(command)}"
        self._file = JournalFile(self._folder / f"{self._name}.jsonl")
        self._finished = dict(self._file.read(dict))
        self.resumed = any(self._folder.glob(f"{self._name}*"))
        # The commits whose files this command may have written.
        self.commits = {mark["commit"] for mark in self._finished.values()}

    def stage(self, results: Results, benchmarks: Benchmarks, rounds: list[int] | None) -> Stage:
        selection = [
            (name, benchmark["version"], benchmark["params"], benchmarks.benchmark_selection[name])
            for name, benchmark in sorted(benchmarks.items())
        ]
        place = (results.params["machine"], results.commit_hash, results.env_name, rounds)
        readings = self._folder / f"{self._name}-{digest(place)}.jsonl"
        return Stage(digest((place, selection)), JournalFile(readings))

    def finish(self, stage: Stage, results: Results) -> None:
        """Call it before asv saves. The latest result's date will tell whether asv then did."""
        latest = max(results.errcode, key=results.started_at.__getitem__, default=None)
        if latest:
            mark = {
                "commit": results.commit_hash,
                "witness": latest,
                "started_at": results.started_at[latest],
                "failures": any(results.errcode.values()),
            }
            self._file.append(stage.key, mark)

    def saved(self, stage: Stage, stored: Results) -> dict[str, Any] | None:
        """What `finish` noted of the stage, if asv then saved it."""
        mark = self._finished.get(stage.key)
        saved_at = stored.started_at.get(mark["witness"]) if mark else None
        return mark if mark and (saved_at or 0) >= mark["started_at"] else None

    def discard(self) -> None:
        for path in list(self._folder.glob(f"{self._name}*")):
            path.unlink()


class Stage:
    """The readings that asv takes between two saves: one commit's, or one round of them."""

    def __init__(self, key: str, file: JournalFile) -> None:
        self.key = key
        # The benchmarks that were given an earlier reading.
        self.replayed: set[str] = set()
        self._file, self.discard = file, file.discard
        self._earlier: dict[str, deque[BenchmarkResult]] = defaultdict(deque)
        for case, reading in file.read(_reading):
            self._earlier[case].append(reading)

    def take(self, benchmark: dict[str, Any], case: Sequence[str]) -> BenchmarkResult | None:
        """Each reading serves once, so every round gets its own."""
        readings = self._earlier[_key(benchmark, case)]
        if not readings:
            return None
        self.replayed.add(benchmark["name"])
        return readings.popleft()

    def write(self, benchmark: dict[str, Any], case: Sequence[str], found: BenchmarkResult) -> None:
        profile = found.profile and base64.b64encode(found.profile).decode()
        self._file.append(_key(benchmark, case), found._replace(profile=profile)._asdict())


def _reading(fields: dict[str, Any]) -> BenchmarkResult:
    profile = fields["profile"] and base64.b64decode(fields["profile"])
    return BenchmarkResult(**fields | {"profile": profile})


def _key(benchmark: dict[str, Any], case: Sequence[str]) -> str:
    return json.dumps([benchmark["name"], benchmark["version"], *case])

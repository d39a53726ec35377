"""Stores the leaks that cases report under `asv run`. asv's files have no place for them."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from asv.console import log
from asv.results import Results

from ..history.reader import NOTES_SUFFIX, note_on, points_of, read_notes
from ..suite.core.asv.methods import LEAK_REPORT
from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import memory_name
from ..util.files import write_text
from ..util.formats import printable, size

_REPORT = re.compile(rf"^{LEAK_REPORT}(\d+)$", re.MULTILINE)


class ReportedLeaks:
    def __init__(self) -> None:
        # By memory series and case, since either of a case's two benchmarks may report the leak.
        self._bytes: dict[tuple[str, str], int] = {}

    def read(self, benchmark: dict[str, Any], case: tuple[str, ...], output: str) -> None:
        if report := _REPORT.search(output):
            self._bytes[memory_name(benchmark["name"]), case_label(case)] = int(report[1])

    def tell(self) -> None:
        for (series, case), count in self._bytes.items():
            name = series.rpartition(".track_bytes_")[2]
            log.warning(printable(f"{name}({case}) leaks {size(count)} in each call"))

    def save(self, results: Results, results_dir: Path) -> None:
        """Notes each leak beside its case's time."""
        if not self._bytes:
            return
        path = (results_dir / results._filename).with_suffix(NOTES_SUFFIX)
        notes = read_notes(path, set_aside=True)
        run = {"date": datetime.now(UTC).isoformat(timespec="seconds"), "unpaired": True}
        for name in results.get_all_result_keys():
            for case, point in list(points_of(results, notes, name)):
                count = self._bytes.get((memory_name(name), case))
                if not (count and point.seconds):
                    continue
                note = dict(note_on(notes, name, case, point.seconds))
                if not note:
                    notes["runs"] += [run] * (run not in notes["runs"])
                    note = {"value": point.seconds, "run": notes["runs"].index(run)}
                notes["cases"].setdefault(name, {})[case] = note | {"leaked_bytes": count}
        if notes["runs"]:
            write_text(path, json.dumps(notes, separators=(",", ":")))

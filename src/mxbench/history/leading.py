"""Whose results are shown when no machine is named: one rule for every command and the site.

The host that asks has no say in it, so that everyone who holds the results sees the same.
"""

from __future__ import annotations

import contextlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from .hardware import MACHINE_FILE
from .reader import NOTES_SUFFIX, read_notes

# Of the fullest series' values. A new recording of the quick tier leads, a trial of one case not.
_LEAST_SHARE_TO_LEAD = 0.15


def machines_in_order(results_dir: Path, commits: Collection[str] = ()) -> list[str]:
    """The default machine first: of those with many results, the one that measured last.

    With `commits`, only the machines that have results of all of them, in the same order.
    """
    folders = sorted(path.parent for path in results_dir.glob(f"*/{MACHINE_FILE}"))
    having = [f.name for f in folders if all(any(f.glob(f"{c[:8]}-*.json")) for c in commits)]
    if len(having) < 2:
        return having
    files: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in sorted(results_dir.glob("*/[!.]*-*.json")):
        files[path.parent.name, path.stem.partition("-")[2]].append(path)
    sizes = Counter({owner: sum(map(_count_values, paths)) for owner, paths in files.items()})
    by_size = [owner for owner, _ in sizes.most_common()]
    full = [owner for owner in by_size if sizes[owner] >= _LEAST_SHARE_TO_LEAD * sizes[by_size[0]]]
    full.sort(key=lambda owner: max(map(_last_run, files[owner])), reverse=True)
    ranked = dict.fromkeys([*(machine for machine, _ in (*full, *by_size)), *having])
    return [machine for machine in ranked if machine in having]


def _count_values(path: Path) -> int:
    """A damaged file counts for nothing. Whoever reads its values tells of the damage."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        return sum(len(row[0] or ()) for row in json.loads(path.read_bytes())["results"].values())
    return 0


def _last_run(path: Path) -> str:
    runs = read_notes(path.with_suffix(NOTES_SUFFIX))["runs"]
    return max((str(run.get("date", "")) for run in runs), default="")

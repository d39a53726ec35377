"""Writes the site: `index.html`, and `site/` beside it. The same results give the same bytes."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..analysis.steps import LEAST_STEP, LEAST_UNPAIRED_STEP
from ..builds.git import git
from ..cases.selection import all_workloads
from ..measure.verdicts import DEFAULT_THRESHOLD, FALSE_DISCOVERY_RATE
from ..store import records
from ..store.findings import StoredFinding, findings_by_series
from ..store.timelines import Timelines, read_timelines, without_values
from ..util.console import notice
from ..workspace import Workspace
from .case_info import CaseInfo, Catalogue, settings_options
from .lineage import Lineage
from .series import SeriesData, StepRow

_ASSETS = Path(__file__).with_name("assets")


def write_site(workspace: Workspace, html_dir: Path, only: Collection[str] | None = None) -> None:
    """`only` narrows the site to these commits."""
    folder = html_dir / "site"
    (folder / "data").mkdir(parents=True)
    shutil.copyfile(_ASSETS / "index.html", html_dir / "index.html")
    shutil.copyfile(_ASSETS / "site.css", folder / "site.css")
    (folder / "site.js").write_text(_script(), encoding="utf-8")

    stamp = hashlib.sha256()

    def write(name: str, content: Any) -> None:
        # Scripts, since a page that was opened as a file may not fetch.
        data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
        stamp.update(data.encode())
        (folder / "data" / f"{name}.js").write_text(f'mxbenchData("{name}",{data});\n')

    catalogue = Catalogue(all_workloads(workspace.suite_dir))
    listing = []
    for timelines, findings in _stored(workspace, catalogue, only):
        owner = timelines.machine, timelines.series
        name = "/".join(owner)
        prefix = hashlib.sha256(name.encode()).hexdigest()[:8]
        commits = {*timelines.builds, *(commit for row in findings for commit in row.commits)}
        data = SeriesData(timelines, findings, Lineage(workspace.source, commits), catalogue)
        apis = records.read_apis(workspace.results_dir, *owner)
        selftests = records.read_selftests(workspace.results_dir, *owner)
        for part, content in data.files(apis, selftests):
            write(f"{prefix}-{part}", content)
        listing.append({"name": name, "prefix": prefix, **_about(timelines)})
    write("coverage", records.read_coverage(workspace.results_dir))
    # The fullest series opens first.
    listing.sort(key=lambda series: (-series["values"], series["name"]))
    write("index", _index(workspace) | {"series": listing, "stamp": stamp.hexdigest()[:8]})


def _stored(
    workspace: Workspace, catalogue: Catalogue, only: Collection[str] | None
) -> Iterator[tuple[Timelines, list[StoredFinding]]]:
    """Each series with its findings, without the builds that have no place in the history."""
    known = set(git(workspace.source.repository, "rev-list", "--all").split())
    shown = known if only is None else known.intersection(only)
    findings = defaultdict(list)
    for owner, rows in findings_by_series(workspace.results_dir).items():
        findings[owner] = [row for row in rows if shown.issuperset(row.commits)]
    stored = read_timelines(workspace.results_dir, catalogue.versions)
    series = {(timelines.machine, timelines.series): timelines for timelines in stored}
    for owner in sorted({*series, *findings}):
        timelines = series.get(owner) or without_values(workspace.results_dir, *owner)
        if strangers := timelines.builds.keys() - known:
            notice(f"Leaving out {len(strangers)} builds of {owner[0]} that the history lacks.")
        timelines.keep_only(shown)
        if timelines.cases or findings[owner]:
            yield timelines, findings[owner]


def _about(timelines: Timelines) -> dict[str, Any]:
    return {
        "machine": timelines.machine,
        "series": timelines.series,
        "hardware": dict(sorted(timelines.hardware.items())),
        "settings": asdict(timelines.settings),
        "options": settings_options(timelines.settings),
        "values": sum(map(len, timelines.cases.values())),
    }


def _index(workspace: Workspace) -> dict[str, Any]:
    url = str(workspace.config.get("show_commit_url") or "")
    url = url if re.match("https?://", url) else ""
    on_github = re.fullmatch(r"(https://github\.com/.+)/commit/", url)
    return {
        "branches": workspace.source.branches,
        "commitUrl": url or None,
        "rangeUrl": f"{on_github[1]}/compare/" if on_github else None,
        "rules": {
            "leastStep": LEAST_STEP,
            "leastUnpairedStep": LEAST_UNPAIRED_STEP,
            "threshold": DEFAULT_THRESHOLD,
            "falseDiscoveryRate": FALSE_DISCOVERY_RATE,
        },
        "caseFields": CaseInfo._fields,
        "stepFields": StepRow._fields,
    }


def _script() -> str:
    """One plain script, since modules don't load from `file://`. `main.js` goes last."""
    parts = sorted((_ASSETS / "js").glob("*.js"), key=lambda path: (path.stem == "main", path.name))
    body = "\n".join(path.read_text(encoding="utf-8") for path in parts)
    return f'(() => {{\n"use strict";\n\n{body}}})();\n'

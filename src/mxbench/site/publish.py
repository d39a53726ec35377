"""Writes the site: `index.html`, and `site/` beside it. The same results give the same bytes."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..cases.selection import all_workloads
from ..check.stored import read_coverage
from ..compare.stored import read_selftests
from ..defaults import DEFAULT_THRESHOLD
from ..history.rule import LEAST_UNPAIRED_STEP
from ..history.scope import settings_options
from ..incidents.assembly import assemblers
from ..incidents.case_info import CaseInfo, Catalogue
from ..incidents.stored_series import StoredSeries, read_series
from ..op.stored import read_apis
from ..stats.judge import FALSE_DISCOVERY_RATE
from ..util.files import digest
from ..util.meanwhile import meanwhile
from ..workspace import Workspace
from . import feed
from .rows import StepRow, numbered_reasons
from .series import SeriesData

_ASSETS = Path(__file__).with_name("assets")


def write_site(
    workspace: Workspace, html_dir: Path, only: Collection[str] | None = None
) -> list[StoredSeries]:
    """`only` narrows the site to these commits. Gives the series that it shows."""
    folder = html_dir / "site"
    (folder / "data").mkdir(parents=True)
    shutil.copyfile(_ASSETS / "index.html", html_dir / "index.html")
    shutil.copyfile(_ASSETS / "site.css", folder / "site.css")
    (html_dir / feed.NAME).write_bytes(feed.feed(workspace))
    (folder / "site.js").write_text(_script(), encoding="utf-8")

    def write(name: str, content: Any) -> str:
        # Scripts, since a page that was opened as a file may not fetch.
        data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
        (folder / "data" / f"{name}.js").write_text(f'mxbenchData("{name}",{data});\n')
        return hashlib.sha256(data.encode()).hexdigest()

    suite = all_workloads(workspace.suite_dir)
    catalogue, stored = Catalogue(suite), read_series(workspace, suite, only)
    incidents, reasons = assemblers(stored, catalogue, workspace), numbered_reasons(stored)

    def write_series(series: StoredSeries) -> dict[str, Any]:
        prefix = hashlib.sha256(series.name.encode()).hexdigest()[:8]
        data = SeriesData(incidents[series.name], reasons)
        apis = read_apis(workspace.results_dir, *series.owner)
        selftests = read_selftests(workspace.results_dir, *series.owner)
        stamp = digest(
            [write(f"{prefix}-{part}", own) for part, own in data.files(apis, selftests)]
        )
        told = {"name": series.name, "prefix": prefix, "modelNames": list(data.models)}
        return told | _about(series) | {"stamp": stamp}

    # Judging every pair of builds takes most of the time, so two processes share the series.
    by_size = sorted(stored, key=lambda series: -series.values)
    with meanwhile(lambda: list(map(write_series, by_size[1::2]))) as others:
        written = {row["name"]: row for row in (*map(write_series, by_size[::2]), *others())}
    listing = [written[series.name] for series in stored]
    stamps = [write("coverage", read_coverage(workspace.results_dir))]
    stamps += [row.pop("stamp") for row in listing]
    about = _index(workspace) | {"series": listing, "reasons": list(reasons)}
    write("index", about | {"stamp": digest(stamps)[:8]})
    return stored


def _about(series: StoredSeries) -> dict[str, Any]:
    timelines = series.timelines
    return {
        "machine": timelines.machine,
        "series": timelines.series,
        "hardware": dict(sorted(timelines.hardware.items())),
        "description": timelines.settings.describe(),
        "options": settings_options(timelines.settings),
        "date": series.runs[-1][:10] if series.runs else None,
    }


def _index(workspace: Workspace) -> dict[str, Any]:
    url = str(workspace.config.get("show_commit_url") or "")
    url = url if re.match("https?://", url) else ""
    on_github = re.fullmatch(r"(https://github\.com/.+)/commit/", url)
    return {
        "branches": workspace.source.branches,
        "commitUrl": url or None,
        "rangeUrl": f"{on_github[1]}/compare/" if on_github else None,
        "pullUrl": f"{on_github[1]}/pull/" if on_github else None,
        "rules": {
            "leastUnpairedStep": LEAST_UNPAIRED_STEP,
            "threshold": DEFAULT_THRESHOLD,
            "falseDiscoveryRate": FALSE_DISCOVERY_RATE,
        },
        "caseFields": [name.removesuffix("_") for name in CaseInfo._fields],
        "stepFields": StepRow._fields,
    }


def _script() -> str:
    """One plain script, since modules don't load from `file://`. `main.js` goes last."""
    parts = sorted((_ASSETS / "js").glob("*.js"), key=lambda path: (path.stem == "main", path.name))
    body = "\n".join(path.read_text(encoding="utf-8") for path in parts)
    return f'(() => {{\n"use strict";\n\n{body}}})();\n'

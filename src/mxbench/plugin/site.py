"""What asv's site gets after `asv publish`: upstream's commits, and the findings of bisections."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from asv.commands.publish import Publish

from ..builds.source import Source
from ..files import write_text
from ..store.findings import read_findings


def install() -> None:
    asv_publish = Publish.run

    # `asv gh-pages` calls this too.
    def publish(conf: Any, *args: Any, **kwargs: Any) -> None:
        html_dir = Path(conf.html_dir)
        # asv empties the folder, with the file that keeps it in git.
        kept = (html_dir / ".gitkeep").exists()
        asv_publish(conf, *args, **kwargs)
        if kept:
            (html_dir / ".gitkeep").touch()
        _show_upstream_commits(html_dir, conf.workspace.source)
        findings = read_findings(conf.workspace.results_dir)
        write_text(html_dir / "bisections.json", json.dumps({"results": findings}))

    Publish.run = publish


def _show_upstream_commits(html_dir: Path, source: Source) -> None:
    """A generated hash means nothing outside the workspace."""
    index = json.loads((html_dir / "index.json").read_text(encoding="utf-8"))
    upstreams = {commit: source.upstream(commit) for commit in index["revision_to_hash"].values()}
    # The site finds a build by its hash, so no two may share one.
    if len(set(upstreams.values()) - {None}) < len(upstreams):
        write_text(html_dir / "index.json", json.dumps(index | {"show_commit_url": "#"}))
        return
    shown: dict[str, str] = {}
    for commit, upstream in upstreams.items():
        assert upstream
        length = index["hash_length"]
        shown |= {commit: upstream, commit[:length]: upstream[:length]}
    for path in (html_dir / "index.json", html_dir / "regressions.xml"):
        text = path.read_text(encoding="utf-8")
        write_text(path, re.sub(r"\b[0-9a-f]{4,40}\b", lambda hit: shown.get(hit[0], hit[0]), text))

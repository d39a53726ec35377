"""Makes asv's site show upstream commits: a generated hash means nothing outside the workspace."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ..builds.source import Source
from ..files import write_text


def show_upstream_commits(html_dir: Path, source: Source) -> None:
    index = json.loads((html_dir / "index.json").read_text(encoding="utf-8"))
    shown: dict[str, str] = {}
    for commit in index["revision_to_hash"].values():
        if upstream := source.upstream(commit):
            length = index["hash_length"]
            shown |= {commit: upstream, commit[:length]: upstream[:length]}
    for path in (html_dir / "index.json", html_dir / "regressions.xml"):
        text = path.read_text(encoding="utf-8")
        write_text(path, re.sub(r"\b[0-9a-f]{4,40}\b", lambda hit: shown.get(hit[0], hit[0]), text))

"""The nightly workflow for GitHub Actions."""

from __future__ import annotations

from pathlib import Path

from ..errors import UsageError
from ..util.files import write_text


def write_workflow(root: Path) -> Path:
    path = root / ".github" / "workflows" / "mxbench.yml"
    if path.exists():
        raise UsageError(f"{path} is there already, and is left as it is")
    write_text(path, Path(__file__).with_name("nightly.yml").read_text(encoding="utf-8"))
    return path

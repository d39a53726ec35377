"""The source that a workspace's configuration asks for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..config import checked
from .checkout import Parts
from .commits import Commits
from .mirror import Mirror
from .releases import Releases
from .source import Source
from .wheel_folder import WheelFolder


def open_source(written: Mapping[str, Any], root: Path, state_dir: Path) -> Source:
    # Under asv, `written` also holds asv's defaults, which would not pass as the user's own.
    own = {"mxbench": written.get("mxbench", {})}
    if branches := [branch for branch in written.get("branches", ()) if branch is not None]:
        own["branches"] = branches
    config = checked(own)
    options = config.mxbench
    if options.source == "releases":
        return Releases()
    if options.source == "wheels":
        return WheelFolder(root / os.path.expanduser(options.folder), root, state_dir)
    mirror = Mirror(options.url, root)
    parts = Parts(
        submodules=None if options.submodules is None else tuple(options.submodules),
        folders=None if options.sparse is None else tuple(options.sparse),
    )
    return Commits(
        mirror, tuple(config.branches), options.build_command, options.build_timeout, parts
    )

"""The source that a workspace's configuration asks for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..config import checked
from .commits import Commits
from .mirror import Mirror
from .releases import Releases
from .source import Source
from .wheel_folder import WheelFolder


def open_source(written: Mapping[str, Any], root: Path, state_dir: Path) -> Source:
    config = checked(written)
    options = config.mxbench
    if options.source == "releases":
        return Releases()
    if options.source == "wheels":
        return WheelFolder(root / os.path.expanduser(options.folder), root, state_dir)
    mirror = Mirror(options.url, root)
    return Commits(mirror, tuple(config.branches), options.build_command, options.build_timeout)

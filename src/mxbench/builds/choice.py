"""The source that a workspace's configuration asks for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .commits import DEFAULT_BUILD_SECONDS, Commits
from .mirror import Mirror
from .releases import Releases
from .source import Source
from .wheel_folder import WheelFolder


def open_source(config: Mapping[str, Any], root: Path, state_dir: Path) -> Source:
    options = config.get("mxbench", {})
    if not isinstance(options, Mapping):
        raise _invalid("mxbench", "an object")
    kind = options.get("source", "releases")
    if kind == "releases":
        return Releases()
    if kind == "wheels":
        return WheelFolder(root / os.path.expanduser(_text(options, "folder")), root, state_dir)
    if kind != "commits":
        raise _invalid("mxbench.source", f"releases, wheels or commits, not {kind!r}")
    branches = config.get("branches")
    if not (branches and isinstance(branches, list) and all(type(b) is str for b in branches)):
        raise _invalid("branches", "a list of branch names")
    seconds = options.get("build_timeout", DEFAULT_BUILD_SECONDS)
    if type(seconds) not in (int, float) or not seconds > 0:
        raise _invalid("mxbench.build_timeout", "a number of seconds")
    mirror = Mirror(_text(options, "url"), root)
    return Commits(mirror, tuple(branches), _text(options, "build_command"), seconds)


def _text(options: Mapping[str, Any], key: str) -> str:
    value = options.get(key)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _invalid(f"mxbench.{key}", "a string that is not empty")
    return value


def _invalid(key: str, what: str) -> UsageError:
    return UsageError(f"In asv.conf.json, {key} must be {what}")

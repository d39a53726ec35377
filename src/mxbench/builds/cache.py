"""The per-user cache of wheels and environments, which all workspaces share."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    return Path(os.environ.get("MXBENCH_CACHE") or platformdirs.user_cache_dir("mxbench")).resolve()

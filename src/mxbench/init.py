"""Makes a workspace."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .builds.git import git
from .builds.mirror import Mirror
from .builds.wheel_list import runs_here, wheels_in
from .config import DEFAULT_BUILD_SECONDS, repository_paths
from .errors import UsageError
from .workspace import DEFAULT_CONFIG, Workspace


def init(
    directory: Path,
    *,
    wheels: Path | None = None,
    repo: str | None = None,
    build_command: str | None = None,
    branches: Sequence[str] = (),
    build_timeout: float | None = None,
    submodules: Sequence[str] | None = None,
    sparse: Sequence[str] | None = None,
) -> Workspace:
    """Make a workspace on MXNet's releases, a folder of wheels, or a git repository.

    `submodules` and `sparse` choose the submodules and the folders to check out. None means all.
    """
    if wheels is not None and repo is not None:
        raise UsageError("A workspace has one source: give --wheels or --repo, not both")
    if repo is None and (build_command is not None or branches or build_timeout is not None):
        raise UsageError("--build-command, --branch and --build-timeout go with --repo")
    if repo is None and (submodules is not None or sparse):
        raise UsageError("--submodule, --no-submodules and --sparse go with --repo")
    Workspace.require_vacant(directory)
    config = dict(DEFAULT_CONFIG)
    if wheels is not None:
        config |= _on_wheels(wheels, directory)
    elif repo is not None:
        config |= commit_config(repo, build_command, branches, build_timeout, submodules, sparse)
    try:
        workspace = Workspace.create(directory, config)
        _ = workspace.source  # Opening a folder of wheels writes their list.
    except OSError as error:
        raise UsageError(f"Could not make a workspace in {directory}: {error.strerror}") from None
    return workspace


def _on_wheels(folder: Path, directory: Path) -> dict[str, Any]:
    folder, root = Path(os.path.expanduser(folder)).resolve(), directory.resolve()
    if not folder.is_dir():
        raise UsageError(f"--wheels: there is no folder {folder}")
    if not wheels_in(folder):
        raise UsageError(
            f"--wheels: {folder} holds no file named like mxnet-1.9.1-py3-none-linux_x86_64.whl"
        )
    if not any(runs_here(path.name) for path in wheels_in(folder)):
        raise UsageError(f"--wheels: no wheel in {folder} can run on this machine")
    # A folder inside the workspace moves with it.
    place = os.path.relpath(folder, root) if folder.is_relative_to(root) else str(folder)
    return {"mxbench": {"source": "wheels", "folder": place}}


def commit_config(
    url: str,
    command: str | None,
    names: Sequence[str],
    seconds: float | None,
    submodules: Sequence[str] | None = None,
    sparse: Sequence[str] | None = None,
) -> dict[str, Any]:
    """The keys of `asv.conf.json` for a repository's commits."""
    if not command or not command.strip():
        raise UsageError("--repo needs --build-command: how MXNet is compiled is yours to say")
    if seconds is not None and not 0 < seconds < 1e9:
        raise UsageError(f"--build-timeout is a number of seconds above 0; {seconds:g} is not")
    mirror = Mirror(url, Path.cwd())
    is_repository = any(Path(mirror.url, name).exists() for name in (".git", "objects"))
    if not url or (mirror.is_path and not is_repository):
        raise UsageError(f"--repo: there is no git repository at {url!r}")
    if missing := [name for name in names if not mirror.branch(name)]:
        raise UsageError(f"--branch: {mirror.label} has no branch {missing[0]!r}")
    found = [mirror.branch(name) for name in names or DEFAULT_CONFIG["branches"]]
    branches = list(dict.fromkeys(filter(None, found if any(found) else [mirror.head_branch()])))
    if not branches:
        raise UsageError(f"--repo: {mirror.label} has no branch with a commit")
    parts = {}
    if submodules is not None:
        parts["submodules"] = _paths_in(mirror, branches, submodules, "--submodule")
    if sparse:
        parts["sparse"] = _paths_in(mirror, branches, sparse, "--sparse")
    page = re.sub(r"(\.git)?/*$", "", mirror.label) if re.match("https?://", url) else None
    return {
        "branches": branches,
        "project_url": page or DEFAULT_CONFIG["project_url"],
        "show_commit_url": f"{page}/commit/" if page else "#",
        "mxbench": {
            "source": "commits",
            "url": mirror.url,
            "build_command": command,
            "build_timeout": seconds or DEFAULT_BUILD_SECONDS,
            **parts,
        },
    }


def _paths_in(mirror: Mirror, branches: list[str], texts: Sequence[str], option: str) -> list[str]:
    """A misspelt path would otherwise show only as a build that fails, an hour later."""
    try:
        paths = repository_paths(texts)
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from None
    for path in paths:
        # What lies inside a submodule is not in this repository's history.
        is_nested = any(path.startswith(f"{other}/") for other in paths)
        latest_change = ("rev-list", "-1", *branches, "--", f":(literal){path}")
        if not is_nested and not git(mirror.repository, *latest_change):
            raise UsageError(f"{option}: no commit of {', '.join(branches)} has {path!r}")
    return paths

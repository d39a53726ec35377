"""Continues a search between two wheels among the commits that they were built from."""

from __future__ import annotations

from ..builds.commits import Commits
from ..builds.releases import UPSTREAM_URL
from ..errors import UsageError
from ..init import commit_config
from ..options import Building
from ..suspects.git_history import GitHistory
from ..suspects.real_commits import ancestor_in_place_of, build_commit
from ..workspace import Workspace


def on_commits(wheels: Workspace, building: Building) -> Workspace:
    """The workspace as if its source were the repository's commits."""
    if isinstance(wheels.source, Commits):
        raise UsageError(
            "This workspace is on commits, and has its build command in asv.conf.json. "
            "`mxbench bisect` needs no other."
        )
    if building.build_command is None:
        raise UsageError("Give --build-command: how MXNet is compiled is yours to say")
    url, parts = building.repo or UPSTREAM_URL, (building.submodule or None, building.sparse)
    config = commit_config(url, building.build_command, (), None, *parts)
    return Workspace(wheels.root, {**wheels.config, **config})


def real_commit(ref: str, wheels: Workspace, compiling: Workspace) -> str:
    try:
        return build_commit(compiling, ref)
    except UsageError as error:
        try:
            upstream = wheels.source.upstream(wheels.commit(ref))
        except UsageError:
            raise error from None
    if not upstream:
        raise UsageError(f"{ref} does not tell which commit it was built from")
    ancestor = ancestor_in_place_of(upstream, GitHistory(compiling.source.repository))
    try:
        return compiling.commit(ancestor or upstream)
    except UsageError:
        raise UsageError(f"The repository lacks {upstream[:10]}, the commit of {ref}") from None

"""Continues a search between two wheels among the commits that they were built from."""

from __future__ import annotations

from collections.abc import Sequence

from ..builds.commits import Commits
from ..builds.releases import UPSTREAM_URL
from ..errors import UsageError
from ..init import commit_config
from ..suspects.git_history import GitHistory
from ..suspects.real_commits import ancestor_in_place_of, build_commit
from ..workspace import Workspace


def on_commits(
    workspace: Workspace,
    ends: Sequence[str],
    build_command: str,
    repo: str | None = None,
    submodules: Sequence[str] | None = None,
    sparse: Sequence[str] | None = None,
) -> tuple[Workspace, list[str]]:
    """The workspace as if its source were the repository's commits, and the ends among those."""
    if isinstance(workspace.source, Commits):
        raise UsageError("This workspace is on commits, and has its build command in asv.conf.json")
    config = commit_config(repo or UPSTREAM_URL, build_command, (), None, submodules, sparse)
    compiling = Workspace(workspace.root, {**workspace.config, **config})
    return compiling, [_commit(ref, workspace, compiling) for ref in ends]


def _commit(ref: str, wheels: Workspace, compiling: Workspace) -> str:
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

"""The real commits behind a workspace's builds, and a repository that holds them."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..builds import refs
from ..builds.commits import Commits
from ..builds.mirror import Mirror
from ..builds.releases import UPSTREAM_URL, Release, known_descriptions, release_named
from ..errors import BuildError, UsageError
from ..util.console import notice
from ..util.files import is_complete
from ..workspace import Workspace
from .git_history import GitHistory, NoHistory

REPO_VARIABLE = "MXBENCH_REPO"
_GIVE_A_CLONE = f"Give a clone of MXNet with --repo PATH, or in {REPO_VARIABLE}."

# Releases were cut from side branches, which a fork seldom has. These are the commits at which
# each left v1.x and master, the nearer first.
_LAST_COMMON = "13f5ad967992d92016667e8c9387ec128d43f01f"
_BRANCH_POINTS = {
    "1.3": ("84b3b565bc11900ca6ce06364c04ffe33069a810",),
    "1.4": ("e43425154419a384d3320d830131e907e837af06",),
    "1.5": ("4d9667121ae6fb643f2a02ab15e25231ed756cde",),
    "1.6": ("1aa1b5a9ab53bb57a3c653793fb824d01f2d5e81",),
    "1.7": ("4cf2ad39b38c1d2d44a538071a21d3a762312ff5", _LAST_COMMON),
    "1.8": ("a35d568a09c7e54338644130d01f0697e3b19a57", _LAST_COMMON),
    "1.9": ("22a8308f7a4ad9817a3d24966d9f95d830c4d76b", _LAST_COMMON),
    "2.0": ("fc54fabe61573d0405b6ddead8c1501aedad3a11", _LAST_COMMON),
}

_notice_once = functools.cache(notice)


@dataclass(frozen=True)
class End:
    """One end of a range."""

    # As the user gave it.
    ref: str
    # The real commit: a hash, or a revision that only the repository can resolve.
    revision: str
    # The hash that keys its results, if it has a place in the workspace's history.
    key: str | None = None
    # How it was built, as far as that is known without building or downloading it.
    description: Mapping[str, Any] = field(default_factory=dict)
    is_wheel: bool = False


@dataclass(frozen=True)
class RealRange:
    history: GitHistory
    ends: tuple[End, End]
    commits: tuple[str, str]
    # Whether the repository lacks the base, so that the range starts at an ancestor of it.
    starts_early: bool = False


def real_range(
    workspace: Workspace, base: str, new: str, repo: Path | None, fetch: bool
) -> RealRange:
    """Only with `fetch` is upstream's history fetched into the cache, if that lacks it."""
    if not (repo or isinstance(workspace.source, Commits)) and os.environ.get(REPO_VARIABLE):
        repo = Path(os.environ[REPO_VARIABLE])
    given = GitHistory(repo.expanduser()) if repo else None
    ends = _end(workspace, base, given), _end(workspace, new, given)
    if given:
        history = given
    elif isinstance(workspace.source, Commits):
        history = GitHistory(workspace.source.repository)
    else:
        history = _upstream_copy([end.revision for end in ends], fetch)
    young = _resolve(ends[1], history)
    if ancestor := ancestor_in_place_of(ends[0].revision, history):
        return RealRange(history, ends, (ancestor, young), starts_early=True)
    return RealRange(history, ends, (_resolve(ends[0], history), young))


def ancestor_in_place_of(commit: str, history: GitHistory) -> str | None:
    """If the repository lacks a release's commit, the nearest ancestor of it that it has."""
    if history.resolve(commit) or not (release := release_named(commit)):
        return None
    tag_first = (release.upstream, *_BRANCH_POINTS.get(release.release[:3], ()))
    if ancestor := next(filter(None, map(history.resolve, tag_first)), None):
        _notice_once(
            f"The repository lacks {commit[:10]}, the commit of {release.release}. Starting from "
            f"the common ancestor {ancestor[:10]}, without what only the release's branch has."
        )
    return ancestor


def build_commit(workspace: Workspace, ref: str) -> str:
    """As `workspace.commit`, but among commits a release is the commit that its wheel is from."""
    if not isinstance(workspace.source, Commits) or not (release := _release_by_name(ref)):
        return workspace.commit(ref)
    history = GitHistory(workspace.source.repository)
    tagged, built = history.resolve(ref), history.resolve(release.built_from or release.upstream)
    # A fork's own tag of that name keeps its meaning.
    if not built or tagged not in (None, release.upstream, built):
        return workspace.commit(ref)
    if tagged not in (None, built):
        _notice_once(f"Taking {ref} as {built[:10]}: its wheel was built there, after its tag")
    return built


def _release_by_name(ref: str) -> Release | None:
    return None if re.fullmatch(r"[0-9a-fA-F]{7,}", ref) else release_named(ref)


def _end(workspace: Workspace, ref: str, given: GitHistory | None) -> End:
    source = workspace.source
    # In MXNet's own repository, `master` and a hash name commits, and not the nearest release.
    if given and _is_git_only(ref) and given.resolve(ref) and not isinstance(source, Commits):
        return End(ref, ref)
    try:
        key = build_commit(workspace, ref)
    except UsageError:
        return _end_outside_the_history(workspace, ref, given)
    if not (commit := source.upstream(key)):
        raise NoHistory(f"{source.name(key)} does not tell which commit it was built from.")
    release = release_named(commit)
    if isinstance(source, Commits) and release and _release_by_name(ref):
        return End(ref, commit, key, known_descriptions()[release.release], is_wheel=True)
    return End(ref, commit, key, source.description(key), not isinstance(source, Commits))


def _is_git_only(ref: str) -> bool:
    return not (_release_by_name(ref) or refs.names_a_wheel(ref))


def _end_outside_the_history(workspace: Workspace, ref: str, given: GitHistory | None) -> End:
    if release := _release_by_name(ref):
        description = known_descriptions()[release.release]
        return End(ref, release.built_from or release.upstream, None, description, is_wheel=True)
    if refs.names_a_wheel(ref):
        description = refs.build_of(ref, workspace.root, lambda: workspace.source).description
        # Another package of a release, such as mxnet-mkl, is built from that release's commit.
        release = release_named(re.sub(r"\.post\d+$", "", description["version"]))
        same_source = release if "==" in ref else None
        if not (commit := description.get("commit") or (same_source and same_source.upstream)):
            raise NoHistory(f"{ref} does not tell which commit it was built from.")
        return End(ref, commit, None, description, is_wheel=True)
    if not given and not re.fullmatch(r"[0-9a-f]{7,40}([~^]\d*)*", ref):
        workspace.commit(ref)  # It raises the error that lists the known refs.
    return End(ref, ref)


def _upstream_copy(revisions: Sequence[str], fetch: bool) -> GitHistory:
    mirror = Mirror(UPSTREAM_URL, Path())
    with contextlib.suppress(NoHistory):
        if is_complete(folder := mirror.home / "mirror.git"):
            history = GitHistory(folder)
            if not fetch or all(map(history.resolve, revisions)):
                return history
    if not fetch:
        raise NoHistory(f"There is no history of MXNet in the cache. {_GIVE_A_CLONE}")
    try:
        return GitHistory(mirror.repository)
    except BuildError as error:
        raise NoHistory(f"There is no history of MXNet. {_GIVE_A_CLONE}\n{error}") from None


def _resolve(end: End, history: GitHistory) -> str:
    # In a clone, a branch that was never checked out is only `origin/NAME`.
    if commit := history.resolve(end.revision) or history.resolve(f"origin/{end.revision}"):
        return commit
    what = end.ref if end.ref == end.revision else f"{end.revision[:10]}, the commit of {end.ref}"
    advice = (
        "The clone is shallow: `git fetch --unshallow` completes it."
        if history.cut_off()
        else "Check the name, fetch all branches and tags, or give another clone with --repo."
    )
    raise NoHistory(f"The history in {history.path} lacks {what}. {advice}")

"""The words by which asv names a set of builds, such as NEW. Both `run` commands take them."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterable, Set
from pathlib import Path

from ..builds.commits import Commits
from ..builds.git import git
from ..builds.source import split_range
from ..errors import UsageError
from ..util.console import notice
from ..workspace import Workspace

_WORD = re.compile("(ALL|TAGS|EXISTING|NEW)$|HASHFILE:")


def commits_of(workspace: Workspace, refs: Iterable[str], machine: str | None) -> list[str]:
    """The commits that refs, ranges and asv's words name, oldest first."""
    named: set[str] = set()
    measured = with_results(workspace, machine)
    for ref in refs:
        found = by_word(workspace, ref, measured)
        named.update(workspace.commits([ref]) if found is None else found)
    return oldest_first(workspace, named)


def outlived(workspace: Workspace, refs: Iterable[str], machine: str | None) -> set[str]:
    """The commits that the stored history has passed, but for those that a ref names by itself.

    If one of them does not build, nobody can mend that any more.
    """
    source, measured = workspace.source, with_results(workspace, machine)
    if not (measured and isinstance(source, Commits)):
        return set()
    named = (source.commits(ref) for ref in refs if not (_WORD.match(ref) or split_range(ref)))
    return set(source.line(*measured)).difference(measured, *named)


def by_word(workspace: Workspace, word: str, old: Set[str]) -> list[str] | None:
    """None if it is not one of asv's words. NEW is what follows each branch's last `old` build."""
    source = workspace.source
    if word == "ALL":
        return source.commits(word)
    if word == "TAGS":
        return source.tagged()
    if word == "EXISTING":
        return list(with_results(workspace))
    if word == "NEW":
        lines = (reversed(source.line(branch)) for branch in source.branches)
        return [c for line in lines for c in itertools.takewhile(lambda c: c not in old, line)]
    if word.startswith("HASHFILE:"):
        return _listed_in(workspace, word.removeprefix("HASHFILE:"))
    return None


def with_results(workspace: Workspace, machine: str | None = None) -> set[str]:
    """The commits that have a result file, of this machine or else of any."""
    files = workspace.results_dir.glob("*/*-*.json")
    prefixes = {path.name[:8] for path in files if machine in (None, path.parent.name)}
    known = git(workspace.source.repository, "rev-list", "--all").split()
    return {commit for commit in known if commit[:8] in prefixes}


def oldest_first(workspace: Workspace, commits: Iterable[str]) -> list[str]:
    named = set(commits)
    return [commit for commit in workspace.source.line(*named) if commit in named] if named else []


def _listed_in(workspace: Workspace, path: str) -> list[str]:
    try:
        text = sys.stdin.read() if path == "-" else Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Can't read {path} as a list of commits in UTF-8: {error}") from None
    commits = []
    for ref in filter(None, map(str.strip, text.splitlines())):
        try:
            commits.append(workspace.commit(ref))
        except UsageError:
            notice(f"Leaving out {ref!r} of {path}, which names no build")
    return commits

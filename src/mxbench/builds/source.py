"""The interface of every source of builds: a git history whose commits can be had as builds."""

from __future__ import annotations

import abc
import re
from pathlib import Path
from typing import Any

from ..errors import BuildError, UsageError
from .build import Build
from .git import git

_MOST_SUGGESTIONS = 16


class Source(abc.ABC):
    # Part of every result's file name, so that builds made in different ways never share a series.
    series: str
    branches: tuple[str, ...]

    @property
    @abc.abstractmethod
    def repository(self) -> Path:
        """The git repository, made or fetched on first use."""

    @abc.abstractmethod
    def build(self, commit: str) -> Build:
        """The commit's build, from the cache if it is there."""

    @abc.abstractmethod
    def description(self, commit: str) -> dict[str, Any]:
        """As much of `Build.description` as is known with no download and no build."""

    def name(self, commit: str) -> str:
        """The build as its user knows it: a release, a wheel's file name or a commit hash."""
        return commit

    def upstream(self, commit: str) -> str | None:
        """The real commit that the build was made from, if that is known."""
        return commit

    @abc.abstractmethod
    def known_refs(self) -> list[str]:
        """What to suggest for a ref that does not exist."""

    @abc.abstractmethod
    def revision(self, ref: str) -> str:
        """A ref as git spells it."""

    def commit(self, ref: str) -> str:
        repository, revision = self.repository, f"{self.revision(ref)}^{{commit}}"
        try:
            return git(repository, "rev-parse", "--verify", "--end-of-options", revision)
        except BuildError:
            refs = self.known_refs()
            if len(refs) > _MOST_SUGGESTIONS:
                refs[_MOST_SUGGESTIONS // 2 : -_MOST_SUGGESTIONS // 2] = ["…"]
            known = ", ".join(refs)
            raise UsageError(
                f"Unknown ref {ref!r}. Use the path of a wheel, a virtualenv or a built tree, "
                f"a requirement such as mxnet-mkl==1.6.0, or one of: {known}"
            ) from None

    def commits(self, ref_or_range: str) -> list[str]:
        """One ref, `ALL`, or `A..B`, oldest first. As in git and asv, `A..B` leaves out A."""
        if ref_or_range == "ALL":
            return self.line(*self.branches)
        ends = split_range(ref_or_range)
        if not ends:
            return [self.commit(ref_or_range.removesuffix("^!"))]
        start, end = ends
        commits = self.line(f"{self.commit(start)}..{self.commit(end)}")
        if not commits:
            raise UsageError(f"The range {ref_or_range} holds no build: {end} is not after {start}")
        return commits

    def line(self, *revisions: str) -> list[str]:
        """The first-parent commits that lead to the revisions, oldest first."""
        options = ("--first-parent", "--date-order", "--reverse")
        return git(self.repository, "rev-list", *options, *revisions, "--").split()

    def tagged(self) -> list[str]:
        """The commits that have a tag, oldest first."""
        return git(self.repository, "rev-list", "--no-walk", "--reverse", "--tags").split()

    def parents(self, *commits: str) -> dict[str, str | None]:
        """The first parent of each commit that leads to a branch, or to one of `commits`."""
        options = ("--first-parent", "--parents", *self.branches, *commits, "--")
        rows = map(str.split, git(self.repository, "rev-list", *options).splitlines())
        return {row[0]: row[1] if row[1:] else None for row in rows}

    def timestamp(self, commit: str) -> int:
        return int(git(self.repository, "rev-list", "-1", "--format=%at", commit).split()[-1])

    def is_ancestor(self, commit: str, of: str) -> bool:
        return not git(self.repository, "rev-list", "-1", commit, f"^{of}", "--")

    def subject(self, commit: str) -> str | None:
        """What a commit says of itself, where its name does not tell."""
        return None


def split_range(text: str) -> tuple[str, str] | None:
    """The ends of `A..B`. The dots of a path such as `../a.whl` make no range."""
    ends = re.fullmatch(r"(.*?[^/.])\.\.(?!/)(.*)", text)
    return (ends[1], ends[2] or "HEAD") if ends else None

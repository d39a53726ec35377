"""Reads commits and files from a repository, which may be partial or shallow. It never writes."""

from __future__ import annotations

import functools
import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ..builds.git import git_environment
from ..errors import UsageError

_SUBMODULE_MODE = "160000"
# The user's configuration must not change what is read. A partial clone would fetch each missing
# file by itself, and write it to the user's repository.
_OPTIONS = ("-c", "protocol.allow=never", "-c", "log.showSignature=false", "--literal-pathspecs")
_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
_AUTHOR = {
    f"GIT_{role}_{field}": "mxbench"
    for role in ("AUTHOR", "COMMITTER")
    for field in ("NAME", "EMAIL")
}
_RAW = ("--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--no-relative", "-z")

Side = Literal["base", "new"]


class NoHistory(UsageError):
    """The commits between two builds are not to be had."""


class ChangedFile(NamedTuple):
    path: str
    # The blobs before and after; empty where the file does not exist.
    old: str
    new: str
    is_submodule: bool


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str
    # The end of the range whose history holds it.
    side: Side

    @property
    def pull_request(self) -> int | None:
        """A back-port names the original first, and its own number last."""
        numbers = re.findall(r"\(#(\d{1,9})\)", self.subject)
        return int(numbers[-1]) if numbers else None


class GitHistory:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            # Asked from the folder alone, or any folder inside some clone would pass for one.
            ceiling = {"GIT_CEILING_DIRECTORIES": str(path.resolve().parent)}
            self._git("rev-parse", "--git-dir", variables=ceiling)
        except NoHistory as error:
            raise NoHistory(f"{path} is not a clone or a bare git directory.\n{error}") from None

    def resolve(self, revision: str) -> str | None:
        return self._answer("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def merge_base(self, one: str, other: str) -> str | None:
        return self._answer("merge-base", one, other)

    def cut_off(self) -> set[str]:
        """In a shallow clone, the commits whose parents are missing."""
        listing = self.path / self._text("rev-parse", "--git-path", "shallow").strip()
        return set(listing.read_text(encoding="ascii").split()) if listing.exists() else set()

    def commits(self, base: str, new: str) -> list[Commit]:
        """The commits that only one of the two has, newest first. Merges are left out."""
        options = ("--no-merges", "--left-right", "--format=%m%H %cs %s", "--encoding=UTF-8", "-z")
        found = []
        for entry in self._text("log", *options, f"{base}...{new}", "--").split("\0")[:-1]:
            commit, date, subject = entry[1:].split(" ", 2)
            found.append(Commit(commit, date, subject, "base" if entry[0] == "<" else "new"))
        return found

    def parents(self, base: str, new: str) -> dict[str, list[str]]:
        """The parents of each commit that only one of the two has."""
        rows = self._text("rev-list", "--parents", f"{base}...{new}", "--").splitlines()
        return {commit: parents for commit, *parents in map(str.split, rows)}

    def changed_files(self, commits: Sequence[str]) -> dict[str, list[ChangedFile]]:
        listing = self._text("diff-tree", "--stdin", "-r", "--root", *_RAW, lines=commits)
        return {commit: [] for commit in commits} | _changed_files(listing)

    def files_between(self, old: str, new: str) -> list[ChangedFile]:
        return _changed_files(self._text("diff-tree", "-r", *_RAW, old, new)).get("", [])

    def files(self, commit: str) -> dict[str, str]:
        """By path, the blob of each file."""
        entries = self._text("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]
        rows = (entry.split(maxsplit=3) for entry in entries)
        return {path: blob for _, kind, blob, path in rows if kind == "blob"}

    def texts(self, blobs: Iterable[str]) -> dict[str, str]:
        """The text of each blob that the repository holds."""
        # Asking a partial clone for a blob that it lacks is an error.
        options = ("--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing")
        held = self._text("rev-list", *options, "--stdin", lines=[*filter(None, blobs)]).split()
        output, start, found = self._git("cat-file", "--batch", "--buffer", lines=held), 0, {"": ""}
        for blob in held:
            body = output.index(b"\n", start) + 1
            end = body + int(output[start:body].split()[2])
            found[blob], start = output[body:end].decode(errors="replace"), end + 1
        return found

    def picks_cleanly(self, commit: str, onto: str) -> bool:
        """Whether `git cherry-pick` would meet no conflict. Of a merge it takes the whole."""
        objects = self._text("rev-parse", "--path-format=absolute", "--git-path", "objects").strip()
        # The objects that the trial makes go to a folder of our own.
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "info").mkdir()
            (Path(scratch) / "info" / "alternates").write_text(objects, encoding="utf-8")
            git = functools.partial(
                self._git, variables={"GIT_OBJECT_DIRECTORY": scratch} | _AUTHOR
            )
            # With the commit's parent as its own, merging the two is the cherry-pick.
            options = ("--no-gpg-sign", "-m", "Trial", "-p", f"{commit}^")
            trial = git("commit-tree", *options, f"{onto}^{{tree}}").decode().strip()
            # The full search for renamed files is slow, and can't mend a conflict within a file.
            for limit in (("-c", "merge.renameLimit=1"), ()):
                outcome = git(*limit, "merge-tree", "--stdin", lines=[f"{trial} {commit}"])
                if outcome.startswith(b"1") or b"\0CONFLICT (contents)\0" in outcome:
                    break
        return outcome.startswith(b"1")

    def _answer(self, *arguments: str) -> str | None:
        try:
            return self._text(*arguments).strip()
        except NoHistory:
            return None

    def _text(self, *arguments: str, lines: Sequence[str] = ()) -> str:
        return self._git(*arguments, lines=lines).decode(errors="replace")

    def _git(
        self, *arguments: str, lines: Sequence[str] = (), variables: Mapping[str, str] | None = None
    ) -> bytes:
        try:
            done = subprocess.run(
                ["git", "-C", str(self.path), *_OPTIONS, *arguments],
                input="".join(f"{line}\n" for line in lines).encode(),
                env=git_environment() | _VARIABLES | dict(variables or {}),
                capture_output=True,
            )
        except (OSError, ValueError) as error:
            raise NoHistory(f"Could not run git: {error}") from None
        if done.returncode:
            why = done.stderr.decode(errors="replace").strip()
            raise NoHistory(f"Could not read the history in {self.path}: {why}")
        return done.stdout


def _changed_files(listing: str) -> dict[str, list[ChangedFile]]:
    found: dict[str, list[ChangedFile]] = {}
    commit = ""
    fields = iter(listing.split("\0")[:-1])
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        old_mode, new_mode, *blobs, _ = field[1:].split()
        old, new = (blob if blob.strip("0") else "" for blob in blobs)
        is_submodule = _SUBMODULE_MODE in (old_mode, new_mode)
        found.setdefault(commit, []).append(ChangedFile(next(fields), old, new, is_submodule))
    return found

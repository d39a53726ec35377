"""Our own copy of a git repository. The original is only ever read."""

from __future__ import annotations

import functools
import hashlib
import os
import re
from pathlib import Path

from filelock import FileLock

from ..errors import BuildError
from ..util.console import notice
from ..util.files import ensure_folder, is_complete
from .cache import cache_dir, hold_until_exit
from .git import git

_REFS = [f"+refs/{kind}/*:refs/{kind}/*" for kind in ("heads", "tags", "remotes")]
_HEAD = "refs/mxbench/head"


class Mirror:
    def __init__(self, url: str, relative_to: Path) -> None:
        # By git's own rule, a colon before any slash makes it a URL.
        self.is_path = not re.match(r"[^/]*:", url)
        self.url = str((relative_to / os.path.expanduser(url)).resolve()) if self.is_path else url
        # Messages show this, so it holds no password.
        self.label = re.sub(r"(?<=://)[^/]*@", "", self.url)
        key = hashlib.sha256(os.fsencode(self.url)).hexdigest()[:16]
        self.home = cache_dir() / "repositories" / key

    @functools.cached_property
    def repository(self) -> Path:
        """The bare copy, brought up to date once for each process."""
        hold_until_exit(self.home)
        folder = self.home / "mirror.git"
        if not is_complete(folder):
            return ensure_folder(folder, self._clone)
        try:
            with FileLock(f"{folder}.lock"):
                self._fetch(folder)
        except BuildError as error:
            notice(f"{error}\nGoing on with the commits fetched earlier.")
        return folder

    def refs(self, *prefixes: str) -> list[str]:
        return git(
            self.repository, "for-each-ref", "--format=%(refname:strip=2)", *prefixes
        ).split()

    def branch(self, name: str) -> str | None:
        """In a user's clone, a branch that was never checked out is only `origin/NAME`."""
        return next((ref for ref in (name, f"origin/{name}") if ref in self._branches), None)

    def head_branch(self) -> str | None:
        at_head = self.refs(f"--points-at={_HEAD}", "refs/heads") if self.refs(_HEAD) else []
        return next(iter(at_head or self._branches), None)

    @functools.cached_property
    def _branches(self) -> list[str]:
        return self.refs("refs/heads", "refs/remotes")

    def _clone(self, folder: Path) -> None:
        notice(f"Fetching {self.label}")
        if self.is_path:
            # Copying its files also works where a fetch does not: when it lacks some blobs.
            copy = ("clone", "--quiet", "--bare", "--no-hardlinks", "--template=")
            git(folder, *copy, "--", self.url, ".", purpose=f"fetch {self.label}")
        else:
            git(folder, "init", "--bare", "--template=")
        git(folder, "config", "mxbench.label", self.label)
        # Commits that a forced push drops still have results.
        git(folder, "config", "gc.pruneExpire", "never")
        self._fetch(folder)
        git(folder, "symbolic-ref", "HEAD", _HEAD)

    def _fetch(self, folder: Path) -> None:
        fetch = ("fetch", "--quiet", "--prune", "--update-shallow", "--update-head-ok")
        command = (*fetch, "--", self.url, *_REFS)
        try:
            git(folder, *command, f"+HEAD:{_HEAD}")
        except BuildError:
            # A bare repository's HEAD may name a branch that it does not have.
            git(folder, *command, purpose=f"fetch {self.label}")

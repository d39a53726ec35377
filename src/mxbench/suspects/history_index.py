"""The changes of commits and the code maps of builds, each worked out once and then cached."""

from __future__ import annotations

import contextlib
import functools
import itertools
import pickle
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..builds.cache import cache_dir
from ..util.console import notice
from ..util.files import digest
from .code_map import CodeMap
from .edits import CodeChange, edits_of, setting_changes
from .git_history import ChangedFile, GitHistory
from .linking import link
from .outline import Definition, definitions
from .source_tree import is_mapped, role_of

# The files of so many commits are in memory at once, and an interruption loses no more.
_COMMITS_AT_ONCE = 100


class HistoryIndex:
    """What it caches is keyed by commit hashes, so all clones and forks share it."""

    def __init__(self, history: GitHistory) -> None:
        self._history = history
        # Whether some files were known by their names only.
        self.lacks_files = False

    def changes(self, commits: Sequence[str]) -> dict[str, CodeChange]:
        found = {commit: change for commit in commits if (change := _load(f"{commit}.change"))}
        wanted = [commit for commit in commits if commit not in found]
        if len(wanted) > _COMMITS_AT_ONCE:
            notice(f"Indexing {len(wanted)} commits")
        for start in range(0, len(wanted), _COMMITS_AT_ONCE):
            changed = self._history.changed_files(wanted[start : start + _COMMITS_AT_ONCE])
            for commit, change in self._read(changed).items():
                found[commit] = change
                # A fuller clone may come later, and must not inherit the gaps.
                if not change.unread:
                    _save(f"{commit}.change", change)
        return found

    def code_map(self, commit: str) -> CodeMap:
        if isinstance(cached := _load(f"{commit}.map"), CodeMap):
            return cached
        blobs = {p: blob for p, blob in self._history.files(commit).items() if is_mapped(p)}
        texts = self._history.texts(blobs.values())
        if lacking := [path for path, blob in blobs.items() if blob not in texts]:
            self.lacks_files = True
            # A clone without blobs has those of its checkout, which are the next best thing.
            checked_out = self._history.files("HEAD") if self._history.resolve("HEAD") else {}
            blobs |= {path: checked_out[path] for path in lacking if path in checked_out}
            texts |= self._history.texts(blobs[path] for path in lacking)
        code = link({p: definitions(p, texts[blob]) for p, blob in blobs.items() if blob in texts})
        if not lacking:
            _save(f"{commit}.map", code)
        return code

    def _read(self, changed: Mapping[str, Sequence[ChangedFile]]) -> dict[str, CodeChange]:
        wanted = filter(_is_read, itertools.chain(*changed.values()))
        texts = self._history.texts(blob for file in wanted for blob in (file.old, file.new))

        @functools.cache
        def outline(path: str, blob: str) -> list[Definition]:
            return definitions(path, texts[blob])

        def change(files: Sequence[ChangedFile]) -> CodeChange:
            read = [f for f in files if _is_read(f) and f.old in texts and f.new in texts]
            unread = [file.path for file in files if _is_read(file) and file not in read]
            self.lacks_files |= bool(unread)
            code = [file for file in read if is_mapped(file.path)]
            build = [file for file in read if not is_mapped(file.path)]
            return CodeChange(
                paths=[file.path for file in files if not file.is_submodule],
                edits=edits_of((p, outline(p, old), outline(p, new)) for p, old, new, _ in code),
                settings=setting_changes((f.path, texts[f.old], texts[f.new]) for f in build),
                submodules=[file.path for file in files if file.is_submodule],
                unread=unread,
            )

        return {commit: change(files) for commit, files in changed.items()}


def _is_read(file: ChangedFile) -> bool:
    return not file.is_submodule and (is_mapped(file.path) or role_of(file.path) == "build")


@functools.cache
def _version() -> str:
    """An edit to this package starts a new index."""
    return digest([path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))])


# The index only saves time, so an entry that is damaged or can't be written is done without.
def _load(name: str) -> Any:
    with contextlib.suppress(OSError, zlib.error):
        entry = cache_dir() / "indexes" / _version() / name
        return pickle.loads(zlib.decompress(entry.read_bytes()))


def _save(name: str, value: object) -> None:
    with contextlib.suppress(OSError):
        folder = cache_dir() / "indexes" / _version()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(zlib.compress(pickle.dumps(value), 1))

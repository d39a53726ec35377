"""The changes of commits and the code maps of builds, each worked out once and then cached."""

from __future__ import annotations

import contextlib
import functools
import itertools
import pickle
import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..builds.cache import cache_dir
from ..util.console import notice
from ..util.files import digest
from .code_map import CodeMap
from .edits import CodeChange, edits_of, setting_changes, without_moves
from .git_history import ChangedFile, GitHistory
from .linking import link
from .outline import Definition, definitions
from .source_tree import is_mapped, role_of

# The files of so many commits are in memory at once, and an interruption loses no more.
_COMMITS_AT_ONCE = 100
# What is cached depends on these modules, so an edit to one starts a new index.
_INDEXERS = (
    *("build_settings", "code_map", "edits", "history_index"),
    *("linking", "outline", "registrations", "source_tree"),
)


class HistoryIndex:
    """What it caches is keyed by commit hashes, so all clones and forks share it."""

    def __init__(self, history: GitHistory) -> None:
        self._history = history
        # Whether some files were known by their names only.
        self.lacks_files = False

    def changes(self, commits: Sequence[str]) -> dict[str, CodeChange]:
        found: dict[str, CodeChange] = _load("change", commits)
        wanted = [commit for commit in commits if commit not in found]
        if len(wanted) > _COMMITS_AT_ONCE:
            notice(f"Indexing {len(wanted)} commits")
        for start in range(0, len(wanted), _COMMITS_AT_ONCE):
            new = self._read(self._history.changed_files(wanted[start : start + _COMMITS_AT_ONCE]))
            # A fuller clone may come later, and must not inherit the gaps.
            _save("change", {commit: change for commit, change in new.items() if not change.unread})
            found |= new
        return found

    def net_change(self, old: str, new: str) -> CodeChange:
        return self._read({"": self._history.files_between(old, new)})[""]

    def code_map(self, commit: str) -> CodeMap:
        cached: dict[str, CodeMap] = _load("map", [commit])
        if cached:
            return cached[commit]
        blobs = {p: blob for p, blob in self._history.files(commit).items() if is_mapped(p)}
        texts = self._texts(blobs.values())
        lacking = [path for path, blob in blobs.items() if blob not in texts]
        if lacking:
            self.lacks_files = True
            # A clone without blobs has those of its checkout, which are the next best thing.
            checked_out = self._history.files("HEAD") if self._history.resolve("HEAD") else {}
            blobs |= {path: checked_out[path] for path in lacking if path in checked_out}
            texts |= self._texts(blobs[path] for path in lacking)
        code = link({p: definitions(p, texts[blob]) for p, blob in blobs.items() if blob in texts})
        if not lacking:
            _save("map", {commit: code})
        return code

    def _read(self, changed: Mapping[str, Sequence[ChangedFile]]) -> dict[str, CodeChange]:
        readable = filter(_is_read, itertools.chain(*changed.values()))
        texts = self._texts(blob for file in readable for blob in (file.old, file.new) if blob)

        @functools.cache
        def outline(path: str, blob: str | None) -> list[Definition]:
            return definitions(path, texts[blob]) if blob else []

        def change(files: Sequence[ChangedFile]) -> CodeChange:
            wanted = list(filter(_is_read, files))
            read = [f for f in wanted if all(blob in texts for blob in (f.old, f.new) if blob)]
            self.lacks_files |= len(read) < len(wanted)
            code = [file for file in read if is_mapped(file.path)]
            edits = edits_of((f.path, outline(f.path, f.old), outline(f.path, f.new)) for f in code)
            settings = [
                setting
                for f in read
                if not is_mapped(f.path)
                for setting in setting_changes(f.path, *(texts.get(b or "", "") for b in f[1:3]))
            ]
            return CodeChange(
                paths=tuple(file.path for file in files if not file.is_submodule),
                edits=tuple(edits),
                settings=tuple(without_moves(settings)),
                submodules=tuple(file.path for file in files if file.is_submodule),
                unread=tuple(file.path for file in wanted if file not in read),
            )

        return {commit: change(files) for commit, files in changed.items()}

    def _texts(self, blobs: Iterable[str]) -> dict[str, str]:
        wanted = dict.fromkeys(blobs)
        present = self._history.present(wanted) if wanted else set()
        return dict(self._history.read([blob for blob in wanted if blob in present]))


def _is_read(file: ChangedFile) -> bool:
    return not file.is_submodule and (is_mapped(file.path) or role_of(file.path) == "build")


@functools.cache
def _version() -> str:
    return digest([Path(__file__).with_name(f"{name}.py").read_bytes() for name in _INDEXERS])


def _database() -> contextlib.closing[sqlite3.Connection]:
    folder = cache_dir() / "indexes" / _version()
    folder.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(folder / "history.sqlite", timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
    return contextlib.closing(database)


# The index only saves time, so a cache that is damaged, full or read-only is done without.
def _load(kind: str, commits: Sequence[str]) -> dict[str, Any]:
    found = {}
    with contextlib.suppress(sqlite3.Error, OSError, zlib.error), _database() as database:
        for commit in commits:
            query = "SELECT value FROM entries WHERE key = ?"
            if row := database.execute(query, (f"{kind} {commit}",)).fetchone():
                found[commit] = pickle.loads(zlib.decompress(row[0]))
    return found


def _save(kind: str, values: Mapping[str, object]) -> None:
    rows = [(f"{kind} {c}", zlib.compress(pickle.dumps(value), 1)) for c, value in values.items()]
    with contextlib.suppress(sqlite3.Error, OSError), _database() as database, database:
        database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

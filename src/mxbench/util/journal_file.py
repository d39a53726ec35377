"""A file that grows by one keyed record at a time, and stays readable wherever a kill cuts it."""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from . import disk

Record = TypeVar("Record")


class JournalFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writing = threading.Lock()

    def read(self, parse: Callable[[Any], Record]) -> Iterator[tuple[str, Record]]:
        """Each key and its record, oldest first, but for lines that make no sense."""
        if not self._path.exists():
            return
        with self._path.open(encoding="utf-8", errors="replace") as file:
            for line in file:
                with contextlib.suppress(ValueError, TypeError, KeyError):
                    key, fields = json.loads(line)
                    yield key, parse(fields)

    def append(self, key: str, fields: object) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._writing, disk.naming(self._path), self._path.open("a", encoding="utf-8") as file:
            # The newline comes first, so that it ends a line that a kill cut short.
            file.write("\n" + json.dumps([key, fields]))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

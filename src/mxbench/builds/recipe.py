"""What a commit is built with: the command, the parts checked out, and the files that it names."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..config import SourceOptions
from ..errors import BuildError
from ..util.files import write_text
from .cache import cache_dir
from .checkout import parts_suffix
from .wheels import checksum

# An upgrade of the system is no new recipe. Reports name a change of compiler.
_SYSTEM = re.compile(r"/(dev|proc|sys|etc|(usr/)?(s?bin|lib\w*))/")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".cmake", ".mk", ".patch", ".diff")
_REDIRECTION = re.compile(r""">+\s*("[^"]*"|'[^']*'|[^\s;&|)]+)""")


class Recipe:
    """Its `key` changes with any of these, so that an edited script never reuses a build."""

    def __init__(self, options: SourceOptions) -> None:
        self._command = options.build_command
        # A build system may well make another build from other parts of the same commit.
        self._text = self._command + parts_suffix(options)
        # Files that the command has been seen to write, such as a log, are no part of it.
        self._outputs = cache_dir() / "build-logs" / f"{_key(self._text)}.outputs"
        self._files = self._checksums()
        self.key = _key(self._text + "".join(sorted(self._files.values())))

    def series(self, results: Path) -> str:
        """Results that were stored under the command's text alone go on until the first edit."""
        by_text = f"commit-{_key(self._text)}"
        adopted = results / f"{by_text}.recipe"
        if self._files and not adopted.exists() and any(results.glob(f"*/*-{by_text}-*")):
            write_text(adopted, f"{self.key}\n")
        goes_on = adopted.exists() and self.key.encode() in adopted.read_bytes()
        return by_text if goes_on else f"commit-{self.key}"

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """For the time that the command runs. Refuses a build that the key would not describe."""
        before = self._checksums()
        self._refuse([file for file in self._files if before.get(file) != self._files[file]])
        try:
            yield
        finally:
            changed = {file for file, _ in before.items() ^ self._checksums().items()}
            with self._outputs.open("ab") as outputs:
                outputs.writelines(bytes(file) + b"\0" for file in changed if not _is_script(file))
            self._files = {file: was for file, was in self._files.items() if file not in changed}
        self._refuse([file for file in changed & before.keys() if _is_script(file)])

    @staticmethod
    def _refuse(edited: list[Path]) -> None:
        if edited:
            raise BuildError(f"{edited[0]} was edited while it was in use. Run the command again.")

    def _checksums(self) -> dict[Path, str]:
        outputs = self._outputs.read_bytes().split(b"\0") if self._outputs.exists() else []
        found: dict[Path, str] = {}
        waiting = [*_paths_in(self._command), *_programs_in(self._command)]
        for file in waiting:
            is_new = file not in found and bytes(file) not in outputs
            with contextlib.suppress(OSError):
                if is_new and not _SYSTEM.match(str(file)) and file.is_file():
                    if file.stat().st_size and file.suffix != ".log":
                        found[file] = checksum(file)
                    if _is_script(file):
                        waiting += _paths_in(os.fsdecode(file.read_bytes()), file.parent)
        return found


def _key(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def _is_script(file: Path) -> bool:
    with contextlib.suppress(OSError), file.open("rb") as content:
        return file.suffix in _SCRIPT_SUFFIXES or content.read(2) == b"#!"
    return False


def _words(text: str) -> set[str]:
    """As the shell splits them, and as any other language might."""
    text = _REDIRECTION.sub(" ", text.replace("\0", " "))
    words = set(re.findall(r"""[^\s;&|<>()=,:'"`]+""", text))
    with contextlib.suppress(ValueError):
        shell = shlex.shlex(text, posix=True, punctuation_chars=True)
        shell.whitespace_split = True
        words.update(word.rpartition("=")[2] for word in shell)
    return words


def _paths_in(text: str, beside: Path | None = None) -> Iterator[Path]:
    """A relative path lies in the checkout, and so is covered by the commit."""
    for word in _words(text):
        if (path := os.path.expanduser(os.path.expandvars(word))).startswith("/"):
            yield Path(os.path.normpath(path))
        # A script names its neighbours as in `$HERE/common.sh` or `$(dirname "$0")/common.sh`.
        if beside and (rest := re.fullmatch(r"(?:\$(?!\{?PWD)[{}\w]+)?/+(.+)", word)):
            yield Path(os.path.normpath(beside / rest[1]))


def _programs_in(command: str) -> Iterator[Path]:
    """The user's own scripts on PATH. Those beside a Python come and go with its environment."""
    programs = (shutil.which(word) for word in _words(command) if "/" not in word)
    for program in map(Path, filter(None, programs)):
        if _is_script(program) and not program.with_name("python").exists():
            yield program

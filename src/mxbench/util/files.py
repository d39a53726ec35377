"""Writes that happen whole or not at all."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from . import disk
from .console import notice

_COMPLETE = ".complete"


def digest(what: object) -> str:
    """A name for a file or a folder, from all that its content depends on."""
    return hashlib.sha256(repr(what).encode()).hexdigest()[:16]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with disk.naming(path):
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing_output(path: Path) -> Iterator[Path]:
    """The same for a file that the user named. A link stays a link, and the permissions stay."""
    is_stream = path.absolute().parent in (Path("/dev"), Path("/dev/fd"))
    if is_stream or (path.exists() and not path.is_file()):
        yield path
        return
    with replacing(path.resolve()) as scratch:
        if path.exists():
            scratch.touch()
            shutil.copymode(path, scratch)
        yield scratch


def remove_scratch_files(folder: Path) -> None:
    """What `replacing` left when its process was killed."""
    for scratch in folder.rglob(".*.partial"):
        if not Path("/proc", scratch.stem.rpartition(".")[2]).exists():
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def is_complete(folder: Path) -> bool:
    return (folder / _COMPLETE).exists()


def ensure_folder(
    folder: Path, fill: Callable[[Path], None], is_intact: Callable[[Path], bool] = Path.is_dir
) -> Path:
    """Have `fill` make the folder, once among all processes.

    One that is half made, or no longer intact, is made anew.
    """
    if is_complete(folder) and is_intact(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _turn_to_fill(folder):
        if is_complete(folder):
            if is_intact(folder):
                return folder
            notice(f"{folder} is damaged: making it anew")
        remove_folder(folder)
        folder.mkdir()
        try:
            with disk.naming(folder):
                fill(folder)
                (folder / _COMPLETE).touch()
        except BaseException:
            remove_folder(folder)
            raise
    return folder


def remove_folder(folder: Path) -> None:
    """If this is cut short, what remains does not pass for complete. A link's target stays."""
    if folder.is_symlink():
        folder.unlink()
    else:
        (folder / _COMPLETE).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _turn_to_fill(folder: Path) -> Iterator[None]:
    lock = FileLock(f"{folder}.lock")
    try:
        turn = lock.acquire(timeout=0)
    except Timeout:
        notice(f"Waiting for another process, which is making {folder}")
        turn = lock.acquire()
    with turn:
        yield

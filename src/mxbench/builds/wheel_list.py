"""The list of every wheel that a workspace has seen, so that none ever leaves its history."""

from __future__ import annotations

import contextlib
import json
import re
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from packaging.utils import parse_wheel_filename
from packaging.version import Version
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from ..errors import BuildError, UsageError
from ..util.console import notice
from ..util.files import write_text
from . import wheels
from .git import git
from .needs import pythons_for
from .wheel_order import Variant, commit_in, in_order

LIST_NAME = "wheels.json"
# It has to serve as a git tag, too.
_NAME = r"(?i)^mxnet[a-z\d_+!-]*(\.[a-z\d_+!-]+)*$"


def _parsable(name: str) -> str:
    parse_wheel_filename(name)
    return name


class Wheel(BaseModel, strict=True, frozen=True, extra="forbid"):
    """Its fields go into git, and into the site's links."""

    name: Annotated[str, Field(pattern=_NAME), AfterValidator(_parsable)]
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    timestamp: int = Field(ge=0, lt=1 << 33)
    upstream: str | None = Field(pattern="^[0-9a-f]{40}$")

    @property
    def version(self) -> Version:
        return parse_wheel_filename(self.name)[1]


_LIST = TypeAdapter(list[Wheel])


def wheels_in(folder: Path) -> list[Path]:
    named = (path for path in folder.glob("*.whl") if re.fullmatch(_NAME, path.name, re.ASCII))
    return sorted(path for path in named if path.is_file() and wheels.version_of(path))


def runs_here(wheel: str) -> bool:
    has_driver = Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()
    return bool(pythons_for(wheel)) and (has_driver or not Variant.of(wheel).needs_cuda)


def known_wheels(folder: Path, root: Path, state_dir: Path) -> list[Wheel]:
    """The folder's wheels and the listed ones, oldest first. Adds the new to the list."""
    listed = _read(root / LIST_NAME)
    known = list(listed)
    present = wheels_in(folder)
    for path in sorted(set(folder.glob("*.whl")) - set(present)):
        notice(f"Leaving out {path.name!r}: not named like a wheel of MXNet")
    names = {wheel.name for wheel in listed}
    if foreign := [path for path in present if path.name not in names and not runs_here(path.name)]:
        notice(f"Leaving out what can't run here: {len(foreign)} wheels, as {foreign[-1].name}")
    present = [path for path in present if path not in foreign]
    for path, sha256 in _checksums(present, state_dir / "wheel-checksums").items():
        seen = next((w for w in known if (w.name, w.sha256) == (path.name, sha256)), None)
        # Of several wheels with one file name, the last in the list is the one known by it.
        known = [*(wheel for wheel in known if wheel is not seen), seen or _examine(path, sha256)]
    known = in_order(known, new=set(known) - set(listed))
    if known != listed:
        _write(root / LIST_NAME, known)
    return known


def note_upstream(wheel: Wheel, commit: str, root: Path) -> Wheel:
    """For a wheel that tells its commit only once it is imported, as from 2.0.0b1."""
    noted, path = wheel.model_copy(update={"upstream": commit}), root / LIST_NAME
    _write(path, [noted if listed == wheel else listed for listed in _read(path)])
    return noted


def _write(path: Path, listed: list[Wheel]) -> None:
    write_text(path, _LIST.dump_json(listed, indent=2).decode() + "\n")


def _read(path: Path) -> list[Wheel]:
    try:
        return list(dict.fromkeys(_LIST.validate_json(path.read_text("utf-8-sig"))))
    except FileNotFoundError:
        return []
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UsageError(f"{path} is damaged ({cause}). Move it away, or restore it.") from None


def _checksums(paths: list[Path], memo: Path) -> dict[Path, str]:
    """Remembers each checksum, since a year of nightlies is too much to read on every command."""
    before: dict[str, str] = {}
    with contextlib.suppress(OSError, ValueError):
        before = json.loads(memo.read_text(encoding="utf-8"))
    stamps = {p: f"{p.name} {p.stat().st_size} {p.stat().st_ctime_ns}" for p in paths}
    now = {stamp: before.get(stamp) or wheels.checksum(path) for path, stamp in stamps.items()}
    if now != before:
        write_text(memo, json.dumps(now))
    return {path: now[stamp] for path, stamp in stamps.items()}


def _examine(path: Path, sha256: str) -> Wheel:
    timestamp, upstream = int(path.stat().st_mtime), None
    # A damaged wheel keeps its place, as a build that fails.
    with (
        contextlib.suppress(zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError),
        zipfile.ZipFile(path) as archive,
    ):
        packed = max(member.date_time for member in archive.infolist())
        timestamp = int(datetime(*packed, tzinfo=UTC).timestamp())
        commit = re.match(rb"[0-9a-f]{40}", archive.read("mxnet/COMMIT_HASH"))
        upstream = commit[0].decode() if commit else None
    # A wheel of an old commit may be built late. A folder inside a clone can tell.
    if named := commit_in(path.name):
        with contextlib.suppress(BuildError):
            timestamp = int(git(path.parent, "show", "-s", "--format=%ct", f"{named}^{{commit}}"))
    return Wheel(name=path.name, sha256=sha256, timestamp=timestamp, upstream=upstream)

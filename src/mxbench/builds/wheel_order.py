"""Which wheels of a folder belong on one line, and in which order."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from ..errors import UsageError
from .needs import pythons_for

_DATE = re.compile(r"(?:^|[.+]d?|(?<=\d)(?:a|b|rc)|dev|post)(20\d\d[01]\d[0-3]\d)\d{0,6}\b")
_HASH = re.compile(r"(?<![^.])(?:g(?:it)?|(?=\d*[a-f]))(?!d20\d{6}\b)([\da-f]{7,40})(?![^.])")
_USUAL_PLATFORM = re.compile(r"any|(many)?linux\w*_x86_64")


class Dated(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def timestamp(self) -> int: ...


W = TypeVar("W", bound=Dated)


@dataclass(frozen=True)
class Variant:
    """What sets wheels of one commit apart. A step between two variants is no commit's doing."""

    package: str
    # The words of the local version, such as "cu13.bw".
    flavour: str
    # These two are empty for Linux on x86-64, and for a Python that is too old.
    platform: str
    python: str

    @classmethod
    def of(cls, wheel: str) -> Variant:
        package, version, _, tags = parse_wheel_filename(wheel)
        local = version.local or ""
        # With no date or commit after them, the words may as well name an experiment.
        marks = [found.start() for found in (_DATE.search(local), _HASH.search(local)) if found]
        words = local[: min(marks)] if marks else "".join(re.findall(r"^(?:cpu|cu\d+)\b", local))
        flavour = ".".join(word for word in words.split(".") if word and not word.isdigit())
        platforms = (re.sub(r"[\d_]+_(?=[a-z])", "_", tag.platform, count=1) for tag in tags)
        is_usual = any(_USUAL_PLATFORM.fullmatch(tag.platform) for tag in tags)
        python = next(iter(pythons_for(wheel, here=False)), "")
        return cls(package, flavour, "" if is_usual else min(platforms), python)

    @property
    def needs_cuda(self) -> bool:
        return bool(re.search(r"\bcu\d", f"{self.package} {self.flavour}"))

    def __str__(self) -> str:
        words = (self.package[len("mxnet-") :], self.flavour, self.platform, f"py{self.python}")
        return "-".join(filter(None, words))


def commit_in(wheel: str) -> str | None:
    """The hash in a version such as 2.0.0+g1a2b3c4."""
    found = _HASH.search(_version(wheel).local or "")
    return found[1] if found else None


def in_order(wheels: Sequence[W], new: Collection[W] = ()) -> list[W]:
    """By release. Within one, by version, or by date if some carry a date or only a commit."""
    # Wheels that share a file name stay together, in the order given.
    made = {wheel.name: wheel.timestamp for wheel in wheels}
    dated = {_version(name).release for name in made if _day(name) or _has_only_a_commit(name)}

    def place(wheel: W) -> tuple[Any, ...]:
        _, version, build_tag, _ = parse_wheel_filename(wheel.name)
        moment = (_day(wheel.name) or made[wheel.name]) if version.release in dated else 0
        if local := _HASH.sub("0", version.local or ""):
            version = Version(f"{version.public}+{local}")
        return version.release, moment, version, build_tag, made[wheel.name]

    ordered = sorted(wheels, key=lambda wheel: (place(wheel), wheel.name))
    for _, tied in itertools.groupby(ordered, place):
        for one, other in itertools.combinations(tied, 2):
            are_two_commits = commit_in(one.name) != commit_in(other.name)
            if are_two_commits and (one in new or other in new):
                raise UsageError(
                    f"Can't tell whether {one.name} or {other.name} came first: their files have "
                    "the same date. Put a date or a count in their versions, before the commit."
                )
    return ordered


def _version(wheel: str) -> Version:
    return parse_wheel_filename(wheel)[1]


def _has_only_a_commit(wheel: str) -> bool:
    """A count, as in 2.0.0.dev5+g1a2b3c4 or 2.0.0+5.g1a2b3c4, gives the order by itself."""
    version = _version(wheel)
    is_counted = version.dev or version.post or re.match(r"\d+\.", version.local or "")
    return bool(commit_in(wheel)) and not is_counted


def _day(wheel: str) -> int | None:
    """The date in a version such as 2.0.0b20210101 or 2.0.0+cpu.20260617."""
    for text in _DATE.findall(str(_version(wheel))):
        with contextlib.suppress(ValueError):
            return int(datetime.strptime(text, "%Y%m%d").replace(tzinfo=UTC).timestamp())
    return None

"""Short names of builds, for reports. JSON and stored results keep the full names."""

from __future__ import annotations

import re
from collections.abc import Sequence

_HASH_DIGITS = 8


def label(name: str) -> str:
    """Such as "1.9.1", "mxnet-mkl 1.6.0" or the start of a commit's hash."""
    if re.fullmatch(r"[0-9a-f]{40,64}", name):
        return name[:_HASH_DIGITS]
    wheel = r"(?P<package>[^-]+)-(?P<version>\d[^-]*)(-[^-]+){3,4}\.whl(?P<checksum>@\w+)?"
    found = re.fullmatch(wheel, name) or re.fullmatch(r"(?P<package>.+?)===?(?P<version>.+)", name)
    if not found:
        return name
    package = found["package"].replace("_", "-").lower()
    version = found["version"] + (found.groupdict().get("checksum") or "")
    return version if package == "mxnet" else f"{package} {version}"


def labels(names: Sequence[str]) -> list[str]:
    """A label for each name. Different names that would share one stay whole."""
    short = {name: label(name) for name in names}
    taken = list(short.values())
    return [short[name] if taken.count(short[name]) == 1 else name for name in names]

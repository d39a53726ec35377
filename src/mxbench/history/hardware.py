"""Tells whether two hosts are alike enough to share one machine's series."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import UsageError
from . import damage

MACHINE_FILE = "machine.json"
# A file of its own: asv rewrites the other, and puts each of its fields into its graphs' paths.
PROCESSOR_FILE = "machine.processor"
_FIELDS = ("os", "arch", "cpu", "num_cpu", "ram", "processor")


def processor() -> str:
    """The CPU's vendor, family and model: a virtual machine may call all generations alike."""
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    fields = "vendor_id|cpu family|model|CPU implementer|CPU part"
    return " ".join(re.findall(rf"^(?:{fields})\s*: (.*)", first, re.M))


def cpu_name() -> str:
    """For reports, such as "AMD EPYC (AuthenticAMD 25 17)"."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return f"{model[1]} ({processor()})" if model else processor()


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> str:
    """In words, how two descriptions differ in the fields that both have. Empty if in none."""
    return ", ".join(
        f"{field} {one[field]!r} against {other[field]!r}"
        for field in _FIELDS
        if field in one and field in other and one[field] != other[field]
    )


def read_machine(folder: Path) -> dict[str, str]:
    """A stored machine's description, with its `processor` if that was recorded."""
    path = folder / MACHINE_FILE
    with damage.checking(path):
        machine: dict[str, str] = json.loads(path.read_bytes())
        require_valid_name(machine["machine"])
    machine.pop("version", None)
    path = folder / PROCESSOR_FILE
    with contextlib.suppress(FileNotFoundError), damage.checking(path):
        (machine["processor"],) = path.read_text(encoding="utf-8-sig").strip().splitlines()
    return machine


def unlike_stored(results_dir: Path, machine: Mapping[str, str]) -> str:
    """How the machine differs from the one whose results are stored under its name."""
    with contextlib.suppress(FileNotFoundError, damage.Damaged):
        return differences(machine, read_machine(results_dir / machine["machine"]))
    return ""


def require_valid_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+ -]*", name):
        raise UsageError(f"The machine name {name!r} must be letters, digits, spaces and . _ + -")

"""This machine's name and description, with no questions asked."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
from pathlib import Path

from asv import util
from asv.machine import Machine, MachineCollection

from ..errors import UsageError
from ..util.files import write_text


def current_machine(name: str | None = None) -> dict[str, str]:
    """What `asv machine` stored, if the user ran it, or else a description of the hardware."""
    name = name or os.environ.get("MXBENCH_MACHINE")
    if name:
        require_valid_name(name)
    try:
        return dict(MachineCollection.load(name or platform.node()))
    except util.UserError:
        hardware = _hardware()
        return {"machine": name or _name_for(hardware), **hardware}


def require_valid_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+ -]*", name):
        raise UsageError(f"The machine name {name!r} must be letters, digits, spaces and . _ + -")


def save_machine(results_dir: Path, machine: dict[str, str]) -> None:
    text = json.dumps(machine | {"version": Machine.api_version}, indent=4, sort_keys=True)
    write_text(results_dir / machine["machine"] / "machine.json", text)


def _hardware() -> dict[str, str]:
    # Each field is part of a graph's path. asv's own hold the kernel's version and the RAM to
    # the byte, so an update would split every series.
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "os": platform.system(),
        "arch": platform.machine(),
        "cpu": util.get_cpu_info() or platform.machine(),
        "num_cpu": str(os.cpu_count()),
        "ram": f"{round(memory / 1e9 / 2) * 2 or 1}GB",
    }


def _name_for(hardware: dict[str, str]) -> str:
    """Such as `amd-epyc-2cpu-3fa2`. The suffix keeps look-alike machines' series apart."""
    model = re.sub(r"\((r|tm)\)|@.*|\b(cpu|processor|\d+-core)\b", "", hardware["cpu"].lower())
    identity_file = Path("/etc/machine-id")
    identity = identity_file.read_text().strip() if identity_file.is_file() else ""
    suffix = hashlib.sha256(f"mxbench {identity or platform.node()}".encode()).hexdigest()[:4]
    return "-".join([*re.findall(r"[a-z0-9]+", model), f"{hardware['num_cpu']}cpu", suffix])

"""This machine's name and description, with no questions asked."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path

from asv import util
from asv.machine import Machine, MachineCollection

from ..errors import UsageError
from ..util.console import notice
from ..util.files import write_text
from . import hardware
from .hardware import require_valid_name


def current_machine(name: str | None = None) -> dict[str, str]:
    """What `asv machine` stored, if the user ran it, or else a description of the hardware."""
    name = name or os.environ.get("MXBENCH_MACHINE")
    if name:
        name = name.replace("{hardware}", _hardware_name()) if "{hardware}" in name else name
        require_valid_name(name)
    try:
        return dict(MachineCollection.load(name or platform.node()))
    except util.UserError:
        described = _hardware()
        return {"machine": name or _name_for(described), **described}


def require_same_hardware(
    results_dir: Path, machine: Mapping[str, str], processor: str | None = None
) -> None:
    """Refuse a name under which other hardware is stored. `processor` defaults to this host's.

    A host may get a new kernel or more memory and keep its name.
    """
    described = {field: value for field, value in machine.items() if field not in ("os", "ram")}
    described["processor"] = hardware.processor() if processor is None else processor
    if unlike := hardware.unlike_stored(results_dir, described):
        raise UsageError(
            f"This hardware is unlike that of the results stored as {machine['machine']}: "
            f"{unlike}. --machine NAME, or MXBENCH_MACHINE, starts another series."
        )


def claim_machine(
    results_dir: Path, machine: Mapping[str, str], processor: str | None = None
) -> None:
    """Every writer calls this first: it refuses other hardware, and records this one."""
    processor = hardware.processor() if processor is None else processor
    require_same_hardware(results_dir, machine, processor)
    folder = results_dir / machine["machine"]
    if (folder / hardware.MACHINE_FILE).exists() and not (
        folder / hardware.PROCESSOR_FILE
    ).exists():
        notice(
            f"{machine['machine']} was stored with no record of its processor's generation. "
            f"From now on it stands for this one: {processor}."
        )
    save_machine(results_dir, {**machine, "processor": processor})


def save_machine(results_dir: Path, machine: Mapping[str, str]) -> None:
    """Checks nothing, so it is for those who have compared the hardware themselves."""
    folder, fields = results_dir / machine["machine"], dict(machine)
    if processor := fields.pop("processor", None):
        write_text(folder / hardware.PROCESSOR_FILE, f"{processor}\n")
    text = json.dumps(fields | {"version": Machine.api_version}, indent=4, sort_keys=True)
    write_text(folder / hardware.MACHINE_FILE, text)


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


def _hardware_name() -> str:
    """The same for all hosts that may share a series, as the runners of a hosted CI do."""
    described = _hardware()
    return _name_for(described, json.dumps([described, hardware.processor()]))


def _name_for(described: dict[str, str], identity: str = "") -> str:
    """Such as `amd-epyc-2cpu-3fa2`. The suffix keeps look-alike machines' series apart."""
    model = re.sub(r"\((r|tm)\)|@.*|\b(cpu|processor|\d+-core)\b", "", described["cpu"].lower())
    identity_file = Path("/etc/machine-id")
    identity = identity or (identity_file.read_text().strip() if identity_file.is_file() else "")
    suffix = hashlib.sha256(f"mxbench {identity or platform.node()}".encode()).hexdigest()[:4]
    return "-".join([*re.findall(r"[a-z0-9]+", model), f"{described['num_cpu']}cpu", suffix])

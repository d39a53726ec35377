"""What is held against what: builds, numbers of threads, another setting and a second model."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..engine.setting_checks import Variables, named_variables
from ..engine.target import Target
from ..errors import UsageError
from ..options import Setup
from ..suite.core.worker import cgroups, topology
from ..workspace import Workspace
from .request import ModelRequest

MOST_SIDES = 32
# A number, "all" for one on each core, "sweep" for 1, 2, 4 and so on up to that, or several.
Threads = int | str | Sequence[int | str]


class Side(NamedTuple):
    target: Target
    request: ModelRequest


@dataclass(frozen=True)
class Variants:
    """Each build runs on each number of threads: as it is, and with all that is `new`."""

    threads: Threads = 1
    new_env: Variables = None
    new_model: str | None = None
    new_params: Path | None = None


def sides(
    workspace: Workspace, refs: Sequence[str], request: ModelRequest, setup: Setup, asked: Variants
) -> list[Side]:
    """Their labels name whatever sets them apart."""
    counts, new_env = thread_counts(asked.threads), named_variables(asked.new_env)
    forms = [(request, setup, [""])]
    if new_env or asked.new_model or asked.new_params:
        other = request.with_model(asked.new_model, asked.new_params)
        words = [Path(path).name for path in (asked.new_model, asked.new_params) if path]
        words += [f"{name}={value}" for name, value in new_env.items()]
        forms.append((other, replace(setup, env=named_variables(setup.env) | new_env), words))
    if not 0 < len(refs) * len(counts) * len(forms) <= MOST_SIDES:
        raise UsageError(f"Name from 1 to {MOST_SIDES} builds, counting each of their settings")
    workspace.check_refs(refs)
    found = []
    for ref, count, (model, own, words) in itertools.product(refs, counts, forms):
        target = replace(own, threads=count).factory(workspace).for_ref(ref)
        threads = f"{count} thread{'s' * (count > 1)}" if len(counts) > 1 else ""
        apart = ", ".join(filter(None, [threads, *words]))
        found.append(Side(replace(target, label=target.label + f" ({apart})" * bool(apart)), model))
    return found


def thread_counts(asked: Threads) -> list[int]:
    most = len(topology.real_cores(sorted(os.sched_getaffinity(0))))
    most = min(most, cgroups.cores() or most)
    named = {"all": [most], "sweep": [*(2**power for power in range(most.bit_length())), most]}
    counts = []
    for word in str(asked).split(",") if isinstance(asked, int | str) else map(str, asked):
        if not (word := word.strip().lower()).isdecimal() and word not in named:
            raise UsageError(
                f"The threads are numbers, all or sweep, and {word!r} is none of these"
            )
        counts += named.get(word) or [int(word)]
    return list(dict.fromkeys(counts))

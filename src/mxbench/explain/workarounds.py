"""The variables of a switch that cures a slowdown, and what it costs in a model."""

from __future__ import annotations

import mmap
from collections.abc import Mapping, Sequence

from ..builds.build import Build
from ..cases.selection import all_workloads
from ..engine.generation import Evidence, Generation
from ..engine.sampler import read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.progress import Progress
from . import evidence
from .explanation import operator_parts
from .first_look import kernel_split, with_variables
from .readings import Pair, Switch

# An operator's workaround is tried on this model of the suite.
_REFERENCE_MODEL = "models.Models.time_resnet", "imperative"
_KEYS = Pair("plain", "switched")

# What a switch does to a model on a build, in words.
KnownCosts = dict[tuple[str, Switch, Workload], str]


def variables_for(build: Build, switch: Switch) -> dict[str, str]:
    """The names that this build reads. If its library is packed and shows none, all of them."""
    with (
        (build.folder / "mxnet" / "libmxnet.so").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as library,
    ):
        read = [name for name in switch.variables if library.find(name.encode()) >= 0]
    return {name: switch.variables[name] for name in read or switch.variables}


def costs(
    target: Target, switch: Switch, cured: Sequence[Workload], progress: Progress, known: KnownCosts
) -> dict[Workload, str]:
    """What the switch does to each cured model, and for other cases to the reference model.

    Only what is not `known` is measured, and is added to it.
    """
    build, reference = target.build.name, _reference_model(target)
    models = {w: m for w in cured if (m := w if isinstance(w, ModelWorkload) else reference)}
    pending = {model: 1 for model in models.values() if (build, switch, model) not in known}

    def read(generation: Generation, model: ModelWorkload) -> bool:
        def measure(loaded: Mapping[str, Worker]) -> None:
            if len(loaded) < len(_KEYS):
                return
            reading = read_workers(loaded)
            seconds = Pair(*map(reading.seconds, _KEYS))
            splits = (kernel_split(loaded[key], model, reading.seconds(key)) for key in _KEYS)
            parts = operator_parts([Pair(*(split["operators"] for split in splits))], seconds)
            known[build, switch, model] = evidence.cost_in_model(model, seconds, parts)

        pending.pop(model, None)
        generation.attempt(dict.fromkeys(_KEYS, model), Evidence(), measure)
        return False

    targets = {_KEYS.base: target, _KEYS.new: with_variables(target, switch.variables)}
    sweep(targets, lambda: dict(pending), read, progress, lanes=1)
    return {w: cost for w, model in models.items() if (cost := known.get((build, switch, model)))}


def _reference_model(target: Target) -> ModelWorkload | None:
    """A workspace's own suite may lack it."""
    models = (w for w in all_workloads(target.suite_dir) if isinstance(w, ModelWorkload))
    return next((w for w in models if (w.benchmark, w.mode) == _REFERENCE_MODEL), None)

"""The variables of a switch that cures a slowdown, and what it costs in a model."""

from __future__ import annotations

import mmap

from ..builds.build import Build
from ..cases.selection import all_workloads
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.formats import duration
from ..util.progress import Progress
from .explanation import operator_parts
from .probing import kernel_split, visit_once, with_variables
from .readings import Pair, Switch

# An operator's workaround is tried on this model of the suite.
_REFERENCE_MODEL = "models.Models.time_resnet", "imperative"
# An operator is named if a switch adds this share of the whole model to it.
_LEAST_COST, _MOST_NAMES = 0.05, 3
_UNKNOWN = "Its cost in a model was not measured."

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


def cost(
    target: Target, switch: Switch, cured: Workload, progress: Progress, known: KnownCosts
) -> str:
    """What the switch does to a cured model, or else to the reference model, unless `known`."""
    suite = (w for w in all_workloads(target.suite_dir) if isinstance(w, ModelWorkload))
    # A workspace's own suite may lack the reference model.
    reference = next((w for w in suite if (w.benchmark, w.mode) == _REFERENCE_MODEL), None)
    if not (model := cured if isinstance(cured, ModelWorkload) else reference):
        return _UNKNOWN
    key = target.build.name, switch, model

    def measure(model: Workload, workers: Pair[Worker], seconds: Pair[float]) -> None:
        shares = Pair(*(kernel_split(w, model, seconds.base)["operators"] for w in workers))
        dearer = [
            f"{part.name} from {duration(part.base_seconds or 0)} to {duration(part.new_seconds)}"
            for part in operator_parts([shares], seconds)
            if part.change > _LEAST_COST * seconds.base
        ]
        slows = f", and slows {', '.join(dearer[:_MOST_NAMES])}" if dearer else ""
        known[key] = (
            f"With it, {model.title} ({model.label}) takes {duration(seconds.new)} in place of "
            f"{duration(seconds.base)}{slows}."
        )

    if key not in known:
        targets = Pair(target, with_variables(target, switch.variables))
        visit_once(targets, [model], measure, progress, lanes=1)
    return known.setdefault(key, _UNKNOWN)

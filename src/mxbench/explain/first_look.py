"""Looks at what each build does in a call, in processes whose libraries are made verbose."""

from __future__ import annotations

from collections.abc import Sequence

from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from . import library_log
from .diagnosis import LEAST_PAGE_FAULTS
from .probing import KERNEL_SECONDS, calls_within, kernel_split, probe, visit_once, with_variables
from .readings import Inspection, Pair

_VERBOSE_SECONDS = 0.02
# The operating system's time is sampled a few hundred times a second.
_SYSTEM_TIME_SECONDS = 0.3


def inspect(
    targets: Pair[Target], workloads: Sequence[Workload], progress: Progress, lanes: int | None
) -> dict[Workload, Pair[Inspection]]:
    """A workload that does not run on both builds is left out."""
    looks = {}

    def look(workload: Workload, workers: Pair[Worker], seconds: Pair[float]) -> list[Worker]:
        warned = {
            w: library_log.dense_fallbacks(probe(w, "printed", calls=0)["text"]) for w in workers
        }
        sides = zip(workers, seconds, strict=True)
        looks[workload] = Pair(*(_inspection(w, workload, own, warned[w]) for w, own in sides))
        # MXNet gives each warning only once in a process, so the next case needs a new one.
        return [worker for worker in workers if warned[worker]]

    verbose = Pair(*(with_variables(target, library_log.VERBOSE) for target in targets))
    visit_once(verbose, workloads, look, progress, lanes)
    return looks


def _inspection(
    worker: Worker, workload: Workload, seconds: float, fallbacks: set[str]
) -> Inspection:
    log = probe(worker, "printed", calls=min(5, calls_within(_VERBOSE_SECONDS, seconds)))
    if leaked := worker.request("memory")[1]:
        worker.request("warm_up", leaks=True)
    usage = probe(worker, "page_faults", calls=min(9, 2 + calls_within(KERNEL_SECONDS, seconds)))
    if usage["faults"] >= LEAST_PAGE_FAULTS:
        calls = calls_within(_SYSTEM_TIME_SECONDS, seconds, leaked)
        usage = probe(worker, "page_faults", calls=calls)
    host_bytes = probe(worker, "host_bytes")
    kernels = kernel_split(worker, workload, seconds)["kernels"]
    return Inspection(
        kernels=tuple(kernels),
        primitives=library_log.primitives(log["text"], log["seconds"]),
        # The forward call that prepares a backward one may have fallen back too.
        dense_fallbacks=tuple(sorted(fallbacks.intersection(kernels))),
        host_bytes=host_bytes,
        leaked_bytes=leaked,
        page_faults=usage["faults"],
        system_share=usage["system_share"],
    )

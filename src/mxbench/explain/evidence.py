"""What the experiments on a case have shown, in sentences."""

from __future__ import annotations

from ..util.formats import duration, size
from . import diagnosis, shares
from .diagnosis import Diagnosis, Experiment
from .explanation import Cause
from .readings import Pair, Primitive, Readings

_MOST_NAMES = 3
_UNSPLIT = (
    "Kernel time could not be told from overhead: the machine was too busy, or MXNet's profiler "
    "does not see this call's kernels one at a time."
)


def causes(readings: Readings, found: Diagnosis) -> tuple[Cause, ...]:
    sentences = _sentences(readings)
    sentences |= {e.switch.cause: _switched(readings, e) for e in found.experiments if e.seconds}
    if "onednn" in sentences and "onednn_kernel" in sentences:
        sentences["onednn"] += " " + sentences["onednn_kernel"]
    if "leak" in found.causes and readings.confirmed and "page_faults" not in found.causes:
        sentences["leak"] += " The leak was not shown to account for the change in time."
    return tuple(Cause(cause, sentences[cause]) for cause in found.causes)


def observations(readings: Readings, found: Diagnosis) -> tuple[str, ...]:
    """What was measured, and is not already told as a cause."""
    told = set(found.causes)
    if "onednn" in told:
        told.add("onednn_kernel")
    # These two are one measurement.
    told |= {"overhead"} if "kernel" not in told and "overhead" not in told else {*diagnosis.PLACES}
    texts = tuple(text for cause, text in _sentences(readings).items() if cause not in told)
    is_unsplit = readings.confirmed and not found.causes and not shares.seconds_in_kernels(readings)
    return (*texts, _UNSPLIT) if is_unsplit else texts


def partial_causes(readings: Readings, found: Diagnosis) -> list[str]:
    """The switches that remove some of the step, though not most of it."""
    some = (e for e in found.experiments if e.seconds and e.removed.is_some)
    return [f"A part of the step goes. {_switched(readings, experiment)}" for experiment in some]


def factor(seconds: Pair[float]) -> str:
    """Such as "3.2 times slower"."""
    base, new = seconds
    if abs(new / base - 1) < 0.02:
        return "level"
    times, word = (new / base, "slower") if new > base else (base / new, "faster")
    return f"{times:.0f} times {word}" if times >= 9.995 else f"{times:.3g} times {word}"


def _switched(readings: Readings, experiment: Experiment) -> str:
    """It gives ratios, which a reader can check by the times. A share has several meanings."""
    assert experiment.seconds
    before, after = (pair.new / pair.base for pair in (readings.seconds, experiment.seconds))
    return (
        f"With {experiment.switch.title}, the ratio of {before:.3g} becomes {after:.3g}: "
        f"{_against(readings, experiment.seconds)}."
    )


def _against(readings: Readings, seconds: Pair[float]) -> str:
    base, new = readings.labels
    return f"{duration(seconds.new)} on {new} against {duration(seconds.base)} on {base}"


def _sentences(readings: Readings) -> dict[str, str]:
    """By cause, what can be said of it, whether or not that is enough to name it."""
    base, new = readings.inspections
    found = _split(readings)
    if base.leaked_bytes or new.leaked_bytes:
        amounts = [
            size(side.leaked_bytes) if side.leaked_bytes else "nothing" for side in (new, base)
        ]
        found["leak"] = _on_each(readings, "Each call leaks", *amounts)
    if max(base.page_faults, new.page_faults) >= diagnosis.LEAST_PAGE_FAULTS:
        counts = (f"{side.page_faults:,.0f} page faults" for side in (new, base))
        system = _against(readings, diagnosis.system_seconds(readings))
        found["page_faults"] = (
            f"{_on_each(readings, 'Each call makes', *counts)} The operating system takes {system}."
        )
    if base.dense_fallbacks or new.dense_fallbacks:
        names = (f"for {_listed(side.dense_fallbacks) or 'nothing'}" for side in (new, base))
        found["storage_fallback"] = _on_each(readings, "Sparse arrays are made dense", *names)
    if any(map(diagnosis.copies_to_host, readings.inspections)):
        copies = (size(side.host_bytes) for side in (new, base))
        found["host_fallback"] = _on_each(readings, "Each call copies to host NumPy", *copies)
    if base.primitives or new.primitives:
        chosen = (_primitives(side.primitives) for side in (new, base))
        found["onednn_kernel"] = _on_each(readings, "oneDNN runs", *chosen)
    return found


def _split(readings: Readings) -> dict[str, str]:
    inside = shares.seconds_in_kernels(readings)
    if not inside:
        return {}
    outside = Pair(readings.seconds.base - inside.base, readings.seconds.new - inside.new)
    base, new = (_listed(side.kernels) or "none" for side in readings.inspections)
    few = all(len(side.kernels) <= _MOST_NAMES for side in readings.inspections)
    names = "" if not few else f" ({base})" if base == new else f" (now {new}; before {base})"
    kernels = f"Kernels{names} take {_against(readings, inside)}."
    overhead = f"Python, dispatch and the engine take {_against(readings, outside)}."
    if min(outside) <= 0:
        overhead = "The time in Python, dispatch and the engine could not be told from theirs."
        return dict.fromkeys(("kernel", "overhead"), f"{kernels} {overhead}")
    return {"kernel": f"{kernels} {overhead}", "overhead": f"{overhead} {kernels}"}


def _on_each(readings: Readings, opening: str, on_new: str, on_base: str) -> str:
    if on_new == on_base:
        return f"{opening} {on_new} on both builds."
    return f"{opening} {on_new} on {readings.labels.new}, and {on_base} on {readings.labels.base}."


def _primitives(primitives: tuple[Primitive, ...]) -> str:
    names = [
        f"{item.kind} as {item.implementation}"
        + (" (its unoptimised reference code)" if item.implementation.startswith("ref") else "")
        for item in primitives
    ]
    return _listed(tuple(names)) or "nothing"


def _listed(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more

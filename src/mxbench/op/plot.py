"""Draws a sweep of `mxbench op`. It needs matplotlib, which is the extra `plot`."""

from __future__ import annotations

import importlib.util
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UsageError
from ..util.files import replacing_output
from ..util.formats import duration, printable
from .report import curves, swept_value
from .timing import Timing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")
# An axis whose ends lie this far apart is logarithmic.
_LOG_SPAN = 20
_MOST_TICKS = 16
_MARKERS, _COLOURS = "os^Dv", 10


def check(path: Path, has_sweep: bool) -> None:
    """Called first, so that no measurement is made for a plot that can't be drawn."""
    if not has_sweep:
        raise UsageError("--plot draws a sweep: add one, such as --sweep inputs=64x64,512x512")
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"Can't draw {path}: its name must end in {', '.join(_SUFFIXES)}")
    if not importlib.util.find_spec("matplotlib"):
        raise UsageError("--plot needs matplotlib: install mxbench with its extra, mxbench[plot]")


def save(timings: Sequence[Timing], path: Path) -> None:
    import matplotlib

    # A dollar sign in a user's text starts no formula, and an SVG keeps its text searchable.
    style = matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"})
    with style, replacing_output(path) as scratch:
        figure(timings).savefig(scratch, format=path.suffix[1:], dpi=150, bbox_inches="tight")


def figure(timings: Sequence[Timing]) -> Figure:
    """Mean times over the last sweep. A point that did not run leaves a gap."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    *_, across = timings[0].swept
    places = _places(list(dict.fromkeys(timing.swept[across] for timing in timings)))
    lines = curves(timings)
    shared = [name for name in next(iter(lines)) if all(name in names for names in lines)]
    drawing = Figure(figsize=(8, 4.5))
    axes = drawing.subplots()
    for index, line in enumerate(lines.values()):
        seconds = [(line[v].seconds if v in line else None) or math.nan for v in places]
        axes.plot(
            list(places.values()), seconds, marker=_MARKERS[index // _COLOURS % len(_MARKERS)]
        )
    if len(lines) > 1:
        labels = [_caption([name for name in names if name not in shared]) for names in lines]
        axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if _is_wide(list(places.values())):
        axes.set_xscale("log")
        axes.set_xticks([], minor=True)
    if _is_wide([timing.seconds for timing in timings if timing.seconds]):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.set_yticks([], minor=True)
    else:
        axes.set_ylim(bottom=0)
    ticks = list(places)[:: math.ceil(len(places) / _MOST_TICKS)]
    axes.set_xticks([places[text] for text in ticks], map(printable, ticks), rotation=30)
    axes.yaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.set(title=_caption(shared), xlabel=across, ylabel="mean time of a call")
    axes.grid(alpha=0.3)
    return drawing


def _places(texts: Sequence[str]) -> dict[str, float]:
    """Numbers stand at their values, and anything else in the order given."""
    values = {text: swept_value(text) for text in texts}
    if any(isinstance(value, str) for value in values.values()):
        return {text: index for index, text in enumerate(texts)}
    return dict(sorted(values.items(), key=lambda item: item[1]))


def _is_wide(values: Sequence[float]) -> bool:
    return bool(values) and min(values) > 0 and max(values) >= _LOG_SPAN * min(values)


def _caption(names: Sequence[tuple[str, str]]) -> str:
    plain = ("operator", "case", "pass", "build")
    return printable(", ".join(text if name in plain else f"{name}={text}" for name, text in names))

"""Runs of the judge on seeded noise: each case gets generations for as long as it wants them."""

import math
import random
from statistics import fmean
from typing import NamedTuple

from mxbench.stats.judge import judge

# The log of one process's time, for noise that gives a ratio about this spread.
NOISES = {
    "normal": lambda rng, spread: rng.gauss(0, spread / math.sqrt(2)),
    "skewed": lambda rng, spread: rng.expovariate(math.sqrt(2) / spread),
    "two speeds": lambda rng, spread: rng.gauss(0, spread / math.sqrt(2)) + rng.choice((0, 1.6)),
}


class Group(NamedTuple):
    noise: str
    spread: float
    ratio: float


class Outcome(NamedTuple):
    """Shares of a group's cases, and the generations that each took on average."""

    covered: float
    slower: float
    faster: float
    same: float
    generations: float


def settle(draws, threshold=0.05):
    """`draws` has a function for each case that gives its next log ratio."""
    values, found = {key: [] for key in draws}, {}
    pending = dict.fromkeys(draws, 1)
    while pending:
        for key, count in pending.items():
            values[key] += [draws[key]() for _ in range(min(count, 2))]
        found = judge(values, threshold)
        pending = {key: own.wanted for key, own in found.items() if own.wanted}
    return found, values


def simulate(sizes, rng: random.Random, threshold=0.05):
    """One comparison. `sizes` gives the number of cases in each `Group`."""

    def drawing(group):
        process = NOISES[group.noise]
        shift = math.log(group.ratio)
        return lambda: shift + process(rng, group.spread) - process(rng, group.spread)

    draws = {(group, n): drawing(group) for group, size in sizes.items() for n in range(size)}
    found, values = settle(draws, threshold)

    def outcome(group):
        own = [found[group, n] for n in range(sizes[group])]
        return Outcome(
            fmean(one.low <= math.log(group.ratio) <= one.high for one in own),
            *(fmean(one.verdict == v for one in own) for v in ("slower", "faster", "same")),
            fmean(len(values[group, n]) for n in range(sizes[group])),
        )

    return {group: outcome(group) for group in sizes}

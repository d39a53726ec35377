"""A run of the judge on normal noise, in which a few cases are noisier than the rest."""

import math
import random
from statistics import fmean
from typing import NamedTuple

from mxbench.stats.verdicts import Judge, Trial


class Outcome(NamedTuple):
    """Shares of a group's cases, and the generations that each took on average."""

    covered: float
    slower: float
    same: float
    generations: float


def simulate(typical, cases, seed):
    """The outcome for each multiple of the typical noise and each true ratio."""
    rng = random.Random(seed)
    groups = {
        (times, ratio): [Trial() for _ in range(cases * (12 if (times, ratio) == (1, 1) else 1))]
        for times in (1, 3, 5)
        for ratio in (1, 1.03, 1.1)
    }
    judge = Judge([trial for trials in groups.values() for trial in trials])
    while pending := [(t, *key) for key, group in groups.items() for t in group if not t.verdict]:
        for trial, times, ratio in pending:
            trial.log_ratios.append(rng.gauss(math.log(ratio), times * typical))
        judge.review()

    def outcome(trials, ratio):
        intervals = (judge.estimate(trial).interval() for trial in trials)
        return Outcome(
            fmean(low <= math.log(ratio) <= high for low, high in intervals),
            fmean(trial.verdict == "slower" for trial in trials),
            fmean(trial.verdict == "same" for trial in trials),
            fmean(len(trial.log_ratios) for trial in trials),
        )

    return {key: outcome(trials, key[1]) for key, trials in groups.items()}

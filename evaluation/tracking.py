"""Whether `mxbench track` reports each planted change once, with the right commit and state.

history: 40 commits of real builds arrive over ten nights, with a step, creep of 1% a commit, a
revert, a merge, two broken commits and a new failure. kills: the same, but each night's call is
first killed at random moments. cpus: the same, on three machines in turn. flat: twenty nights that
change no speed, on two branches. Run it from a clone: `python -m evaluation.tracking PART`.
"""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.faults import stored_values
from tests.support.nights import FAILS, Nights, told

OPERATORS = ("sort", "exp", "tanh", "sin", "cos", "arctan")
CREEP = range(8, 20)
BROKEN = (13, 31)


def ten_nights(nights: Nights) -> Iterator[list[tuple]]:
    """Makes each night's commits, and gives what must be reported then, but for the creep."""
    due: list[tuple] = []
    for number in range(1, 40):
        if number == 5:
            step = ("nd.sort", "slower step", nights.commit(sort=1.5))
            due.append((*step, "open", None))
        elif number == 22:
            due.append((*step, "fixed", nights.commit(sort=1)))
        elif number == 26:
            due.append(("nd.tanh", "slower step", nights.merge(tanh=1.3), "open", None))
        elif number == 34:
            due.append(("nd.sin", "failure", nights.commit(sin=FAILS), "open", None))
        else:
            crept = nights.factors["exp"] * 1.01 ** (number in CREEP)
            nights.commit(broken=number in BROKEN, exp=crept)
        if number % 4 == 3:
            yield due
            due = []


def history(folder: Path, part: str, moments: random.Random) -> list[str]:
    nights, faults, creeps, kills = Nights(folder, OPERATORS), [], [], 0
    for night, due in enumerate(ten_nights(nights), 1):
        began, built, news = time.monotonic(), len(nights.repository.builds), []
        nights.user.variables["MXBENCH_MACHINE"] = f"cpu-{night % 3 * (part == 'cpus')}"
        for _ in range(3 if part == "kills" else 0):
            earlier = stored_values(nights.folder)
            if (report := nights.track(kill_after=moments.uniform(0.5, 8))) is not None:
                news += report
                break
            kills += 1
            if not earlier.items() <= stored_values(nights.folder).items():
                faults.append(f"night {night}: a kill lost a value")
        news += nights.track()
        built = len(nights.repository.builds) - built
        print(f"Night {night}: {time.monotonic() - began:.0f} s, {built} built, {told(news)}")
        creeps += [one for one in news if one["kind"] == "creep"]
        if told(one for one in news if one["kind"] != "creep") != due:
            faults.append(f"night {night}: {due} was due")
    listed = nights.user.results("incidents")
    if told(creeps) != [("nd.exp", "slower creep", None, "open", None)]:
        return [*faults, f"creep was reported as {told(creeps)}"]
    line = nights.repository.git("rev-list", "--first-parent", "--reverse", "master").split()
    at_last = [one for one in listed if one["id"] == creeps[0]["id"]]
    for when, one in zip(("first", "last"), (*creeps, *at_last), strict=False):
        before, after = map(line.index, one["commits"])
        print(f"Creep at {when}: {one['ratio']:.3f} in commits {before + 1} to {after}")
    print(f"It was planted in {CREEP[0]} to {CREEP[-1]}. {kills} kills. Listed: {told(listed)}")
    return faults + ["the creep lost its address"] * (not at_last)


def flat(folder: Path, count: int) -> list[str]:
    nights, faults, began = Nights(folder, OPERATORS, ("master", "v1.x")), [], time.monotonic()
    for night in range(1, count + 1):
        built, tips = len(nights.repository.builds), set()
        for branch in ("v1.x", "master"):
            nights.repository.git("switch", branch)
            tips.add([nights.commit(subject=branch) for _ in range(2)][-1])
        if news := nights.track():
            faults.append(f"night {night}: reported {told(news)}")
        if sorted(nights.repository.builds[built:]) != sorted(tips):
            faults.append(f"night {night}: built more than the tips")
        print(f"Night {night}: {len(faults)} faults so far")
    ended = time.monotonic()
    nights.track()
    print(f"{count} flat nights: {(ended - began) / count:.1f} s each")
    print(f"With nothing new: {time.monotonic() - ended:.1f} s")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("history", "kills", "cpus", "flat"))
    parser.add_argument("--nights", type=int, default=20, help="of the part `flat`")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "flat":
            faults = flat(Path(scratch), options.nights)
        else:
            faults = history(Path(scratch), options.part, random.Random(options.seed))
    print("\n".join(faults) or "No fault.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()

"""Checks the incidents of the current workspace: their number, their purity and their commands.

    python -m evaluation.incident_quality LABELS [--machine NAME] [--reproduce]

LABELS is the list that `evaluation/labelled_steps.py` describes. Run `mxbench incidents --explain`
first. Only --reproduce measures, and it needs the idle machine that recorded the results.
"""

import argparse
import itertools
import json
import sys
from pathlib import Path

from evaluation.reproduce_site import reproduces
from mxbench.incidents.listing import IncidentList
from mxbench.incidents.wording import true_causes
from mxbench.workspace import Workspace

LEAST, MOST_INCIDENTS, LARGEST = 0.5, 100, 20


def are_few(slower):
    steps = sum(len(one.cases) for one in slower)
    print(f"{steps} regressions of 1.5 times or more form {len(slower)} incidents.")
    return 0 < len(slower) <= MOST_INCIDENTS


def follow_the_labels(incidents, labels):
    """Labelled steps are in one incident only if they share a commit, and then always."""
    homes = {
        (*case.key, one.last_unchanged, one.first_changed): one
        for one in incidents
        for case in one.cases
    }
    placed = []
    for step in labels:
        one = homes.get((step["benchmark"], step["case"], step["base"], step["new"]))
        if one:
            placed.append((step, one))
            ranked = [suspect["commit"] for suspect in one.suspects]
            rank = next((n for n, commit in enumerate(ranked, 1) if commit in step["commits"]), "-")
        where = f"{one.id}, true commit at rank {rank}" if one else "no such step is stored"
        print(f"  {step['benchmark']}({step['case']}): {where}")
    mixed = parted = 0
    for (first, its), (second, other) in itertools.combinations(placed, 2):
        alike = its.commits == other.commits and its.direction == other.direction
        shared = bool(set(first["commits"]) & set(second["commits"]))
        if alike and shared != (its.id == other.id):
            mixed, parted = mixed + (not shared), parted + shared
            print(
                f"  {'PARTED' if shared else 'MIXED'}: {first['benchmark']}, {second['benchmark']}"
            )
    print(
        f"{len(placed)} of {len(labels)} labelled steps are stored. {mixed} pairs of different "
        f"commits share an incident, and {parted} pairs of one commit do not."
    )
    return bool(placed) and not mixed and not parted


def are_explained(largest):
    for one in largest:
        causes = ", ".join(true_causes(one)) or "no cause found"
        told = {None: "NOT EXPLAINED", False: "DID NOT SHOW AGAIN", True: causes}[one.reproduced]
        print(f"  {one.id}: {one.left:.3g}x left, {len(one.suspects)} suspects, {told}")
    whole = sum(bool(one.reproduced and (one.suspects or one.commit)) for one in largest)
    with_cause = sum(bool(true_causes(one)) for one in largest)
    print(
        f"Of the {len(largest)} largest still present, {whole} have suspects and were explained; "
        f"{with_cause} have a cause."
    )
    return whole == len(largest)


def are_reproduced(largest):
    rows = [
        {"name": one.id, "shown": f"{one.lead.ratio:.3g}", "command": one.commands.get("compare")}
        for one in largest
    ]
    count = sum(map(reproduces, rows))
    print(f"The commands of {count} of the {len(rows)} largest reproduce them.")
    return count == len(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the labelled steps, as JSON")
    parser.add_argument("--machine")
    parser.add_argument("--reproduce", action="store_true")
    arguments = parser.parse_args()
    listed = IncidentList(Workspace.open(Path.cwd()), arguments.machine, None)
    print(f"Results of {listed.series.name}.")
    slower = [one for one in listed.read(LEAST, False) if one.direction == "slower"]
    largest = sorted((one for one in slower if one.present), key=lambda one: -one.left)[:LARGEST]
    labels = json.loads(arguments.labels.read_text(encoding="utf-8"))
    passed = [
        are_few(slower),
        follow_the_labels(listed.read(0, False), labels),
        are_explained(largest),
        not arguments.reproduce or are_reproduced(largest),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

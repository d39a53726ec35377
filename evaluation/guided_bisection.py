"""Replays the bisection of each labelled step, with the label in place of builds and timing."""

import math
import statistics

from evaluation.labelled_steps import parser, read_steps, title
from mxbench.bisect.guide import SuspectGuide
from mxbench.bisect.on_commits import on_commits
from mxbench.bisect.route import Route
from mxbench.bisect.search import Reading, Search, search_together
from mxbench.options import Building
from mxbench.suspects.real_commits import real_range


def builds_needed(route, culprit, change, guide=None):
    """The number of builds, the ends included, that name the step before position `culprit`."""
    built = set()

    def measure(question, cases):
        built.update((question.low, question.high))
        if question.low < culprit <= question.high:
            return [Reading(change, 0.01, "changed")]
        return [Reading(0.0, 0.01, "same")]

    search = Search(route.last, 0.05, route.forks, guide=guide)
    (found,) = search_together({"case": search}, measure)["case"]
    assert (found.kind, found.low, found.high) == ("step", culprit - 1, culprit)
    return len(built)


def main():
    arguments = parser(__doc__).parse_args()
    workspace, steps = read_steps(arguments.labels)
    # As with `bisect --build-command`, so that no stored result tells what else moved.
    compiling = on_commits(workspace, Building("false", str(arguments.repo)))
    source = compiling.source
    guided, plain = [], []
    for step, workload in steps:
        real = real_range(workspace, step["base"], step["new"], arguments.repo, fetch=False)
        route = Route.between(source, *real.commits)
        positions = route.positions(route.commits, real.history.parents(*real.commits))
        # Where it takes several commits together, the step shows with the last of them.
        culprit = max(positions[commit] for commit in step["commits"])
        guide = SuspectGuide(compiling, route)
        guide.consider(workload, step["ratio"])
        change = math.log(step["ratio"])
        guided.append(builds_needed(route, culprit, change, guide))
        plain.append(builds_needed(route, culprit, change))
        print(f"{guided[-1]:2} builds, {plain[-1]} by halving  {title(step, workload)}", flush=True)
    print(f"Mean: {statistics.mean(guided):.2f} builds, {statistics.mean(plain):.2f} by halving.")
    print(f"At worst {max(g - p for g, p in zip(guided, plain, strict=True)):+} against halving.")


if __name__ == "__main__":
    main()

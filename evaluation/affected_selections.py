"""Whether `--affected` selects each labelled step for its true commits, and how much else."""

import statistics

from evaluation.labelled_steps import parser, read_steps, title
from mxbench.cases.selection import all_workloads, select
from mxbench.suspects.affected import affected


def main():
    arguments = parser(__doc__).parse_args()
    workspace, steps = read_steps(arguments.labels)
    suite = select(all_workloads(workspace.suite_dir), (), "default")
    selections, hits = {}, []
    for step, workload in steps:
        for commit in step["commits"]:
            if commit not in selections:
                revisions = f"{commit}~1..{commit}"
                selections[commit] = affected(workspace, suite, revisions, arguments.repo)
            hits.append(workload in selections[commit])
            share = len(selections[commit]) / len(suite)
            verdict = "selected" if hits[-1] else "MISSED  "
            print(f"{verdict}  {share:6.1%}  {commit[:10]}  {title(step, workload)}", flush=True)
    median = statistics.median(map(len, selections.values())) / len(suite)
    print(f"Selected the step's case for {sum(hits)} of {len(hits)} pairs of step and commit.")
    print(f"The median selection of {len(selections)} commits is {median:.1%} of the suite.")


if __name__ == "__main__":
    main()

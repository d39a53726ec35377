"""Where `mxbench suspects` ranks the true commit of each labelled step, and how long it takes.

Run it in a workspace to let it read the stored results, and outside of one to do without them.
"""

import json
import re
import subprocess
import sys
import time

from evaluation.labelled_steps import parser, read_steps, title


def query(step, workload, repo):
    command = [sys.executable, "-m", "mxbench", "suspects", step["base"], step["new"]]
    options = ["-b", re.escape(workload.name), "--repo", repo, "--top", "999", "--format", "json"]
    start = time.perf_counter()
    output = subprocess.run([*command, *options], stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    (row,) = (row for row in json.loads(output)["results"] if row["case"] == workload.label)
    return [suspect["commit"] for suspect in row["suspects"]], seconds


def main():
    arguments = parser(__doc__).parse_args()
    _, steps = read_steps(arguments.labels)
    ranks, times, first_times = [], [], {}
    for step, workload in steps:
        if (ends := (step["base"], step["new"])) not in first_times:
            first_times[ends] = query(step, workload, arguments.repo)[1]
        commits, seconds = query(step, workload, arguments.repo)
        rank = next((at for at, commit in enumerate(commits, 1) if commit in step["commits"]), None)
        ranks.append(rank or float("inf"))
        times.append(seconds)
        print(f"{rank or '-':>3}  {seconds:4.1f} s  {title(step, workload)}", flush=True)
    first, top_five = (sum(rank <= most for rank in ranks) for most in (1, 5))
    print(f"First for {first} of {len(ranks)}, in the top five for {top_five}.")
    print(f"The slowest query took {max(times):.1f} s once indexed.")
    print(f"The slowest first query of a range took {max(first_times.values()):.1f} s.")


if __name__ == "__main__":
    main()

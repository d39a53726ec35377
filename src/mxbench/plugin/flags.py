"""asv's flags that can't keep their meaning here. Each is refused, with the reason."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from asv.commands import make_argparser

from ..errors import UsageError

_OTHER_KINDS = "It still applies if -b selects only kinds that asv runs itself, such as `track_`."
# The rest say how asv is to take its samples.
_KEPT_ATTRIBUTES = {"timeout", "cpu_affinity"}


def clear_defaults(command: str, args: Namespace) -> None:
    """Makes None of `--factor` and `--interleave-rounds`, where the user gave neither form."""
    parser, subparsers = make_argparser()
    unset = dict.fromkeys({"factor", "interleave_rounds"} & vars(args).keys())
    subparsers.choices[command.lower()].set_defaults(**unset)
    given = parser.parse_args()
    vars(args).update({name: getattr(given, name) for name in unset})
    factor = vars(args).get("factor")
    if factor is not None and not 1 < factor < math.inf:
        _refuse(f"--factor {factor:g}", "it must be above 1, as 1.1 is for a change of 10%.")


def check_for_builds(args: Namespace, config: Mapping[str, Any]) -> None:
    """For every command that measures the workspace's builds."""
    given = vars(args).get
    if given("parallel", 1) != 1:
        _refuse("--parallel", "builds are made one at a time. Give the build command its jobs.")
    if given("set_commit_hash"):
        _refuse("--set-commit-hash", "it would store one build's values as those of another.")
    if given("no_pull") and config.get("mxbench", {}).get("source") == "commits":
        _refuse("--no-pull", "the repository is always fetched. Name the commits to measure.")


def check_for_turns(args: Namespace) -> None:
    """For a command whose builds take turns on some case."""
    given = vars(args).get
    reasons = {
        f"-a {name}": "mxbench chooses a timing's samples, and keeps its version."
        for name in (given("attribute") or {}).keys() - _KEPT_ATTRIBUTES
    }
    if given("append_samples"):
        reasons["--append-samples"] = "samples pair only with those of builds that took turns."
    if given("durations"):
        reasons["--durations"] = "builds and cases take turns, so none has a duration of its own."
    if given("launch_method") == "forkserver":
        reasons["--launch-method forkserver"] = "forks of one process share its bias in timing."
    if given("interleave_rounds") is False:
        reasons["--no-interleave-rounds"] = "builds always take turns on a timing."
    for flag, reason in reasons.items():
        _refuse(flag, f"{reason} {_OTHER_KINDS}")


def check_rounds(benchmarks: Mapping[str, Any], args: Namespace) -> None:
    """For the benchmarks that asv runs itself."""
    for name, benchmark in benchmarks.items():
        if args.interleave_rounds and (benchmark | (args.attribute or {})).get("rounds", 1) > 1:
            _refuse("--interleave-rounds", f"{name} runs on one build after the other.")


def _refuse(flag: str, reason: str) -> None:
    raise UsageError(f"{flag} is refused: {reason}")

"""A flag of asv's that can't keep its meaning is refused, and no other is."""

import pytest
from asv.commands import make_argparser

from mxbench.errors import UsageError
from mxbench.plugin import flags

COMMITS = {"mxbench": {"source": "commits"}}


def check(monkeypatch, command, takes_turns=True):
    monkeypatch.setattr("sys.argv", ["asv", *command.split()])
    args = make_argparser()[0].parse_args()
    flags.clear_defaults(command.split()[0], args)
    flags.check_for_builds(args, COMMITS)
    if takes_turns:
        flags.check_for_turns(args)
    return args


@pytest.mark.parametrize(
    "flag",
    [
        *("--append-samples", "--durations", "-a repeat=3", "-a version=2"),
        *("--launch-method forkserver", "--no-interleave-rounds"),
    ],
)
def test_these_hold_only_for_asvs_own_runner(monkeypatch, flag):
    check(monkeypatch, f"run {flag}", takes_turns=False)
    with pytest.raises(UsageError, match=f"^{flag.partition('=')[0]} is refused: "):
        check(monkeypatch, f"run {flag}")


@pytest.mark.parametrize(
    "command",
    ["run -j 2", "run --set-commit-hash a", "run --no-pull", "find a b -j", "continuous a -f 1"],
)
def test_these_never_hold(monkeypatch, command):
    with pytest.raises(UsageError, match="is refused: "):
        check(monkeypatch, command, takes_turns=False)


def test_a_factor_counts_only_if_it_was_given(monkeypatch):
    usual = "continuous a b -e -a timeout=9 --cpu-affinity 0 --interleave-rounds"
    assert check(monkeypatch, usual).factor is None
    assert check(monkeypatch, f"{usual} -f 1.1").factor == 1.1

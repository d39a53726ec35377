"""Runs the commands and examples that the docs show, and holds the docs to the code."""

import json
import re
import shutil
import sys

import pytest
from asv.commands import make_argparser

from tests.support import command_page
from tests.support.fork import Fork
from tests.support.planted import BENCHMARK, MODULE
from tests.support.small_mxnet import SORT, SmallMxnet
from tests.support.user import ROOT, User, new_user

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# As they are shown, these would take minutes, or need a clone of MXNet.
NARROWED = {
    r"^mxbench run 1.9.1$": r"\g<0> --tier quick",
    r"--tier quick|-b Rounding": "--tier quick -b nd_tile",
    r"broadcast_axis\\\(": r"\g<0>.1x128x1",
    r"nd_sort\\\((?=')": r"\g<0>.16384",
    r"^mxbench op (?!.*--runs)": r"\g<0>--runs 1 ",
    r"resnet18_v1": "net.py:build",
    r" --mode hybrid": "",
    r"master~3": "master~1",
    r"^mxbench (compare|model|explain|bisect) ": r"\g<0>--threshold 100 ",
    r"v1.x master -b": "2.0.0a0 2.0.0b1 -b",
    r"suspects .* ~/mxnet": "suspects master~1 master -b nd_sort --repo fork",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def examples(page):
    """Each command that the page shows, with the output that it shows for it."""
    found, text = [], (ROOT / "docs" / page).read_text()
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", text, re.S):
        parts = block.splitlines() if language == "sh" else re.split(r"(?m)^\$ ", block)[1:]
        found += [part.partition("\n")[::2] for part in parts]
    found += [(command, "") for command in re.findall(r"\| `(mxbench [^`]*)` \|", text)]
    return [(re.sub(r" +#.*", "", command), shown) for command, shown in found]


def run(user, example, status=0):
    """The tables that a page shows must have the columns that the command prints."""
    command, shown = example
    for pattern, replacement in NARROWED.items():
        command = re.sub(pattern, replacement, command)
    done = user.run("bash", "-c", command, status=status)
    printed = done.stdout + done.stderr
    assert "Traceback" not in printed
    for heading in re.findall(r"(?m)^(?=.*  )(?:[a-z ]|95%|p9\d)+$", shown):
        assert heading.split() in [line.split() for line in printed.splitlines()], printed
    return printed


@pytest.fixture
def with_model(user):
    user.write("net.py", blocks("models.md", "python")[0])
    return user


@pytest.fixture(scope="module")
def with_history(tmp_path_factory):
    user = new_user(tmp_path_factory.mktemp("history"))
    machine = "results/amd-epyc-zen5-2cpu"
    shutil.copytree(ROOT / machine, user.folder / machine)
    shutil.copy(ROOT / "results" / "benchmarks.json", user.folder / "results")
    return user


def test_first_steps_then_opperf_and_python(user):
    compared, timed, _, stored, _ = (run(user, example) for example in examples("first-steps.md"))
    assert "0 slower, 1 faster" in compared
    assert "nd.argmax" in timed and "1.9.1" in stored
    assert (user.folder / "html" / "index.html").exists()

    *printing, export = examples("opperf.md")
    for example in printing:
        printed = run(user, example)
        assert "1.9.1" in printed and not re.search(r"(?m)^nd\..*failed", printed)
    run(user, export)
    assert "tile" in json.loads((user.folder / "opperf.json").read_text())

    (program,) = blocks("scripts.md", "python")
    timing, *records = user.run(sys.executable, "-c", program).stdout.splitlines()
    assert re.fullmatch(r"1\.9\.1 0\.\d+ \d+", timing)
    assert records and "None" not in "".join(records)


def test_choosing_a_release(with_model):
    (example,) = examples("choose-a-release.md")
    assert "Fastest, forward" in run(with_model, example)


def test_following_a_repository_and_checking_a_change(user, with_history):
    init, (enter, _), baseline, nightly, backports = examples("follow-a-repository.md")
    fork = SmallMxnet(user.folder / "fork")
    user.variables["BUILD"] = fork.build_command
    run(user, init)
    inside = User(user.folder / enter.removeprefix("cd "))
    run(inside, baseline)
    culprit = fork.commit(factor=4)
    assert culprit[:10] in run(inside, nightly, status=1)
    (gate,) = examples("check-a-pull-request.md")
    assert "Gate failed: 1 case got worse" in run(inside, gate, status=1)
    assert "2.0.0b1-faster-reduction" in run(with_history, backports)


def test_finding_a_commit_and_its_cause(with_model, with_history):
    (incidents, shown), bisect, suspects, explain = examples("find-a-cause.md")
    listed = run(with_history, (f"{incidents} --all", shown)).split()
    text = "".join(page.read_text() for page in PAGES)
    cited = set(re.findall(r"\d\.\d[\w.]*-(?:slower|faster)-[\w.-]*\w", text))
    assert cited and cited <= set(listed)
    assert "Changed at 2.0.0b1 on master, after 2.0.0a0" in run(with_model, bisect)
    culprit = SmallMxnet(with_model.folder / "fork").edit(SORT, "quick(", "bubble(")
    assert culprit[:10] in run(with_model, suspects)
    assert "2.0.0b1" in run(with_model, explain)


def test_proving_a_commit_and_measuring_the_real_tip(tmp_path):
    fork = Fork(tmp_path, [1, 9, 1], {0: 1, 1: 9})
    fork.user.variables["BUILD"] = fork.command
    own = {
        r"1\.5\.0-\S+": fork.regression["id"],
        "~/mxnet": str(fork.origin.folder),
        "3f8f3be998 v1.x 09659ee770 master": f"{fork.commits[1]} master -b {BENCHMARK}",
        "v1.x": fork.commits[1],
    }

    def as_its_own(command, shown):
        for pattern, replacement in own.items():
            command = re.sub(pattern, replacement, command)
        return command, shown

    prove, _, compare, measure = (as_its_own(*one) for one in examples("prove-a-commit.md"))
    assert f"Commit, by measurement: {fork.commits[1]}" in run(fork.user, prove)
    (fork.user.folder / "tips" / "benchmarks").mkdir(parents=True)
    tips = User(fork.user.folder / "tips")
    config = json.loads((ROOT / "tips" / "asv.conf.json").read_text())
    config["mxbench"]["url"], config["branches"] = str(fork.origin.folder), ["master"]
    tips.write("asv.conf.json", config)
    tips.write("benchmarks/planted.py", MODULE)
    script = tips.write("build.sh", f"#!/bin/sh\n{fork.command}\n")
    script.chmod(0o755)
    tips.variables = fork.user.variables | {"BUILD": str(script)}
    run(tips, measure)
    del tips.variables["BUILD"]
    assert re.search(rf"\| - .*{BENCHMARK}", run(tips, compare))
    (today,) = (on for on in fork.regression["today"] if on["branch"] == "master")
    assert today["tip"] == {"commit": fork.commits[2], "state": "gone", "cases": 0, "of": 1}
    assert "gone at the real tip" in fork.user.mxbench("incidents").stdout


def test_adding_an_operator(user):
    user.write("benchmarks/mine.py", blocks("add-a-benchmark.md", "python")[0])
    checked, timed = (run(user, example) for example in examples("add-a-benchmark.md"))
    assert "4 ok, 0 failed" in checked
    assert "8x128x12x64 axes=(0,2,1,3)" in timed


def test_merging_a_shard(user):
    measure, merge = examples("machines.md")
    run(new_user(user.folder / "shards"), measure)
    run(user, merge)
    assert list((user.folder / "results" / "ci").glob("*.notes"))


def test_no_other_page_shows_a_command():
    """The evaluations that take the figures have their own tests."""
    tested = re.findall(r'examples\("(.*?)"\)', (ROOT / __file__).read_text())
    assert {page.name for page in PAGES[1:] if examples(page.name)} <= {*tested, "figures.md"}
    commands = {command for page in tested for command, _ in examples(page)}
    for command, _ in examples("../README.md"):
        assert command in commands or command.startswith(("scripts/", "source ", "python -m eval"))


def test_the_list_of_options_is_that_of_the_help():
    """If this fails, run `python -m tests.support.command_page`."""
    assert command_page.PAGE.read_text() == command_page.page()


def test_each_flag_that_a_page_names_exists():
    known = command_page.page() + "".join(
        parser.format_help() for parser in make_argparser()[1].choices.values()
    )
    text = "".join(page.read_text() for page in PAGES if page.name != "figures.md")
    flag, of_opperf = r"(?<![\w-])--[a-z][\w-]+", {"--int64-tensor"}
    assert set(re.findall(flag, text)) - set(re.findall(flag, known)) == of_opperf


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    links = [
        (page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 10
    assert [path for path, _ in links if not path.exists()] == []
    assert [(path, name) for path, name in links if name and name not in anchors(path)] == []

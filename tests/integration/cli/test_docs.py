"""Runs the examples in the docs."""

import re
import shlex
import sys

import pytest

from tests.support.user import ROOT, new_user


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def commands(page):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(r"^mxbench .*", "".join(blocks(page, "sh")), re.M) + re.findall(
        r"\| `(mxbench [^`]*)` \|", text
    )


def test_adding_an_operator(user):
    user.write("benchmarks/mine.py", blocks("suite.md", "python")[0])
    check, measure = (user.run(*shlex.split(line)) for line in commands("suite.md")[:2])
    assert "8 ok" in check.stderr
    assert "8x128x12x64 axes=(0,2,1,3)" in measure.stdout


@pytest.fixture(scope="module")
def with_results(tmp_path_factory):
    user = new_user(tmp_path_factory.mktemp("docs"))
    user.mxbench("run", "1.9.1", "-b", "time_nd_tile")
    return user


@pytest.mark.parametrize("command", commands("opperf.md"))
def test_the_opperf_page(with_results, command):
    words = shlex.split(command)
    if words[1] == "run" and "large" not in words:
        words += ["-b", "time_nd_tile"]  # the whole suite takes minutes
    done = with_results.run(*words, status=3 if "gpu(0)" in words else 0)
    if "gpu(0)" in words:
        assert "CPU-only" in done.stderr
    elif "--output-file" in words:
        assert (with_results.folder / words[words.index("--output-file") + 1]).stat().st_size
    else:
        assert "1.9.1" in done.stdout
        assert "failed" not in "".join(done.stdout.splitlines()[1:])


@pytest.mark.parametrize("example", blocks("scripts.md", "python"), ids=lambda text: text[:30])
def test_the_python_examples(with_results, example):
    output = with_results.run(sys.executable, "-c", f"from mxbench import api\n{example}").stdout
    assert re.search(r"\d\.\d", output) and "None" not in output


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, target)
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 10
    assert [(page.name, t) for page, t in links if not (page.parent / t).exists()] == []

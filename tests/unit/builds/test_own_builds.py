"""Which Python a wheel gets, where it lies in a history, and what a build command consists of."""

import json
import os
import zipfile

import pytest

from mxbench.builds import differences, needs, wheel_list
from mxbench.builds.interpreter import PINNED
from mxbench.builds.recipe import Recipe
from mxbench.builds.releases import known_descriptions
from mxbench.config import SourceOptions
from mxbench.errors import BuildError, UsageError
from mxbench.workspace import DEFAULT_CONFIG, Workspace
from tests.support import planted

CP311, CP312 = "cp311-cp311-linux_x86_64", "cp312-cp312-linux_x86_64"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("tags", "python"),
    [("py2.py3-none-any", "3.11"), (CP312, "3.12"), ("cp38-abi3-manylinux2014_x86_64", "3.11")],
)
def test_a_wheel_gets_the_lowest_python_that_it_allows(tags, python):
    assert needs.python_for(f"mxnet-2.0-{tags}.whl") == python


@pytest.mark.parametrize(
    ("tags", "cause"),
    [("cp312-cp312-macosx_26_0_arm64", "platform"), ("cp38-cp38-linux_x86_64", "before 3.11")],
)
def test_a_wheel_that_cannot_run_here_is_refused(tags, cause):
    with pytest.raises(BuildError, match=cause):
        needs.python_for(f"mxnet-2.0-{tags}.whl")


def environment(folder, python, *declared):
    (folder / "mxnet-2.0.dist-info").mkdir(exist_ok=True)
    lines = ["Name: mxnet", *(f"Requires-Dist: {text}" for text in declared)]
    (folder / "mxnet-2.0.dist-info/METADATA").write_text("\n".join(lines))
    return needs.environment_for(folder, python)


def test_a_wheel_gets_what_it_declares_and_old_ones_stay_pinned(tmp_path):
    old = ("numpy (<1.15.0,>=1.8.2)", "graphviz (<0.9.0)", 'contextvars; python_version<"3.7"')
    assert environment(tmp_path, "3.11", *old) == PINNED
    fork = ("numpy>=1.17,<2", "scipy-openblas32<0.4", 'onnx; extra == "onnx"')
    added = set(environment(tmp_path, "3.11", *fork).requirements) ^ set(PINNED.requirements)
    assert added == {"scipy-openblas32<0.4"}
    assert environment(tmp_path, "3.12", *fork).requirements[0] == "numpy<2,>=1.17"
    assert environment(tmp_path, "3.11", "numpy>=2").requirements[0] == "numpy>=2"


def test_cython_modules_choose_the_python_of_a_bare_package(tmp_path):
    (tmp_path / "mxnet/_cy3").mkdir(parents=True)
    (tmp_path / "mxnet/_cy3/ndarray.cpython-312-x86_64-linux-gnu.so").touch()
    assert needs.environment_for(tmp_path).python == "3.12"


def test_another_python_and_numpy_are_named():
    release = known_descriptions()["1.9.1"]
    stored = {key: value for key, value in release.items() if key not in ("python", "numpy")}
    own = release | {"python": "3.12", "numpy": "1.26.4"}
    phrases = ["Python 3.11 to 3.12", "NumPy 1.23.5 to 1.26.4"]
    assert differences.between(stored, own).phrases == phrases
    assert differences.between({"name": "unbuilt"}, own).phrases == []


def folder_of(root, *wheels):
    """Each wheel is its name and the year of its files."""
    (root / "wheels").mkdir(exist_ok=True)
    for name, year in wheels:
        with zipfile.ZipFile(root / "wheels" / f"mxnet-{name}.whl", "w") as wheel:
            wheel.writestr(zipfile.ZipInfo("mxnet/name", (year, 6, 1, 0, 0, 0)), name)
    config = {**DEFAULT_CONFIG, "mxbench": {"source": "wheels", "folder": "wheels"}}
    return Workspace(root, config).source


def lines(source):
    return {b: [source.name(c).split("-")[1] for c in source.line(b)] for b in source.branches}


@pytest.mark.parametrize(
    "ordered",
    [
        {"2.0.0b20210101": 2025, "2.0.0a0": 2021, "2.0.0b1": 2022, "2.0.0b20220801": 2020},
        {"2.0.0b1": 2022, "2.0.0+gf000000": 2023, "2.0.0+g1234567": 2024, "2.0.0+a1b2c3d": 2025},
        {"2.0.0.dev9+gfffffff": 2025, "2.0.0.dev10+g1234567": 2024, "2.0.1": 2020},
        {"2.0.0+gfffffff.d20260101": 2025, "2.0.0+g1234567.d20260102": 2024},
        {"2.0.0+cpu.20260617": 2020, "2.0.0+cpu.20260617.2": 2020, "2.0.0+cpu.20260617.10": 2020},
    ],
)
def test_wheels_lie_in_the_order_of_the_dates_that_they_carry(tmp_path, ordered):
    source = folder_of(tmp_path, *((f"{name}-{CP311}", year) for name, year in ordered.items()))
    assert lines(source) == {"master": list(ordered)}


def test_commits_order_wheels_inside_their_clone_and_are_refused_elsewhere(tmp_path):
    clone, hashes = planted.Repository(tmp_path / "clone"), []
    for year in (2023, 2024):
        text = f"tree {clone.git('write-tree')}\nauthor a <a> 1 +0000\n"
        (tmp_path / "commit").write_text(f"{text}committer a <a> {year}000000 +0000\n\n")
        hashes.append(clone.git("hash-object", "-w", "-t", "commit", "../commit")[:9])
    wheels = [(f"2.0.0+g{commit}-{CP311}", 1980) for commit in hashes]
    assert lines(folder_of(clone.folder, *wheels)) == {"master": [f"2.0.0+g{h}" for h in hashes]}
    with pytest.raises(UsageError, match="Can't tell whether"):
        folder_of(tmp_path, *wheels)


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="CUDA wheels can run here")
def test_each_variant_has_its_own_line_and_foreign_ones_are_left_out(tmp_path):
    old, new = "2.0.0+cpu.linux.20260520", "2.0.0+cpu.linux.20260617.1"
    cuda = f"2.0.0+cu13.bw.20260618-{CP312}"
    names = [f"{version}-{tags}" for version in (old, new) for tags in (CP311, CP312)]
    names += [cuda, "2.0.0+cpu.macos.20260619-cp312-cp312-macosx_26_0_arm64"]
    source = folder_of(tmp_path, *((name, 2026) for name in names))
    assert lines(source) == {"master": [old, new], "master-cpu.linux-py3.12": [old, new]}
    assert source.name(source.commit(new)) == source.name(source.commit("master"))
    assert not set(source.line("master")) & set(source.line("master-cpu.linux-py3.12"))

    # What a machine with a GPU has listed keeps its place, but is not measured here.
    listed = json.loads((tmp_path / wheel_list.LIST_NAME).read_text())
    listed.append(listed[0] | {"name": f"mxnet-{cuda}.whl"})
    (tmp_path / wheel_list.LIST_NAME).write_text(json.dumps(listed))
    later = folder_of(tmp_path)
    assert "master-cu13.bw-py3.12" in later.branches
    assert set(later.commits("ALL")) == set(source.commits("ALL"))


def recipe(command):
    return Recipe(SourceOptions(build_command=command))


@pytest.mark.parametrize("edited", ["build", "common.sh", "flags.cmake"])
@pytest.mark.parametrize("command", ["sh '{}/build' > {}.txt", "build --fast"])
def test_a_recipe_holds_every_file_that_it_names(tmp_path, monkeypatch, command, edited):
    folder = tmp_path / "my scripts"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    (folder / "build").write_text('#!/bin/sh\n. "$(dirname "$0")/common.sh"')
    (folder / "build").chmod(0o755)
    (folder / "common.sh").write_text(f'cmake -DCONFIG="{folder}/flags.cmake"')
    (folder / "flags.cmake").write_text("set(USE_ONEDNN ON)")
    command = command.format(folder, tmp_path / "said")
    before = recipe(command).key
    (tmp_path / "said.txt").write_text("output")
    (folder / edited).touch()
    assert recipe(command).key == before
    (folder / edited).write_text((folder / edited).read_text() + "\n# edited")
    assert recipe(command).key != before


def test_a_stored_series_goes_on_until_its_script_is_edited(tmp_path):
    script, results = tmp_path / "build.sh", tmp_path / "results"
    stored = recipe(str(script)).series(results)
    (results / "machine").mkdir(parents=True)
    (results / "machine" / f"01234567-{stored}-py3.11.json").touch()
    names = []
    for text in ("make", "make -j", "make"):
        script.write_text(text)
        names.append(recipe(str(script)).series(results))
    assert names[0] == names[2] == stored != names[1]

"""A cached build runs its own commit's code, and a build that never loads has failed."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import pytest

from mxbench.builds.bundling import link_dependencies
from mxbench.builds.cache import cache_dir
from mxbench.builds.checkout import check_out
from mxbench.builds.interpreter import mxnet_python
from mxbench.builds.mirror import Mirror
from mxbench.config import SourceOptions
from mxbench.errors import BuildError, UsageError
from mxbench.init import init
from mxbench.util import process
from tests.support import planted

needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
# As much of the package as loading it takes. What is tested here is how libraries are found.
PACKAGE = """
import ctypes, os, types
__version__ = "9.0"
base = types.SimpleNamespace(_LIB=ctypes.CDLL(os.path.dirname(__file__) + "/libmxnet.so"))
"""
# libmxnet.so needs libmiddle.so, which needs libanswer.so. Both stay where they were compiled.
COMPILE = """set -e; out="$MXBENCH_OUTPUT/mxnet"; tree="{tree}"; mkdir -p "$out" "$tree"
link() {{ cc -shared -fPIC -x c - -L"$tree" -Wl,-rpath,"$tree",{tags} "$@"; }}
link -o "$tree/libanswer.so" < answer.c
echo 'int answer(); int middle() {{ return answer(); }}' | link -o "$tree/libmiddle.so" -lanswer
echo 'int middle(); int ask() {{ return middle(); }}' | link -o "$out/libmxnet.so" -lmiddle
cp package.py "$out/__init__.py"
"""
IN_CHECKOUT = COMPILE.format(tree="$PWD/build", tags="--enable-new-dtags")


@pytest.fixture
def origin(tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(planted.private_cache(tmp_path / "cache")))
    return planted.Repository(tmp_path / "origin")


def commit(origin, answer=1, patch=""):
    (origin.folder / "answer.c").write_text(f"int answer() {{ return {answer}; }}")
    (origin.folder / "package.py").write_text(PACKAGE + patch)
    return origin.commit()


def source_of(origin, command=IN_CHECKOUT, seconds=300):
    return origin.source(command, seconds)


def answer_of(build):
    ask = [mxnet_python(), "-c", "import mxnet; print(mxnet.base._LIB.ask())"]
    return int(process.run(ask, "ask", env={"PYTHONPATH": str(build.folder)}))


@needs_compiler
@pytest.mark.parametrize(
    ("tree", "tags"),
    [("$PWD/build", "--enable-new-dtags"), ("{}/elsewhere", "--disable-new-dtags")],
)
def test_each_build_keeps_its_own_libraries(origin, tmp_path, tree, tags):
    commits = [commit(origin, answer) for answer in (1, 2)]
    source = source_of(origin, COMPILE.format(tree=tree.format(tmp_path), tags=tags))
    builds = [source.build(each) for each in commits]
    assert [answer_of(build) for build in builds] == [1, 2]
    assert set(builds[0].libraries) == {"libanswer.so", "libmiddle.so"}


@needs_compiler
def test_a_library_that_is_loaded_by_its_path_is_named(origin):
    by_path = 'echo "ctypes.CDLL(\'$tree/libextra.so\')" >> "$out/__init__.py"'
    command = f'{IN_CHECKOUT}link -o "$tree/libextra.so" < answer.c; {by_path}'
    only = commit(origin)
    with pytest.raises(BuildError, match=r"loads \S+/build/libextra\.so, which the next build"):
        source_of(origin, command).build(only)


@needs_compiler
def test_a_library_that_is_opened_later_is_never_another_commits(origin):
    commits = [commit(origin, answer) for answer in (1, 2)]
    source = source_of(origin, f'{IN_CHECKOUT}link -o "$tree/liblate.so" < answer.c')
    old, new = (source.build(each) for each in commits)
    # By its name it is found beside libmxnet.so, which has the build's own copy.
    assert ctypes.CDLL(str(old.folder / "mxnet/liblate.so")).answer() == 1
    (by_path,) = cache_dir().glob("repositories/*/checkout/build/liblate.so")
    script = f"import ctypes; ctypes.CDLL({str(by_path)!r}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([mxnet_python(), "-c", script], **pipes) as opener:
        opener.stdout.readline()
        new.require_own_code(opener.pid)
        with pytest.raises(BuildError, match=r"liblate\.so, which has been rebuilt"):
            old.require_own_code(opener.pid)
        opener.kill()


@needs_compiler
def test_a_library_finds_that_of_a_dependency_where_pip_would_put_it(tmp_path):
    package, blas = tmp_path / "build/mxnet", tmp_path / "env/lib/python3.12/site-packages/blas"
    command = f"""mkdir -p {package} {blas}
    echo 'int dot() {{ return 7; }}' | cc -shared -fPIC -x c - -o {blas}/libtiny.so
    echo 'int dot(); int ask() {{ return dot(); }}' | cc -shared -fPIC -x c - -L{blas} -ltiny \\
        -Wl,-rpath,'$ORIGIN/../blas' -o {package}/libmxnet.so"""
    subprocess.run(command, shell=True, check=True)
    link_dependencies(package.parent, tmp_path / "env")
    assert ctypes.CDLL(str(package / "libmxnet.so")).ask() == 7


def test_an_edited_script_builds_anew_and_a_file_that_it_writes_does_not(origin, tmp_path):
    only, script, tally = origin.commit(), tmp_path / "build.sh", tmp_path / "tally"

    def build(version):
        script.write_text(
            f'tally={tally}; echo >> $tally; mkdir "$MXBENCH_OUTPUT/mxnet"; '
            f'echo \'import packaging, types; __version__ = "{version}"; '
            "base = types.SimpleNamespace(_LIB=types.SimpleNamespace(_name=__file__))' "
            '> "$MXBENCH_OUTPUT/mxnet/__init__.py"'
        )
        source = source_of(origin, f"sh {script}")
        return source.series, source.build(only).version

    first, again, edited = build("1.0"), build("1.0"), build("2.0")
    assert first == again
    assert (edited[1], edited[0] == first[0], tally.read_text()) == ("2.0", False, "\n\n")
    source = source_of(origin, f"sh {script}")
    script.write_text("true")
    with pytest.raises(BuildError, match="was edited while it was in use"):
        source.build(origin.commit())


def test_a_build_that_hangs_at_import_has_failed(origin):
    only = origin.commit()
    hang = 'mkdir "$MXBENCH_OUTPUT/mxnet"; cd "$MXBENCH_OUTPUT/mxnet"; '
    hang += "echo 'import os, signal; os.fork(); signal.pause()' > __init__.py"
    with pytest.raises(BuildError, match="the import hung"):
        source_of(origin, hang, seconds=2).build(only)
    with pytest.raises(BuildError, match="an earlier try"):
        source_of(origin, hang, seconds=2).build(only)
    assert not list(cache_dir().glob("builds/*/mxnet"))


def files_in(origin, revision, **parts):
    folder = check_out(Mirror(str(origin.folder), Path()), revision, SourceOptions(**parts))
    return {str(path.relative_to(folder).parent) for path in folder.rglob("patch.py")}


def test_only_the_chosen_submodules_are_fetched(origin, tmp_path):
    inner, outer, gone = (planted.Repository(tmp_path / name) for name in ("in", "out", "gone"))
    inner.commit(), gone.commit()
    outer.git("submodule", "add", "../in", "inner")
    outer.commit()
    before = origin.commit()
    origin.git("submodule", "add", "../out", "3rdparty/outer")
    origin.git("submodule", "add", "../gone", "3rdparty/gone")
    after = origin.commit()
    shutil.rmtree(gone.folder)
    chosen = ["3rdparty/outer", "3rdparty/outer/inner"]
    assert files_in(origin, after, submodules=chosen) == {".", *chosen}
    assert files_in(origin, before, submodules=chosen) == {"."}
    assert files_in(origin, after, submodules=chosen[:1]) == {".", chosen[0]}
    assert files_in(origin, after, submodules=[]) == {"."}


def test_a_repository_that_lacks_a_file_is_checked_out_sparsely(origin):
    for name in ("src", "data"):
        (origin.folder / name).mkdir()
        (origin.folder / name / "patch.py").write_text(name)
    only = origin.commit()
    blob = origin.git("rev-parse", "HEAD:data/patch.py")
    (origin.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert files_in(origin, only, sparse=["src"]) == {".", "src"}
    with pytest.raises(BuildError, match=r"data/patch\.py"):
        files_in(origin, only)


def test_init_stores_the_choice_and_refuses_a_misspelt_path(origin, tmp_path):
    (origin.folder / "src").mkdir()
    (origin.folder / "src/a").touch()
    origin.commit()
    options = {"repo": str(origin.folder), "build_command": "make"}
    whole = init(tmp_path / "whole", **options)
    part = init(tmp_path / "part", **options, submodules=[], sparse=["./src/", "src"])
    assert (part.config["mxbench"]["submodules"], part.config["mxbench"]["sparse"]) == ([], ["src"])
    # The release named the series of this command so, and its results must still be found.
    assert whole.source.series == "commit-d05aa2a1" != part.source.series
    for path, message in [("scr", "no commit of master has 'scr'"), ("../src", "not a path in")]:
        with pytest.raises(UsageError, match=message):
            init(tmp_path / "bad", **options, sparse=[path])

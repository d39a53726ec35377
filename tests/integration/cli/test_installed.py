"""mxbench as pip installs it, away from the checkout."""

import shutil
import site
import sys
import venv
from pathlib import Path

import asv
import pytest

from mxbench.workspace import BUILT_IN_SUITE
from tests.support.user import ROOT, User


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in ("src", "benchmarks"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return User(folder)


def wheel(source):
    source.run(sys.executable, "-m", "build", "--no-isolation")
    return next(source.folder.glob("dist/*.whl"))


def git_url(source):
    source.run("git", "init")
    source.run("git", "add", ".")
    source.run("git", "-c", "user.name=t", "-c", "user.email=t@t", "commit", "--message", "All")
    return f"git+{source.folder.as_uri()}"


def environment_without_mxbench(folder):
    """It borrows our dependencies, but has its own asv, into which mxbench installs a module."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    ours = shutil.ignore_patterns("mxbench*")
    shutil.copytree(Path(asv.__file__).parent, packages / "asv", ignore=ours)
    return packages


def modules(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.py")}


@pytest.mark.parametrize("package", [wheel, git_url])
def test_init_and_asv_work_once_installed(package, source, tmp_path):
    packages = environment_without_mxbench(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    only_mxbench = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    source.run(python, "-m", "pip", "install", "--no-compile", *only_mxbench, package(source))
    shutil.rmtree(source.folder)
    assert modules(packages / "mxbench/suite") == modules(BUILT_IN_SUITE)
    assert (packages / "asv/plugins/mxbench_configuration.py").is_file()

    User(tmp_path).run(python.with_name("mxbench"), "init", "workspace")
    user = User(tmp_path / "workspace")
    assert str(packages) in user.run(python, "-c", "import mxbench; print(mxbench)").stdout
    user.run(python, "-m", "asv", "run", "1.4.0..1.5.0", "--bench", r"Overhead.time_nd_relu\(")
    assert "time_nd_relu" in user.run(python, "-m", "asv", "compare", "1.4.1", "1.5.0").stdout
    user.run(python, "-m", "asv", "publish")
    assert (user.folder / "html/index.html").is_file()
    assert any(user.folder.glob("html/**/graphs/**/*time_nd_relu.json"))

"""The shared cache, filled from a package index on loopback that breaks on demand."""

import hashlib
import http.server
import io
import os
import shutil
import subprocess
import sys
import threading
import zipfile

import pytest

from mxbench.builds import wheels
from mxbench.errors import BuildError
from mxbench.upkeep import doctor
from tests.support import planted
from tests.support.faults import keep_only, wait_for
from tests.support.user import User

NAME = "mxnet-9.0-py3-none-any.whl"
MEMBERS = {
    # Just enough to pass for MXNet on import.
    "mxnet/__init__.py": "from types import SimpleNamespace as S\nbase = S(_LIB=S(_name=__file__))",
    "mxnet/libmxnet.so": "a library",
    "mxnet-9.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: mxnet\nVersion: 9.0\n",
    "mxnet-9.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
}


def packed(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    return content.getvalue()


WHEEL = packed(MEMBERS)
SHA256 = hashlib.sha256(WHEEL).hexdigest()


class Index(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        body = f'<a href="/{NAME}">{NAME}</a>'.encode()
        if self.path.endswith(".whl"):
            server.may_answer.wait()
            body = server.wrong.pop() if server.wrong else WHEEL
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "a/b")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = planted.private_cache(tmp_path / "the café's cache")
    monkeypatch.setenv("MXBENCH_CACHE", str(folder))
    return folder


@pytest.fixture
def index(monkeypatch, tmp_path):
    """pip's only index. It serves what is in `wrong` first."""
    planted.package()  # while the real index can still be reached
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        server.requests, server.wrong, server.may_answer = [], [], threading.Event()
        server.may_answer.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.downloads = lambda: server.requests.count(f"/{NAME}")
        for name in list(os.environ):
            if name.startswith("PIP_") or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        monkeypatch.setenv("PIP_CACHE_DIR", str(tmp_path / "pip"))
        monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def fetch():
    return wheels.from_index("9.0", "mxnet==9.0", SHA256)


@pytest.fixture
def wheel(tmp_path):
    (tmp_path / NAME).write_bytes(WHEEL)
    return tmp_path / NAME


def test_a_broken_download_mends_itself(index, cache):
    index.wrong = [WHEEL[: len(WHEEL) // 2]]
    assert (fetch().version, index.downloads()) == ("9.0", 2)


def test_a_wrong_checksum_is_refused_before_anything_is_unpacked(index, cache):
    index.wrong = [packed(MEMBERS | {"mxnet/libmxnet.so": "another library"})] * 2
    with pytest.raises(BuildError, match=f"Refusing {NAME}.*{SHA256}"):
        fetch()
    assert not [path for path in (cache / "wheels").iterdir() if path.is_dir()]


def test_a_half_unpacked_or_cut_wheel_mends_itself(cache, wheel):
    folder = wheels.from_file(wheel).folder
    library = folder / "mxnet" / "libmxnet.so"
    for lost in (folder / ".complete", None):
        library.write_text("a lib")
        if lost:
            lost.unlink()
        wheels.from_file(wheel)
        assert library.read_text() == "a library"


def test_two_processes_fill_the_cache_once(index, cache, tmp_path):
    script = f"from mxbench.builds import wheels; wheels.from_index('', 'mxnet==9.0', {SHA256!r})"
    index.may_answer.clear()
    with (tmp_path / "said").open("w") as said:
        both = [subprocess.Popen([sys.executable, "-c", script], stderr=said) for _ in range(2)]
    waited = wait_for(lambda: "Waiting for another process" in (tmp_path / "said").read_text(), 30)
    index.may_answer.set()
    assert [process.wait() for process in both] == [0, 0]
    assert (waited, index.downloads()) == (True, 1)


def test_a_warm_cache_needs_no_network(index, user, tmp_path):
    (tmp_path / "déjà vu").mkdir()
    keep_only(user.folder, planted.MODULE)
    user.variables |= dict.fromkeys(("http_proxy", "https_proxy"), index.url)
    user.variables["MXBENCH_CACHE"] = str(
        planted.private_cache(tmp_path / "déjà vu" / "cache", [planted.RELEASE])
    )
    user.mxbench("run", planted.RELEASE)
    user.asv("run", f"{planted.RELEASE}^!")
    assert index.requests == []


def test_a_link_in_a_wheel_leads_nowhere(cache, wheel, tmp_path):
    link = zipfile.ZipInfo("mxnet/out")
    link.external_attr = 0o120777 << 16
    wheel.write_bytes(packed(MEMBERS | {link: str(tmp_path), "mxnet/out/escaped.py": ""}))
    with pytest.raises(BuildError):
        wheels.from_file(wheel)
    assert not (tmp_path / "escaped.py").exists()


def test_a_build_that_fills_the_disk_is_tried_again(cache, tmp_path):
    origin = planted.Repository(tmp_path / "clone")
    source = origin.source("ls / > /dev/full")
    with pytest.raises(BuildError, match="No space left"):
        source.build(origin.commit())
    assert not list(cache.glob("build-logs/*.failed"))


def test_clean_spares_what_is_in_use(cache, wheel, tmp_path):
    user, held = User(tmp_path), wheels.from_file(wheel)
    folder, name = held.folder, f"9.0@{SHA256[:8]}"
    (cache / "wheels" / "left").mkdir()
    listed = user.results("cache", "list")
    assert {row["name"]: row["state"] for row in listed} == {name: "in use", "left": "incomplete"}
    assert f"Kept {name}" in user.mxbench("cache", "clean").stderr
    assert [path for path in (cache / "wheels").iterdir() if path.is_dir()] == [folder]
    del held
    assert "holds no 'wheel'" in user.error("cache", "clean", "wheel")
    user.mxbench("cache", "clean", name)
    assert not folder.exists()
    assert list(cache.glob("environments/*/bin/python"))


def test_doctor_passes_a_sound_machine_and_says_how_to_mend_a_broken_one(user, tmp_path):
    topics = {row["check"] for row in user.results("doctor")}
    assert topics >= {"interpreter", "libraries", "cache", "disk", "load", "workspace"}
    broken = tmp_path / "cache" / "environments" / doctor.interpreter.PINNED.folder.name
    (broken / "bin").mkdir(parents=True)
    (broken / ".complete").touch()
    (broken / "bin" / "python").symlink_to(shutil.which("false"))
    said = user.mxbench("doctor", status=3, MXBENCH_CACHE=str(tmp_path / "cache")).stdout
    assert f"Delete {broken}" in said


def test_doctor_tells_busy_cores_and_stolen_time():
    before = {0: [0] * 8, 1: [0] * 8}
    idle, busy, robbed = (
        [1, 0, 0, 49, 0, 0, 0, 0],
        [45, 0, 5, 0, 0, 0, 0, 0],
        [0, 0, 0, 40, 0, 0, 0, 10],
    )
    assert [o[0] for o in doctor.judge_load(before, {0: idle, 1: idle})] == ["ok"]
    assert [o[1] for o in doctor.judge_load(before, {0: busy, 1: robbed})] == [
        "1 of 2 cores are busy",
        "other virtual machines take 10% of the time",
    ]

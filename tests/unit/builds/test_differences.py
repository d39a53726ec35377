"""What is said to differ between two builds, and what they are called."""

import pytest

from mxbench.builds import differences
from mxbench.builds.labels import label, labels
from mxbench.builds.refs import build_of, names_a_wheel
from mxbench.builds.releases import known_descriptions, release_named
from mxbench.errors import UsageError
from mxbench.history.migrations import build_description

AVX_OFF = ["CPU_AVX off", "CPU_SSE4_1 off", "CPU_SSE4_2 off", "F16C off"]
STEPS = {
    ("1.4.0", "1.4.1"): [],
    ("1.4.1", "1.5.0"): [],
    ("1.5.1", "1.6.0"): [],
    ("1.6.0", "1.7.0"): ["MKLDNN on"],
    ("1.4.1", "1.7.0"): ["MKLDNN on"],
    ("1.7.0", "1.8.0"): [*AVX_OFF, "libopenblas.so.0 now a separate file"],
    ("1.8.0", "1.9.0"): ["libopenblas.so.0 changed"],
    ("1.6.0", "2.0.0a0"): [
        *("INT64_TENSOR_SIZE on", "MKLDNN on", *AVX_OFF),
        "compiler GCC 4.8.5 to GCC 8.3.1",
    ],
    ("2.0.0a0", "2.0.0b1"): [],
    ("2.0.0b1", "1.4.1"): ["ONEDNN off", "compiler GCC 8.3.1 to GCC 4.8.5"],
}


def early(release, name=None):
    """As the first format noted it."""
    known = known_descriptions()[release]
    unlinked = {"libmkldnn.so.0": "b8e27cdb", "libmklml_intel.so": "64ccfe89"}
    return {
        "name": name or release,
        "version": known["version"],
        "features": known["features"],
        "libraries": unlinked if release == "1.6.0" else known["libraries"],
    }


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    "describe", [known_descriptions().get, lambda r: build_description(early(r))]
)
def test_steps_between_releases(step, describe):
    assert differences.between(*map(describe, step)).phrases == STEPS[step]


@pytest.mark.parametrize("step", [("1.5.1", "1.6.0"), ("1.6.0", "1.7.0"), ("2.0.0a0", "2.0.0b1")])
def test_early_notes_of_a_users_wheels_name_no_false_cause(step):
    before, after = (early(release, f"{release}.whl") for release in step)
    assert differences.between(before, after).phrases == STEPS[step]
    assert differences.between(before, known_descriptions()[step[1]]).phrases == STEPS[step]


def test_what_is_unknown_is_no_difference():
    known = known_descriptions()
    assert differences.between({}, known["1.9.1"]).as_json() == {
        "features_on": None,
        "features_off": None,
        "libraries": [],
        "compiler": None,
    }
    assert not differences.between(known["1.4.1"], known["1.5.0"]).complete
    sides = [{}, known["1.4.1"], known["1.7.0"], known["2.0.0b1"]]
    assert list(map(differences.has_onednn, sides)) == [None, False, True, True]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("1.9.1", "1.9.1"),
        ("1.9.1 (cu112)", "1.9.1 (cu112)"),
        ("mxnet-2.0.0b20210101-py3-none-manylinux2014_x86_64.whl", "2.0.0b20210101"),
        ("mxnet_mkl-1.6.0-1-py2.py3-none-any.whl@0a1b2c3d", "mxnet-mkl 1.6.0@0a1b2c3d"),
        ("mxnet-mkl==1.6.0", "mxnet-mkl 1.6.0"),
        ("mine.whl", "mine.whl"),
        ("0123456789" * 4, "01234567"),
    ],
)
def test_labels(name, short):
    assert label(name) == short


def test_two_builds_never_share_a_label():
    twins = [f"mxnet-2.0-{tag}-py3-none-any.whl" for tag in (1, 2)]
    assert labels([*twins, "mxnet==3", "mxnet==3"]) == [*twins, "3", "3"]


def test_a_requirement_needs_a_version_and_a_package_of_mxnet(tmp_path):
    assert all(map(names_a_wheel, ["mxnet-mkl==1.6.0", "mxnet_native < 1.9", "mxnet~=1.5"]))
    assert not any(map(names_a_wheel, ["mxnet-mkl", "master~1", "v1.x^", "1.9.1", "a=b"]))
    for ref, message in [("numpy==1.23.5", "no package of MXNet's"), ("mxnet==", "not a pip")]:
        with pytest.raises(UsageError, match=message):
            build_of(ref, tmp_path, source=None)
    assert release_named("mxnet==1.8.0.post0").release == "1.8.0"
    assert release_named("mxnet==1.8.0") is None

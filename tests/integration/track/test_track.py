"""`track` on real builds. evaluation/tracking.py has the long histories."""

from xml.etree import ElementTree

from tests.support.nights import FAILS, OTHER_OUTPUT, Nights, told


def test_two_nights_the_second_on_other_hardware_and_short_of_time(tmp_path):
    nights = Nights(tmp_path, ["sort", "sin", "cos"], as_case_file=True)
    assert nights.track() == []

    culprit = nights.commit(sort=3, sin=FAILS, cos=OTHER_OUTPUT)
    nights.commit(broken=True)
    (nights.folder / "results/test-machine/machine.processor").write_text("Another\n")
    assert nights.track("--budget", "1") == []
    assert "budget is spent" in nights.log
    news = nights.track()
    assert told(news) == [
        ("nd.cos", "output", culprit, "open", None),
        ("nd.sin", "failure", culprit, "open", None),
        ("nd.sort", "slower step", culprit, "open", None),
    ]

    built = nights.repository.builds
    (step,) = (one["id"] for one in news if not one["fault"])
    nights.user.mxbench("incidents", step, "--accept", "Stable now")
    assert (nights.track(), nights.repository.builds) == ([], built)
    titles = ElementTree.parse(nights.folder / "html/feed.xml").findall("{*}entry/{*}title")
    assert sorted(title.text.rpartition(" (")[2] for title in titles) == [
        "accepted: Stable now)",
        *["open)"] * 2,
    ]


def test_the_nightly_workflow(user):
    user.mxbench("init", ".", "--nightly")
    path = user.folder / ".github/workflows/mxbench.yml"
    assert "mxbench track" in path.read_text()
    path.write_text(edited := path.read_text().replace("quick", "default"))
    assert "there already" in user.error("init", ".", "--nightly")
    assert path.read_text() == edited

"""The monthly routine, on simulated extracts whose busiest flight trebles from July 2018."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import deliver, read, run

import rprof

SETTINGS = """screen_rate = 0.1
[prepare]
port = "SYD"
train = "18 months"
test = "6 months"
[compare]
models = ["survey"]
"""


@pytest.fixture(scope="module")
def extracts():
    return rprof.simulate_extracts("tiny", ports=["SYD"], drift=True, seed=2)


@pytest.fixture
def busiest(extracts):
    return extracts.truth.groupby("flt")["total"].sum().idxmax()


@pytest.fixture(autouse=True)
def in_a_port(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rprof.toml").write_text(SETTINGS)


def advice(*arguments):
    return " ".join(run(*arguments).stdout.partition("Next: ")[2].split())


def follow(step):
    """Type the command that a piece of advice ends with."""
    return advice(*shlex.split(step.rpartition(": rprof ")[2]))


def alarms():
    return set(read("output_data/alerts.csv").query("verdict == 'retrain'")["level"])


def decisions(*options):
    run("score", "arrivals.csv", *options)
    return Path("output_data/scores.csv").read_bytes()


def test_eighteen_months_with_only_run_and_adopt(extracts, busiest):
    def arrive(last):
        shutil.rmtree("raw_data", ignore_errors=True)  # one growing file is quicker to read
        deliver(Path(), extracts, 7, last)
        Path(f"raw_data/schedules_{last}.csv").unlink()  # which spares the load by hour

    arrive(30)
    extracts.truth[["flt", "origin", "gender", "age"]].drop_duplicates().to_csv("arrivals.csv")
    assert advice("run").endswith("rprof adopt --by NAME")
    in_force = first = rprof.adopt(by="Ann", start="2018-01-01").id
    alarmed = []
    for month in range(1, 19):  # January 2018 to June 2019
        arrive(30 + month)
        step = advice("run")
        assert set(read("output_data/screening_rules.csv")["profile"]) == {in_force}
        assert step.startswith("The risk has changed" if alarms() else "Nothing, until")
        alarmed += [month] if busiest in alarms() else []
        if month == 3:
            in_march = decisions()
        if month == 16:
            assert follow(step).endswith("rprof adopt --by NAME")
            in_force = second = rprof.adopt(by="Bo", start="2019-05-01").id
    # It comes after the change, and then stands in every month until the adoption.
    assert 6 < alarmed[0] < 16
    assert alarmed == list(range(alarmed[0], 17))
    old, new = (rprof.load_profile(version=x).terms[0].levels[busiest] for x in (first, second))
    assert new.effect > old.effect
    assert decisions() != in_march

    run("adopt", "--by", "Cy", "--version", first)
    assert busiest in advice("run")
    assert list(rprof.history(verify=True)["id"]) == [first, second, first]
    assert decisions("--as-of", "2018-03-15") == in_march


def test_an_alarm_stands_until_it_is_dismissed(extracts, busiest):
    deliver(Path(), extracts, 13, 48)
    run("prepare", "--test", "12 months")
    run("generate")
    assert "No profile is in force" in run("dismiss", "--by=A", "--reason=B", status=1).stderr
    run("adopt", "--by", "Ann")
    run("alerts", "--exit-code", status=3)
    assert "No alarm stands for" in run("dismiss", "QF1", "--by=A", "--reason=B", status=1).stderr
    run("dismiss", busiest.lower(), "--by", "Bo", "--reason", "One tour group")
    assert busiest not in alarms()
    logged = read("models/history/dismissals.csv")[["level", "through", "by", "reason"]]
    assert logged.values.tolist() == [[busiest, "2019-06", "Bo", "One tour group"]]
    run("alerts")
    assert busiest not in alarms()


def test_a_flight_that_changes_route_after_adoption(extracts):
    """ZA101 moves in July 2017, and `prepare` then gives its earlier months another name."""
    deliver(Path(), extracts, 1, 24)
    for command in (["prepare"], ["generate"], ["adopt", "--by=Ann"]):
        run(*command)
    deliver(Path(), extracts, 25, 30)
    step = advice("run")
    assert not alarms()
    assert re.search(r"route of ZA101 has changed.*rprof run --train", step)
    assert follow(step).endswith("rprof adopt --by NAME")
    run("adopt", "--by=Bo")
    assert advice("run").startswith("Nothing, until")


def test_a_port_among_several_is_told_to_run_where_the_extracts_are():
    two = rprof.simulate_extracts("tiny", ports=["MEL", "SYD"])
    deliver(home := Path("all ports"), two, 1, 12)
    Path("rprof.toml").rename(home / "rprof.toml")
    run("prepare", "-C", home, "--port=MEL", "--port=SYD", "--test=1 month")
    run("generate", "-C", home / "SYD")
    run("adopt", "-C", home / "SYD", "--by=Ann")
    assert advice("run", "-C", home / "SYD").endswith('Then: rprof run -C "all ports"')

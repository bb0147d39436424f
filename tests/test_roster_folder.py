"""A plan's way to the border: the draft, run, adopt, and what then applies it."""

import shutil

import pytest
from helpers import read, run

import rprof
from rprof.project.advice import next_step
from rprof.registry import job_for, open_project


@pytest.fixture
def home(generated, port):
    port.vol_data.to_csv(generated / "input_data/vol_data.csv", index=False)
    port.schedule.to_csv(generated / "input_data/sad_all.csv", index=False)
    return generated


def output(folder, name):
    return read(folder / f"output_data/{name}.csv")


def said(*arguments, **how):
    return " ".join(run(*arguments, **how).output.split())


def statuses(folder):
    return dict(rprof.run(folder).steps[["step", "status"]].to_numpy())


def test_every_command_gives_the_plans_figures(home):
    first = rprof.adopt(home, by="Ann").id
    assert "This was a trial" in said("roster", "-C", home, "--capacity-per-hour", 2)
    assert rprof.load_profile(home, draft=True).id == first

    assert "rprof adopt" in said("roster", "-C", home, "--capacity-per-hour", 2, "--draft")
    assert "not yet in force" in next_step(open_project(home))
    assert rprof.load_profile(home).id == first
    promised, cells = output(home, "roster_gain").iloc[0], output(home, "roster_plan")
    adopted = rprof.adopt(home, by="Ann")
    assert adopted.id == promised["profile"] == rprof.load_profile(home).id != first
    assert "weekday" in output(home, "screening_rules")
    assert "This is the plan in force" in said("roster", "-C", home)

    measures = adopted.changes.measures.set_index("measure")
    per_day = measures.loc["screened_per_day"]
    moves = adopted.changes.moves.query("level == ''").set_index("change")["passengers_per_day"]
    assert moves["enters"] - moves.get("leaves", 0) == pytest.approx(
        per_day["new"] - per_day["old"]
    )
    run("cutoff", "-C", home)
    assert output(home, "list_screening_load")["screened"].tolist() == pytest.approx(
        cells["screened"].tolist()
    )
    page = job_for("report", home, {}).execute()
    listed = output(home, "list_load").iloc[0]
    # Only the roster's own figure leaves out the flights that the schedule lacks.
    assert listed["screened_per_day"] == pytest.approx(
        promised["screened_per_day"] + listed["unscheduled_screened"] / 365, abs=1 / 365
    )
    assert [per_day["new"], page.outlook.per_day] == pytest.approx([listed["screened_per_day"]] * 2)
    assert [measures["new"]["expected_capture"], page.outlook.expected_capture] == pytest.approx(
        [listed["expected_capture"]] * 2
    )
    assert "This plan is in force" in (home / "report.html").read_text("utf-8")
    run("audit", "-C", home)
    audited = output(home, "audit_groups")["screened_share"][0]
    assert audited == pytest.approx(listed["screened_share"], rel=0.05)

    rprof.adopt(home, by="Bo", version=first)
    assert rprof.load_profile(home).plan is None
    assert rprof.load_profile(home, version=adopted.id).plan == adopted.profile.plan


def test_a_plan_is_never_applied_to_another_draft_nor_dropped_in_silence(home):
    run("roster", "-C", home, "--capacity-per-hour", 2, "--per-flight")
    run("generate", "-C", home, "--screen-rate", 0.2)
    assert rprof.load_profile(home).plan is None
    assert "WITHOUT its roster plan" in said("rules", "-C", home)
    assert "earlier draft" in said("adopt", "-C", home, "--by", "Ann", status=1)

    steps = statuses(home)
    assert list(steps)[1:3] == ["generate", "roster"]
    assert (steps["generate"], steps["roster"]) == ("up to date", "done")
    assert str(rprof.load_profile(home).plan) == "by flight, for 350 places a week"
    assert "done" not in statuses(home).values()

    (home / "input_data/roster.csv").write_text("hour,Mon,Tue\n6,1,2\n7,3,4\n")
    assert statuses(home)["roster"] == "done"
    assert str(rprof.load_profile(home).plan) == "by flight, for 10 places a week"

    (home / "input_data/roster.csv").unlink()
    (home / "models/roster.json").write_text("{")
    assert "roster --remove" in said("rules", "-C", home, status=1)
    run("roster", "-C", home, "--remove")
    assert rprof.adopt(home, by="Ann").profile.plan is None
    assert not list(home.rglob("roster*"))


def test_a_saved_result_becomes_the_drafts_plan(home, port):
    profile = rprof.load_profile(home)
    result = rprof.roster(profile, port.vol_data, port.schedule, lane_hours=20, per_lane=1)
    rprof.save(result, home)
    assert rprof.load_profile(home).id == result.profile.id != profile.id
    run("roster", "-C", home, "--roster", shutil.copy(home / "output_data/roster_lanes.csv", home))
    assert output(home, "roster_plan")["threshold"].tolist() == result.plan["threshold"].tolist()


def test_ports_share_one_budget(home, port):
    other = shutil.copytree(home, home.parent / "busier")
    busier = port.vol_data.assign(Total=3 * port.vol_data["Total"])
    busier.to_csv(other / "input_data/vol_data.csv", index=False)
    assert "Choose one with -C" in said("roster", "-C", home.parent, status=1)
    run("roster", "-C", home.parent, "--lane-hours", 30, "--per-lane", 2)
    ports = output(home.parent, "roster_ports").set_index("port")
    assert ports["lane_hours"].sum() == 30
    assert ports["profile"]["busier"] == rprof.load_profile(other).id

    profile = rprof.load_profile(home)
    a, b = (
        rprof.roster(profile, x, port.schedule, lane_hours=30, per_lane=2).budget["finds_per_year"]
        for x in (port.vol_data, busier)
    )
    assert ports["finds_per_year"].sum() == pytest.approx(max(a[n] + b[30 - n] for n in range(31)))
    run("report", "-C", home.parent)

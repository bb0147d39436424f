"""`rprof study` and `rprof audit`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, r_numbers, read, run, write_inputs
from pypdf import PdfReader

import rprof
from rprof.commands.study.survey_size import resample_survey

pytestmark = pytest.mark.xdist_group("study")
TEXT = dict.fromkeys(KEYS[:3], "str")


def tables(port):
    return port.train_data, port.channel_volumes, port.test_data


@pytest.fixture(scope="module")
def small():
    return rprof.simulate("small", seed=5)


def test_a_resampled_survey_keeps_its_rates_and_nothing_else_changes(small):
    data = small.train_data
    drawn = resample_survey(data, 500_000, np.random.default_rng(1))
    assert drawn["svy"].sum() == 500_000
    for name in ("svyscrn", "lkgscrn", "lkgexit"):
        assert drawn[name].sum() / 500_000 == pytest.approx(
            data[name].sum() / data["svy"].sum(), rel=0.02
        )
        assert not drawn[name][data[name] == 0].any()
    assert drawn[["total", "szrscrn"]].equals(data[["total", "szrscrn"]])


def test_failed_fits_are_counted_and_a_smaller_survey_varies_more(small):
    result = rprof.study(
        "survey-size", *tables(small), survey_share=[0.0002, 0.05, 1], replicates=12
    )
    table = result.table.query("proxy == 'interceptions'").set_index("survey_share")
    assert table["surveys"].iloc[0] == 1  # so everyone surveyed came through one channel
    assert list(table["failed"]) == [12, 0, 0]
    assert "failed. Screening model: cannot be fitted" in result.summary()
    assert len(result.replicates) == 36
    spread = table["auc_upper"] - table["auc_lower"]
    assert spread[0.05] > spread[1]


@pytest.mark.parametrize("experiment", ["survey-size", "uncertainty"])
def test_the_answer_depends_on_the_seed_and_not_on_the_cores(port, experiment):
    one, two, other = (
        rprof.study(experiment, *tables(port), screen_rate=0.1, replicates=3, **how).table
        for how in ({"cores": 1}, {"cores": 2}, {"seed": 2})
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(other)


def test_intervals_cover_the_true_risk():
    covered = []
    for seed in range(20, 32):
        port = rprof.simulate("small", seed=seed)
        table = rprof.study("uncertainty", *tables(port), screen_rate=0.1, replicates=12).table
        both = table.astype(TEXT).merge(port.truth.astype(TEXT), on=KEYS)
        inside = both["true_approach_rate"].between(both["risk_lower"], both["risk_upper"])
        covered.append(np.average(inside, weights=both["total_x"]))
        assert np.average(table["screen_frequency"], weights=table["total"]) == pytest.approx(
            0.1, abs=0.001
        )
    assert 0.91 <= np.mean(covered) <= 0.98


def test_ageing_shows_when_the_risks_have_moved():
    before, after = (rprof.simulate("small", seed=seed) for seed in (1, 2))
    years = {2015: before.train_data, 2016: after.train_data, 2017: after.test_data}
    monthly = pd.concat([x.assign(year=year, month=1) for year, x in years.items()])
    channels = pd.concat([before.channel_volumes.assign(Year=year, Month=1) for year in years])
    result = rprof.study("ageing", monthly, channels)
    rows = result.table.query("proxy == 'interceptions' and screen_rate == 0.1")
    assert list(rows["trained"]) == ["2015-01:2015-12", "2016-01:2016-12", "2015-01:2015-12"]
    assert rows["auc_verdict"].iloc[-1] == "worse"
    direct = rprof.compare(
        before.train_data, before.channel_volumes, after.test_data, models="glmer"
    )
    assert rows["auc"].iloc[-1] == pytest.approx(direct.table["auc"].iloc[0])
    with pytest.raises(rprof.InputError, match=r"covers 2015-01\. The study needs"):
        rprof.study("ageing", monthly.query("year == 2015"), channels)


def test_the_study_commands(generated, port):
    port.test_data.to_csv(generated / "input_data/test_data.csv", index=False)
    for experiment in ("survey-size", "uncertainty"):  # the capacity is the one generate used
        done = run("study", experiment, "-C", generated, "--replicates", 2)
        assert "replicates, 0 failed" in done.stderr
        stem = f"study_{experiment.replace('-', '_')}"
        assert len(PdfReader(generated / f"plots/{stem}.pdf").pages) == 1
        assert set(read(generated / f"output_data/{stem}_replicates.csv")["replicate"]) == {1, 2}
    intervals, profiles = (
        read(generated / f"output_data/{x}.csv") for x in ("study_uncertainty", "profiles")
    )
    pd.testing.assert_frame_equal(intervals[list(profiles)], profiles)
    assert "rprof prepare makes it" in run("study", "ageing", "-C", generated, status=1).stderr


@pytest.fixture(scope="module")
def audited():
    port = rprof.simulate("adelaide", seed=8)
    result = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1, model="linked")
    return port, result, rprof.audit(result, *tables(port))


def test_an_audit_of_a_sound_profile_marks_nobody_and_covers_the_truth(audited):
    port, _, audit = audited
    assert "over-screened" not in set(audit.groups["mark"])
    flights = audit.groups.query("characteristic == 'flt'").set_index("level")
    sums = port.truth.assign(carriers=lambda t: t["total"] * t["true_approach_rate"]).astype(TEXT)
    truth = sums.groupby("flt")["carriers"].sum() / sums.groupby("flt")["total"].sum()
    assert (
        truth.between(flights["arrival_rate_lower"], flights["arrival_rate_upper"]).mean() >= 0.87
    )


def test_predictions_allow_for_what_screening_removed(audited):
    port = audited[2].groups.iloc[0]
    assert port["survey_rate_lower"] < port["predicted_survey_rate"] < port["survey_rate_upper"]
    assert port["mean_risk"] > port["survey_rate_upper"]
    bands = audited[2].calibration.groupby("period")["passengers"].sum()
    assert bands["test"] == audited[0].test_data["total"].sum()


def test_the_capture_lost_is_that_of_a_profile_without_the_characteristic(audited):
    port, result, audit = audited
    lost = audit.characteristics.set_index(["characteristic", "basis"])
    assert (
        lost.loc[("origin", "interceptions"), "lost_lower"]
        > lost.loc[("gender", "interceptions"), "lost_upper"]
    )
    rate = lost["screen_rate"].iloc[0]
    without = rprof.generate(*tables(port)[:2], screen_rate=0.1, model="linked", drop="origin")
    test = (
        rprof.score(without, port.test_data)
        .groupby("risk")[["total", "szrscrn"]]
        .sum()[::-1]
        .cumsum()
    )
    expected = np.interp(rate, *(test / test.iloc[-1]).to_numpy().T)
    assert lost.loc[("origin", "interceptions"), "captured_without"] == pytest.approx(expected)
    assert rate == pytest.approx(result.screened_share, abs=0.0005)


def test_a_group_that_is_screened_against_its_evidence_is_marked(audited):
    port, result, audit = audited
    flights = audit.groups.query("characteristic == 'flt' and surveys > 300")
    victim = flights.loc[flights["arrival_rate"].idxmin(), "level"]
    term, *others = result.profile.terms
    levels = term.levels | {victim: replace(term.levels[victim], effect=4.0)}
    biased = replace(result.profile, terms=(replace(term, levels=levels), *others))
    again = rprof.audit(biased, *tables(port))
    marked = again.groups.query("mark == 'over-screened' and characteristic == 'flt'")
    assert list(marked["level"]) == [victim]
    assert f"flight {victim}:" in again.summary()


def test_the_audits_numbers_by_hand(tmp_path, port):
    # With the survey's own mix of channels, the weights are 1 and the interval is binom.test's.
    data = port.train_data
    volumes = pd.DataFrame(
        {"Channel": ["X-Ray", "Exit"], "Volume": data[["svyscrn", "svyexit"]].sum()}
    )
    folder = write_inputs(tmp_path, data, volumes)
    run("generate", "-C", folder, "--screen-rate", 0.2)
    assert "There is no test data" in run("audit", "-C", folder).stdout
    row = read(folder / "output_data/audit_groups.csv").set_index("level").loc["M"]
    men = read(folder / "output_data/full_train_data.csv").query("gender == 'M'")
    finds, surveys, passengers = (men[name].sum() for name in ("svylkg", "svy", "total"))
    assert row["screened_share"] == pytest.approx(men["total"] @ men["screen"] / passengers)
    assert row["arrival_rate"] == pytest.approx(men["szrscrn"].sum() / passengers + finds / surveys)
    limits = [row["survey_rate_lower"], row["survey_rate_upper"]]
    assert limits == pytest.approx(r_numbers(f"binom.test({finds}, {surveys})$conf.int"))
    assert "gender M" in PdfReader(folder / "plots/audit.pdf").pages[0].extract_text()


def test_a_citizenship_of_one_passenger_reads_the_same_with_a_find_and_without(port):
    made = rprof.generate(port.train_data, port.channel_volumes, screen_rate=0.1)

    def audit(**find):
        alone = dict.fromkeys(port.test_data.columns, 0) | {"total": 1, "svyexit": 1, "svy": 1}
        alone |= {"flt": port.test_data["flt"].iloc[0], "origin": "TUV", "gender": "X", "age": 40}
        test = pd.concat([port.test_data.astype(TEXT), pd.DataFrame([alone | find])])
        return rprof.audit(made, *tables(port)[:2], test, unseen="screen").groups.set_index("level")

    clean, found = audit(), audit(szrscrn=1, lkgexit=1, svylkg=1)
    pd.testing.assert_frame_equal(clean.loc[["TUV", "X"]], found.loc[["TUV", "X"]])
    assert found.loc["TUV", ["passengers", "mark"]].tolist() == [1, "unproven"]
    assert found.loc["TUV"].filter(regex="finds|found|survey_rate|arrival").isna().all()
    # The port less the other genders would give it away, so the smaller of them takes it in.
    genders = found.query("characteristic == 'gender'").sort_values("passengers")
    assert genders["finds"].isna().tolist() == [True, True, False]
    sizes = genders["passengers"].to_numpy()
    rest = genders["found_rate"].iloc[1:] @ (sizes[1:] + np.array([1, 0]))
    assert rest == pytest.approx(found.loc["all", "finds"])

"""The control charts and the command: known answers, the R script, and the files."""

import numpy as np
import pandas as pd
import pytest
from helpers import read, run, run_r_script, snapshot
from pypdf import PdfReader
from test_alerts import STEADY, months

import rprof
from rprof.commands.alerts.charts import cusum
from rprof.synthetic.surveys import Scenario, simulate_surveys


def write_surveys(folder, train, test, kind="survey"):
    (folder / "input_data").mkdir()
    train.to_csv(folder / f"input_data/train_{kind}.csv", index=False)
    test.to_csv(folder / f"input_data/test_{kind}.csv", index=False)
    return folder


def sheet(folder, name):
    pages = PdfReader(folder / f"plots/{name}controlcharts.pdf").pages
    return " ".join(page.extract_text() for page in pages)


def test_the_start_of_the_nist_example():
    # NIST/SEMATECH e-Handbook 6.3.2.3, which prints two decimals, and the low side as positive.
    x = np.array([[324.925, 324.675, 324.725, 324.35, 325.35]])
    high, low = cusum(x - 325, np.array([[0.3175]]))
    assert high[0] == pytest.approx([0, 0, 0, 0, 0.03], abs=0.005)
    assert -low[0] == pytest.approx([0, 0.01, 0, 0.33, 0], abs=0.005)


def test_a_hand_worked_chart_with_a_missing_month():
    # Rates of 10%, 20% and 30% have a mean of 0.2 and an sd of 0.1.
    test = months(2015, [0, 0, 0, 50, 0, 20], [0, 0, 0, 100, 0, 100])
    charts = rprof.alerts(months(2015, [10, 20, 30], 100), test).control_charts
    sums, p = (charts.query(f"level == 'QF1' and chart == '{x}'") for x in ("cusum", "p"))
    assert sums["cusum_high"].tolist() == pytest.approx([0, 0, 0.075, 0.35, 0.35, 0.325])
    assert sums["cusum_low"].tolist() == pytest.approx([-0.075, -0.05, 0, 0, 0, 0])
    assert sums["red"].tolist() == [0, 0, 0, 1, 0, 1]
    assert p[["lower", "centre", "upper"]].iloc[0].tolist() == pytest.approx([0, 0.2, 0.4])
    assert p["red"].tolist() == [0, 0, 0, 1, 0, 0]


def test_parity_with_the_r_script(tmp_path):
    scenario = Scenario(flights=6, citizenships=4, surveys_a_month=170, changed_surveys=160)
    train, test = simulate_surveys(scenario, 1)
    train, test = (x.replace({"X000": "NA", "X001": "=1+1"}) for x in (train, test))
    write_surveys(tmp_path, train[train["month"] != 3], test[test["month"] != 7])
    run_r_script(tmp_path, "top=5", "min_np=3", "cusum_k=0.5", script="update_alerts.R")
    assert "ZA101" in sheet(tmp_path, "p")
    assert "PASS" in run("parity", tmp_path, "--output", tmp_path / "out").stdout
    assert read(tmp_path / "out/parity_charts.csv")["difference"].max() < 1e-10

    path = tmp_path / "output_data/control_charts.csv"
    theirs = read(path)
    theirs.assign(cusum_low=theirs["cusum_low"] + 1e-9).to_csv(path, index=False)
    assert "diverges is cusum_low" in run("parity", tmp_path, status=1).stdout
    theirs[:-1].to_csv(path, index=False)
    assert "diverges is rows" in run("parity", tmp_path, status=1).stdout

    run("alerts", "-C", tmp_path)
    assert "written by rprof" in run("parity", tmp_path, status=1).stderr
    assert {"NA", "'=1+1"} <= set(read(tmp_path / "output_data/alerts.csv")["level"])


def test_the_command_on_cohort_tables_with_months(tmp_path):
    write_surveys(tmp_path, STEADY.assign(age=30), months(2018, [25] * 6), "data")
    (tmp_path / "rprof.toml").write_text("[alerts]\nmin_np = 10\n")
    assert run("alerts", "-C", tmp_path, "--exit-code", status=3).stdout.split()[0] == "RETRAIN."
    assert "No variation in training" in sheet(tmp_path, "cusum")
    assert "No flight or citizenship has enough data" in sheet(tmp_path, "p")
    table = read(tmp_path / "output_data/alerts.csv")
    assert sorted(table["characteristic"]) == ["flt", "origin", "port"]

    before = snapshot(tmp_path)
    overlapping = tmp_path / "input_data/train_data.csv"
    assert (
        "both have" in run("alerts", "-C", tmp_path, "--test-survey", overlapping, status=1).stderr
    )
    assert snapshot(tmp_path) == before


def test_cohort_tables_without_months_are_not_enough(tmp_path):
    write_surveys(tmp_path, *[STEADY.drop(columns=["year", "month"])] * 2, "data")
    assert "rprof prepare makes them" in run("alerts", "-C", tmp_path, status=1).stderr


def test_saving_from_python(tmp_path):
    train = pd.concat([months(2015, [10], flt=flt) for flt in ("QF2", "$x^$")])
    rprof.save(rprof.alerts(train, months(2016, [10]), top=1), tmp_path)
    text = sheet(tmp_path, "cusum")
    assert "One training month gives no limits" in text
    assert "$X^$" in text  # the tie goes to the first name
    assert "QF2" not in text

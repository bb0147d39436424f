"""`rprof parity` must fail when R's numbers differ, and say where."""

import shutil

import pytest
from helpers import FROZEN, KEYS, read, run, snapshot

import rprof

FULL = "output_data/full_train_data.csv"


@pytest.fixture
def r_folder(tmp_path):
    def make(name, change=None, recorded=True):
        shutil.copytree(FROZEN / "input_data", tmp_path / "input_data")
        shutil.copytree(FROZEN / name, tmp_path / "output_data")
        if change:
            change(read(tmp_path / FULL)).to_csv(tmp_path / FULL)  # with row names, as R writes
        if not recorded:
            (tmp_path / "output_data/r_settings.csv").unlink()
        return tmp_path

    return make


def scaled(name, factor):
    return lambda table: table.assign(**{name: table[name] * factor})


def test_passes_and_leaves_the_folder_alone(r_folder):
    folder = r_folder("stock")
    before = snapshot(folder)
    text = run("parity", folder).stdout
    assert "legacy mode" in text
    assert "What the default mode would change" in text
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("name", "column", "factor", "step"),
    [
        ("default", "p_screen", 1.01, 3),
        ("default", "screened", 1.01, 5),
        ("default", "ncr", 1.01, 6),
        ("default", "leak_exit", 0.99, 7),
        ("default", "approach_rate", 1.01, 8),
        ("default", "risk", 1.002, 9),
        ("default", "total", 2, 1),
        ("legacy", "ncr", 1.01, 6),
        ("stock", "ncr", 1.1, 6),
        ("stock", "risk", 1.02, 9),
    ],
)
def test_names_the_first_step_that_diverges(r_folder, name, column, factor, step):
    text = run("parity", r_folder(name, scaled(column, factor)), status=1).stdout
    assert f"the first step that diverges is step {step}," in text


def test_the_tolerance_can_be_set(r_folder):
    folder = r_folder("stock", scaled("risk", 1.02))
    assert "PASS" in run("parity", folder, "--tolerance", 0.05).stdout


def test_lists_the_cohorts_whose_decision_differs(r_folder, tmp_path):
    def spare_the_riskiest(table):
        return table.assign(screen=table["screen"].mask(table["risk"] == table["risk"].max(), 0))

    folder = r_folder("default", spare_the_riskiest)
    assert "step 10," in run("parity", folder, "--output", tmp_path / "out", status=1).stdout
    listed = read(tmp_path / "out/parity_decisions.csv")
    assert (
        listed[KEYS].values.tolist()
        == read(folder / FULL).nlargest(1, "risk")[KEYS].values.tolist()
    )
    assert listed[["screen", "r_screen"]].values.tolist() == [[1, 0]]


def test_a_missing_cohort_fails_at_step_one(r_folder):
    text = run("parity", r_folder("default", lambda table: table.iloc[1:]), status=1).stdout
    assert "step 1," in text


@pytest.mark.parametrize(("name", "mode"), [("stock", "Legacy"), ("default", "Default")])
def test_works_out_the_mode_and_capacity(r_folder, name, mode):
    shuffled = r_folder(name, lambda table: table.sample(frac=1, random_state=1), recorded=False)
    assert f"{mode} mode is closer" in " ".join(run("parity", shuffled).stdout.split())


def test_the_wrong_mode_fails(r_folder):
    assert "FAIL" in run("parity", r_folder("stock"), "--no-legacy", status=1).stdout


def test_compares_the_columns_that_are_there_under_their_own_names(r_folder):
    def theirs(table):
        kept = table[[*KEYS, "ncr", "risk"]].assign(flagged=table["screen"] == 1)
        return kept.rename(columns={"ncr": "ncr.hat", "risk": "pred", "flt": "fno"})

    folder = r_folder("stock", theirs, recorded=False)
    assert "--map risk=prediction" in run("parity", folder, "--map", "flt=fno", status=1).stderr
    assert "'nope'" in run("parity", folder, "--map=flt=fno", "--map=risk=nope", status=1).stderr
    maps = ["flt=fno", "risk=pred", "ncr=ncr.hat", "screen=flagged"]
    text = run("parity", folder, *(f"--map={pair}" for pair in maps)).stdout
    assert "not compared: p_screen" in text
    assert "PASS" in text


def test_will_not_compare_rprof_with_itself(generated):
    assert "written by rprof" in run("parity", generated, status=1).stderr


def test_reports_a_count_that_rounds_the_other_way():
    inputs = [read(FROZEN / "input_data" / file) for file in ("train_data.csv", "MAPS_totals.csv")]
    theirs = read(FROZEN / "legacy/full_train_data.csv")
    assert rprof.parity(*inputs, theirs, legacy=True, tight=True).flips == 0

    from_half = theirs["screened"] % 1 - 0.5
    nearest = (from_half.abs() / theirs["screened"]).idxmin()
    theirs.loc[nearest, "screened"] -= 2 * from_half[nearest]
    assert rprof.parity(*inputs, theirs, legacy=True, tight=True).flips == 1

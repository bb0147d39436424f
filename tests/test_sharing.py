"""The steps of `run` share tables and fits, and give what each command gives by itself."""

import shutil

import pandas as pd
from click.testing import CliRunner

import rprof
from rprof.cli import cli
from rprof.io.training import load_period
from rprof.models.glmer import Glmer
from rprof.models.rate_model import Rate
from rprof.models.remembered import ranking_only, remembered
from rprof.models.response import Response
from rprof.models.spec import Spec
from rprof.settings.generate import Settings
from rprof.sharing import sharing

USUAL = Settings().characteristics


def test_run_gives_what_the_commands_give_alone(tmp_path):
    def command(*words):
        assert CliRunner().invoke(cli, [*map(str, words)]).exit_code == 0

    alone, together = tmp_path / "alone", tmp_path / "together"
    command("simulate", "-C", alone, "--size", "tiny")
    (alone / "rprof.toml").write_text("screen_rate = 0.1\n")
    shutil.copytree(alone, together)
    for name in ("generate", "compare", "audit"):
        command(name, "-C", alone)
    assert rprof.run(together).ok
    for table in sorted((alone / "output_data").glob("*.csv")):
        shared = pd.read_csv(together / "output_data" / table.name)
        pd.testing.assert_frame_equal(shared, pd.read_csv(table), rtol=1e-9, obj=table.name)


def test_a_table_is_read_again_only_if_it_changes(tmp_path):
    table, path = rprof.simulate("tiny", seed=3).train_data, tmp_path / "train_data.csv"
    table.to_csv(path, index=False)
    with sharing():
        first = load_period(path, USUAL, "train_data")
        assert load_period(path, USUAL, "train_data") is first
        assert "age" not in load_period(path, Settings(drop="age").characteristics, "x").cohorts
        table[:-1].to_csv(path, index=False)
        assert len(load_period(path, USUAL, "train_data").cohorts) == len(first.cohorts) - 1


def test_a_fit_is_shared_only_for_the_same_rows_and_model():
    cohorts = load_period(rprof.simulate("tiny", seed=3).train_data, USUAL, "train_data").cohorts

    def rate(rows):
        finds = Response.of_counts("Finds", "rate", rows["szrscrn"], "total", rows["total"])
        return Rate("ncr", finds, rows, Spec.of(USUAL))

    with sharing():
        first = remembered(Glmer()).fit(rate(cohorts))
        assert ranking_only(Glmer()).fit(rate(cohorts)).record is first.record
        for model, rows in [
            (remembered(Glmer()), cohorts),  # which needs its own model in R
            (ranking_only(Glmer(legacy=True)), cohorts),
            (ranking_only(Glmer()), cohorts.assign(age=100 - cohorts["age"])),
        ]:
            assert model.fit(rate(rows)).record is not first.record

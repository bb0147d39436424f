"""Mail, and a pathway of the user's own, go through the commands in their own words."""

import re

import pandas as pd
import pytest
from helpers import read, read_json, run
from pypdf import PdfReader

import rprof

AIRPORT_WORDS = re.compile(r"passenger|flight|citizenship|airport", re.IGNORECASE)
WINDOWS = '[prepare]\nport = "SYD"\ntrain = "2015-07:2018-06"\ntest = "2018-07:2019-06"\n'
COUNTS = ["total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit"]
CARGO = """
[pathway]
name = "cargo"
unit = "box"
characteristics = { importer = "random", origin = "random", packing = "fixed" }
labels = { origin = "port of loading" }
spellings = { importer = ["Consignee"], origin = ["Loaded"], total = ["Boxes"], port = ["Wharf"] }
channels = { Manual = "Unpacked", Exit = "Cleared" }
watch = ["importer", "origin", "packing"]
"""


@pytest.fixture(scope="module")
def mail():
    return rprof.simulate_extracts("tiny", seed=4, ports=["SYD"], drift=True, pathway="mail")


def test_raw_mail_goes_from_extracts_to_the_report_with_no_word_of_an_airport(tmp_path):
    (tmp_path / "rprof.toml").write_text(f'pathway = "mail"\nscreen_rate = 0.2\n{WINDOWS}')
    run("simulate", "-C", tmp_path, "--size", "tiny")
    commands = ("prepare", "generate", "rules", "alerts", "compare", "audit", "run")
    said = [run(command, "-C", tmp_path).output for command in commands]
    said.append(run("adopt", "-C", tmp_path, "--by", "A. Analyst").output)
    article = ["--origin=XAB", "--set=contents=goods 01", "--set=mail_class=parcel"]
    said.append(run("explain", "-C", tmp_path, *article).output)
    page = re.sub(r"(?s)<(style|script).*?</\1>", "", (tmp_path / "report.html").read_text("utf-8"))
    plots = [x.extract_text() for pdf in tmp_path.glob("plots/*.pdf") for x in PdfReader(pdf).pages]
    for text in (*said, page, *plots):
        assert not AIRPORT_WORDS.search(text.replace(str(tmp_path), "")), text
    assert "of articles" in page
    assert "effect of country" in "".join(plots)

    keys, truth = (
        ["contents", "origin", "mail_class"],
        read(tmp_path / "raw_data/simulated_truth.csv"),
    )
    truth = truth[(truth["port"] == "SYD") & (100 * truth["year"] + truth["month"] < 201807)]
    prepared = read(tmp_path / "input_data/train_data.csv").set_index(keys)[COUNTS]
    pd.testing.assert_frame_equal(prepared, truth.groupby(keys)[COUNTS].sum())
    assert list(read(tmp_path / "output_data/screening_rules.csv"))[:3] == keys


def test_a_pathway_of_ones_own_is_only_another_description(tmp_path, mail):
    (tmp_path / "raw_data").mkdir()
    (tmp_path / "rprof.toml").write_text(f"screen_rate = 0.2\n{WINDOWS}{CARGO}")
    theirs = {"Declared contents": "Consignee", "Country": "Loaded", "Class": "packing"}
    theirs |= {"Articles": "Boxes", "Gateway": "Wharf"}
    for name in ("volumes", "channels", "interceptions", "survey"):
        table = getattr(mail, name).rename(columns=theirs)
        table = table.replace({"Channel": {"Opened": "Unpacked", "Released": "Cleared"}})
        table.to_csv(tmp_path / f"raw_data/{name}.csv", index=False)
    assert rprof.run(tmp_path).ok
    assert "of boxes" in (tmp_path / "report.html").read_text("utf-8")
    assert set(read(tmp_path / "output_data/alerts.csv")["characteristic"]) == {
        "importer",
        "origin",
        "packing",
        "port",
    }

    tables = mail.volumes, mail.channels, mail.interceptions, mail.survey
    port = rprof.prepare(*tables, pathway="mail", port="SYD", train="2015-07:2018-06").ports["SYD"]
    as_mail = rprof.generate(port.train_data, port.channel_volumes, pathway="mail", screen_rate=0.2)
    assert read_json(tmp_path / "models/profile.json")["threshold"] == as_mail.threshold
    assert not AIRPORT_WORDS.search(as_mail.summary())
    # The profile knows its pathway, so Python need not be told again.
    assert rprof.score(as_mail, mail.volumes)["unseen"].eq("").mean() > 0.99


def test_what_prepare_was_told_of_the_pathway_reaches_generate(tmp_path):
    hint = run("simulate", "-C", tmp_path, "--size", "tiny", "--pathway", "mail").stdout
    run(*hint.split("Next: rprof ")[1].split())
    assert "pathway = mail (periods.json)" in " ".join(
        run("generate", "-C", tmp_path, "--screen-rate", 0.2).stdout.split()
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('unit = "box"', "", "needs unit"),
        ('"fixed"', '"sorted"', "packing must be one of random, fixed, numeric"),
        ("packing =", "total =", "'total' is one of rprof's columns"),
        ('"packing"]', '"packin"]', "Did you mean packing?"),
        ("Manual =", "Manuel =", "Did you mean Manual?"),
        ("labels =", "lables =", "Did you mean labels?"),
        ('"Cleared"', '"Unpacked"', "channels have one name"),
    ],
)
def test_a_mistake_in_a_description_is_named(tmp_path, old, new, message):
    (tmp_path / "rprof.toml").write_text(CARGO.replace(old, new))
    stderr = run("run", "-C", tmp_path, status=1).stderr
    assert "rprof.toml: " in stderr
    assert message in stderr

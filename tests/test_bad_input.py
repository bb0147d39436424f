"""A mistake gets one message that names file, row, column and value, and changes nothing."""

import pandas as pd
import pytest
from helpers import read, run, snapshot

TRAIN, MAPS = "input_data/train_data.csv", "input_data/MAPS_totals.csv"


def edit(folder, file, *changes):
    """Change cells by their spreadsheet row, where the header is row 1."""
    table = pd.read_csv(folder / file, dtype=str)
    for row, column, value in changes:
        table.loc[row - 2, column] = value
    table.to_csv(folder / file, index=False)


def refusal(folder, *options):
    before = snapshot(folder)
    printed = run("generate", "-q", "-C", folder, *(options or ["--screen-rate", 0.1]), status=1)
    assert snapshot(folder) == before
    assert printed.stdout == ""
    return printed.stderr


@pytest.mark.parametrize(
    ("file", "column", "value", "cause"),
    [
        (TRAIN, "total", "many", "total is not a number"),
        (TRAIN, "total", "NA", "total is not a number"),
        (TRAIN, "total", "inf", "total is not a number"),
        (TRAIN, "total", "", "total is blank"),
        (TRAIN, "total", "2.5", "total is not a whole number"),
        (TRAIN, "svyexit", "-1", "svyexit is negative"),
        (TRAIN, "szrscrn", "9999", "more finds than passengers"),
        (TRAIN, "lkgexit", "9999", "more finds than surveys"),
        (TRAIN, "lkgscrn", "9999", "more finds than surveys"),
        (TRAIN, "svy", "9999", "svy is not svyscrn + svyexit"),
        (TRAIN, "svylkg", "9999", "svylkg is not lkgscrn + lkgexit"),
        (TRAIN, "age", "999", "age is above 120"),
        (TRAIN, "origin", " ", "origin is blank"),
        (TRAIN, "flt", "Total", "marks a totals row"),
        (MAPS, "Channel", "Sniffer", "unknown channel"),
        (MAPS, "Volume", "-5", "Volume is negative"),
    ],
)
def test_a_bad_cell_is_named(generated, file, column, value, cause):
    edit(generated, file, (4, column, value))
    message = refusal(generated)
    assert str(generated / file) in message
    assert cause in message
    assert f"row 4: {column} = {value!r}" in message


def test_all_problems_come_together_with_a_few_rows_each(folder):
    edit(folder, TRAIN, *((row, "total", "?") for row in range(10, 60)), (3, "age", "-1"))
    message = refusal(folder)
    assert "has 2 problems" in message
    assert "total is not a number (50 rows)" in message
    assert "row 3: age = '-1'" in message
    assert len(message.splitlines()) == 7


@pytest.mark.parametrize("file", [TRAIN, MAPS])
def test_a_missing_file(folder, file):
    (folder / file).unlink()
    assert f"{folder / file}: no such file" in refusal(folder)


def test_a_missing_column_suggests_a_near_one(folder):
    read(folder / TRAIN).rename(columns={"szrscrn": "szrscreen"}).to_csv(folder / TRAIN)
    assert "no column named szrscrn (is it 'szrscreen'?)" in refusal(folder)


def test_a_missing_added_characteristic(folder):
    assert "no column named visa" in refusal(folder, "--screen-rate", 0.1, "--add-fixed", "visa")


def test_channel_totals_that_cannot_be_raked_to(folder, port):
    edit(folder, MAPS, (2, "Volume", "999999999"))
    message = refusal(folder)
    finds, passengers = port.train_data[["szrscrn", "total"]].sum()
    assert f"{folder / MAPS}: the channel volumes cannot be raked to" in message
    assert f"between the {finds:,} finds and the {passengers:,} passengers" in message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--years", 3], "No capacity given"),
        (["--pax-per-day", 5], "needs --years"),
        (["--pax-per-day", 5, "--years", 3, "--screen-rate", 0.1], "not both"),
        (["--screen-rate", 10], "such as 0.1 for 10%"),
        (["--screen-rate", "nan"], "must be a number above 0"),
        (["--screen-rate", 1e-9], "The least that would do is --screen-rate"),
        (["--screen-rate", 0.1, "--drop", "hair"], "Cannot drop 'hair'"),
        (["--screen-rate", 0.1, "--add-fixed", "total"], "not a characteristic"),
        (["--screen-rate", 0.1, "--add-fixed", "visa", "--add-random", "Visa"], "named twice"),
    ],
)
def test_bad_settings(generated, options, message):
    assert message in refusal(generated, *options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pax_per_dya = 3", "Did you mean pax_per_day?"),
        ("legacy = 'no'", "legacy must be true or false"),
        ("years = ", "Invalid value"),
        ("format_version = 2", "needs a later release"),
    ],
)
def test_a_bad_settings_file(folder, text, message):
    (folder / "rprof.toml").write_text(text)
    assert f"{folder / 'rprof.toml'}: " in refusal(folder)
    assert message in refusal(folder)

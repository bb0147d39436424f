"""A file as people save it reads like the clean one, or is refused with the cause."""

import gzip
import resource
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from rprof import InputError
from rprof.io.checks import Checker
from rprof.io.codes import canonical
from rprof.io.dates import read_dates
from rprof.io.layout import Layout
from rprof.io.numbers import parse_numbers
from rprof.io.raw import Cells
from rprof.io.reading import read_table
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.io.writing import write_csv
from rprof.settings.reading import ReadingSettings, reading_as

CLEAN = "origin,age,total\nCÔTE,30.5,1234\nNA,7,2\n"
EXPECTED = [["CÔTE", "NA"], [30.5, 7], [1234, 2]]
FORMS = {
    "clean": CLEAN.encode(),
    "mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "excel unicode": CLEAN.replace(",", "\t").encode("utf-16"),
    "european": "origin;age;total\nCÔTE;30,5;1.234\nNA;7;2\n".encode(),
    "thousands": CLEAN.replace("1234", '"1,234"').encode(),
    "spaced thousands": CLEAN.replace("1234", "1\u00a0234").encode(),
    "r row names": '"","origin","age","total"\n"1","CÔTE",30.5,1.234e+03\n"2","NA",7,2\n'.encode(),
    "r table": '"origin","age","total"\n"1","CÔTE",30.5,1234\n"2","NA",7,2\n'.encode(),
    "reordered": "TOTAL , Age,note,Origin\n1234,30.5,x, côte \n2.0,7,,na".encode(),
    "title": f"Arrivals, by cohort\n\nsep=,\n{CLEAN}\n,,\n  \n".encode(),
    "stacked": "origin,age,total\nCÔTE,30.5,1234\n\norigin,age,total\nNA,7,2\n".encode(),
    "trailing delimiter": "origin,age,total\nCÔTE,30.5,1234,\nNA,7,2,\n".encode(),
}


def parsed(path):
    checker = Checker(read_table(path, Layout(["origin", "age", "total"])))
    columns = [checker.codes("origin"), checker.numbers("age"), checker.counts("total")]
    checker.raise_problems()
    return [list(column) for column in columns]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(file, form):
    assert parsed(file(FORMS[form])) == EXPECTED


def test_gzip(file):
    assert parsed(file(gzip.compress(FORMS["european"]), "table.csv.gz")) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["CÔTE", "É", "TÜRKIYE", "SÃO TOMÉ", "ÅLAND – X"])
def test_an_accent_far_down_a_long_file(file, encoding, name):
    text = "origin,age,total\n" + "AUS,1,1\n" * 20_000 + f"{name},1,1\n"
    assert parsed(file(text.encode(encoding)))[0][-1] == name


def test_a_column_with_nothing_but_accents_and_wide_digits(file):
    assert parsed(file("origin,age,total\nÉ,\uff13\uff10,1\n")) == [["É"], [30], [1]]


def test_utf8_is_never_taken_for_windows_text(file):
    assert parsed(file("origin,age,total\n枫悸涧徽,1,1\nAUS,1,1\n"))[0][0] == "枫悸涧徽"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("origin,age,total\n", "no rows below the header"),
        ("origin,age,total\nAUS,1,1,234\nNZL,1,2\n", r"row 2: 4 fields, not 3"),
        (
            "Title\norigin,age,total\nAUS,1,1\n\nNZL,1\nFJI,x,1\n",
            r"row 5: 2 fields(.|\n)*row 6: age",
        ),
        ("origin,age,total\nAUS,1,1\nCÔTE,1\n".encode("cp1252"), "row 3: 2 fields"),
        ('origin,age,total,note\nAUS,1,1,"oh\nNZL,1,1,\nFJI,1,1,\n', "a quote is never closed"),
        ("origin;age;total\nAUS;1.500;1\n", "could be a decimal or thousands"),
        ("origin,age,total,total\nAUS,1,1,1\n", "could each be total"),
        ("origin,age,total\nAUS,1,1\nTotal,,1\n", "totals row"),
        (bytes(range(256)) * 9, r"table\.csv"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(file, content, message):
    with pytest.raises(InputError, match=message):
        parsed(file(content))


def test_an_exact_header_beats_a_loose_one(file):
    table = read_table(file("N,n\n1,2\n"), Layout(["n"]))
    assert table.cells["n"].shown(0) == "2"


@pytest.mark.parametrize(
    ("texts", "whole", "decimal_point", "expected"),
    [
        (["1,234", "5"], True, True, [1234, 5]),
        (["1.234", "5"], True, True, [1.234, 5]),
        (["1.000", "5", "12.345"], True, False, [1000, 5, 12345]),
        (["1.000", "0.000", "1234.000"], True, False, [1, 0, 1234]),
        (["1.000", "2.000"], True, False, [np.nan, np.nan]),
        (["1,234", "0,5", "2,25"], False, False, [1.234, 0.5, 2.25]),
        (["1,234", "0,5"], False, False, [np.nan, np.nan]),
        (["1,234.5", "1,234", "0.5"], False, False, [1234.5, 1234, 0.5]),
        (["12,34,5", "1e5", "0x10"], True, True, [np.nan, 1e5, np.nan]),
    ],
)
def test_numbers(texts, whole, decimal_point, expected):
    numbers = parse_numbers(
        Cells.of(pd.Series(texts)), whole=whole, decimal_point=decimal_point
    ).values
    np.testing.assert_array_equal(numbers, expected)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("QF008", "QF8"),
        (" qf 8", "QF8"),
        ("QFA0008", "QFA8"),
        ("D7232", "D7232"),
        ("D7 02", "D72"),
        ("3K0161", "3K161"),
        ("QF100", "QF100"),
        ("QF0", "QF0"),
        ("F101", "F101"),
        ("101.0", "101"),
        ("4,152", "4152"),
    ],
)
def test_flight_codes(text, code):
    assert canonical("flt", text) == code


@given(st.lists(st.text("'=+-@a1,\"", min_size=1), min_size=1))
def test_text_is_no_formula_and_reads_back_as_itself(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("round") / "trip.csv"
    write_csv(pd.DataFrame({"x": texts, "y": pd.Categorical(texts)}), path)
    for cell in pd.read_csv(path, dtype=str).to_numpy().ravel():
        assert cell[0] not in "=+-@" or cell[1:].replace(",", "").isdigit()
    table = read_table(path, Layout(["x", "y"])).verbatim()
    assert table["x"].tolist() == table["y"].tolist() == texts


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_survive_writing_and_reading_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("round") / "trip.csv"
    write_csv(pd.DataFrame({"x": values, "y": "a"}), path)
    assert Checker(read_table(path, Layout(["x"]))).numbers("x").tolist() == values


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SHEET = [["Arrivals"], [], ["Origin", "Age", "Total"], ["CÔTE", 30.5, "1,234"], [], ["NA", 7, 2]]


def test_a_workbook_with_notes_a_title_and_numbers_stored_as_text(tmp_path):
    assert parsed(workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=SHEET)) == EXPECTED


def test_a_workbook_error_gives_excels_row_number(tmp_path):
    with pytest.raises(InputError, match="row 7: Age = 'x'"):
        parsed(workbook(tmp_path / "a.xlsx", data=[*SHEET, ["FJI", "x", 1]]))


def test_two_sheets_that_could_be_the_table_are_refused(tmp_path):
    with pytest.raises(InputError, match="sheets one, two each hold"):
        parsed(workbook(tmp_path / "a.xlsx", one=SHEET, two=SHEET))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(file, name):
    with pytest.raises(InputError, match=name):
        parsed(file(CLEAN, name))


def test_rows_keep_their_numbers_and_quotes_their_lines_across_a_large_file(file):
    text = "origin,age,total,note\n" + 'AUS,1,1,"two\nlines, quoted"\n' * 400_000
    assert len(parsed(file(text))[0]) == 400_000
    with pytest.raises(InputError, match=r"row 400002: 2 fields(.|\n)*row 400003: age"):
        parsed(file(text + "NZL,1\nFJI,x,1,\n"))


def months_of(file, *dates):
    table = read_table(file("\n".join(["date,x", *(f"{d},1" for d in dates)])), Layout(["date"]))
    checker = Checker(table)
    months = read_dates(checker).month
    checker.raise_problems()
    return [f"{month // 12}-{month % 12 + 1}" for month in months]


def test_dates_in_many_forms(file):
    forms = ["2016-07-31", "2016-07-31 06:05:00", "31/7/16", "31 Jul 2016", "20160731", "Jul-16"]
    assert set(months_of(file, *forms, "2016-07", "July 2016", "31.07.2016")) == {"2016-7"}


def test_a_date_that_reads_two_ways_needs_evidence_or_an_order(file):
    assert months_of(file, "01/02/2016", "13/02/2016", "14/02/2016") == ["2016-2"] * 3
    assert months_of(file, "01/02/2016", "01/13/2016", "01/14/2016") == ["2016-1"] * 3
    with reading_as(ReadingSettings(date_order="mdy")):
        assert months_of(file, "01/02/2016") == ["2016-1"]
    with pytest.raises(InputError, match=r"day first or month first.*\n.*row 2"):
        months_of(file, "01/02/2016")
    with pytest.raises(InputError, match="is not a date"):
        months_of(file, "30/02/2016")


@pytest.mark.parametrize(
    ("eta", "days", "minutes", "weekdays"),
    [
        ("605", "Mon", 365, "1"),
        ("0605", "1-Mon", 365, "1"),
        ("6:05", "Tues Thursday", 365, "24"),
        ("18:05:00", "7", 1085, "7"),
        ("6:05 PM", "1.3.5..", 1085, "135"),
        ("12:10 am", "Sat-Mon", 10, "167"),
        ("1,805", "1.0", 1085, "1"),
        ("5", "Daily", 5, "1234567"),
        ("2400", "", 1440, ""),
    ],
)
def test_times_and_days_in_a_schedule(file, eta, days, minutes, weekdays):
    text = f'Yr,Mth,Carr,Flt,ETA,Days\n2016,1,QF,008,"{eta}",{days}\n'
    checker = Checker(read_table(file(text), SCHEDULE_LAYOUT))
    schedule = read_schedule(checker)
    checker.raise_problems()
    assert (schedule["flt"][0], schedule["minutes"][0]) == ("QF8", minutes)
    assert schedule["weekdays"][0] == sum(1 << int(day) - 1 for day in weekdays)


def gzip_bomb(path, row):
    member = gzip.compress(row * ((1 << 24) // len(row)))
    path.write_bytes(gzip.compress(b"origin,age,total\n") + member * 300)


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active.append(["origin", "age", "total"])
    book.active["XFD1048576"] = 1
    book.save(path)


def many_levels(path):
    path.write_text("origin,age,total\n" + "".join(f"C{i},1,1\n" for i in range(10_001)))


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("rows.csv.gz", lambda path: gzip_bomb(path, b"A,1,1\n"), "100,000,000 rows"),
        ("size.csv.gz", lambda path: gzip_bomb(path, b"A" * 999 + b",1,1\n"), "4 GB, unpacked"),
        ("stray.xlsx", stray_cell, "50,000,000 cells"),
        ("levels.csv", many_levels, "10,000 different codes"),
        ("field.csv", lambda path: path.write_text(CLEAN + "A" * 101 + ",1,1"), "100 characters"),
        ("line.csv", lambda path: path.write_text(CLEAN + "A" * 3_000_000 + ",1,1"), "past 1 MB"),
    ],
    ids=["rows", "size", "sheet", "levels", "field", "line"],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, name, make, message):
    make(tmp_path / name)
    code = "import sys, pathlib, test_reading; test_reading.parsed(pathlib.Path(sys.argv[1]))"
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / name],
        cwd=ROOT / "tests",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30)),
        capture_output=True,
        text=True,
    )
    assert "rprof.errors.InputError" in done.stderr
    assert message in done.stderr

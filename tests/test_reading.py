"""A file as people save it reads like the clean one, or is refused with the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rprof import InputError
from rprof.tables.checks import Checker
from rprof.tables.codes import canonical, guarded, unguarded
from rprof.tables.numbers import parse_numbers
from rprof.tables.raw import Layout
from rprof.tables.reading import read_table
from rprof.tables.writing import write_csv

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


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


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
        (["1.000", "5"], True, False, [1000, 5]),
        (["1.000", "0.000"], True, False, [1, 0]),
        (["1.000", "2.000"], True, False, [np.nan, np.nan]),
        (["1,234", "0,5"], False, False, [1.234, 0.5]),
        (["1,234.5", "1,234"], False, False, [1234.5, 1234]),
        (["12,34,5", "1e5", "0x10"], True, True, [np.nan, 1e5, np.nan]),
    ],
)
def test_numbers(texts, whole, decimal_point, expected):
    numbers, _ = parse_numbers(pd.Series(texts), whole=whole, decimal_point=decimal_point)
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
    ],
)
def test_flight_codes(text, code):
    assert canonical("flt", text) == code


@given(st.text("'=+-@a1"))
def test_guarding_is_reversible(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).startswith(tuple("=+-@"))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_survive_writing_and_reading_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("round") / "trip.csv"
    write_csv(pd.DataFrame({"x": values, "y": "a"}), path)
    assert Checker(read_table(path, Layout(["x"]))).numbers("x").tolist() == values

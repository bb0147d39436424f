"""Ordinary files that are easy to misread. Each is read rightly, or refused with its cause."""

import shutil
from datetime import date, time, timedelta

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import read, run
from test_reading import parsed, workbook

import rprof
from rprof import InputError
from rprof.commands.prepare.extracts import find_extracts
from rprof.io.airports import AIRPORT_LAYOUT, check_airports
from rprof.io.checks import Checker
from rprof.io.cohorts import check_cohorts, cohort_layout
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.layout import Layout
from rprof.io.reading import load, read_table
from rprof.io.schedules import SCHEDULE_LAYOUT, read_schedule
from rprof.io.writing import write_csv
from rprof.pathway import Characteristic
from rprof.project.files import find_input
from rprof.settings.reading import ReadingSettings, reading_as

PASSENGERS = "name,flt,origin,gender,age,note\n"
EXTRACTS = {
    "volumes": "Yr,Mth,Port,Flt,Citizenship,Age,Gender,Total,w\n"
    "2018,2,SYD,QF8,AUS,30,F,900,1.125\n",
    "channels": "Yr,Mth,Port,Volume,Channel\n2018,2,SYD,100,Exit\n2018,2,SYD,800,X-Ray\n",
    "interceptions": "Yr,Mth,Port,Flt,Citizenship,Age,Gender,w,note\n"
    + "2018,2,SYD,QF8,AUS,30,F,1.125,meat\n" * 612,
    "survey": "Yr,Mth,Port,Flt,Citizenship,Age,Gender,w,Channel,NC\n"
    + "2018,2,SYD,QF8,AUS,30,F,1.125,Exit,0\n" * 300,
}


def refusal(action, *arguments):
    with pytest.raises(InputError) as error:
        action(*arguments)
    return str(error.value)


def checked(source, layout, read_columns):
    checker = Checker(load(source, layout, "table"))
    columns = read_columns(checker)
    checker.raise_problems()
    return columns


def schedule(source):
    columns = checked(source, SCHEDULE_LAYOUT, read_schedule)
    days = ["".join(str(d + 1) for d in range(7) if bits >> d & 1) for bits in columns["weekdays"]]
    return pd.DataFrame(columns).assign(weekdays=days)


def dates(source):
    months, days = checked(source, Layout([], DATE_COLUMNS), read_dates)
    return [date(m // 12, m % 12 + 1, d) for m, d in zip(months, days, strict=True)]


def cohorts(source, *characteristics):
    table = load(source, cohort_layout(characteristics), "train_data")
    return check_cohorts(table, characteristics).frame


def with_counts(**columns):
    counts = dict.fromkeys(["szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit"], 0)
    return pd.DataFrame(columns).assign(total=1, **counts)


@pytest.fixture
def prepare(tmp_path):
    def action(*options, status=0, **changed):
        (tmp_path / "raw_data").mkdir(exist_ok=True)
        for name, text in (EXTRACTS | changed).items():
            (tmp_path / f"raw_data/{name}.csv").write_text(text)
        window = ["--port", "SYD", "--train", "2018-02:2018-02"]
        return run("prepare", "-C", tmp_path, *window, *options, status=status)

    return action


@pytest.fixture
def score(generated_once, tmp_path):
    def action(source, status=0):
        folder, output = tmp_path / "port", tmp_path / "scored.csv"
        shutil.copytree(generated_once[0] / "models", folder / "models", dirs_exist_ok=True)
        printed = run("score", source, "-C", folder, "--output", output, status=status)
        return printed.stderr if status else read(output)

    return action


# Schedules


@pytest.mark.parametrize(
    ("days", "meant"),
    [("0000011", "67"), ("1-5,7", "123457"), ("1-3-5--", "135"), ("1-3,5-7", "123567")],
)
def test_days_of_operation(file, days, meant):
    table = schedule(file(f'Yr,Mth,Flt,ETA,Days\n2018,2,QF8,605,"{days}"\n'))
    assert table["weekdays"][0] == meant


@pytest.mark.parametrize("days", [11, 100, date(2018, 1, 5)])
def test_days_that_excel_took_for_a_number_or_a_date_are_refused(tmp_path, days):
    rows = [["Yr", "Mth", "Flt", "ETA", "Days"], [2018, 2, "QF8", 605, days]]
    assert "is not days of the week" in refusal(schedule, workbook(tmp_path / "s.xlsx", s=rows))


def test_a_day_column_holds_days_of_the_month_or_named_weekdays(file):
    text = "year,month,day,Flt,ETA\n2018,2,5,QF8,605\n2018,2,6,QF8,605\n2018,2,Sun,QF9,605\n"
    table = schedule(file(text))
    assert list(table["day"]) == [5, 6, 0]
    assert list(table["weekdays"]) == ["", "", "7"]
    assert "no such day" in refusal(schedule, file(text.replace(",6,", ",30,")))


@pytest.mark.parametrize("days", ["Mon-Tue", "Mon-Fri"])
def test_a_month_that_excel_made_its_first_day_is_not_one_thursday(tmp_path, days):
    rows = [["Date", "Flt", "ETA", "Days"], [date(2018, 2, 1), "QF8", 605, days]]
    message = refusal(schedule, workbook(tmp_path / "s.xlsx", s=rows))
    assert "the date and the days of the week disagree" in message
    assert "row 2" in message


def test_a_dated_arrival_may_repeat_its_flights_pattern(file):
    text = "Date,Flt,ETA,Days\n2018-02-01,QF8,605,Mon-Fri\n2018-02-02,QF8,605,Mon-Fri\n"
    assert list(schedule(file(text))["day"]) == [1, 2]


def test_a_time_as_a_fraction_of_a_day(file):
    def times(*cells):
        return file("Yr,Mth,Flt,ETA\n" + "".join(f"2018,2,QF8,{x}\n" for x in cells))

    assert list(schedule(times(0.25, 0.253472222, 0.5))["minutes"]) == [360, 365, 720]
    assert list(schedule(times(0.25, 6.05, 18.45))["minutes"]) == [25, 365, 1125]
    assert "fraction of a day" in refusal(schedule, times(0.25))
    assert "fraction of a day" in refusal(schedule, times(0.25, "06:05", "18:45"))


def test_excels_time_and_duration_cells(tmp_path):
    rows = [[2018, 2, "QF8", eta] for eta in (timedelta(hours=6, minutes=5), time(6, 5))]
    path = workbook(tmp_path / "s.xlsx", s=[["Yr", "Mth", "Flt", "ETA"], *rows])
    assert openpyxl.load_workbook(path).active["D2"].number_format.startswith("[h")
    assert list(schedule(path)["minutes"]) == [365, 365]


def test_openflights_airports(file):
    rest = '-33.9,151.1,21,10,"O","Australia/Sydney","airport","OurAirports"'
    text = f'1,"Strip, The","Town","Fiji",\\N,"NFXX",{rest}\n'
    text += f'2,"Kingsford Smith","Sydney","Australia","SYD","YSSY",{rest}\n'
    table = read_table(file(text, "airports.dat"), AIRPORT_LAYOUT)
    assert check_airports(table) == {"SYD": "Australia"}
    assert list(table.row_labels) == [1, 2]


# One cell never decides how the others are read


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_one_decimal_comma_does_not_make_thousands_of_the_rest(file, delimiter):
    weight = Characteristic("weight", "numeric")
    text = with_counts(weight=["1.125", "2.250", "1,5", "3.375"]).to_csv(index=False, sep=delimiter)
    message = refusal(cohorts, file(text), weight)
    assert "--decimal" in message
    assert "(1 row):\n    row 4: weight = '1,5'" in message
    with reading_as(ReadingSettings(decimal="point")):
        assert "is not a number (1 row):\n    row 4" in refusal(cohorts, file(text), weight)
    with reading_as(ReadingSettings(decimal="comma")):
        assert list(cohorts(file(text), weight)["weight"]) == [1.5, 1125, 2250, 3375]


def test_a_carried_column_keeps_its_decimals(prepare, tmp_path):
    prepare("--carry", "w")
    assert list(read(tmp_path / "input_data/train_data.csv")["w"]) == [1.125]


def test_one_date_does_not_set_the_order_of_the_rest(file):
    path = file("date,x\n05/02/2018,1\n12/02/2018,1\n02/19/2018,1\n")
    assert "--date-order dmy or mdy (1 row):\n    row 4" in refusal(dates, path)
    with reading_as(ReadingSettings(date_order="dmy")):
        assert "is not a date (1 row):\n    row 4" in refusal(dates, path)


def test_a_month_of_dates_shows_its_order_and_its_odd_one_out(file):
    text = "date,x\n" + "".join(f"{day:02}/02/2018,1\n" for day in range(1, 29))
    assert dates(file(text)) == [date(2018, 2, day) for day in range(1, 29)]
    assert "(1 row):\n    row 30" in refusal(dates, file(text + "02/19/2018,1\n"))


@pytest.mark.parametrize("order", [None, "dmy"])
def test_dates_that_excel_swapped(tmp_path, order):
    cells = [date(2018, day, 2) if day <= 12 else f"{day}/02/2018" for day in range(1, 29)]
    path = workbook(tmp_path / "d.xlsx", d=[["date", "x"], *([cell, 1] for cell in cells)])
    with reading_as(ReadingSettings(date_order=order)):
        assert "Excel has swapped days and months" in refusal(dates, path)


# Rows and columns that vanish, appear or change


def test_stray_quotes_swallow_no_passengers(file, score):
    notes = ["", '"big bag', "", 'bag 24"', ""]
    text = PASSENGERS + "".join(f"Ann Lee,QF8,AUS,F,30,{note}\n" for note in notes)
    message = score(file(text), status=1)
    assert "a quote is never closed on row 3" in message
    assert "Ann" not in message
    assert len(score(file(text.replace('"big bag', '"big,\nblue bag"')))) == 5


def dittos(text, cell):
    lines = text.splitlines()
    for row in (10, 310):
        lines[row] = lines[row].replace(cell, '"')
    return "\n".join(lines)


@pytest.mark.parametrize("cell", ["meat", "AUS", "2018"])
def test_ditto_marks_swallow_no_finds(prepare, cell):
    printed = prepare(interceptions=dittos(EXTRACTS["interceptions"], cell), status=1)
    assert "a quote is never closed on row 11, and would swallow the 300 after" in printed.stderr


def test_ditto_marks_swallow_no_consignments(file, tmp_path):
    path = file(dittos("pathway,sampled,infested,note\n" + "roses,600,1,mites\n" * 612, "mites"))
    printed = run("infestation", "estimate", path, "-C", tmp_path, status=1)
    assert "a quote is never closed on row 11" in printed.stderr


def test_a_totals_row_is_no_passenger_but_a_remark_is_no_totals_row(file, score):
    text = PASSENGERS + "Ann Lee,QF8,AUS,F,30,total\n"
    assert len(score(file(text))) == 1
    assert "totals row" in score(file(text + "Total,,,,,\n"), status=1)
    assert "totals row" in score(file("flt,origin,gender,age\nQF8,AUS,F,3\nTotal,,,\n"), status=1)


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet"])
def test_a_row_with_only_other_columns_filled_is_named(tmp_path, form):
    table = pd.DataFrame(
        {"id": [1, 2], "origin": ["AUS", None], "age": [1, None], "total": [1, None]}
    )
    save = {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}[form]
    save(tmp_path / f"t.{form}", index=False)
    assert "age is blank (1 row)" in refusal(parsed, tmp_path / f"t.{form}")


def test_a_very_wide_table(file):
    others = [f"a_column_with_quite_a_long_name_{i}" for i in range(2500)]
    text = ",".join([*others, "origin,age,total\n"]) + "x," * 2500 + "AUS,30,5\n"
    assert parsed(file(text)) == [["AUS"], [30], [5]]


@pytest.mark.parametrize("lead", ["\t", " ", "\r", "\n"])
def test_a_formula_behind_white_space_stays_text(tmp_path, lead):
    write_csv(pd.DataFrame({"note": [f"{lead}=2+2"], "n": 1}), tmp_path / "t.csv")
    assert f"'{lead}=2+2".encode() in (tmp_path / "t.csv").read_bytes()
    assert read_table(tmp_path / "t.csv", Layout(["note"])).verbatim()["note"][0] == f"{lead}=2+2"


def test_a_row_of_excel_errors_is_a_row_of_bad_cells(tmp_path):
    rows = [["origin", "age", "total"], ["AUS", 1, 1], ["#REF!"] * 3]
    path = workbook(tmp_path / "t.xlsx", t=rows)
    assert openpyxl.load_workbook(path).active["A3"].data_type == "e"
    message = refusal(parsed, path)
    assert "has 3 problems" in message
    assert "row 3: origin = '#REF!'" in message


def test_a_carrier_column_keeps_flights_apart():
    flight = Characteristic("flt", "random")
    table = with_counts(Carr=["QF", "NZ"], flt=[1, 1])
    assert list(cohorts(table, flight)["flt"]) == ["NZ1", "QF1"]
    airlines = cohorts(
        table.rename(columns={"Carr": "Airline"}), flight, Characteristic("airline", "fixed")
    )
    assert list(airlines["flt"]) == ["NZ1", "QF1"]


def test_parquet_bytes_are_text_and_lists_are_carried(tmp_path, port, score):
    known = port.train_data.iloc[0]
    columns = {name: [str(known[name]).encode()] * 2 for name in ("flt", "origin", "gender")}
    others = {"age": [30, 40], "bags": [[1, 2], None], "id": [2**60 + 1, None]}
    pyarrow.parquet.write_table(pa.table(columns | others), tmp_path / "p.parquet")
    scored = score(tmp_path / "p.parquet")
    assert list(scored["flt"]) == [known["flt"]] * 2
    assert scored["unseen"].isna().all()
    assert scored["bags"][0] == "[1, 2]"
    assert str(2**60 + 1) in (tmp_path / "scored.csv").read_text()


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_time_in_utc_needs_the_ports_zone(tmp_path, form):
    def saved(zone):
        table = pd.DataFrame({"date": [pd.Timestamp("2018-01-31 19:05Z").tz_convert(zone)], "x": 1})
        getattr(table, f"to_{form}")(tmp_path / f"t.{form}", index=False)
        return tmp_path / f"t.{form}"

    assert "--time-zone" in refusal(dates, saved("UTC"))
    assert dates(saved("Australia/Sydney")) == [date(2018, 2, 1)]
    with reading_as(ReadingSettings(time_zone="Australia/Sydney")):
        assert dates(saved("UTC")) == [date(2018, 2, 1)]


def test_an_unknown_time_zone():
    with pytest.raises(rprof.SettingsError, match="Australia/Sydney"):
        ReadingSettings.of({"time_zone": "Sidney"})


@pytest.mark.parametrize(
    "name", ["volumes_2.xls", "volumes_2.xlsb", "volumes.zip", "2018 Volumes.csv", "volumes_2.xlsx"]
)
def test_no_extract_is_skipped_without_a_word(prepare, tmp_path, name):
    (tmp_path / "raw_data").mkdir()
    # How an .xls starts, and so does an .xlsx that has a password.
    (tmp_path / "raw_data" / name).write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    message = prepare(status=1).stderr
    assert name in message
    assert "Save it" in message


def test_lock_files_and_documents_are_not_extracts(tmp_path):
    (tmp_path / "raw_data").mkdir()
    for name in ("volumes.xlsx", "~$volumes.xlsx", "volumes notes.docx"):
        (tmp_path / "raw_data" / name).touch()
    for saved in ({}, {"volumes": "raw_data/*.xlsx"}):
        assert [path.name for path in find_extracts(tmp_path, saved)["volumes"]] == ["volumes.xlsx"]


def test_an_input_in_an_old_excel_form_is_refused_by_name(file, tmp_path):
    file(b"", "t.xls")
    assert "t.xls: rprof does not read .xls" in refusal(parsed, find_input(tmp_path / "t.csv"))


def test_a_hidden_sheet_is_passed_over(tmp_path):
    header = ["origin", "age", "total"]
    path = workbook(tmp_path / "t.xlsx", new=[header, ["NZL", 2, 2]], old=[header, ["AUS", 1, 1]])
    book = openpyxl.load_workbook(path)
    book["old"].sheet_state = "hidden"
    book.save(path)
    assert parsed(path) == [["NZL"], [2], [2]]


def test_excels_serial_dates(file):
    assert dates(file("date,x\n43132,1\n43132.75,1\n")) == [date(2018, 2, 1)] * 2


# Personal data


def test_a_name_in_a_gender_cell_is_a_rejected_row_and_is_written_nowhere(prepare, tmp_path):
    printed = prepare(survey=EXTRACTS["survey"].replace(",F,", ",Nguyen,", 1))
    rejects = read(tmp_path / "output_data/rejects.csv")
    assert list(rejects["reason"]) == ["Gender is not one of F, M, X, U"]
    outputs = [x.read_bytes() for x in tmp_path.glob("*put_data/**/*.*")]
    assert b"NGUYEN" not in b"".join([printed.output.encode(), *outputs]).upper()


def test_gender_is_a_closed_set(file, score):
    gender = Characteristic("gender", "fixed")
    spellings = ["Female", "m", "Other", "Indeterminate", "x", "Unknown", "not stated"]
    table = cohorts(with_counts(gender=spellings), gender)
    assert dict(table[["gender", "total"]].to_numpy()) == {"F": 1, "M": 1, "U": 2, "X": 3}
    assert "row 0: gender (not shown)" in refusal(cohorts, with_counts(gender=["Nguyen"]), gender)
    scored = score(file(PASSENGERS + "Ann Lee,QF8,AUS,Lee,30,\n"))
    assert "gender impossible" in scored["unseen"][0]


@pytest.mark.parametrize(
    "text",
    [
        "Nguyen,PA1234567,AUS,30,1\nLee,PA7654321,NZL,40,1\n",
        "Nguyen,Ann,AUS,F\n",
        "name,origin,age,total\nNguyen,AUS,30,1,PA1234567\n",
        "name,origin,age,total\nNguyen,AUS,thirty,1\n",
        "origin,age,total\nAUS,Ann Nguyen,PA1234567\n",
        'name,origin,age,total\n"Nguyen,AUS,30,1\nLee,NZL,40,1\n',
    ],
    ids=["no header", "no header or digits", "ragged", "unread", "misplaced", "quote"],
)
def test_no_message_identifies_a_person(file, text):
    message = refusal(parsed, file(text))
    assert "Nguyen" not in message
    assert "PA1234567" not in message

"""Any table reads back equal, and each small parser gives the right value or refuses."""

import calendar
import csv
import gzip
import io
from datetime import date, time

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from test_reading import workbook

from rprof import InputError
from rprof.io.checks import CODE, COUNT, Checker, number
from rprof.io.codes import canonical
from rprof.io.dates import DATE_COLUMNS, read_dates
from rprof.io.layout import Layout
from rprof.io.reading import load
from rprof.io.times import read_times, weekday_bits
from rprof.io.writing import write_csv
from rprof.settings.reading import ReadingSettings, reading_as

TYPES = {"code": CODE, "size": number(), "count": COUNT, "date": DATE_COLUMNS["date"]}
LAYOUT = Layout(TYPES, others=True)
DATES = st.dates(date(2000, 1, 1), date(2099, 12, 31))
ROWS = st.tuples(
    st.sampled_from(["NA", "NAN", "007", "1.125", "CÔTE", "TRUE", "1E5", "A,B", 'A"B']),
    st.integers(-(10**9), 10**9).map(lambda thousandths: thousandths / 1000),
    st.integers(0, 2_000_000_000),
    DATES,
    st.text('aé€1 ,;|\t\n"').map("<{}>".format),
)
DAYS = [name.lower() for name in calendar.day_name]


def save(rows, form, folder):
    """The file, and the decimal mark that its author used."""
    header = [*TYPES, "note"]
    if form == "xlsx":
        return workbook(folder / "t.xlsx", sheet=[header, *rows]), None
    if form in ("parquet", "own"):
        path = folder / f"t.{'csv' if form == 'own' else form}"
        (write_csv if form == "own" else pd.DataFrame.to_parquet)(
            pd.DataFrame(rows, columns=header), path
        )
        return path, None
    delimiter, encoding, ending, suffix = form
    mark, text = "," if delimiter == ";" else ".", io.StringIO()
    cells = [(code, str(size).replace(".", mark), *rest) for code, size, *rest in rows]
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows([header, *cells])
    data = text.getvalue().encode(encoding)
    (folder / f"t.{suffix}").write_bytes(gzip.compress(data) if "gz" in suffix else data)
    return folder / f"t.{suffix}", {",": None, ";": "comma"}.get(delimiter, "point")


TEXT_FORMS = st.tuples(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["csv", "csv.gz"]),
)


@given(
    st.lists(ROWS, min_size=1, max_size=8), TEXT_FORMS | st.sampled_from(["xlsx", "parquet", "own"])
)
def test_any_table_in_any_form_reads_back_equal(tmp_path_factory, rows, form):
    # A note with a line as wide as the table looks like swallowed rows, and is rightly refused.
    assume(not any("\n" in note and max(map(note.count, ",;|\t")) >= 4 for *_, note in rows))
    path, decimal = save(rows, form, tmp_path_factory.mktemp("round"))
    with reading_as(ReadingSettings(decimal=decimal)):
        checker = Checker(load(path, LAYOUT, "table"))
        *columns, (months, days) = map(checker.read, TYPES)
    checker.raise_problems()
    dates = [date(m // 12, m % 12 + 1, d) for m, d in zip(months, days, strict=True)]
    assert list(zip(*columns, dates, checker.table.verbatim()["note"], strict=True)) == rows


@given(st.lists(st.text('a,"', max_size=6), min_size=1, max_size=8))
def test_every_line_of_a_damaged_file_is_read_or_named(tmp_path_factory, notes):
    path = tmp_path_factory.mktemp("damaged") / "t.csv"
    path.write_text("n,x,note\n" + "".join(f"{n},x,{note}\n" for n, note in enumerate(notes)))
    try:
        table = load(path, Layout(["n", "x"]), "table")
    except InputError as error:
        assert "a quote is never closed on row" in str(error)  # noqa: PT017
    else:
        named = [*table.row_labels, *(row for row, _ in table.malformed)]
        assert sorted(named) == list(range(2, len(notes) + 2))
        assert list(table.cells["n"].texts()) == [str(row - 2) for row in table.row_labels]


def column(texts, name, read):
    """The values, or None if they are refused."""
    checker = Checker(load(pd.DataFrame({name: texts}), Layout([name], every_row=True), "table"))
    values = read(checker)
    return None if checker.problems else values


@given(
    st.lists(DATES, min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y %H:%M"]),
)
def test_dates_in_either_order_are_right_or_refused(dates, form):
    texts = [day.strftime(form) for day in dates]
    expected = [[12 * x.year + x.month - 1 for x in dates], [x.day for x in dates]]
    if (found := column(texts, "date", read_dates)) is not None:
        assert list(map(list, found)) == expected
    with reading_as(ReadingSettings(date_order="dmy" if form[1] == "d" else "mdy")):
        assert list(map(list, column(texts, "date", read_dates))) == expected


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y%m%d", "%d %b %Y", "%A, %B %d, %Y", "%b-%y", "%B %Y", "%Y-%m", "%m/%Y"]
)
@settings(max_examples=10)
@given(DATES)
def test_a_month_is_read_from_any_plain_form(form, day):
    assert (
        column([day.strftime(form)], "date", read_dates).month[0] == 12 * day.year + day.month - 1
    )


@given(st.lists(st.integers(0, 1439), min_size=1, max_size=4), st.data())
def test_times_are_right_or_refused(minutes, data):
    clear = ["%H:%M", "%H%M", "%H:%M:%S", "%I:%M %p"]
    form = data.draw(st.sampled_from([*clear, "%H.%M", "number", "fraction"]))
    numbers = {"number": lambda m: m // 60 * 100 + m % 60, "fraction": lambda m: m / 1440}
    spell = numbers.get(form, lambda m: time(*divmod(m, 60)).strftime(form))
    found = column(list(map(spell, minutes)), "ETA", lambda checker: read_times(checker, "ETA"))
    assert (found is None and form not in clear) or list(found) == minutes


@given(st.sets(st.integers(1, 7), min_size=1), st.sampled_from(".-_ 0"))
def test_days_are_right_in_every_notation(days, filler):
    week, ordered = range(1, 8), sorted(days)
    firsts, lasts = ([d for d in ordered if d + step not in days] for step in (-1, 1))
    runs = [dict.fromkeys(run) for run in zip(firsts, lasts, strict=True)]
    bits = sum(2 ** (day - 1) for day in days)
    flags = "".join(str(int(day in days)) for day in week)
    for text in (
        flags,
        "".join(map(str, ordered)),
        "".join(str(day) if day in days else filler for day in week).strip(),
        ",".join("-".join(map(str, run)) for run in runs),
        ", ".join(" to ".join(DAYS[day - 1][:3] for day in run) for run in runs),
        "/".join(DAYS[day - 1].title() for day in ordered),
    ):
        assert weekday_bits(text) == bits, text
    if days != {7}:  # a spreadsheet leaves 1 of 0000001, which nothing can tell from Monday
        assert weekday_bits(str(int(flags))) in (bits, None)


@given(st.text("0123456789-/.,: aptmjn\u00b2\u0663", max_size=12))
def test_rubbish_is_refused_or_in_range(text):
    assert weekday_bits(text) in (None, *range(128))
    times = column([text], "ETA", lambda checker: read_times(checker, "ETA"))
    assert times is None or 0 <= times[0] <= 1440
    dates = column([text], "date", read_dates)
    assert dates is None or 1950 <= dates.month[0] // 12 <= 2100


@given(
    st.sampled_from(["QF", "QFA", "D7", "3K"]),
    st.integers(1, 9999),
    st.sampled_from(["{}{}", "{} {}", "{}{:04}", " {} {:03}. "]),
)
def test_a_flight_has_one_code_however_it_is_typed(carrier, flight, form):
    code = canonical("flt", form.format(carrier.lower(), flight))
    assert code == f"{carrier}{flight}" == canonical("flt", code)

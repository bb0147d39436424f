"""Extracts as they really arrive: sent again, late, with gaps, other names and personal data."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import read, read_json, run
from hypothesis import given, settings
from hypothesis import strategies as st

import rprof
from rprof.errors import InputError, SettingsError

MONTHS = [str(month) for month in pd.period_range("2015-01", "2018-12", freq="M")]
TRAIN = "2015-01:2017-12"
COHORT = ["Flt", "Citizenship", "Gender", "Age"]


def made(port="SIM", finds=40, carrier="QF"):
    """Every month has 4,000 passengers in 40 cohorts, 20 surveys and `finds` finds."""
    flights = [f"{carrier}1", f"{carrier}2"]
    cohorts = pd.DataFrame(product(flights, ["AUS", "NZL"], "FM", range(30, 35)), columns=COHORT)

    def monthly(table):
        return pd.DataFrame({"Date": MONTHS, "Port": port}).merge(table, how="cross")

    return {
        "volumes": monthly(cohorts.assign(Total=100)),
        "channels": monthly(pd.DataFrame({"Channel": ["Exit", "Manual"], "Volume": [3200, 800]})),
        "interceptions": monthly(cohorts[:finds]),
        "survey": monthly(cohorts[::2].assign(Channel="Exit", NC=[1, 0, 0, 0] * 5)),
    }


def together(*ports):
    return {name: pd.concat([x[name] for x in ports], ignore_index=True) for name in ports[0]}


def prepared(tables=None, **given):
    usual = made() | (tables or {}) | {"train": TRAIN}
    return rprof.prepare(**usual | ({} if "all_ports" in given else {"port": "SIM"}) | given)


def totals(result, table="train_data"):
    return getattr(result.ports["SIM"], table)[["total", "szrscrn", "svy"]].sum().tolist()


def of_months(count):
    return [4000 * count, 40 * count, 20 * count]


def during(table, *months):
    return table[table["Date"].isin(months)]


def without(table, *months):
    return table[~table["Date"].isin(months)]


def fates(result, extract):
    lines = result.reconciliation.query("extract == @extract")
    assert lines["rows"].iloc[0] == lines["rows"].iloc[1:].sum()
    return lines[1:].set_index("reason")["rows"].to_dict()


def saved(folder, tables):
    (folder / "raw_data").mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"raw_data/{name}.csv", index=False)
    return [folder / f"raw_data/{name}.csv" for name in tables]


def command(folder, *options, train=TRAIN, status=0):
    return run("prepare", "-C", folder, "--port", "SIM", "--train", train, *options, status=status)


# Extracts sent again


def corrected(month, total):
    again = during(made()["volumes"], month).copy()
    again.iloc[0, -1] = total
    return again


def test_a_reissued_month_stops_the_run_until_its_line_is_pasted(tmp_path):
    saved(tmp_path, made() | {"volumes_2017-03_v2": corrected("2017-03", 107)})
    refusal = command(tmp_path, status=1).stderr
    assert "SIM in 2017-03" in refusal
    line = next(line for line in refusal.splitlines() if "reissued =" in line)
    (tmp_path / "rprof.toml").write_text(f"[prepare]\n{line}")
    command(tmp_path)
    assert read(tmp_path / "input_data/train_data.csv")["total"].sum() == 36 * 4000 + 7
    ledger = read(tmp_path / "output_data/reconciliation.csv").set_index("reason")
    superseded = ledger.loc["in volumes.csv, superseded by volumes_2017-03_v2.csv"]
    assert superseded[["rows", "passengers"]].tolist() == [40, 4000]


def test_an_old_decision_does_not_settle_a_later_overlap():
    volumes, second = made()["volumes"], corrected("2017-03", 107)
    decided = ["volumes 2 replaces volumes 1 in 2017-03"]
    third = {"volumes": [volumes, second, corrected("2017-03", 109)]}
    with pytest.raises(InputError, match="volumes 2 and volumes 3 both have"):
        prepared(third, reissued=decided)
    chained = prepared(third, reissued=["volumes 3 replaces volumes 2", *decided])
    assert totals(chained)[0] == 36 * 4000 + 9
    grown = pd.concat([second, corrected("2017-04", 101)])
    with pytest.raises(InputError, match="of SIM in 2017-04"):
        prepared({"volumes": [volumes, grown]}, reissued=decided)
    assert totals(prepared(reissued=decided)) == of_months(36)  # the files were cleared away


def test_a_file_wins_only_for_its_own_ports():
    both = together(made(), made("TWO"))
    both["volumes"] = [both["volumes"], corrected("2017-03", 107)]
    result = prepared(both, all_ports=True, reissued="volumes 2 replaces volumes 1")
    assert [x.train_data["total"].sum() for x in result.ports.values()] == [144_007, 144_000]
    assert prepared(both, port="TWO").ports["TWO"].train_data["total"].sum() == 144_000


def test_files_cannot_replace_each_other():
    circle = ["volumes 2 replaces volumes 1", "volumes 1 replaces volumes 2"]
    with pytest.raises(InputError, match="Every volumes file is replaced"):
        prepared({"volumes": [made()["volumes"], corrected("2017-03", 1)]}, reissued=circle)


@pytest.mark.parametrize("name", ["channels", "interceptions", "survey"])
def test_every_extract_is_checked_for_overlaps(name):
    table = made()[name]
    with pytest.raises(InputError, match=f"both have the {name} of SIM in 2016-05"):
        prepared({name: [table, during(table, "2016-05")]})


def test_a_standing_rule_for_parts_does_not_cover_a_correction(tmp_path):
    volumes, rule = made()["volumes"], "v_T1*.csv + v_T2*.csv"
    paths = saved(tmp_path, {"v_T1": volumes[::2], "v_T2": volumes[1::2], "v_T1b": volumes[:40:2]})
    assert totals(prepared({"volumes": paths[:2]}, parts=rule)) == of_months(36)
    with pytest.raises(InputError, match=r"v_T1\.csv and v_T1b\.csv both have"):
        prepared({"volumes": paths}, parts=rule)


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / "old/v.csv", tmp_path / "new/v.csv"]
    for path, table in zip(paths, [made()["volumes"], corrected("2017-03", 107)], strict=True):
        path.parent.mkdir()
        table.to_csv(path, index=False)
    with pytest.raises(InputError, match=r"could be any of old/v\.csv, new/v\.csv"):
        prepared({"volumes": paths}, reissued="new/v.csv replaces v.csv")
    result = prepared({"volumes": paths}, reissued="new/v.csv replaces old/v.csv")
    assert totals(result)[0] == 144_007


def numbered(table, column="SurveyID", start=1):
    return table.assign(**{column: np.arange(len(table)) + start})


@settings(max_examples=8)
@given(st.integers(0, 500), st.integers(0, 400), st.sampled_from([None, "Date", "Port"]))
def test_overlapping_files_give_each_record_once(start, overlap, restarting):
    tables = together(made(), made("TWO"))
    survey = tables["survey"].sort_values("Date", kind="stable")
    ids = survey.groupby(restarting).cumcount() if restarting else np.arange(len(survey))
    survey = survey.assign(SurveyID=ids)
    tables["survey"] = [survey[: 100 + start + overlap], survey[100 + start :]]
    result = prepared(tables, all_ports=True)
    assert [port.monthly_survey["svy"].sum() for port in result.ports.values()] == [960, 960]
    assert fates(result, "survey").get("in survey 2, superseded by survey 1", 0) == overlap


@pytest.mark.parametrize(("column", "value"), [("NC", 1), ("Age", 31), ("Date", "2015-03")])
def test_two_records_with_one_id_must_agree(column, value):
    survey = numbered(made()["survey"])
    again = survey[20:60].copy()
    again.loc[21, column] = value
    with pytest.raises(InputError, match="survey 1, row 21 and survey 2, row 21 have the same Su"):
        prepared({"survey": [survey, again]})
    with pytest.raises(InputError, match="row 21 and survey, row 961 have the same SurveyID"):
        prepared({"survey": pd.concat([survey, again], ignore_index=True)})
    settled = prepared({"survey": [survey, again]}, reissued="survey 2 replaces survey 1")
    assert totals(settled) == of_months(36)


def test_a_record_that_moved_to_a_reissued_month_counts_once():
    survey = numbered(made()["survey"])
    again = survey[19:40].assign(Date="2015-02")
    result = prepared({"survey": [survey, again]}, reissued="survey 2 replaces survey 1")
    assert result.ports["SIM"].train_survey.groupby("month")["svy"].sum()[:2].tolist() == [59, 61]


@pytest.mark.parametrize(
    "change",
    [numbered, lambda x: numbered(x, start=5000), lambda x: x.assign(SurveyID="")],
    ids=["row numbers", "exported under new ids", "blank"],
)
def test_ids_that_identify_nothing_settle_nothing(change):
    survey = numbered(made()["survey"])
    tables = {"survey": [survey, change(during(survey, "2016-05"))]}
    with pytest.raises(InputError, match="both have the survey of SIM in 2016-05"):
        prepared(tables)
    assert totals(prepared(tables, reissued="survey 2 replaces survey 1")) == of_months(36)


def test_ids_may_start_again_in_each_file():
    survey = made()["survey"]
    by_date = [numbered(survey[:200]), numbered(survey[200:])]
    assert totals(prepared({"survey": by_date})) == of_months(36)
    halves = [numbered(survey[::2]), numbered(survey[1::2])]
    assert totals(prepared({"survey": halves}, parts="survey 1 + survey 2")) == of_months(36)


def test_a_setting_names_the_id():
    survey = numbered(made()["survey"], "Ref")
    tables = {"survey": [survey[:500], survey[400:].assign(Ref=survey["Ref"].map("{:05}".format))]}
    assert totals(prepared(tables, record_id="Ref")) == of_months(36)
    with pytest.raises(InputError, match="has a column 'Reff'"):
        prepared(tables, record_id="Reff")
    wave = {"survey": survey.assign(SurveyID=7)}
    with pytest.raises(InputError, match="--record-id none"):
        prepared(wave)
    assert totals(prepared(wave, record_id="none")) == of_months(36)


def test_an_inspection_with_several_finds_is_one_passenger():
    finds = numbered(made()["interceptions"], "InspectionID")
    rows = pd.concat([finds.assign(Risk=risk) for risk in ("Risk", "High-risk", "High-risk")])
    result = prepared({"interceptions": [rows, during(rows, "2016-05")[::-1]]})
    assert totals(result) == of_months(36)
    assert fates(result, "interceptions")["another row of a record that is counted"] == 36 * 40


# Personal data

PERSONAL = {"Name": "Zebedee Quill", "Passport": "PA7654321", "DOB": "1961-11-23"}


@pytest.mark.parametrize(("limit", "status"), [(1, 0), (0, 1)])
def test_personal_data_is_never_copied_or_printed(tmp_path, limit, status):
    tables = {name: table.assign(**PERSONAL) for name, table in made().items()}
    tables["survey"] = numbered(tables["survey"], start=918_273_000)
    for path in saved(tmp_path, tables):
        header, first, *rest = path.read_text().splitlines()
        private = ",".join(PERSONAL.values())
        ragged = [f"{private},{first}", private, f"{first},{private}"]
        misplaced = [first.replace(x, PERSONAL["Name"], 1) for x in ("SIM", "2015-01", "30")]
        misplaced = [x.replace("918273000", "") for x in misplaced if "channels" not in path.name]
        path.write_text("\n".join([header, first, *ragged, *misplaced, *rest]))
    printed = command(tmp_path, "--max-rejected", limit, status=status).output
    outputs = [x for x in tmp_path.rglob("*") if x.is_file() and x.parent.name != "raw_data"]
    everything = "".join([printed, *(x.read_text("latin-1") for x in outputs)]).upper()
    for secret in ("ZEBEDEE", "QUILL", "PA7654321", "1961-11-23", "918273"):
        assert secret not in everything
    if status:
        assert "volumes.csv, row 3" in printed
    else:
        assert "Name, Passport, DOB" in " ".join(printed.split())
        rejects = read(tmp_path / "output_data/rejects.csv").query("extract == 'interceptions'")
        assert sorted(rejects["line"]) == [3, 4, 5, 7, 8]  # line 6 is of another port


def test_only_a_named_column_is_carried():
    tables = {name: table.assign(Visa="600", **PERSONAL) for name, table in made().items()}
    assert "Visa" not in prepared(tables).ports["SIM"].train_data
    assert not any("Left out" in note for note in prepared(tables, carry="none").notes)
    columns = prepared(tables, carry="Visa").ports["SIM"].train_data.columns
    assert list(columns[4:6]) == ["Visa", "total"]


@pytest.mark.parametrize(("inspected", "shown"), [(4, False), (5, True)])
def test_a_small_groups_finds_are_not_shown(inspected, shown):
    survey, channels = made()["survey"], made()["channels"]
    survey.loc[: inspected - 1, ["Channel", "NC"]] = ["Manual", 1]
    channels.loc[channels["Channel"] == "Manual", "Volume"] = [inspected] + [0] * 47
    result = prepared({"survey": survey, "channels": channels})
    assert result.survey_summary["inspected_ncr"].notna().item() == shown
    assert result.channel_summary["inspected_ncr"].notna().item() == shown
    assert ("100.0%" in result.summary().split("Survey:")[1]) == shown


def test_nor_are_the_finds_of_a_port_with_four_passengers():
    tables = {name: table[:1] for name, table in made().items()}
    result = prepared(tables | {"volumes": tables["volumes"].assign(Total=4)})
    assert result.channel_summary["non_compliant"].isna().all()
    assert "NA>" not in result.summary()


# A port's other names


def respelled(name, spelling, rows=slice(None, None, 2)):
    table = made()[name]
    table.loc[table.index[rows], "Port"] = spelling
    return {name: table}


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        *product(["volumes", "channels", "interceptions", "survey"], ["SIM T1"]),
        *product(["interceptions"], ["KINGSFORD", "SMI"]),
        ("channels", "TERMINAL 1"),
    ],
)
def test_another_name_for_the_port_stops_the_run_until_it_is_mapped(name, spelling):
    with pytest.raises(InputError, match=f'--port-names "{spelling}=SIM"'):
        prepared(respelled(name, spelling))
    result = prepared(respelled(name, spelling), port_names=f"{spelling.lower()} = SIM")
    assert totals(result) == of_months(36)
    assert result.ports["SIM"].channel_volumes["Volume"].sum() == 144_000


def test_or_until_it_is_set_aside():
    result = prepared(respelled("interceptions", "SIM T1"), other_ports="SIM T1")
    assert fates(result, "interceptions")["another port"] == 48 * 20


def test_a_national_extract_beside_one_ports_volumes_is_ordinary():
    sharing_flights = made("MEL")
    for table in sharing_flights.values():
        table["Age"] = 60
    national = together(made(), made("Perth", carrier="VA"), sharing_flights)
    assert totals(prepared(national | {"volumes": made()["volumes"]})) == of_months(36)


def test_a_slip_in_one_rows_port_is_a_fault():
    result = prepared(respelled("interceptions", "SIMM", slice(1)))
    assert result.rejects[["line", "reason"]].values.tolist() == [[0, "the port has no volumes"]]
    assert list(prepared(respelled("volumes", "SIMM", slice(1)), all_ports=True).ports) == ["SIM"]


@pytest.mark.parametrize("name", ["volumes", "channels", "interceptions", "survey"])
def test_an_extract_with_only_a_header_is_refused(tmp_path, name):
    (path,) = saved(tmp_path, {name: made()[name][:0]})
    with pytest.raises(InputError, match=f"{name}.csv: there are no rows below the header"):
        prepared({name: path})


def test_but_a_quiet_months_file_may_be_empty(tmp_path):
    finds = made()["interceptions"]
    paths = saved(tmp_path, {"all": finds, "january": finds[:0], "february": finds[:0]})
    assert totals(prepared({"interceptions": paths})) == of_months(36)


def test_an_extract_without_the_port_or_its_months_is_refused():
    tables = together(made(), made("TWO", carrier="VA")) | {"survey": made()["survey"]}
    with pytest.raises(InputError, match=r"no rows for TWO.*--other-ports"):
        prepared(tables, all_ports=True)
    assert list(prepared(tables, all_ports=True, other_ports="two").ports) == ["SIM"]
    with pytest.raises(InputError, match="survey extract has no rows to train on"):
        prepared({"survey": during(made()["survey"], "2018-05")})
    with pytest.raises(InputError, match="only 6 of the 36 months"):
        prepared({"interceptions": without(made()["interceptions"], *MONTHS[:30])})


# Months that an extract lacks


@pytest.mark.parametrize("name", ["volumes", "channels", "interceptions"])
@pytest.mark.parametrize("gap", [MONTHS[9:27], MONTHS[:36:2], MONTHS[:1]], ids=len)
def test_a_month_that_one_extract_lacks_is_set_aside_in_all(name, gap):
    result = prepared({name: without(made()[name], *gap)})
    port, left = result.ports["SIM"], 36 - len(gap)
    assert totals(result) == totals(result, "monthly_data") == of_months(left)
    assert port.channel_volumes["Volume"].sum() == 4000 * left
    assert (port.periods["train"]["years"], port.periods["train"]["set_aside"]) == (left / 12, gap)
    assert f"the {name} extract has no rows for {gap[0]}" in " ".join(result.notes)


def test_a_month_without_a_survey_keeps_its_finds():
    result = prepared({"survey": without(made()["survey"], *MONTHS[9:27])})
    assert totals(result) == [*of_months(36)[:2], 20 * 18]


@pytest.mark.parametrize(
    ("finds", "gap", "kept"),
    [(2, MONTHS[5:6], 36), (2, MONTHS[5:8], 36), (2, MONTHS[9:27], 18), (5, MONTHS[:36:2], 18)],
)
def test_a_tiny_port_may_be_quiet_but_not_for_long(finds, gap, kept):
    result = prepared({"interceptions": without(made(finds=finds)["interceptions"], *gap)})
    assert totals(result)[0] == 4000 * kept


def test_a_month_that_every_port_lacks_is_not_a_quiet_one():
    tables = together(made(finds=2), made("BIG"))
    tables["interceptions"] = without(tables["interceptions"], "2016-05")
    assert totals(prepared(tables))[0] == 4000 * 35


@pytest.mark.parametrize("mean", [0.3, 1, 3, 10, 30])
def test_chance_alone_makes_no_gaps(mean):
    rng, finds = np.random.default_rng(1), made()["interceptions"]
    for _ in range(3):
        drawn = finds.sample(rng.poisson(48 * mean), replace=True, random_state=rng)
        assert totals(prepared({"interceptions": drawn}))[0] == 4000 * 36


def in_part(table, month, share):
    if "Volume" in table:
        return table.assign(
            Volume=table["Volume"].mask(table["Date"] == month, lambda x: (x * share).astype(int))
        )
    rows = during(table, month)
    return table.drop(rows.index[round(share * len(rows)) :])


@pytest.mark.parametrize("name", ["volumes", "channels", "interceptions"])
@pytest.mark.parametrize("share", [0.05, 0.3])
def test_a_month_that_came_in_part_is_set_aside_unless_vouched_for(name, share):
    tables = {name: in_part(made()[name], "2016-05", share)}
    assert totals(prepared(tables)) == of_months(35)
    assert prepared(tables, complete="2016-05").ports["SIM"].periods["train"]["years"] == 3


def test_a_month_that_is_low_in_every_extract_is_whole():
    tables = {name: in_part(table, "2016-05", 0.1) for name, table in made().items()}
    assert totals(prepared(tables)) == [35 * 4000 + 400, 35 * 40 + 4, 35 * 20 + 2]


def test_the_test_window_has_gaps_too():
    late = {"interceptions": without(made()["interceptions"], *MONTHS[-3:])}
    result = prepared(late, test="2018-01:2018-12")
    assert totals(result, "test_data") == of_months(9)
    assert result.ports["SIM"].vol_data["Total"].sum() == 12 * 4000
    none = prepared(late, test="2018-10:2019-06").ports["SIM"]
    assert (none.test_data, none.periods["test"]) == (None, None)


# Rolling windows

ROLLING = {"train": "24 months", "test": "12 months"}


def spans(port):
    return [x and f"{x['first']}:{x['last']}" for x in map(port.periods.get, ("train", "test"))]


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        ("24 months", "12 months", ["2016-01:2017-12", "2018-01:2018-12"]),
        ("1 month", None, ["2018-12:2018-12", None]),
        ("2015-01:2016-12", "6 months", ["2015-01:2016-12", "2018-07:2018-12"]),
        ("2015-01:2018-09", "6 months", ["2015-01:2018-09", "2018-10:2018-12"]),
        ("2015-01:2018-12", "6 months", ["2015-01:2018-12", None]),
        ("6 months", "2017-01:2017-03", ["2016-07:2016-12", "2017-01:2017-03"]),
    ],
)
def test_windows_count_back_from_the_latest_month(train, test, expected):
    assert spans(prepared(train=train, test=test).ports["SIM"]) == expected


@pytest.mark.parametrize("share", [0, 0.2])
@pytest.mark.parametrize("late", ["volumes", "channels", "interceptions", "survey", "all"])
def test_a_month_that_has_not_all_arrived_is_not_used(late, share):
    tables = {x: in_part(t, "2018-12", share) for x, t in made().items() if late in (x, "all")}
    result = prepared(tables, **ROLLING)
    port = result.ports["SIM"]
    assert spans(port) == ["2015-12:2017-11", "2017-12:2018-11"]
    assert totals(result, "test_data") == of_months(12)
    assert port.vol_data["Total"].sum() == 12 * 4000
    assert port.monthly_survey["svy"].sum() == 47 * 20
    assert "the latest complete month is 2018-11" in " ".join(result.notes)


def test_extracts_taken_on_the_20th_and_a_mistyped_year_do_not_move_the_windows():
    tables = {name: in_part(table, "2018-12", 0.65) for name, table in made().items()}
    tables["volumes"] = pd.concat([tables["volumes"], tables["volumes"][:1].assign(Date="2081-01")])
    assert prepared(tables, **ROLLING).ports["SIM"].periods["latest_complete"] == "2018-11"


def test_each_port_rolls_by_itself():
    behind = {name: without(table, *MONTHS[-2:]) for name, table in made("TWO").items()}
    ports = prepared(together(made(), behind), all_ports=True, **ROLLING).ports
    assert [spans(port)[1] for port in ports.values()] == ["2018-01:2018-12", "2017-11:2018-10"]


def test_too_few_months_are_used_with_a_note(tmp_path):
    saved(tmp_path, made())
    options = ["--test", "12 months", "--ages", "18:99"]
    printed = command(tmp_path, *options, "--other-channel", "exit", train="60 months").stdout
    assert "train has 36 of the 60 months" in printed
    periods = read_json(tmp_path / "input_data/periods.json")
    assert periods["train"] == {"first": "2015-01", "last": "2017-12", "years": 3, "set_aside": []}
    assert [periods[x] for x in ("other_channel", "ages", "format_version")] == [
        "exit",
        [18, 99],
        1,
    ]
    assert read(tmp_path / "input_data/monthly_survey.csv")["svy"].sum() == 48 * 20
    with pytest.raises(InputError, match="leaves no month to train on"):
        prepared(train="12 months", test="48 months")


def test_the_monthly_survey_has_the_months_outside_the_windows_under_their_own_routes():
    routes = ["DFW-SIM"] * 6 + ["LAX-SIM"] * 42
    schedules = pd.DataFrame(
        {"Date": MONTHS, "Port": "SIM", "Flt": "QF1", "ETA": 605, "Rte": routes}
    )
    result = prepared({"schedules": schedules}, train="6 months", test="6 months")
    port = result.ports["SIM"]
    surveys = port.monthly_survey.groupby("flt")["svy"].sum().to_dict()
    assert surveys == {"QF1": 420, "QF1 (DFW-SIM)": 60, "QF2": 480}
    assert port.monthly_survey.query("year == 2018").values.tolist() == [
        *port.train_survey.values.tolist(),
        *port.test_survey.values.tolist(),
    ]
    assert fates(result, "survey") == {
        "": 240,
        "outside the windows, but in monthly_survey.csv": 720,
    }
    assert result.route_changes.empty


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("train", "0 months"),
        ("test", "a year"),
        ("reissued", "new.csv"),
        ("reissued", "new.csv replaces old.csv in 2017"),
        ("parts", "a.csv"),
        ("port_names", "SIM T1"),
        ("complete", "April"),
    ],
)
def test_a_setting_that_cannot_be_read_is_refused(name, value):
    with pytest.raises(SettingsError, match=f"^{name} must"):
        prepared(**{name: value})

"""From raw extracts to model inputs: the right counts, and every row accounted for."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from helpers import KEYS, read, read_json, run, snapshot
from hypothesis import given, settings
from hypothesis import strategies as st

import rprof

EXTRACTS = ["volumes", "channels", "interceptions", "survey", "schedules"]
COUNTS = ["total", "szrscrn", "svyscrn", "lkgscrn", "svyexit", "lkgexit", "svy", "svylkg"]
WINDOWS = {"train": "2015-07:2018-06", "test": "2018-07:2019-06"}
HAND = {
    "volumes": """Yr,Mth,Port,Flt,Citizenship,Age,Gender,Total
2016,1,SYD,QF8,AUS,30,F,10
2016,2,SYD,QF008,AUS,30,F,1200
2016,1,SYD,D7232,NA,40,M,1
2016,2,SYD,3K161,=1+1,50,M,4
2016,1,SYD,QF8,AUS,0,F,2
2016,1,MEL,QF30,AUS,30,F,7
2015,12,SYD,QF8,AUS,30,F,3
2016,3,SYD,QF8,AUS,30,F,6
""",
    "channels": """Month,Year,Airport,Volume,Channel
January,2016,SYD,80,Exit
Jan,2016,SYD,10,X-Ray
2,2016,SYD,6,Detector Dogs
2,2016,SYD,4,Manual
3,2016,SYD,5,Exit
""",
    "interceptions": """Channel,Citizenship,Flightnumber,Gender,Age,Year,Month,Port,Risk,Declaration
Manual,AUS,qf 8,Female,30,2016,1,SYD,High-Risk,Undeclared
X-Ray,AUS,QF008,Female,30,2016,2,SYD,high risk,Declared Prompted
X-Ray,AUS,QF8,Female,30,2016,1,SYD,Risk,Undeclared
X-Ray,AUS,QF8,Female,30,2016,1,SYD,High-Risk,Declared
X-Ray,NA,D7232,Male,40,2016,2,SYD,High-Risk,Undeclared
X-Ray,NA,D7232,Male,40,2016,1,SYD,High-Risk,Undeclared
X-Ray,FJI,FJ911,Male,20,2016,1,SYD,High-Risk,Undeclared
Exit,AUS,QF8,Female,30,2016,1,SYD,High-Risk,Undeclared
""",
    "survey": """Channel,Citizenship,Flightnumber,Gender,Age,Year,Month,Port,NC
Exit,AUS,QF8,Female,30,2016,1,SYD,0
Exit,AUS,QF8,Female,30,2016,2,SYD,1
X-RayO,AUS,QF8,Female,30,2016,2,SYD,1
Manual,NZL,NZ101,Male,60,2016,1,SYD,0
Exit,AUS,QF8,Female,30,2016,3,SYD,0
""",
    "schedules": """Yr,Mth,Port,Carr,Flt,Citizenship,Via,Dest,ETA,Seatsin,Rte
2016,1,SYD,QF,8,DFW,NA,NA,605,484,DFW-SYD
2016,2,SYD,QF,8,DFW,NA,NA,605,484,DFW-SYD
2016,2,SYD,D7,232,KUL,NA,KUL,1725,375,KUL-SYD
2016,3,SYD,QF,8,DFW,NA,NA,605,484,DFW-SYD
""",
}
HAND_OPTIONS = ["--port", "SYD", "--train", "2016-01:2016-02", "--test", "2016-03:2016-03"]


def frame(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def by_hand(changes=None, **settings):
    tables = {name: frame(text) for name, text in (HAND | (changes or {})).items()}
    usual = {
        "port": "SYD",
        "train": "2016-01:2016-02",
        "test": "2016-03:2016-03",
        "max_rejected": 1,
    }
    return rprof.prepare(**tables, **usual | settings)


def prepare(folder, *options, files=None, status=0):
    paths = {name: [folder / f"{name}.csv"] for name in EXTRACTS} | (files or {})
    sources = [word for name in paths for path in paths[name] for word in (f"--{name}", path)]
    return run("prepare", "-q", "-C", folder, *sources, *options, status=status)


@pytest.fixture
def raw(tmp_path):
    for name, text in HAND.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return tmp_path


@pytest.fixture(scope="module")
def simulated():
    return rprof.simulate_extracts("tiny", seed=3, visa=True)


def assert_balanced(reconciliation, rejects):
    for name, table in reconciliation.groupby("extract"):
        read_line, rest = table.iloc[0], table.iloc[1:]
        assert read_line["status"] == "read"
        assert set(rest["status"]) <= {"used", "outside", "rejected"}
        assert (
            rest[["rows", "passengers"]].sum().tolist()
            == read_line[["rows", "passengers"]].tolist()
        )
        listed = rejects[rejects["extract"] == name]["reason"].value_counts().to_dict()
        assert listed == rest[rest["status"] == "rejected"].set_index("reason")["rows"].to_dict()


def test_a_hand_worked_case(raw):
    printed = prepare(raw, *HAND_OPTIONS, "--max-rejected", 1).stdout
    assert read(raw / "input_data/train_data.csv")[KEYS + COUNTS].values.tolist() == [
        ["3K161", "'=1+1", "M", 50, 4, 0, 0, 0, 0, 0, 0, 0],
        ["D7232", "NA", "M", 40, 1, 1, 0, 0, 0, 0, 0, 0],
        ["NZ101", "NZL", "M", 60, 0, 0, 1, 0, 0, 0, 1, 0],
        ["QF8", "AUS", "F", 30, 1210, 2, 1, 1, 2, 1, 3, 2],
    ]
    assert read(raw / "input_data/test_data.csv")[["total", "svy"]].values.tolist() == [[6, 1]]
    assert read(raw / "input_data/MAPS_totals.csv")["Volume"].sum() == 100
    assert read(raw / "input_data/vol_data.csv")["Total"].sum() == 1224
    assert read(raw / "input_data/monthly_data.csv")["total"].sum() == 1221
    assert read(raw / "input_data/train_survey.csv").query("month == 2").iloc[
        :, 2:6
    ].values.tolist() == [["QF8", "AUS", 2, 2]]
    assert read(raw / "input_data/sad_all.csv")["Flt"].tolist() == [8, 8, 232, 8]
    assert "SYD: the interceptions extract has no rows for 2016-03." in printed

    rejects = read(raw / "output_data/rejects.csv")
    assert rejects[["extract", "line", "reason"]].values.tolist() == [
        ["volumes", 6, "age is outside 1 to 100"],
        ["interceptions", 4, "not high-risk"],
        ["interceptions", 5, "declared"],
        ["interceptions", 7, "more finds than passengers in the cohort"],
        ["interceptions", 8, "no passenger matches this find"],
        ["interceptions", 9, "not found in a screening channel"],
    ]
    assert rejects["file"][0] == str(raw / "volumes.csv")
    reconciliation = read(raw / "output_data/reconciliation.csv")
    assert_balanced(reconciliation, rejects)
    volumes = reconciliation.query("extract == 'volumes'").groupby("status")["passengers"].sum()
    assert volumes.to_dict() == {"read": 1233, "used": 1221, "outside": 10, "rejected": 2}


def test_hand_worked_summaries():
    header, *surveys = HAND["survey"].splitlines()
    five_times = "\n".join([header, *surveys * 5])
    result = by_hand({"survey": five_times, "channels": HAND["channels"].replace(",4,", ",5,")})
    channels = ["passengers", "unscreened_share", "screened", "inspected", "inspected_ncr"]
    assert result.channel_summary[channels].values.tolist() == [[101, 80 / 101, 16, 5, 0.6]]
    assert result.survey_summary.iloc[0, 1:].tolist() == [20, 0.5, 0.25, 0.25, 0.5, 1, 0]
    assert result.sparsity_summary.iloc[0, 1:].tolist() == [3, 20, 20 / 3]
    bias = result.survey_bias.set_index("origin").loc["AUS"]
    assert (bias["passenger_share"], bias["survey_share"]) == (1210 / 1215, 0.75)


def test_the_filters_are_settings():
    data = by_hand(finds="all", ages="0:100").ports["SYD"].train_data
    assert data[["total", "szrscrn"]].sum().tolist() == [1217, 5]


def test_simulated_extracts_give_back_the_truth_exactly(tmp_path):
    run("simulate", "-C", tmp_path, "--raw", "--size", "tiny", "--seed", 3, "--visa")
    options = ["--all-ports", "--old-routes", "keep", *(f"--{k}={v}" for k, v in WINDOWS.items())]
    prepare(tmp_path / "raw_data", *options, "--carry", "visa")
    for port, truth in read(tmp_path / "raw_data/simulated_truth.csv").groupby("port"):
        testing = 100 * truth["year"] + truth["month"] >= 201807
        for name, rows, keys in (
            ("train_data", truth[~testing], [*KEYS, "visa"]),
            ("test_data", truth[testing], [*KEYS, "visa"]),
            ("monthly_data", truth, [*KEYS, "visa", "year", "month"]),
        ):
            ours = read(tmp_path / "raw_data" / port / f"input_data/{name}.csv").rename(
                columns=str.lower
            )
            pd.testing.assert_frame_equal(ours.set_index(keys), rows.groupby(keys)[COUNTS].sum())
    run("generate", "-C", tmp_path / "raw_data/SYD", "--pax-per-day", 3, "--add-fixed", "visa")


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([{"port": "MEL"}, {"all_ports": True}]))
def test_the_reconciliation_balances_whatever_the_damage(simulated, seed, ports):
    rng = np.random.default_rng(seed)
    tables = {}
    for name in EXTRACTS:
        table = (
            getattr(simulated, name)
            .sample(frac=1 if name == "channels" else rng.uniform(0.05, 0.4), random_state=rng)
            .astype(object)
        )
        for column in rng.choice(table.columns, 3):
            table.loc[table.index[rng.integers(len(table), size=9)], column] = rng.choice(
                ["", "?", "-1", "7"]
            )
        tables[name] = table
    lenient = {"max_rejected": 1, "other_ports": ["?", "-1", "7"]}
    result = rprof.prepare(**tables, **ports, **lenient, train="2016-01:2017-06")
    assert_balanced(result.reconciliation, result.rejects)

    lines = result.reconciliation.groupby(["extract", "status"])[["rows", "passengers"]].sum()
    assert [lines["rows"][name, "read"] for name in EXTRACTS] == [len(t) for t in tables.values()]
    written = sum(
        port.train_data[["total", "szrscrn", "svy"]].sum() for port in result.ports.values()
    )
    used = [lines["passengers"][name, "used"] for name in ("volumes", "interceptions", "survey")]
    assert written.tolist() == used
    watched = result.reconciliation.query("reason.str.contains('monthly_survey')")["rows"].sum()
    assert sum(port.monthly_survey["svy"].sum() for port in result.ports.values()) == (
        used[-1] + watched
    )


def route_tables(*routes):
    lines = [
        f"2016,{m},SYD,QF,8,{r[:3]},NA,NA,605,484,{r}"
        for m, rs in enumerate(routes, 1)
        for r in rs.split()
    ]
    return {"schedules": "\n".join([HAND["schedules"].splitlines()[0], *lines])}


def test_an_old_routes_history_is_not_scored_as_the_new_routes():
    result = by_hand(route_tables("DFW-SYD", "LAX-SYD", "LAX-SYD"))
    data = result.ports["SYD"].train_data.set_index("flt")[["total", "szrscrn", "svy"]]
    assert data.loc[["QF8", "QF8 (DFW-SYD)"]].values.tolist() == [[1200, 1, 2], [10, 1, 1]]
    assert result.route_changes[["flt", "last_month", "new_route"]].values.tolist() == [
        ["QF8", "2016-01", "LAX-SYD"]
    ]

    kept = by_hand(route_tables("DFW-SYD", "LAX-SYD", "LAX-SYD"), old_routes="keep")
    assert kept.ports["SYD"].train_data.set_index("flt")["total"]["QF8"] == 1210
    assert "QF8 flew DFW-SYD until 2016-01" in kept.summary()


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        (["DFW-SYD LAX-SYD", "DFW-SYD", "DFW-SYD LAX-SYD"], {"QF8": 1210}),
        (["DFW-SYD", "LAX-SYD", "DFW-SYD"], {"QF8": 10, "QF8 (LAX-SYD)": 1200}),
        (["DFW-SYD", "", "LAX-SYD"], {"QF8 (DFW-SYD)": 1210}),
        (["", "", ""], {"QF8": 1210}),
    ],
    ids=["two routes at once", "there and back", "changed in the test window", "no rows"],
)
def test_other_route_histories(routes, expected):
    totals = by_hand(route_tables(*routes)).ports["SYD"].train_data.set_index("flt")["total"]
    assert {flt: n for flt, n in totals.items() if flt.startswith("QF8")} == expected


def as_text(**how):
    return lambda table, path: table.to_csv(path, **{"index": False} | how)


def titled(table, path):
    text = table.rename(columns=str.upper).iloc[:, ::-1].to_csv(index=False).replace(",", " , ")
    path.write_text(f"Extract of 2 January\n\n{text}\n,,\n")


def european(table, path):
    numbers = {
        name: table[name].map("{:,}".format).str.replace(",", ".")
        for name in {"Total", "Volume"} & {*table}
    }
    table.assign(**numbers).to_csv(
        path, sep=";", index=False, encoding="cp1252", lineterminator="\r\n"
    )


FORMS = {
    "semicolons.csv": european,
    "unicode.txt": as_text(sep="\t", encoding="utf-16"),
    "marked.csv": as_text(encoding="utf-8-sig"),
    "row-names.csv": as_text(index=True),
    "titled.csv": titled,
    "packed.csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode())),
    "book.xlsx": lambda table, path: table.replace("=1+1", "'=1+1").to_excel(path, startrow=2),
    "columns.parquet": lambda table, path: table.to_parquet(path),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_extract_in_every_form_gives_the_clean_result(raw, form):
    prepare(raw, *HAND_OPTIONS, "--max-rejected", 1)
    clean = snapshot(raw / "input_data")
    saved = {name: [raw / f"{name}-{form}"] for name in EXTRACTS}
    for name in EXTRACTS:
        FORMS[form](frame(HAND[name].replace("January", "1").replace("Jan", "1")), *saved[name])
    prepare(raw, *HAND_OPTIONS, "--max-rejected", 1, files=saved)
    assert snapshot(raw / "input_data") == clean


@pytest.mark.parametrize("form", FORMS)
def test_generate_reads_every_form_too(generated, form):
    clean = (generated / "output_data/profiles.csv").read_bytes()
    for name in ("train_data", "MAPS_totals"):
        original = generated / f"input_data/{name}.csv"
        table = read(original)
        original.unlink()
        FORMS[form](table, original.with_suffix(form[form.index(".") :]))
    run("generate", "-C", generated, "--pax-per-day", 3, "--years", 3)
    assert (generated / "output_data/profiles.csv").read_bytes() == clean


def test_an_extract_may_be_several_files_with_carriers_and_dates(raw):
    prepare(raw, *HAND_OPTIONS, "--max-rejected", 1)
    clean = snapshot(raw / "input_data")
    volumes = frame(HAND["volumes"])
    second = volumes[3:].assign(
        Date="28/" + volumes["Mth"].astype(str) + "/" + volumes["Yr"].astype(str)
    )
    second = second.assign(Carrier=second["Flt"].str[:2], Flt=second["Flt"].str[2:])
    volumes[:3].to_csv(raw / "a.csv")
    second.drop(columns=["Yr", "Mth"]).to_csv(raw / "b.csv")
    (raw / "rprof.toml").write_text('[prepare]\nparts = ["a.csv + b.csv"]')
    prepare(
        raw, *HAND_OPTIONS, "--max-rejected", 1, files={"volumes": [raw / "a.csv", raw / "b.csv"]}
    )
    assert snapshot(raw / "input_data") == clean
    assert read(raw / "output_data/rejects.csv").iloc[0][["file", "line"]].tolist() == [
        str(raw / "b.csv"),
        3,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (HAND_OPTIONS, r"interceptions: 25.0% of its rows are rejected"),
        (["--port", "SYD", "--train", "2016-01:2016-02", "--test", "2016-02:2016-03"], "overlap"),
        (["--port", "SYD", "--train", "2016"], "such as 2015-07:2018-06"),
        (["--port", "PER", "--train", "2016-01:2016-02"], "no rows for PER in 2016-01:2016-02"),
        (["--train", "2016-01:2016-02"], "Choose the ports"),
    ],
)
def test_a_refusal_writes_nothing(raw, options, message):
    before = snapshot(raw)
    assert message in prepare(raw, *options, status=1).stderr
    assert snapshot(raw) == before


def test_a_totals_row_or_a_repeated_file_stops_the_run(raw):
    twice = {"survey": [raw / "survey.csv"] * 2}
    assert "would double the survey" in prepare(raw, *HAND_OPTIONS, files=twice, status=1).stderr
    (raw / "volumes.csv").write_text(HAND["volumes"] + "Total,,,,,,,1233\n")
    assert "totals row" in prepare(raw, *HAND_OPTIONS, "--max-rejected", 1, status=1).stderr


def test_a_raw_extract_is_never_overwritten(raw):
    (raw / "input_data").mkdir()
    schedule = (raw / "schedules.csv").rename(raw / "input_data/sad_all.csv")
    printed = prepare(raw, *HAND_OPTIONS, files={"schedules": [schedule]}, status=1)
    assert "is a raw extract" in printed.stderr
    assert schedule.read_text() == HAND["schedules"]


def test_an_earlier_test_window_does_not_linger(raw):
    prepare(raw, *HAND_OPTIONS, "--max-rejected", 1)
    (raw / "rprof.toml").write_text(
        'port = "SYD"\n[prepare]\ntrain = "2016-01:2016-03"\nmax_rejected = 1'
    )
    prepare(raw)
    assert not list(raw.glob("input_data/test_*"))


def test_a_month_without_volumes_is_named_and_not_counted_in_the_years():
    volumes = "\n".join(
        line for line in HAND["volumes"].splitlines() if not line.startswith("2016,2")
    )
    result = by_hand({"volumes": volumes})
    assert "SYD: the volumes extract has no rows for 2016-02." in result.notes[0]
    assert result.ports["SYD"].periods["train"]["years"] == 1 / 12
    assert result.ports["SYD"].channel_volumes["Month"].unique().tolist() == [1]


def test_generate_takes_the_years_from_periods_json(tmp_path, simulated):
    for name in EXTRACTS:
        getattr(simulated, name).to_csv(tmp_path / f"{name}.csv")
    prepare(tmp_path, "--port", "ADL", "--train", "2015-07:2017-12")
    run("generate", "-C", tmp_path, "--pax-per-day", 2)
    assert read_json(tmp_path / "output_data/run.json")["result"]["capacity"] == 2 * 365 * 2.5
    conflict = run("generate", "-C", tmp_path, "--pax-per-day", 2, "--years", 3, status=1)
    assert "periods.json says that the training data covers 2.5" in conflict.stderr


@pytest.mark.parametrize(("text", "leaks"), [("1.0", 1), ("Yes", 1), ("10", 0), ("-1", 0)])
def test_only_a_yes_in_the_survey_is_a_find(text, leaks):
    header, first, *_ = HAND["survey"].splitlines()
    result = by_hand({"survey": f"{header}\n{first[:-1]}{text}\n{first[:-1]}No"})
    assert result.ports["SYD"].train_data["svylkg"].sum() == leaks
    assert ("NC is not 0 or 1" in set(result.rejects["reason"])) == (not leaks)


def test_a_raw_extract_is_never_removed_as_stale(raw):
    prepare(raw, *HAND_OPTIONS, "--max-rejected", 1)
    survey = (raw / "survey.csv").replace(raw / "input_data/test_survey.csv")
    options = [*HAND_OPTIONS[:4], "--max-rejected", 1]
    assert "is a raw extract" in prepare(raw, *options, files={"survey": [survey]}, status=1).stderr
    assert survey.read_text() == HAND["survey"]

"""report.html: what it says, and how it behaves in real browsers."""

import json
import random
import re
import shutil
from datetime import date
from html import unescape

import pandas as pd
import pytest
from helpers import edit, read, run, write_inputs
from pypdf import PdfReader

import rprof
from rprof.commands.report import page as page_module
from rprof.commands.report.failures import shareable

pytestmark = pytest.mark.xdist_group("demo")
HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}&amp;" + "W" * 40
WINDOWS = '[prepare]\ntrain = "2015-07:2018-06"\ntest = "2018-07:2019-06"\n'
# Chooses each passenger in the form, as a reader would, and waits for the answer.
LOOK_UP = """(async (passengers) => {
  const answers = [], verdict = document.getElementById("verdict");
  for (const passenger of passengers) {
    for (const [name, text] of passenger) {
      const field = document.querySelector(`#look-up [name=${name}], #look-up #${name}`);
      const options = [...field.options ?? []];
      field.value = (options.find(x => x.text === text) ?? options.at(-1))?.value ?? text;
      field.dispatchEvent(new Event("input", {bubbles: true}));
    }
    while (verdict.ariaBusy === "true") await new Promise(done => setTimeout(done));
    const [answer, why] = [...verdict.children].map(x => x.textContent);
    answers.push([answer, verdict.dataset.decidedBy, why]);
  }
  return answers;
})(arguments[0])"""
PRINT_ALL = """new Promise(done => {
  window.print = done;
  document.getElementById("print-all").click();
})"""
SHEET_DRAWN = """new Promise(function wait(done) {
  const title = document.querySelector("#sheet h4")?.textContent;
  title?.endsWith(window.sought) ? done() : setTimeout(wait, 5, done);
})"""


def text_of(folder):
    """The words of a page, without its markup and its data."""
    page = re.sub(r"(?s)<(style|script).*?</\1>", "", (folder / "report.html").read_text("utf-8"))
    return unescape(" ".join(re.sub("<[^>]*>", " ", page).split()))


def embedded(folder, name):
    page = (folder / "report.html").read_text("utf-8")
    return json.loads(re.search(f'id="{name}-data"[^>]*>(.*?)</script>', page)[1])


def search(page, flight):
    page.driver.find_element("id", "search").send_keys(flight.lower())
    page.evaluate("window.sought = arguments[0]", flight)
    page.evaluate(SHEET_DRAWN)


@pytest.fixture(scope="module")
def scored(demo_once):
    volumes = read(demo_once[0] / "input_data/vol_data.csv")
    table = rprof.score(rprof.load_profile(demo_once[0]), volumes)
    return table.rename(columns=str.lower).rename(columns={"citizenship": "origin"})


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, port):
    """Hostile names, a policy that overlaps itself, and every unseen code screened."""
    home = tmp_path_factory.mktemp("awkward") / "<b>port"
    folder = write_inputs(home, port.train_data, port.channel_volumes)
    train = port.train_data.astype({"origin": str})
    volumes = port.vol_data.astype({"Citizenship": str})
    train["origin"] += HOSTILE
    volumes["Citizenship"] += HOSTILE
    for name, table in {"train_data": train, "vol_data": volumes, "sad_all": port.schedule}.items():
        table.to_csv(folder / f"input_data/{name}.csv", index=False)
    countries = "".join(f"{code},{HOSTILE}\n" for code in set(port.schedule["Citizenship"]))
    (folder / "input_data/airports_countries.csv").write_text(f"iata,country\n{countries}")
    (folder / "policy.csv").write_text(
        "action,flt,age_from,age_to,until,reason\n"
        f"never,,0,11,,{HOSTILE}\n"
        f"always,{train['flt'][0]},5,30,2099-01-01,An outbreak\n"
        "always,QQ1,,,,A flight that has not flown\n"
        "never,,60,70,2001-01-01,Lapsed\n"
    )
    (folder / "rprof.toml").write_text('screen_rate = 0.4\n[score]\nunseen = "screen"\n')
    run("generate", "-C", folder, "--model", "adaptive")
    rprof.adopt(folder, by=HOSTILE, note=HOSTILE)
    rprof.report(folder)
    return folder


@pytest.fixture(scope="module")
def nation(tmp_path_factory):
    """Two ports of mail. One has adopted, and the other has five faulty finds more."""
    folder = tmp_path_factory.mktemp("nation")
    (folder / "rprof.toml").write_text(
        f'pathway = "mail"\nscreen_rate = 0.2\n{WINDOWS}all_ports = true\nmax_rejected = 0.1\n'
        '[compare]\nmodels = ["survey"]'
    )
    extracts = rprof.simulate_extracts("tiny", ports=["MEL", "SYD"], pathway="mail")
    finds = extracts.interceptions
    own = finds[finds["Gateway"] == "MEL"].query(
        "Risk == 'High-Risk' and Declaration != 'Declared'"
    )
    (folder / "raw_data").mkdir()
    for name in ("volumes", "channels", "interceptions", "survey"):
        table = getattr(extracts, name)
        if name == "interceptions":
            table = pd.concat([table, own.head(5).assign(Country="")])
        table.to_csv(folder / f"raw_data/{name}.csv", index=False)
    assert rprof.run(folder).ok
    rprof.adopt(folder / "SYD", by="B. Approver", start="2018-07-01")
    assert rprof.run(folder).ok
    return folder


@pytest.fixture(scope="module")
def explained(year_once, awkward, nation):
    """For each folder, random passengers as the form takes them, and `explain`'s answers."""
    found, rng = {}, random.Random(1)
    for folder in (year_once[0], awkward, nation / "SYD"):
        profile, cases = rprof.load_profile(folder), []
        for _ in range(120):
            who = {x.name: rng.choice([*x.levels, "QQ1", "ZZ9"]) for x in profile.categories}
            if "gender" in who:
                who["gender"] = rng.choice("FMX")
            who |= {x.name: str(rng.choice([11, 12, rng.randrange(121)])) for x in profile.slopes}
            form = list(who.items())
            if profile.plan:
                day = rng.randrange(7)
                hours = [x.hour for x in profile.plan.landings if x[:2] == (who["flt"], day)]
                who["weekday"] = "Mon Tue Wed Thu Fri Sat Sun".split()[day]  # noqa: SIM905
                hour = rng.choice(hours or [9])
                who["time"] = "23:45" if hour == 24 else f"{hour:02}:00"
                form.append(("arrival", f"{who['weekday']} {hour:02}:00"))
            cases.append((form, rprof.explain(profile, who)))
        found[folder] = cases
    return found


# In a browser


def test_the_look_up_agrees_with_explain(opened, explained):
    seen = set()
    for folder, cases in explained.items():
        answers = opened(folder).evaluate(LOOK_UP, [form for form, _ in cases])
        for (form, expected), (verdict, decider, why) in zip(cases, answers, strict=True):
            assert (verdict == "Screen", decider) == (expected.screen, expected.decided_by), form
            if decider != "unseen":
                assert (expected.reason or f"{expected.threshold:.3%}") in why, form
            seen.add((decider, expected.screen))
    assert seen >= {(x, y) for x in ("risk", "roster", "policy") for y in (True, False)}
    assert ("unseen", True) in seen


def test_the_rules_and_a_flights_sheet_are_the_static_lists(opened, demo_once, scored):
    folder = demo_once[0]
    rules = read(folder / "output_data/screening_rules.csv")
    met = scored.merge(rules, on=["flt", "origin", "gender"]).query("age_from <= age <= age_to")
    sizes = met.groupby(["flt", "origin", "gender", "age_from", "age_to"])["total"].sum()
    sizes = sizes[sizes >= 5].sort_values(ascending=False, kind="stable")
    page = opened(folder)
    rows = page.each("#ranked tbody tr", "[...x.cells].map(cell => cell.textContent)")
    assert rows == [
        [*codes, f"{low} to {high}" if low < high else str(low), "risk", f"{size / 365:.2f}"]
        for (*codes, low, high), size in sizes.head(10).items()
    ]
    assert f"of {len(sizes)}." in page.text("#matches")

    search(page, flight := rows[-1][0])
    assert set(page.texts("#ranked tbody th")) == {flight}
    sheet = page.each("#sheet tbody tr", "[...x.cells].map(cell => cell.textContent)")
    written = {name: cells for names, *cells in sheet for name in names.split(", ")}
    own = rules[rules["flt"] == flight].set_index(["origin", "gender"])
    ages = {
        k: f"{x.age_from} to {x.age_to}".replace("100 to 100", "100") for k, x in own.iterrows()
    }
    for origin in [*scored["origin"].unique(), "(unseen)"]:
        expected = [ages.get((origin, gender), "none") for gender in ("F", "M", "(unseen)")]
        assert written.get(origin, sheet[-1][1:]) == expected


def test_the_keyboard_moves_the_slider_from_the_headline_to_cutoffs_numbers(opened, demo):
    page = opened(demo)
    load, capture = page.texts(".answer")[:2]
    assert f"That is {load}, and is expected to capture {capture}." in page.text("#effect")
    assert page.each("#heat-map td", "x.dataset.value") == page.each(
        "#own-load td", "x.dataset.value"
    )
    for _ in range(40):
        if page.evaluate("document.activeElement.id") != "rate":
            page.press("TAB")
    page.press("END", "ARROW_LEFT")
    assert page.text("#chosen") == "If we screened 49%"
    run("cutoff", "-C", demo, "--screen-rate", 0.49)
    cells, flights, rates = (
        read(demo / f"output_data/{x}.csv") for x in ("screening_load", "flight_load", "cutoffs")
    )
    shown = page.each("#heat-map td", "[x.dataset.weekday, x.dataset.hour, x.dataset.value]")
    shown = [[day, int(hour), float(value)] for day, hour, value in shown]
    expected = cells.query("screened > 0")[["weekday", "hour", "screened"]]
    assert sorted(x for x in shown if x[2]) == expected.to_numpy().tolist()
    heaviest = flights.drop_duplicates("flt").head(12)
    assert page.each("#flights tbody th", "x.textContent") == list(heaviest["flt"])
    height = page.evaluate("+document.getElementById('marker').getAttribute('cy')")
    assert height == pytest.approx(100 - 100 * rates["expected_capture"][0])
    assert f"That is {rates['screened_per_day'][0]:,.1f} a day" in page.text("#effect")


def test_the_hours_are_set_against_the_lanes_in_words_too(opened, year):
    assert "Every hour fits its lanes" in opened(year).text("#fit")
    lanes = read(year / "input_data/roster.csv")
    lanes.loc[lanes["weekday"] == "Mon", "capacity"] = 0
    lanes.to_csv(year / "input_data/roster.csv", index=False)
    planned = read(year / "output_data/roster_plan.csv").query("weekday == '1-Mon'")
    run("roster", "-C", year, "--draft")
    rprof.report(year)
    page = opened(year)
    over = [x for x in page.each("#own-load td", "x.textContent") if x.startswith("▲")]
    assert len(over) == (planned["screened"] > 0.05).sum() > 0
    assert page.text("#fit").startswith(f"{len(over)} hour")
    assert re.search("would leave the list.*roster plan|is not in force", text_of(year))


def test_it_passes_axe_and_hides_no_column_on_a_phone(opened, year_once, awkward, nation):
    for folder in (year_once[0], awkward, nation):
        page = opened(folder, 390)
        page.each("details", "x.open = true")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert max(page.each("tbody td", "x.getBoundingClientRect().right")) <= 390
        page.driver.browsing_context.set_viewport(
            context=page.driver.current_window_handle, viewport={"width": 800, "height": 800}
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 800
        if folder != awkward:
            assert page.accessibility_faults() == []


def test_it_prints_the_answers_first_and_a_sheet_alone(opened, year_once, tmp_path):
    def printed():
        page.pdf(tmp_path / "report.pdf")
        return [
            " ".join(x.extract_text().split()) for x in PdfReader(tmp_path / "report.pdf").pages
        ]

    page = opened(year_once[0])
    first, *rest = printed()
    assert all(words in first for words in ("In force since", "Retrain?", "largest"))
    assert "What was it made from?" in " ".join(rest)
    page.evaluate(PRINT_ALL)
    titles = page.each("#printed h4", "x.textContent.replace('flight ', '')")
    profile = rprof.load_profile(year_once[0])
    assert set(titles) >= set(profile.categories[0].levels)
    sheets = printed()
    assert sum(profile.id in sheet for sheet in sheets) == len(titles)
    assert "Retrain?" not in " ".join(sheets)


def test_users_text_stays_text(opened, awkward):
    page = opened(awkward)
    assert page.text("h1") == "Screening at <b>port"
    for place in (".standing", "#flights", "#auditor"):
        assert HOSTILE in page.each(place, "x.textContent")[0]
    assert HOSTILE.upper() in page.text("#ranked")
    assert page.each("img, b", "1") == []


# What it says


def test_the_headline_is_what_score_gives(demo_once, scored):
    screened, text = scored["total"] * scored["screen"], text_of(demo_once[0])
    capture = screened @ scored["risk"] / (scored["total"] @ scored["risk"])
    assert (
        f"{screened.sum() / 365:.1f} a day That is {screened.sum() / scored['total'].sum():.1%}"
        in text
    )
    assert f"Expected capture {capture:.1%}" in text
    assert "A draft. It is not in force." in text
    assert "Not for briefing officers" in text
    assert f"Page written {date.today()}" in text
    assert "Out of date" not in text


def test_it_shows_the_whole_year(year_once):
    text, folder = text_of(year_once[0]), year_once[0]
    leakage = read(folder / "output_data/review.csv").set_index("quantity").loc["leakage"]
    for words in (
        "In force since 2018-07-01, approved by A. Analyst.",
        f"Profile {rprof.load_profile(folder).id} Trained on 2015-07 to 2018-06",
        "Retrain? Yes",
        'rprof run --train "36 months"',
        f"{leakage['lower']:,.0f} to {leakage['upper']:,.0f}",
        "Where one more lane-hour would do most",
        "Children go with the adult",
        "Calibration",
    ):
        assert words in text
    assert "Not for briefing officers" not in text


def test_it_holds_no_passengers_row_no_small_count_and_no_path(demo_once, year):
    page = (demo_once[0] / "report.html").read_text("utf-8")
    assert "ZZ9999" in (demo_once[0] / "raw_data/interceptions.csv").read_text()
    assert "ZZ9999" not in page
    assert str(demo_once[0].parent) not in page
    assert min(rule[-1] for rule in embedded(demo_once[0], "rules")["ranked"]) * 365 > 4.5

    volumes = read(year / "input_data/vol_data.csv")
    flight, origin, age = volumes.groupby(["Flt", "Citizenship", "Age"])["Total"].sum().idxmin()
    (year / "policy.csv").write_text(
        f"action,flt,origin,age_from,age_to\nalways,{flight},{origin},{age},{age}\n"
    )
    rprof.report(year, draft=True)
    assert "<5 in all" in text_of(year)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("/home/a b/SYD/rprof.toml: bad\n  row 3: Smith", "rprof.toml: bad"),
        (r"generate: C:\Users\A B\SYD\x.csv, row 2", "generate: x.csv, row 2"),
        (
            "it cannot be run (SYD/input_data/x.csv: no such file)",
            "it cannot be run (x.csv: no such file)",
        ),
    ],
)
def test_an_error_loses_its_folders_and_its_rows(message, shown):
    assert shareable(message) == shown


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("raw_data/survey.csv", "survey.csv"),
        ("input_data/monthly_survey.csv", ""),
        ("rprof.toml", "top"),
    ],
)
def test_a_stale_verdict_is_never_shown_as_current(year, name, cause):
    if name == "rprof.toml":
        edit(year / name, "[study]", "[alerts]\ntop = 3\n[study]")
    else:
        (year / name).write_text("".join((year / name).read_text().splitlines(True)[:-5]))
    rprof.report(year)
    top, _, rest = text_of(year).partition("For the shift manager")
    assert re.search(f"Out of date: [^.]*alerts[^.]*\\. The cause: [^:]*{cause}", top)
    assert "Retrain? Out of date" in top
    assert "Bring them up to date: rprof run" in top
    assert "Alerts Out of date:" in rest
    assert "risk has changed" not in top + rest
    assert "times its rate" not in rest


def test_an_old_study_is_marked_where_it_stood(demo):
    assert "How sure is the profile?" in text_of(demo)
    run("generate", "-C", demo, "--screen-rate", 0.3)
    edit(demo / "rprof.toml", "screen_rate = 0.1", "screen_rate = 0.3")
    rprof.report(demo)
    assert "How sure is the profile?" not in text_of(demo)
    assert "uncertainty Out of date:" in text_of(demo)
    assert "Would another model catch more?" in text_of(demo)


def test_the_draft_is_set_against_the_profile_in_force(year):
    edit(year / "policy.csv", "0,11", "0,17")
    run("generate", "-C", year)
    run("roster", "-C", year, "--draft")
    rprof.report(year)
    changes = rprof.adopt(year, dry_run=True).changes
    old, new = changes.measures.set_index("measure").loc["expected_capture"]
    leaving = changes.moves.query("change == 'leaves'")["passengers_per_day"].iloc[0]
    assert f"capture, as each expects it {old:.1%} {new:.1%}" in text_of(year)
    assert f"{leaving:.2f} passengers a day would leave the list" in text_of(year)


@pytest.mark.parametrize(
    ("name", "damage", "notice"),
    [
        ("raw_data/survey.csv", "nothing,useful\n1,2\n", "The last run failed prepare: survey.csv"),
        ("rprof.toml", "screen_rate = = 1", "Out of date: all of this page"),
        ("models/history/log.csv", "damaged", "Out of date: all of this page"),
    ],
)
def test_a_failed_run_leaves_no_page_looking_current(year, name, damage, notice):
    sound = (year / name).read_bytes()
    (year / name).write_text(damage)
    for _ in range(2):
        run("run", "-C", year, status=1)
    assert text_of(year).count(notice) == 1
    assert str(year) not in (year / "report.html").read_text("utf-8")
    (year / name).write_bytes(sound)
    run("run", "-C", year)
    assert not re.search("failed prepare|Out of date", text_of(year))


def test_neither_a_new_day_nor_a_mistaken_option_touches_the_page(demo, monkeypatch):
    class Tomorrow(date):
        today = classmethod(lambda cls: cls.fromordinal(date.today().toordinal() + 1))

    before = (demo / "report.html").read_bytes()
    monkeypatch.setattr(page_module, "date", Tomorrow)
    run("run", "-C", demo, "--screen-rate", 7, status=1)
    assert "done" not in set(rprof.run(demo).steps["status"])
    assert (demo / "report.html").read_bytes() == before


def test_the_national_page_has_each_ports_own_figures(nation):
    text, page = text_of(nation), (nation / "report.html").read_text("utf-8")
    assert "Out of date" not in text
    assert "SYD In force since 2018-07-01, approved by B. Approver" in text
    assert "MEL A draft. It is not in force" in text
    faults = {}
    for port in ("MEL", "SYD"):
        own = text_of(nation / port)
        load, capture = re.search(r"screening (\S+ a day).*?Expected capture (\S+)", own).groups()
        assert f"{rprof.load_profile(nation / port).id} {load} {capture}" in text
        assert f'href="{port}/report.html"' in page
        review = read(nation / port / "output_data/review.csv").set_index("quantity").loc["leakage"]
        assert f"{review['delivered'] / review['passengers']:.2%} (" in text
        faults[port] = int(re.search(r"(\d+) faulty rows of interceptions", own)[1])
    finds, rejects = (
        read(nation / x) for x in ("raw_data/interceptions.csv", "output_data/rejects.csv")
    )
    lines = rejects.query("fault and extract == 'interceptions'")["line"]
    assert faults == finds["Gateway"].iloc[lines - 2].value_counts().to_dict()
    assert f"{len(lines)} faulty rows of interceptions" in text


def test_the_national_page_says_which_port_is_behind(nation, tmp_path):
    folder = shutil.copytree(nation, tmp_path / "nation")
    (folder / "MEL/rprof.toml").write_text("screen_rate = 0.3")
    (folder / "SYD/models/history/log.csv").write_text("damaged")
    run("report", "-C", folder)
    assert "Out of date at MEL, SYD" in text_of(folder)
    assert "Out of date: the draft" in text_of(folder / "MEL")
    assert "Out of date: all of this page" in text_of(folder / "SYD")


def test_a_folder_with_little_in_it(generated, tmp_path):
    rprof.report(generated)
    assert re.search(r"3\.0 a day.*Retrain\? Not checked", text_of(generated))
    assert "It needs vol_data.csv and sad_all.csv" in text_of(generated)
    (tmp_path / "bare/models").mkdir(parents=True)
    shutil.copy(generated / "models/profile.json", tmp_path / "bare/models")
    rprof.report(tmp_path / "bare")
    assert "Sent to screening Not known" in text_of(tmp_path / "bare")
    assert embedded(tmp_path / "bare", "rules")["tables"] == embedded(generated, "rules")["tables"]
    (tmp_path / "empty").mkdir()
    assert "There is nothing to report" in run("report", "-C", tmp_path / "empty", status=1).stderr


def test_a_profile_with_another_number_says_that_it_cannot_be_listed(tmp_path, port):
    write_inputs(tmp_path, port.train_data.assign(bags=lambda x: x.index % 3), port.channel_volumes)
    run("generate", "-C", tmp_path, "--screen-rate", 0.1, "--add-numeric", "bags")
    rprof.report(tmp_path)
    assert re.search("The rules cannot be listed .*slope for bags", text_of(tmp_path))


def test_results_saved_from_python_are_reported(tmp_path, port, result):
    tables = port.train_data, port.channel_volumes, port.test_data
    write_inputs(tmp_path, *tables[:2])
    for made in (result, rprof.compare(*tables, models="survey"), rprof.audit(result, *tables)):
        rprof.save(made, tmp_path)
    rprof.report(tmp_path)
    assert "Would another model catch more?" in text_of(tmp_path)
    assert "Does the evidence support it?" in text_of(tmp_path)

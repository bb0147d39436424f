"""report.html, in real browsers."""

import re

import pytest
from helpers import read, run, write_inputs
from pypdf import PdfReader

import rprof

pytestmark = pytest.mark.xdist_group("demo")
HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}&amp;"


def values(page, selector):
    return page.each(selector, "{...x.dataset}")


def test_it_opens_with_the_decisions(opened, demo):
    page = opened(demo)
    assert page.text("h2") == "Decisions"
    questions, answers = (page.texts(f"#decisions {x}") for x in ("h3", ".answer"))
    assert questions == [
        "Who to screen",
        "Daily load",
        "Expected capture",
        "Retrain?",
        "Data problems",
    ]
    run("score", "-C", demo, demo / "input_data/vol_data.csv")
    scored = read(demo / "output_data/scores.csv")
    screened = scored["Total"] * scored["screen"]
    assert answers[:3] == [
        f"{screened.sum() / scored['Total'].sum():.1%} of passengers",
        f"{screened.sum() / 365:.1f} a day",
        f"{screened @ scored['risk'] / (scored['Total'] @ scored['risk']):.1%}",
    ]
    assert (answers[3] == "Yes") == (
        "retrain" in set(read(demo / "output_data/alerts.csv")["verdict"])
    )
    assert "faulty rows of interceptions" in page.text("#decisions")
    assert "Simulated data" in page.text("header")


def test_the_keyboard_moves_all_three_views_to_cutoffs_numbers(opened, demo):
    page = opened(demo)
    page.press("TAB")
    assert page.evaluate("document.activeElement.id") == "rate"
    for keys, percent in ((["ARROW_RIGHT"] * 15, 25), (["HOME"], 1), (["END", "ARROW_LEFT"], 49)):
        page.press(*keys)
        assert page.text("#chosen") == f"{percent}%"
        run("cutoff", "-C", demo, "--screen-rate", percent / 100)
        cells, flights, rates = (
            read(demo / f"output_data/{x}.csv")
            for x in ("screening_load", "flight_load", "cutoffs")
        )
        shown = {
            (x["weekday"], int(x["hour"])): float(x["value"]) for x in values(page, "#heat-map td")
        }
        assert {x: v for x, v in shown.items() if v} == cells.query("screened > 0").set_index(
            ["weekday", "hour"]
        )["screened"].to_dict()

        top = flights.drop_duplicates("flt").head(12)
        assert page.texts("#flights tbody th") == list(top["flt"])
        numbers = [float(x["value"]) for x in values(page, "#flights td[data-value]")]
        assert numbers == list(top[["screened", "passengers", "screened_share"]].to_numpy().ravel())

        rate = rates.iloc[0]
        assert float(page.each("#marker", "x.getAttribute('cy')")[0]) == pytest.approx(
            100 - 100 * rate["expected_capture"]
        )
        assert f"That is {rate['screened_per_day']:,.1f} a day" in page.text("#effect")


@pytest.mark.parametrize("width", [320, 768, 1400])
def test_it_fits_the_screen(opened, demo_once, width):
    assert opened(demo_once[0], width).evaluate("document.documentElement.scrollWidth") <= width


def test_axe_finds_no_fault(opened, demo_once):
    assert opened(demo_once[0]).accessibility_faults() == []


def test_the_browser_notices_a_bad_page(opened, browser, tmp_path):
    (tmp_path / "report.html").write_text(
        f"<img src='{browser.nowhere}/x.png'><script>console.log('said'); missing()</script>"
    )
    assert "image-alt" in [fault[0] for fault in opened(tmp_path).accessibility_faults()]
    trouble = str(browser.trouble())
    assert all(words in trouble for words in ("x.png", "said", "missing is not defined"))


def test_it_prints_with_the_decisions_on_the_first_page(opened, demo_once, tmp_path):
    opened(demo_once[0]).pdf(tmp_path / "report.pdf")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages]
    assert all(words in pages[0] for words in ("Retrain?", "Screen 10% of passengers", "Mon"))
    assert "Provenance" in "".join(pages[-2:])


def test_users_text_stays_text(opened, tmp_path):
    port = rprof.simulate("tiny", seed=2)
    folder = write_inputs(tmp_path / "<b>port", port.train_data, port.channel_volumes)
    train, volumes = (
        port.train_data.astype({"origin": str}),
        port.vol_data.astype({"Citizenship": str}),
    )
    train["origin"] += HOSTILE
    volumes["Citizenship"] += HOSTILE
    for name, table in {"train_data": train, "vol_data": volumes, "sad_all": port.schedule}.items():
        table.to_csv(folder / f"input_data/{name}.csv", index=False)
    countries = "".join(f"{code},{HOSTILE}\n" for code in set(port.schedule["Citizenship"]))
    (folder / "input_data/airports_countries.csv").write_text(f"iata,country\n{countries}")
    assert rprof.run(folder, screen_rate=0.3).ok
    page = opened(folder)
    assert page.text("h1") == "Screening profile: <b>port"
    assert HOSTILE.upper() in page.text("#decisions")
    assert HOSTILE in page.text("#flights")
    assert page.texts("img, b") == []


def test_it_holds_no_passengers_row_and_no_path(demo_once):
    text = (demo_once[0] / "report.html").read_text("utf-8")
    assert "ZZ9999" in (demo_once[0] / "raw_data/interceptions.csv").read_text()
    assert "ZZ9999" not in text
    assert not re.search(r"Z[A-Z]1\d\d\W+X[A-Z]{2}\W+[FM]\b", text)
    assert str(demo_once[0].parent) not in text
    assert len(text) < 400_000


def test_results_that_are_out_of_date_are_named_and_left_out(demo):
    run("generate", "-C", demo, "--screen-rate", 0.3)
    survey = demo / "input_data/test_survey.csv"
    survey.write_text("".join(survey.read_text().splitlines(True)[:-5]))
    text = rprof.report(demo).read_text("utf-8")
    for command, heading in (
        ("audit", "Does the evidence support it?"),
        ("alerts", "Has the risk changed?"),
    ):
        assert f"Left out as out of date: the results of rprof {command}." in text
        assert heading not in text
    assert "Would another model catch more?" in text


def test_a_folder_with_little_in_it(opened, generated, tmp_path):
    run("report", "-C", generated)
    page = opened(generated)
    assert page.texts(".answer")[1:4:2] == ["3.0 a day", "Not checked"]
    assert "It needs vol_data.csv and sad_all.csv" in page.text("#provenance")
    assert "There is nothing to report" in run("report", "-C", tmp_path, status=1).stderr


def test_results_saved_from_python_are_reported(tmp_path, port, result):
    tables = port.train_data, port.channel_volumes, port.test_data
    write_inputs(tmp_path, *tables[:2])
    for made in (result, rprof.compare(*tables, models="survey"), rprof.audit(result, *tables)):
        rprof.save(made, tmp_path)
    text = rprof.report(tmp_path).read_text("utf-8")
    assert "Would another model catch more?" in text
    assert "Does the evidence support it?" in text

"""The manual's commands and examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import FROZEN, ROOT, read, rscript, run

import rprof

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A fenced example, or an indented command with any lines that continue it.
EXAMPLE = re.compile(
    r"(?ms)^```(python|toml|r|csv)\n(.*?)^```"
    r"|^    (?:python3 run.py )?((?:rprof|Rscript|cd) (?:[^\n]*\\\n)*[^\n]*)"
)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]
# Where a page says to put its rprof.toml.
SETTINGS_IN = {"tutorial.md": "practice", "other-pathways.md": "mail"}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A prepared port, with the other files and folders that the examples speak of."""
    port = tmp_path_factory.mktemp("desk") / "port"
    run("simulate", "-C", port, "--raw", "--size", "tiny", "--visa")
    run(
        "prepare",
        "-C",
        port,
        "--carry=visa",
        "--port",
        "SYD",
        "--train",
        "2015-07:2018-06",
        "--test",
        "2018-07:2019-06",
    )
    run("generate", "-C", port, "--screen-rate", 0.1)
    run("r-scripts", "-C", port)
    shutil.copytree(port / "input_data", port / "SYD/input_data")
    run("simulate", "-C", port.parent / "MEL", "--size", "tiny", "--visa")
    shutil.copy(port / "input_data/vol_data.csv", port / "arrivals.csv")
    for name, table in {"finds": "interceptions", "survey": "survey"}.items():
        pd.read_csv(port / f"raw_data/{table}.csv").to_excel(port / f"{name}.xlsx", index=False)
    lots = rprof.infestation.simulate_consignments(pathways=2)
    genus = lots["pathway"].str[-1].map({"1": "roses", "2": "lilies"})
    pd.DataFrame({"genus": genus, "k": lots["infested"], "n": lots["sampled"]}).to_csv(
        port / "lots.csv", index=False
    )

    theirs = port / "theirs/SYD"
    shutil.copytree(FROZEN / "input_data", theirs / "input_data")
    shutil.copytree(FROZEN / "default", theirs / "output_data")
    table = read(path := theirs / "output_data/full_train_data.csv")
    table.assign(**{"pred": table["risk"], "n.screened": table["screened"]}).to_csv(
        path, index=False
    )
    return port.parent


@pytest.mark.xdist_group("docs")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run_in_order(page, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk") / "port")
    names = {}
    for language, code, line in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        elif language == "toml":
            Path(SETTINGS_IN.get(page.name, "."), "rprof.toml").write_text(code)
        elif language == "csv" and page.name == "adoption.md":
            Path("policy.csv").write_text(code)
        elif language == "r":
            Path("example.R").write_text(
                f'arrivals <- read.csv("input_data/train_data.csv")\n{code}'
            )
            rscript("example.R")
        elif line and not line.startswith("rprof demo"):  # test_run.py runs it
            program, *words = shlex.split(line.replace("\\\n", " "), comments=True)
            {"rprof": run, "Rscript": rscript, "cd": os.chdir}[program](*words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[.']", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in PAGES[1:]}

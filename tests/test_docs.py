"""The manual's examples run and print what it shows, and its links and reference are right."""

import io
import os
import re
import runpy
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest
from helpers import FROZEN, ROOT, read, rscript, run

import rprof

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXT = {name: page.read_text("utf-8") for name, page in PAGES.items()}
# A fenced block, or an indented command. An `output` block shows what the example before it prints.
EXAMPLE = re.compile(
    r"(?ms)^```(python|toml|r|csv|output)\n(.*?)^```"
    r"|^    (?:python3? run.py )?((?:rprof|Rscript|cd) [^\n]*)"
)
SAVED_AS = {"toml": "rprof.toml", "csv": "policy.csv"}
# Pages that go on in the folder of the one before. Every other page starts in its own.
GUIDES = ("first-profile.md", "each-month.md", "each-year.md", "report.md")
READINGS = [GUIDES, *((x,) for x in PAGES if x not in GUIDES and EXAMPLE.search(TEXT[x]))]
# A profile's id, and the time of an adoption.
VARYING = re.compile(r"\b[A-Z]{3}-[0-9a-f]{12}\b|\d{4}-\d\d-\d\d \d\d:\d\d")


def a_ports_inputs():
    run("simulate", "-C", "SYD", "--size", "tiny")


def inspections():
    lots = rprof.infestation.simulate_consignments(pathways=2)
    genus = lots["pathway"].str[-1].map({"1": "roses", "2": "lilies"})
    table = pd.DataFrame({"genus": genus, "k": lots["infested"], "n": lots["sampled"]})
    table.to_csv("lots.csv", index=False)


def the_departments_outputs():
    shutil.copytree(FROZEN / "input_data", "theirs/SYD/input_data")
    shutil.copytree(FROZEN / "default", "theirs/SYD/output_data")
    table = read(path := "theirs/SYD/output_data/full_train_data.csv")
    renamed = {"risk": "pred", "screened": "n.screened"}
    table.rename(columns=renamed).to_csv(path, index=False)


# The files that a page takes its reader to have.
GIVEN = {
    "README.md": a_ports_inputs,
    "plants.md": inspections,
    "parity.md": the_departments_outputs,
}


def shows(shown, printed):
    """Whether the words agree, however they are spaced or wrapped. A line of ... is any text."""

    def plain(text):
        return " ".join(VARYING.sub("*", text).replace("\\", "/").split())

    parts = map(plain, re.split(r"(?m)^ *\.\.\.$", shown))
    pattern = ".*".join(rf"(?<!\S){re.escape(part)}(?!\S)" if part else "" for part in parts)
    return re.fullmatch(pattern, plain(printed)) is not None


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        ("SYD-000000000000  screens 12\na day, in\nplots/load.pdf", True),
        ("...\nscreens 12 a day,\n...", True),
        ("...\nscreens 13 a day,\n...", False),
        ("...\nscreens 1\n...", False),
        ("...\na day,\n...\nscreens\n...", False),
        ("...\nscreens 12 a day,", False),
    ],
)
def test_shown_output_may_differ_only_in_spacing_ids_and_gaps(shown, agrees):
    assert shows(shown, "SYD-1cbc0829cf99 screens 12 a day, in plots\\load.pdf\n") == agrees


def printed_by(language, code, line, names):
    if language == "python":
        with redirect_stdout(io.StringIO()) as out:
            exec(code, names)
        return out.getvalue()
    if language == "r":
        Path("example.R").write_text(code, "utf-8")
        return rscript("example.R")
    if language:
        Path(SAVED_AS[language]).write_text(code, "utf-8")
        return ""
    program, *words = shlex.split(line, comments=True)
    if program == "cd":
        os.chdir(*words)
    elif program == "Rscript":
        return rscript(*words)
    elif words[0] != "demo":  # test_run.py runs it
        return run(*words).stdout
    return ""


@pytest.mark.parametrize("pages", READINGS, ids="+".join)
def test_the_examples_run_in_order_and_print_what_is_shown(pages, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for page in pages:
        if page in GIVEN:
            GIVEN[page]()
        for language, code, line in EXAMPLE.findall(TEXT[page]):
            if language == "output":
                assert shows(code, printed), f"{page} shows\n{code}\nbut it prints\n{printed}"
            else:
                printed = printed_by(language, code, line, names)


def test_the_reference_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]
    assert TEXT["commands.md"] == reference(), "Run docs/make_reference.py"


def test_every_python_name_is_on_the_python_page():
    assert [x for x in rprof.__all__ if not re.search(rf"[`.]{x}[`(]", TEXT["python.md"])] == []


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", TEXT[page]):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]


def test_the_readme_lists_every_page():
    assert {"README.md", *re.findall(r"\(docs/([\w-]+\.md)", TEXT["README.md"])} == set(PAGES)

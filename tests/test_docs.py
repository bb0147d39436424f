"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from helpers import ROOT, read_json, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example("docs/python.md", "python"), {})
    assert (tmp_path / "SIM/plots/screening_load.pdf").exists()


def test_the_settings_example(tmp_path):
    run("simulate", "-C", tmp_path, "--size", "tiny", "--visa")
    (tmp_path / "rprof.toml").write_text(example("docs/files.md", "toml"))
    run("generate", "-C", tmp_path, "--years", 3)
    assert read_json(tmp_path / "output_data/run.json")["settings"]["add_fixed"] == ["visa"]
    assert "25.0%" in run("cutoff", "-C", tmp_path).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [h.lower().replace(".", "").replace(" ", "-") for h in headings]

"""`rprof infestation`: its files, its forms of input, and its refusals."""

import re
from hashlib import sha256

import helpers
import pandas as pd
import pytest
from helpers import ROOT, read, read_json, snapshot
from pypdf import PdfReader

import rprof

COUNTS = "pathway,infested,sampled\n" + "".join(
    f"{name},{k},600\n" for name, ks in (("=Roses", "00027131"), ("NA", "00010110")) for k in ks
)


def run(*arguments, status=0):
    return helpers.run("infestation", *arguments, status=status)


def written(folder, text):
    (folder / "input_data").mkdir(exist_ok=True)
    (path := folder / "input_data/consignments.csv").write_text(text, encoding="utf-8")
    return path


def text_of(pdf):
    return PdfReader(pdf).pages[0].extract_text()


def test_estimate_then_sample_size_then_pass_fail(tmp_path):
    written(tmp_path, COUNTS)
    assert "5/8" in run("estimate", "-C", tmp_path).stdout
    table = read(tmp_path / "output_data/infestation.csv")
    assert list(table["pathway"]) == ["'=Roses", "NA"]
    assert list(table["p_pooled"]) == pytest.approx([14 / 4800, 3 / 4800])
    assert "=Roses" in text_of(tmp_path / "plots/infestation.pdf")
    assert "Equation B1" in text_of(tmp_path / "plots/infestation_bias.pdf")
    record = read_json(tmp_path / "output_data/records/infestation-estimate.json")
    assert record["inputs"] == {"input_data/consignments.csv": sha256(COUNTS.encode()).hexdigest()}

    run("-C", tmp_path, "sample-size", "--pathway", "=roses", "--sampled", 1, "--sampled", 600)
    leakage = read(tmp_path / "output_data/infestation_leakage.csv")
    assert leakage["stopped"][0] == pytest.approx(table["p_mean"][0])
    assert "let through" in text_of(tmp_path / "plots/infestation_leakage.pdf")
    assert "no pathway" in run("sample-size", "-C", tmp_path, "--pathway", "x", status=1).stderr

    file = written(tmp_path, "Genus;Rejected;Lots\nRosa;95;100\nIris;0;10\n")
    (tmp_path / "rprof.toml").write_text('[infestation]\npathway = "genus"\nsample_size = 600\n')
    options = ["--failed", "rejected", "--inspected", "lots", "--sigma", 2]
    assert "lower bound" in run("estimate", file, "-C", tmp_path, *options).stdout
    assert list(read(tmp_path / "output_data/infestation_assumed_sigma.csv")["assumed_sigma"]) == [
        2,
        2,
    ]
    assert not (tmp_path / "plots/infestation_bias.pdf").exists()
    said = run("sample-size", "-C", tmp_path, "--pathway", "IRIS", "--pathway", "rosa").stdout
    assert "records of Rosa show too little" in said
    leakage = read(tmp_path / "output_data/infestation_leakage.csv").drop_duplicates("pathway")
    assert list(leakage["pathway"]) == ["Iris", "Rosa"]
    shrunken = read(tmp_path / "output_data/infestation.csv")["p_shrunk"]
    assert list(leakage["p_mean"]) == pytest.approx(list(shrunken[::-1]), rel=1e-3)


def test_allocate_writes_what_save_does(tmp_path):
    records = rprof.infestation.simulate_consignments(pathways=4, consignments=30)
    records.to_csv(file := tmp_path / "lots.csv", index=False)
    (coming := tmp_path / "next.csv").write_text(
        f"Pathway;Consignments;Units\n{records['pathway'][0].lower()};40;9000\n=New;10;500\n"
    )
    options = ["--mean-sample", 60, "--weight", "=new=2.5", "--arrivals", coming]
    said = run("allocate", file, "-C", tmp_path, *options, "--backtest", "--splits", 10).stdout
    assert "With 3,000 units" in said
    assert "over 10 splits" in said
    plan = read(tmp_path / "output_data/infestation_allocation.csv")
    assert list(plan)[:5] == [
        "pathway",
        "consignments",
        "sample_size",
        "leaked",
        "leaked_if_uniform",
    ]
    assert plan.set_index("pathway")["weight"].to_dict() == {records["pathway"][0]: 1, "'=New": 2.5}
    assert len(read(tmp_path / "output_data/infestation_left_out.csv")) == 3
    assert "=New" in text_of(tmp_path / "plots/infestation_allocation.pdf")
    assert "Equal samples" in text_of(tmp_path / "plots/infestation_frontier.pdf")
    assert "Held-out leakage" in rprof.report(tmp_path).read_text("utf-8")

    result = rprof.infestation.allocate(records, coming, mean_sample=60, weight={"=New": 2.5})
    rprof.save(result, tmp_path)
    pd.testing.assert_frame_equal(read(tmp_path / "output_data/infestation_allocation.csv"), plan)
    assert not (tmp_path / "output_data/infestation_backtest.csv").exists()


def test_run_allocates_once_a_budget_is_set(tmp_path):
    written(tmp_path, COUNTS + "Iris,0,600\nIris,150,600\n")

    def status():
        return rprof.run(tmp_path).steps.set_index("step").loc["infestation allocate", "status"]

    assert status() == "left out"
    (tmp_path / "rprof.toml").write_text("[infestation]\nbudget = 1800\nfixed = {iris = 250}\n")
    assert [status(), status()] == ["done", "up to date"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Where should the inspections go?", "fixed", "too few"))
    (tmp_path / "input_data/consignment_arrivals.csv").write_text(
        "pathway,consignments,units\nNA,6,5000\n"
    )
    assert "consignment_arrivals.csv changed" in rprof.report(tmp_path).read_text("utf-8")
    assert status() == "done"
    plan = read(tmp_path / "output_data/infestation_allocation.csv")
    assert plan[["pathway", "sample_size"]].to_numpy().tolist() == [["NA", 300]]


def test_simulate_writes_three_figures_with_their_numbers(tmp_path):
    run("simulate", "-C", tmp_path, "--replicates", 20, "--seed", 4)
    for name, figure in (("simulation", "1"), ("jensen", "3"), ("correction", "B1")):
        assert f"Figure {figure} of" in text_of(tmp_path / f"plots/infestation_{name}.pdf")
        assert len(read(tmp_path / f"output_data/infestation_{name}.csv")) >= 32
    again = rprof.infestation.simulate(replicates=20, seed=4).pathways
    pd.testing.assert_frame_equal(read(tmp_path / "output_data/infestation_simulation.csv"), again)
    first, second, mean, censored = read(tmp_path / "output_data/infestation_jensen.csv")["rate"][
        :4
    ]
    assert mean == pytest.approx((first + second) / 2)
    assert 2 * (1 - censored) ** 600 == pytest.approx((1 - first) ** 600 + (1 - second) ** 600)


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("group_id,k,n,N\nA,0,600,9000\nA,0,600,9000\nA,3,600,9000\n", "counts"),
        (
            "Pathway,Result,n\nA,Pass,600\na ,COMPLIANT,600\nA,Non-compliant,600\n",
            "pass/fail",
        ),
        ("pathway,failed,sampled\nA,no,600\nA,0,600\nA,TRUE,600\n", "pass/fail"),
        ("pathway,failed,inspected,sampled\nA,0,1,600\nA,1,2,600\n", "pass/fail"),
        ("pathway,infested,result,n\nA,,pass,600\nA,0,pass,600\nA,3,fail,600\n", "counts"),
        ("pathway,infested,result,n\nA,,pass,600\nA,0,pass,600\nA,,fail,600\n", "pass/fail"),
    ],
)
def test_each_form_of_one_failure_in_three(tmp_path, text, data):
    (_, row), *others = rprof.infestation.estimate(written(tmp_path, text)).pathways.iterrows()
    assert not others
    assert list(row[["data", "consignments", "failed", "sampled"]]) == [data, 3, 1, 1800]
    assert row["p_censored"] == pytest.approx(1 - (2 / 3) ** (1 / 600))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("pathway,k,n\nA,0,600\nA,601,600\n", [], r"more units are infested.*\n.*row 3: k = '601'"),
        ("pathway,k,n\nA,0,600\nA,0,0\n", [], r"sample has no units.*\n.*row 3"),
        ("pathway,k,n\nA,0.5,600\n", [], r"k is not a whole number.*\n.*row 2"),
        ("pathway,k,n\nA,,600\n", [], r"k is blank.*\n.*row 2"),
        ("pathway,k,n\nA,-1,600\n", [], r"k is negative.*\n.*row 2"),
        ("pathway,k,n\n,1,600\n", [], r"pathway is blank.*\n.*row 2"),
        ("pathway,result,n\nA,pass,600\nA,maybe,600\n", [], r"not pass or fail.*\n.*row 3"),
        ("pathway,result,n\nA,1,600\n", [], r"name the column with --failed.*\n.*row 2"),
        ("pathway,failed,n\nA,-1,600\nA,7,600\n", [], r"--inspected \(2 rows\)"),
        ("pathway,failed,inspected,n\nA,7,6,600\n", [], r"more failed than.*\n.*row 2"),
        ("pathway,failed,inspected,n\nA,0,0,600\n", [], r"no consignments.*\n.*row 2"),
        ("pathway,k,result,n\nA,2,pass,600\n", [], r"disagree.*\n.*row 2"),
        ("pathway,k,consignments,n\nA,2,5,600\n", [], "suggests totals"),
        ("pathway,k,N\nA,2,9000\n", [], "or of the lot"),
        ("pathway,result\nA,pass\n", [], "--sample-size 600"),
        ("pathway,n\nA,600\n", [], "what the inspections found"),
        ("genus,k,n\nA,1,600\n", [], "--pathway"),
        ("pathway,k,n\n", [], "no rows"),
        ("pathway,k,n\nA,1,600\n", ["--sample-size", 600], "leave out --sample-size"),
        ("pathway,k,n\nA,1,600\n", ["--infested", "found"], "no column named found"),
    ],
)
def test_bad_records_are_named_and_nothing_is_written(tmp_path, text, options, message):
    file = written(tmp_path, text)
    before = snapshot(tmp_path)
    error = run("estimate", "-C", tmp_path, "-q", *options, status=1).stderr
    assert str(file) in error
    assert re.search(message, error)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("estimate --sigma -1", 1, "sigma must be a number from 0 to 20"),
        ("estimate --infested k --sampled k", 1, "cannot share"),
        ("estimate --paper-filters --min-sampled 2000", 1, "above max_sampled"),
        ("estimate", 1, "consignments.csv: no such file"),
        ("allocate", 1, "--mean-sample 150"),
        ("allocate --budget 9 --weight Rosa=1,5", 1, "such as Rosa=3"),
        ("simulate --replicates 1000000", 1, "past the limit"),
        ("simulate --alpha nan", 1, "alpha must be"),
        ("sample-size", 1, "Give a rate"),
        ("sample-size --rate 5", 1, "0.005 for 0.5%"),
        ("sample-size --rate 0.1 --sampled 5 --sensitivity 0.9", 1, "not all three"),
        ("sample-size --alpha -6", 2, "both --alpha and --sigma"),
        ("sample-size --pathway a", 1, "Run rprof infestation estimate first"),
        ("sample-size --rate 0.005", 0, "598 units"),
    ],
)
def test_options(tmp_path, words, status, message):
    assert message in run(*words.split(), "-C", tmp_path, status=status).output


def test_the_manual_describes_every_column():
    page = (ROOT / "docs/infestation.md").read_text("utf-8")
    records = rprof.infestation.simulate_consignments(seed=1, pathways=3)
    plan = rprof.infestation.allocate(records, mean_sample=150)
    result = rprof.infestation.estimate(records)
    assert all(f"`{re.sub('_(lower|upper)$', '', x)}`" in page for x in plan.pathways)
    assert all(f"`{re.sub('_(lower|upper|se)$', '', x)}`" in page for x in result.pathways)

"""Shrunken rates: against direct integration, a plain sampler and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from helpers import read, run
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from scipy import stats

import rprof
from rprof import infestation
from rprof.commands.infestation import grid, population
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.pooling import pool

LIMITS = ["p_shrunk_lower", "p_shrunk", "p_shrunk_upper"]
Z = np.linspace(-14, 14, 1401)
DENSITY = stats.norm.pdf(Z) * (Z[1] - Z[0])


def rates(alpha, sigma, z=Z):
    """Consignments' rates at each of z, along a last axis."""
    eta = np.asarray(alpha)[..., None] + np.asarray(sigma)[..., None] * z
    return -np.expm1(-np.exp(np.minimum(eta, 30)))


def counts(infested, pathway="A", sampled=600):
    return pd.DataFrame({"pathway": pathway, "infested": infested, "sampled": sampled})


def samples(table):
    return table.assign(failed=table["infested"] != 0, consignments=1.0)


@pytest.mark.parametrize("node", [(70, 12), (72, 22), (80, 27)])
def test_the_grid_against_direct_integration(node):
    """NaN is a failure that nobody counted."""
    records = samples(counts([0, 0, 3, 40, np.nan], 0, [600, 50, 600, 300, 100]))
    found = grid.log_likelihoods(Likelihood.of_records(records, 1)).reshape(grid.SHAPE)

    def direct(i, j):
        p = rates(grid.alphas()[i, j], np.exp(grid.LOG_SIGMAS[j]))
        assert p @ DENSITY == pytest.approx(-np.expm1(-np.exp(grid.MEANS[i])), rel=1e-4)
        terms = [stats.binom.pmf(k, n, p) for k, n in ((0, 600), (0, 50), (3, 600), (40, 300))]
        return np.log(np.array([*terms, 1 - (1 - p) ** 100]) @ DENSITY).sum()

    assert found[node] - found[80, 20] == pytest.approx(direct(*node) - direct(80, 20), abs=1e-3)


def test_a_lone_pathway_against_plain_monte_carlo():
    rng, size = np.random.default_rng(1), 40_000
    centre, log_sigma, slope, *logs = rng.normal(population.CENTRES, population.DOUBTS, (size, 5)).T
    spreads = np.hypot(np.exp(logs), population.LEAST_SPREADS[:, None])
    above = rng.normal(0, spreads[1])
    alpha, sigma = rng.normal(centre + slope * above, spreads[0]), 2 * np.exp(log_sigma + above)
    p, density = rates(alpha, sigma, Z[400:1001:5]), 5 * DENSITY[400:1001:5]
    weights = ((1 - p) ** 100 @ density) ** 2 * (p**2 * (1 - p) ** 98 @ density)
    expected = np.quantile(p @ density, [0.025, 0.5, 0.975], weights=weights, method="inverted_cdf")
    found = pool(samples(counts([0, 0, 2], 0, 100)), [""], 2)
    assert list(found.table.loc[0, LIMITS]) == pytest.approx(expected, rel=0.1)
    leaked = np.average(p * (1 - p) ** 150 @ density, weights=weights)
    assert found.leak_rates([150])[0, 0] == pytest.approx(leaked, rel=0.03)


def test_many_records_give_a_pathways_own_mean_and_interval():
    """The interval is far narrower than a step of the grid."""
    rng = np.random.default_rng(2)
    infested = rng.binomial(600, -np.expm1(-np.exp(rng.normal(-6.1, 1, 20_000))))
    row = infestation.estimate(counts(infested)).pathways.iloc[0]
    own = row[["p_mean_lower", "p_mean", "p_mean_upper"]]
    assert list(row[LIMITS]) == pytest.approx(list(own), rel=1e-3)
    shrunk = row[["alpha_shrunk", "sigma_shrunk"]]
    assert list(shrunk) == pytest.approx(list(row[["alpha", "sigma"]]), rel=1e-3)


@pytest.mark.parametrize("records", [3, 10, 100])
def test_the_intervals_cover_simulated_truth(records):
    rng, size = np.random.default_rng(records), 400
    alpha, sigma = rng.normal(-7, 1.3, size), rng.lognormal(0.5, 0.4, size)
    pathway = np.repeat(np.arange(size), records)
    infested = rng.binomial(600, -np.expm1(-np.exp(rng.normal(alpha[pathway], sigma[pathway]))))
    table = pool(samples(counts(infested, pathway)), np.arange(size) // 100, 2).table
    truth = rates(alpha, sigma) @ DENSITY
    missed = ((table["p_shrunk_lower"] > truth) | (table["p_shrunk_upper"] < truth)).sum()
    assert stats.binom.ppf(0.001, size, 0.05) <= missed <= stats.binom.ppf(0.999, size, 0.05)
    raw = infested.reshape(size, -1).mean(axis=1) / 600
    assert np.abs(table["p_shrunk"] - truth).mean() < np.abs(raw - truth).mean()


def test_every_kind_of_pathway_gets_an_interval_and_the_table_is_ranked_by_it():
    others = infestation.simulate_consignments(seed=3, pathways=8, consignments=40)
    table = pd.concat(
        [
            others,
            counts([0, 0, 9], "three"),
            counts([0] * 4, "few clean"),
            counts([0] * 200, "many clean"),
            counts([np.nan] * 10 + [0] * 10, "results"),
        ]
    )
    table["failed"] = table["infested"] != 0
    rows = infestation.estimate(table).pathways.set_index("pathway")
    assert (rows[LIMITS].diff(axis=1).iloc[:, 1:] > 0).all(axis=None)
    assert rows["p_shrunk"].is_monotonic_decreasing
    assert rows.loc["many clean", "p_shrunk_upper"] < rows.loc["few clean", "p_shrunk_upper"] / 5
    assert rows.loc["results", "p_shrunk"] > 2 * rows.loc["results", "p_censored"]


def test_a_group_pools_alone():
    dirty = [counts([5, 20, 9, 40, 2, 11], f"dirty {i}").assign(kind="Flowers") for i in range(4)]
    clean = [counts([0] * 30 + [1, 2], f"clean {i}").assign(kind="Seed") for i in range(4)]
    twins = [counts([1], f"{kind} twin").assign(kind=kind) for kind in ("flowers", "seed")]
    table = pd.concat([*dirty, *clean, *twins])
    rows = infestation.estimate(table, group="kind").pathways.set_index("pathway")
    assert rows.loc["flowers twin", "group"] == "Flowers"
    assert rows.loc["flowers twin", "p_shrunk"] > 10 * rows.loc["seed twin", "p_shrunk"]
    seed = infestation.estimate(table[table["kind"].str.lower() == "seed"]).pathways
    assert list(rows.loc[seed["pathway"], "p_shrunk"]) == pytest.approx(list(seed["p_shrunk"]))
    with pytest.raises(rprof.InputError, match=r"another group.*\n.*'Seed'"):
        infestation.estimate(pd.concat([*dirty, dirty[0].assign(kind="Seed")]), group="kind")


def test_pass_fail_alone_rests_on_the_assumed_sigma():
    totals = pd.DataFrame({"pathway": list("ABC"), "failed": [10, 30, 50], "inspected": 100})
    low, high = (infestation.estimate(totals, sample_size=600, sigma=s) for s in (0.3, 2))
    assert list(low.pathways["p_shrunk"]) == pytest.approx(low.pathways["p_censored"], rel=0.25)
    assumed = high.assumed_sigma.query("assumed_sigma == 2")["p_mean"]
    assert assumed.between(*(high.pathways[x].to_numpy() for x in LIMITS[::2])).all()
    assert list(high.pathways["sigma_shrunk"]) == pytest.approx([2] * 3, rel=0.25)
    assert "assumed sigma" in high.summary()


@pytest.mark.parametrize("infested", [[0, 0, 150], [2, 2, 2], [0] * 30 + [300]])
def test_too_few_records_read_as_too_few(tmp_path, infested):
    counts(infested, "Rosa").to_csv(file := tmp_path / "lots.csv", index=False)
    said = run("infestation", "estimate", file, "-C", tmp_path).stdout
    assert "too few" in said
    assert "alike" not in said
    row = read(tmp_path / "output_data/infestation.csv").iloc[0]
    assert row["too_few"]
    assert "Too few records" in row["note"]
    assert row[["sigma", "p_median", "p_mean"]].isna().all()
    assert row["p_shrunk_lower"] < 0.012 < row["p_shrunk_upper"]
    drawn = PdfReader(tmp_path / "plots/infestation.pdf").pages[0].extract_text()
    assert "Rosa (too few)" in drawn


def test_a_pathway_keeps_its_commonest_spelling():
    names = ["ROSA  hybrida", "Rosa hybrida", " Rosa hybrida", "rosa hybrida", "iris №2", "Iris №2"]
    result = infestation.estimate(counts([1, 0, 2, 3, 0, 0], names), min_consignments=3)
    assert result.pathways[["pathway", "consignments"]].to_numpy().tolist() == [["Rosa hybrida", 4]]
    assert set(result.assumed_sigma["pathway"]) == {"Rosa hybrida"}
    assert list(result.dropped["pathway"]) == ["iris №2"]


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from("aAbc"), st.integers(0, 5), st.integers(5, 60))))
def test_every_row_is_used_or_named(rows):
    table = pd.DataFrame([("a", 1, 30)] * 2 + rows, columns=["pathway", "infested", "sampled"])
    result = infestation.estimate(table, min_sampled=10, max_sampled=50, min_consignments=2)
    used, dropped = (part["consignments"].sum() for part in (result.pathways, result.dropped))
    assert used + dropped == len(table)
    assert not dropped or f"dropped {dropped} more" in result.summary()
    assert (result.pathways[LIMITS].diff(axis=1).iloc[:, 1:] > 0).all(axis=None)

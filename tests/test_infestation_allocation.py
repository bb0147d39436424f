"""Sharing out inspections: against brute force, exact arithmetic and simulated truth."""

import re
from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rprof
from rprof import infestation
from rprof.commands.infestation.backtest import leak_rate
from rprof.commands.infestation.optimiser import Lots, Queue

Z = np.linspace(-8, 8, 801)
TRUTH = {"Rosa": (-5.5, 1.5), "Iris": (-7.5, 2), "Citrus": (-9, 1)}  # alpha and sigma


def true_leak(pathway, size, units=10_000):
    alpha, sigma = TRUTH[pathway]
    p = -np.expm1(-np.exp(alpha + sigma * Z))
    return p * (1 - p) ** size @ stats.norm.pdf(Z) * (Z[1] - Z[0]) * (units - size)


def simulated(each, seed=1):
    rng, names = np.random.default_rng(seed), np.repeat(list(TRUTH), each)
    rate = -np.expm1(-np.exp(rng.normal(*np.transpose([TRUTH[name] for name in names]))))
    return pd.DataFrame({"pathway": names, "infested": rng.binomial(600, rate), "sampled": 600})


RECORDS = simulated(100)


def plan_of(*arguments, **options):
    return infestation.allocate(*arguments, **options).pathways.set_index("pathway")


def arrivals(*rows):
    return pd.DataFrame(rows, columns=["pathway", "consignments", "units"])


LOT = st.tuples(
    st.integers(1, 4),  # consignments
    st.integers(8, 60),  # units
    st.sampled_from([1, 3]),  # weight
    st.integers(0, 3),  # least
    st.integers(3, 8),  # most
    st.lists(st.floats(0.001, 0.6), min_size=1, max_size=2),  # its consignments' rates
)


@given(st.lists(LOT, min_size=1, max_size=3), st.floats(0, 1))
def test_the_optimiser_against_brute_force(rows, share):
    names = ["consignments", "units", "weight", "least", "most", "rates"]
    lots = Lots(pd.DataFrame(rows, columns=names).rename_axis("pathway").reset_index())

    def rate(row, m):
        return sum(p * (1 - p) ** m for p in row[5]) / len(row[5])

    def outcome(sizes):
        pairs = list(zip(rows, sizes, strict=True))
        harm = sum(row[0] * row[2] * rate(row, m) * (row[1] - m) for row, m in pairs)
        return sum(row[0] * m for row, m in pairs), harm

    every = [outcome(sizes) for sizes in product(*(range(row[3], row[4] + 1) for row in rows))]
    budget = round(every[0][0] + share * (every[-1][0] - every[0][0]))
    leaks = lots.leaks(np.array([[rate(row, m) for m in lots.sizes] for row in rows]))
    queue = Queue(lots, leaks)
    cost, harm = outcome(queue.sizes(budget))
    assert 0 <= budget - cost < max(row[0] for row in rows)
    assert harm == pytest.approx(min(other for spent, other in every if spent <= cost))
    assert queue.budget_for(harm, leaks) == min(c for c, h in every if h <= harm * (1 + 1e-9))
    filled = queue.sizes(budget, use_remainder=True)
    assert ((lots.least <= filled) & (filled <= lots.most)).all()
    assert cost <= outcome(filled)[0] <= budget
    assert outcome(filled)[1] <= harm
    assert lots.cost(lots.equal(budget)) == pytest.approx(budget)


@given(st.integers(1, 40), st.data())
def test_the_model_free_estimator_against_exact_arithmetic(n, data):
    m, p = data.draw(st.integers(0, n - 1)), data.draw(st.fractions(0, 1, max_denominator=50))
    exact = [Fraction(k * comb(n - k, m), n * comb(n - 1, m)) for k in range(n + 1)]
    assert list(leak_rate(np.arange(n + 1), n, m)) == pytest.approx(exact, rel=1e-10, abs=0)
    chances = (comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1))
    assert sum(a * b for a, b in zip(exact, chances, strict=True)) == p * (1 - p) ** m


def test_with_many_records_the_plan_and_its_backtest_match_the_truth():
    result = infestation.allocate(simulated(4000), mean_sample=150, backtest=True, splits=10)
    plan = result.pathways.set_index("pathway")
    assert plan["sample_size"].sum() == 450
    curves = [[true_leak(name, m) for m in range(451)] for name in TRUTH]
    best = min(
        curves[0][450 - a - b] + curves[1][a] + curves[2][b]
        for a in range(20, 411)
        for b in range(20, 431 - a)
    )
    leaked = [true_leak(name, size) for name, size in plan["sample_size"].items()]
    assert sum(leaked) == pytest.approx(best, rel=2e-3)
    assert list(plan["leaked"] / 4000) == pytest.approx(leaked, rel=0.08)
    for column, size in (("leaked_if_uniform", 150), ("leaked_today", 600)):
        expected = [true_leak(name, size) for name in plan.index]
        assert list(plan[column] / 4000) == pytest.approx(expected, rel=0.08)
    tested, ratio = result.backtest.iloc[0], best / sum(curve[150] for curve in curves)
    assert tested["ratio_lower"] < ratio < tested["ratio_upper"] < 1
    assert tested["leaked"] / 4000 == pytest.approx(best, rel=0.05)


def test_a_backtest_scores_records_that_its_plan_has_not_seen():
    """Each pathway has one infested record of two, so each half misleads about the other."""
    table = pd.DataFrame({"pathway": np.repeat(np.arange(40), 2), "infested": [0, 6] * 40})
    result = infestation.allocate(table, sample_size=600, mean_sample=100, backtest=True, splits=10)
    assert result.backtest["scored"][0] == 40
    assert result.backtest["ratio"][0] > 1.1
    assert "equal samples are better" in " ".join(result.summary().split())


@settings(max_examples=15)
@given(st.floats(40, 400), st.integers(0, 40), st.integers(100, 700), st.booleans())
def test_any_plan_keeps_its_limits_and_its_budget(mean, floor, ceiling, by_size):
    coming = arrivals(("Rosa", 9, 300), ("Rosa", 30, 9e4), ("Iris", 70, 5000), ("Citrus", 4, 15))
    options = {"floor": floor, "ceiling": ceiling, "by_size": by_size}
    result = infestation.allocate(RECORDS, coming, mean_sample=mean, **options)
    plan, totals = result.pathways, result.totals.set_index("plan")
    assert plan["consignments"].sum() == 113
    limits = (np.minimum(limit, plan["units"] // 1) for limit in (floor, ceiling))
    assert plan["sample_size"].between(*limits).all()
    assert plan["sample_size"] @ plan["consignments"] == totals.loc["this plan", "units"]
    assert totals.loc["this plan", "units"] <= mean * 113 + 1e-6
    assert totals.loc["this plan", "leaked"] == pytest.approx(plan["leaked"].sum())
    frontier = result.frontier
    assert frontier["leaked"].is_monotonic_decreasing
    assert frontier["leaked"].iloc[-1] == pytest.approx(frontier["leaked_if_uniform"].iloc[-1])


def test_weights_and_fixed_samples():
    plain = plan_of(RECORDS, budget=45_000)
    assert plain.loc["Citrus", ["sample_size", "limit"]].tolist() == [20, "floor"]
    weighted = plan_of(RECORDS, budget=45_000, weight={"citrus ": 50})
    assert weighted["sample_size"].idxmax() == "Citrus"
    assert weighted["leaked_if_uniform"].to_dict() == plain["leaked_if_uniform"].to_dict()
    fixed = plan_of(RECORDS, budget=100_000, fixed="CITRUS=800")
    assert fixed.loc["Citrus", ["sample_size", "limit"]].tolist() == [800, "fixed"]
    assert fixed["sample_if_uniform"].to_dict() == {"Citrus": 800, "Rosa": 100, "Iris": 100}


def test_the_units_that_match_today_are_just_enough():
    totals = infestation.allocate(RECORDS, mean_sample=150, ceiling=3000).totals.set_index("plan")
    today, enough = totals.loc["today's samples"], totals.loc["planned to match today", "units"]
    assert enough < today["units"] == 180_000
    more, less = (plan_of(RECORDS, budget=x, ceiling=3000) for x in (enough, enough - 100))
    assert more["leaked"].sum() <= today["leaked"] < less["leaked"].sum()
    capped = infestation.allocate(RECORDS, mean_sample=700, ceiling=500)
    assert "60,000 units unspent" in " ".join(capped.notes)
    assert "No plan within" in " ".join(capped.summary().split())


def test_arrivals_bring_new_pathways_and_leave_others_out():
    coming = arrivals(("rosa", 10, 2000), ("Tulipa", 50, 80_000), ("Iris", 0, 100))
    result = infestation.allocate(RECORDS, coming, mean_sample=200)
    plan = result.pathways.set_index("pathway")
    assert plan["records"].to_dict() == {"Tulipa": 0, "Rosa": 100}
    width = plan["p_shrunk_upper"] / plan["p_shrunk_lower"]
    assert width["Tulipa"] > 20 * width["Rosa"]
    assert [note.split(": ")[1] for note in result.notes] == ["Tulipa.", "Citrus, Iris."]


def test_a_new_pathway_takes_after_its_group():
    records = RECORDS.assign(kind=RECORDS["pathway"].map({"Rosa": "Flower"}).fillna("Fruit"))
    coming = arrivals(("Tulipa", 10, 5000), ("Malus", 10, 5000))
    plan = plan_of(records, coming.assign(kind=["flower", "FRUIT"]), mean_sample=99, group="kind")
    assert plan["group"].to_dict() == {"Tulipa": "Flower", "Malus": "Fruit"}
    assert plan.loc["Tulipa", "p_shrunk"] > 3 * plan.loc["Malus", "p_shrunk"]
    with pytest.raises(rprof.InputError, match="Add a column named kind"):
        plan_of(records, coming, mean_sample=99, group="kind")


def test_samples_grow_with_the_consignment():
    records = RECORDS.rename(columns={"sampled": "n"})
    records["N"] = np.resize([1500, 12_000, np.nan, 300_000], 300)
    flat, sized = (plan_of(records, mean_sample=150, units="N", by_size=x) for x in (False, True))
    assert list(flat["units"]) == [104_500] * 3
    rosa = sized.loc["Rosa"].set_index("units_from")
    assert list(rosa.index) == [1, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000]
    assert list(rosa["consignments"]) == [25, 0, 0, 25, 0, 0, 25, 25]
    assert rosa["sample_size"].is_monotonic_increasing
    assert sized["leaked"].sum() < 0.9 * flat["leaked"].sum()
    assert sized["leaked_if_uniform"].sum() == pytest.approx(flat["leaked_if_uniform"].sum())


def test_the_least_budget_that_is_named_will_do():
    coming = arrivals(("Rosa", 7, 5000), ("Iris", 4, 5000))
    options = {"fixed": {"Rosa": 600}}
    with pytest.raises(rprof.SettingsError, match=r"--budget 4280, or --mean-sample 389\.1\."):
        plan_of(RECORDS, coming, budget=4279, **options)
    for budget in ({"budget": 4280}, {"mean_sample": 389.1}):
        assert list(plan_of(RECORDS, coming, **budget, **options)["sample_size"]) == [600, 20]


def test_pass_fail_records_give_a_plan_but_no_backtest():
    totals = pd.DataFrame({"pathway": ["A", "B"], "failed": [60, 2], "inspected": [100, 300]})
    result = infestation.allocate(totals, sample_size=600, mean_sample=100)
    assert result.pathways[["pathway", "consignments"]].values.tolist() == [["A", 100], ["B", 300]]
    assert "assumed sigma" in result.notes[-1]
    with pytest.raises(rprof.InputError, match="needs counts"):
        infestation.allocate(totals, sample_size=600, mean_sample=100, backtest=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mean_sample": None}, "Give the units to share out"),
        ({"budget": 9000}, "Not both"),
        ({"floor": 700}, "above ceiling"),
        ({"weight": "Rosa"}, "such as Rosa=3"),
        ({"weight": {"Rosa": -1}}, "weight must be a number above 0"),
        ({"fixed": "Rosa=1.5"}, "fixed must be a whole number"),
        ({"weight": {"Rose": 2}}, "no pathway 'Rose'. There are Citrus, Iris, Rosa"),
        ({"fixed": ["Rosa=30", "rosa=40"]}, "names Rosa twice"),
        ({"by_size": True}, "Give --units or --arrivals"),
        ({"mean_sampl": 3}, "Did you mean mean_sample"),
        ({"units": "infested", "infested": "infested"}, "cannot share"),
        ({"mean_sample": 599.5, "backtest": True}, "under 599 units"),
        ({"arrivals": arrivals(("Rosa", 1, 50), ("ROSA", 2, 50))}, "earlier row"),
        ({"arrivals": arrivals(("Rosa", -1, 50))}, "consignments is negative"),
        ({"arrivals": arrivals(("Rosa", 0, 50))}, "no consignments arrive"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(rprof.RprofError, match=re.escape(message)):
        infestation.allocate(RECORDS, **{"mean_sample": 150} | options)

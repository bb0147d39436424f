"""Each pathway's infestation rate, by every equation that its records allow."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.infestation.consignments import Consignments, read_consignments
from rprof.commands.infestation.equations import rate_from_failures, rate_of, taylor_mean
from rprof.commands.infestation.filters import apply_filters
from rprof.commands.infestation.fits import FEWEST, TOO_FEW, Notes, RateFit, SpreadFit
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.pooling import pool
from rprof.commands.infestation.quadrature import mean_rate
from rprof.commands.infestation.r_fits import fitters
from rprof.commands.infestation.result import COLUMNS, Estimates
from rprof.commands.infestation.settings import InfestationSettings
from rprof.io.reading import Source
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
def estimate(consignments: Source, **settings: Any) -> Estimates:
    """Estimate each pathway's infestation rate from a DataFrame, or from the file at a Path.

    The settings are the options of `rprof infestation estimate`, with underscores:

        estimate(table, pathway="group_id", infested="k", sampled="n")
        estimate(table, failed="failed", inspected="lots", sample_size=600, sigma=[1, 2])
    """
    checked = InfestationSettings.of(settings)
    return estimate_records(read_consignments(consignments, checked), checked)


def estimate_records(
    records: Consignments,
    settings: InfestationSettings,
    progress: Callable[[str], None] = lambda _: None,
) -> Estimates:
    samples, dropped = apply_filters(records, settings)
    pathway = samples["pathway"].cat.remove_unused_categories()
    samples = samples.assign(pathway=pathway.cat.codes)
    table = _describe(samples).assign(pathway=pathway.cat.categories.astype("str"))
    table["group"] = records.groups[table["pathway"]].to_numpy()
    counted = (table["data"] == "counts").to_numpy()
    results = Likelihood.of_results(samples, len(table))
    counts = Likelihood.of_counts(samples[counted[samples["pathway"]]], len(table))
    notes = Notes(table)

    with fitters(int(counted.sum()), int(counts.weight.sum())) as r:
        progress(f"Fitting {len(table):,} pathway{'s' * (len(table) > 1)}")
        # Each fit is queued in R as it is made, and collected when NumPy has done its part.
        censored, pooled = RateFit("censored", results, r), RateFit("pooled", counts, r)
        spread = SpreadFit(counts, r)
        assumed = _assuming(results, table["pathway"], settings.sigma)
        table = table.join(pool(samples, table["group"], settings.expected_sigma).table)
        table = table.assign(
            **censored.columns(notes), **pooled.columns(notes), **spread.columns(notes)
        )
        versions = r.versions()

    table["too_few"] = (table["consignments"] < FEWEST) | (counted & table["sigma"].isna())
    notes.add(table["too_few"], TOO_FEW)
    # Figure 2: what pass/fail results would have given, had sigma been known.
    sigma = table["sigma"].to_numpy()
    table["p_censored_b1"] = taylor_mean(table["alpha_censored"].to_numpy(), sigma)
    table["p_censored_refit"] = mean_rate(results.alpha_interval(sigma)[0], sigma)
    table["censored_ratio"] = table["p_censored"] / table["p_pooled"]
    notes.add(
        (table["p_pooled"] < table["p_mean_lower"]) | (table["p_pooled"] > table["p_mean_upper"]),
        "The pooled rate is outside the mean's interval, so Equation 5 may fit the tail poorly.",
    )
    table = table.assign(**_ranks(table), note=notes.texts())
    table = table.sort_values("p_shrunk", ascending=False, kind="stable")[COLUMNS]
    assumed = assumed.loc[table.index]
    return Estimates(
        table.reset_index(drop=True),
        assumed.reset_index(drop=True),
        dropped,
        records.columns,
        settings,
        versions,
    )


def _describe(samples: pd.DataFrame) -> pd.DataFrame:
    """Each pathway's totals, and Equation 2 at its mean sample size."""
    each = samples["consignments"]
    terms = {
        "consignments": each,
        "failed": each * samples["failed"],
        "sampled": each * samples["sampled"],
        "infested": each * samples["infested"],
    }
    table = pd.DataFrame(terms).groupby(samples["pathway"]).sum()
    uncounted = samples["infested"].isna().groupby(samples["pathway"]).any()
    table["infested"] = table["infested"].mask(uncounted)
    share = (table["failed"] / table["consignments"]).to_numpy()
    size = (table["sampled"] / table["consignments"]).to_numpy()
    return (
        table.astype({"consignments": int, "failed": int, "sampled": int, "infested": "Int64"})
        .assign(
            data=np.where(table["infested"].isna(), "pass/fail", "counts"),
            mean_sample=size,
            p_equation2=np.where(
                (share > 0) & (share < 1), rate_from_failures(share, size), np.nan
            ),
        )
        .reset_index(drop=True)
    )


def _assuming(results: Likelihood, names: pd.Series, sigmas: Sequence[float]) -> pd.DataFrame:
    """The mean that the pass/fail results imply, were sigma each of these."""
    tables = []
    for sigma in sigmas:
        alpha, low, high = results.alpha_interval(sigma)
        columns = {
            "pathway": names,
            "assumed_sigma": sigma,
            "alpha": alpha,
            "p_median": rate_of(alpha),
            "p_mean": mean_rate(alpha, sigma),
            "p_mean_lower": mean_rate(low, sigma),
            "p_mean_upper": mean_rate(high, sigma),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables)


def _censored_order(table: pd.DataFrame) -> pd.Series:
    """The censored rate, with 1 where all failed and 0 where none did, as Equation 2 has it."""
    return table["p_censored"].fillna(table["failed"] / table["consignments"])


def _ranks(table: pd.DataFrame) -> dict[str, pd.Series]:
    """§4.2.2, among the pathways with counts. Rank 1 is the most infested, and ties share one."""
    rates = pd.DataFrame(
        {"censored": _censored_order(table), "pooled": table["infested"] / table["sampled"]}
    )
    rounded = rates[table["data"] == "counts"].map(lambda rate: float(f"{rate:.9g}"))
    ranks = rounded.rank(method="min", ascending=False).astype("Int64").reindex(table.index)
    return {
        "rank_censored": ranks["censored"],
        "rank_pooled": ranks["pooled"],
        "rank_change": ranks["censored"] - ranks["pooled"],
    }

"""Dogs against X-ray against manual inspection: finds ÷ (finds + estimated leakage)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask, quotient
from rprof.commands.review.period import UNDATED, Period, months_in
from rprof.commands.review.promises import Held, promise_for
from rprof.commands.review.survey import Survey, expansion
from rprof.errors import InputError
from rprof.io.channels import CHANNEL, EXIT, read_channels
from rprof.io.checks import COUNT, Checker
from rprof.io.cohorts import layout_with, read_characteristics
from rprof.io.monthly import dated
from rprof.io.reading import Source, load
from rprof.pathway import Characteristic, pathway
from rprof.privacy import SMALLEST_GROUP, withheld

BANDS = ("lower", "middle", "higher")
ALL, ALIKE = "all", "like for like"
COUNTS = ("szrscrn", "svyscrn", "lkgscrn")
COLUMNS = [
    "channel",
    "band",
    "finds",
    "surveys",
    "leakage",
    "effectiveness",
    "lower",
    "upper",
    "note",
]
TOO_FEW, WITHHELD = "too few survey finds to say", "too few surveys to show"


def compare_channels(
    source: Source,
    needed: Sequence[Characteristic],
    period: Period,
    held: Mapping[int, Held],
    survey: Survey,
    volumes: Floats,
) -> pd.DataFrame:
    flights = [Characteristic(name, "random") for name in period.groups[:1]]
    needed = list({c.name: c for c in (*flights, *needed)}.values())
    layout = dated(layout_with(needed, {"Channel": CHANNEL} | dict.fromkeys(COUNTS, COUNT), {}))
    checker = Checker(load(source, layout, "test_by_channel"))
    keys, channel = read_characteristics(checker, needed), read_channels(checker)[0]
    month, counts = months_in(checker), np.array([checker.read(x) for x in COUNTS], float)
    checker.flag(counts[2] > counts[1], "there are more finds than surveys", "lkgscrn", "svyscrn")
    checker.raise_problems()
    if not period.is_dated:
        month = np.full_like(month, UNDATED)
    rows = np.flatnonzero(np.isin(month, period.months) & (channel < EXIT))
    own = counts[:, rows, np.newaxis] * (channel[rows, np.newaxis] == np.arange(EXIT))
    found, expected = own[0].sum(), period.rows.counts["szrscrn"].sum()
    if not 0 < found <= expected:
        raise InputError(
            f"{checker.table.source} has {'more' if found else 'no'} finds for the period"
            f"{f' than {period.source}' if found else ''}."
        )
    risk = promise_for(keys, rows, month[rows], held, 1).risk
    weight = _weights(period, survey, keys[flights[0].name][rows] if flights else None, month[rows])
    if np.isnan(weight[own[1].any(axis=1)]).any():
        raise InputError(f"{checker.table.source} has surveys that {period.source} lacks.")
    weight = np.nan_to_num(weight)
    return effectiveness(own, bands(risk, own[0].sum(axis=1)), weight, survey, volumes)


def _weights(period: Period, survey: Survey, flight: pd.Categorical | None, month: Ints) -> Floats:
    """The survey's own, which depend on the flight and the month alone. NaN where it has none."""
    known: list[Any] = [period.month[survey.rows]]
    wanted: list[Any] = [month]
    if flight is not None:
        known.append(period.column(period.groups[0])[survey.rows])
        wanted.append(flight)
    weights = pd.Series(survey.weight, pd.MultiIndex.from_arrays(known))
    weights = weights[~weights.index.duplicated()].reindex(pd.MultiIndex.from_arrays(wanted))
    return np.asarray(weights, float)


def bands(risk: Floats, finds: Floats) -> Ints:
    """Each holds about a third of the finds."""
    shares = np.arange(1, len(BANDS)) / len(BANDS)
    return np.digitize(risk, np.quantile(risk, shares, weights=finds, method="inverted_cdf"), True)


def effectiveness(
    counts: Floats,
    band: Ints,
    weight: Floats,
    survey: Survey,
    volumes: Floats,
) -> pd.DataFrame:
    """`counts` is COUNTS by row by channel. Like for like, each has the same mix of bands."""
    finds, surveys, leaks = counts
    weights = expansion(weight, surveys, volumes)
    within = band == np.arange(len(BANDS))[:, np.newaxis]
    found, surveyed = within @ finds, within @ surveys  # band by channel
    mix, rows = found.sum(axis=1) / found.sum(), []
    hidden, names = _hidden(surveyed, found, volumes), pathway().channels
    for c in np.flatnonzero(volumes > 0):
        own = leaks[:, c], surveys[:, c]
        thin = surveyed[:, c] < SMALLEST_GROUP
        # Each row gives the leakage for one find, as a sum over the survey.
        scales = {ALL: np.full(len(BANDS), quotient(1, found[:, c].sum(), np.nan))}
        scales[ALIKE] = np.where(mix > 0, quotient(mix, found[:, c], np.nan), 0)
        for b in np.flatnonzero(mix):
            scales[BANDS[b]] = (np.arange(len(BANDS)) == b) * quotient(1, found[b, c], np.nan)
        for name, scale in scales.items():
            part = np.array([name in (ALL, ALIKE, x) for x in BANDS])
            size = int(surveyed[part, c].sum())
            gaps = name == ALIKE and (thin & (mix > 0)).any()
            if size < SMALLEST_GROUP or gaps or hidden[part, c].all():
                rows.append((names[c], name, None, size, *[np.nan] * 4, WITHHELD))
                continue
            leakage = survey.total_of(*own, weights[:, c] * part[band])
            ratio = survey.total_of(*own, weights[:, c], scale[band])
            figures = 1 / (1 + np.array([ratio.value, *ratio.interval[::-1]]))
            if name == ALL and not found[:, c].any():
                figures = np.full(3, 0.0 if leakage.value else np.nan)
            note = "" if leakage.can_say and not np.isnan(figures[0]) else TOO_FEW
            rows.append((names[c], name, found[part, c].sum(), size, leakage.value, *figures, note))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"finds": "Int64"})


def _hidden(surveyed: Floats, found: Floats, volumes: Floats) -> Mask:
    """Small groups, and any whose finds would give a small group's away by subtraction."""
    sizes = np.where(surveyed > 0, surveyed, np.minimum(found, SMALLEST_GROUP))
    by_channel = withheld(sizes.sum(axis=0)) | withheld(np.round(volumes))
    return np.asarray(withheld(sizes.T).T | by_channel)

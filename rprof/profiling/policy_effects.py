"""What the policy does to the threshold, and what each of its rows costs."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from rprof.arrays import Floats, SmallInts
from rprof.errors import listed
from rprof.io.volumes import Arrivals
from rprof.pathway import pathway
from rprof.profiling.policy import Policy
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import first_matches, matches, overrides, score_columns
from rprof.profiling.shares import screened_share
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings
from rprof.text import bullets

COLUMNS = ["source", "rule", "status", "passengers", "passengers_per_day", "capture_cost"]


def overrides_from_today(
    policy: Policy, columns: Mapping[str, Any], rows: int
) -> dict[date, SmallInts]:
    days = policy.turning_days(date.today()) if policy.rows else []
    return {day: overrides(policy, first_matches(policy, day, columns, [rows])) for day in days}


def with_policy(profile: Profile, policy: Policy, training: Arrivals) -> Profile:
    """The same model under another policy, at the threshold that keeps it within its capacity."""
    total = training.total
    scores = score_columns(profile, training.columns, len(total))
    if not (capacity := profile.built_with).has_capacity:
        capacity = Settings(screen_rate=max(float(total @ scores.screen), 1) / total.sum())
    cutoff = cut(
        scores.log_odds, total, capacity, overrides_from_today(policy, training.columns, len(total))
    )
    counts = profile.training | {"screened": cutoff.passengers}
    return replace(profile, policy=policy, threshold=cutoff.threshold, training=counts)


def policy_effects(profile: Profile, arrivals: Arrivals) -> pd.DataFrame:
    """A row's cost is the capture that the same number screened would gain without it."""
    policy, columns, total = profile.policy, arrivals.columns, arrivals.total
    if not policy.written:
        return pd.DataFrame(columns=COLUMNS)
    scores = score_columns(profile, columns, len(total))
    order, places, expected = (
        np.argsort(-scores.log_odds),
        total @ screened_share(scores, arrivals),
        total * scores.risk,
    )

    def capture(override: SmallInts) -> float:
        free, always = order[override[order] == 0], override > 0
        taken: list[Floats] = [np.r_[0, np.cumsum(x[free])] for x in (total, expected)]
        by_risk = np.interp(places - total @ always, taken[0], taken[1])
        return float((expected @ always + by_risk) / expected.sum())

    lines = []
    for number, row in enumerate(policy.written):
        day = max(profile.day, row.first_day or date.min)
        first = first_matches(policy, day, columns, total.shape)
        others = replace(policy, written=policy.written[:number] + policy.written[number + 1 :])
        without = overrides(others, first_matches(others, day, columns, total.shape))
        matched, decided = matches(row, columns) & (total > 0), total @ (first == number)
        if not row.holds_on(day):
            status = "lapsed"
        elif not matched.any():
            status = "matches nobody"
        elif not decided:
            status = f"hidden by {listed(policy.rows[x].source for x in np.unique(first[matched]))}"
        else:
            status = "holds" if day == profile.day else f"starts on {day}"
        cost = capture(without) - capture(overrides(policy, first))
        per_day = decided / arrivals.days if arrivals.days else np.nan
        lines.append((row.source, str(row), status, int(decided), per_day, cost))
    return pd.DataFrame(lines, columns=COLUMNS)


def describe_effects(effects: pd.DataFrame) -> list[str]:
    """One block of text, or none if there is no policy."""
    return bullets("Policy", (effect_in_words(row) for row in effects.itertuples()))


def effect_in_words(row: Any) -> str:
    text = f"{row.source}: {row.rule.rstrip('.')}."
    if row.status != "holds":
        verb = {"hidden": "is ", "lapsed": "has "}.get(row.status.split()[0], "")
        text += f" It {verb}{row.status}."
    if not row.passengers:
        return text
    daily = pd.notna(row.passengers_per_day)
    load = (
        f"{row.passengers_per_day:,.1f} {pathway().units} a day"
        if daily
        else f"{row.passengers:,} {pathway().units}"
    )
    # A row gains where it hides a later one that would cost more.
    points = f"{'costs' if row.capture_cost >= 0 else 'gains'} {abs(100 * row.capture_cost):.2f}"
    return f"{text} It decides for {load}, and {points} points of capture."

"""What an adoption would change: the settings, who is on the list, the load and the capture."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from rprof.errors import listed
from rprof.io.cohorts import columns_of
from rprof.io.volumes import Arrivals
from rprof.names import label
from rprof.pathway import pathway
from rprof.profiling.policy_effects import describe_effects, policy_effects
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.profiling.shares import NO_CHANGE, screened_share
from rprof.settings.generate import Settings
from rprof.settings.unseen import UnseenSettings
from rprof.text import GLUE, spelled, titled_table, wrapped

NAMED = 4
MEASURES = {
    "screened_per_day": ("screened a day", ",.1f"),
    "screened_share": ("share screened", ".1%"),
    "expected_capture": ("capture, as each expects it", ".1%"),
    "test_screened_share": ("test data: share screened", ".1%"),
    "test_finds_captured": ("test data: finds captured", ".1%"),
    "test_survey_finds_captured": ("test data: survey finds captured", ".1%"),
}


@dataclass(frozen=True)
class Changes:
    """Each table has a column `new`, and `old` if a profile was in force."""

    settings: pd.DataFrame  # setting
    measures: pd.DataFrame  # measure
    moves: pd.DataFrame  # change, characteristic, level, passengers, passengers_per_day
    policy: pd.DataFrame

    def blocks(self) -> Iterator[str]:
        heading = {"old": "in force", "new": "to adopt"}
        if len(self.settings):
            title = "What differs" if "old" in self.settings else "Its settings"
            yield titled_table(title, self.settings.rename(columns=heading))
        if len(self.measures):
            names, forms = zip(*map(MEASURES.__getitem__, self.measures["measure"]), strict=True)
            figures = {
                heading[x]: list(map(format, self.measures[x], forms))
                for x in heading
                if x in self.measures
            }
            yield titled_table("Load and capture", pd.DataFrame({"": names} | figures))
        if "old" in self.measures:
            yield "\n".join(map(self._moving, ("enters", "leaves")))
        yield from describe_effects(self.policy)

    def _moving(self, change: str) -> str:
        rows = self.moves[self.moves["change"] == change]
        if rows.empty:
            return f"Nobody {change} the list."
        daily = rows["passengers_per_day"].notna().all()
        count, form = ("passengers_per_day", ",.1f") if daily else ("passengers", ",.0f")
        total = format(rows[count].iloc[0], form)
        lines = [f"{total} {pathway().units}{' a day' * bool(daily)} {change[:-1]} the list."]
        for name, levels in rows[1:].groupby("characteristic", sort=False):
            top = levels.nlargest(NAMED, count)
            most = (f"{x}{GLUE}{n:{form}}" for x, n in zip(top["level"], top[count], strict=True))
            lines.append(wrapped(listed(most), f"  {label(str(name)):<12} "))
        return "\n".join(lines)


def changes_between(
    old: Profile | None, new: Profile, arrivals: Arrivals | None, test: pd.DataFrame | None
) -> Changes:
    sides = {"old": old, "new": new} if old else {"new": new}
    settings = pd.DataFrame({x: _described(profile) for x, profile in sides.items() if profile})
    before = settings["old"] if old else pd.Series({x: spelled(v) for x, v in _defaults().items()})
    settings = settings.fillna("")[settings["new"] != before.reindex(settings.index)]
    measures = pd.DataFrame({x: _measures(p, arrivals, test) for x, p in sides.items() if p})
    return Changes(
        settings.rename_axis("setting").reset_index(),
        measures.dropna().rename_axis("measure").reset_index(),
        _moves(old, new, arrivals),
        policy_effects(new, arrivals) if arrivals else pd.DataFrame(),
    )


def _defaults() -> dict[str, Any]:
    return Settings.defaults() | UnseenSettings.defaults() | {"roster plan": None}


def _described(profile: Profile) -> dict[str, str]:
    values = asdict(profile.built_with) | asdict(profile.unseen)
    values |= {
        "trained on": profile.months,
        "ages": profile.policy.ages and "{} to {}".format(*profile.policy.ages),
        "threshold": f"{profile.threshold:.3%}",
        "roster plan": profile.plan,
    }
    described = {name: spelled(value) for name, value in values.items()}
    return described | {
        f"policy: {row.action} {row.who}": row.when or "no dates" for row in profile.policy.written
    }


def _measures(
    profile: Profile, arrivals: Arrivals | None, test: pd.DataFrame | None
) -> dict[str, float]:
    def share(values: Any, screen: Any) -> float:
        return float(values @ screen / values.sum()) if values.any() else np.nan

    found: dict[str, Any] = {}
    if arrivals:
        total, scores = (
            arrivals.total,
            score_columns(profile, arrivals.columns, len(arrivals.total)),
        )
        screen = screened_share(scores, arrivals)
        found["screened_per_day"] = total @ screen / (arrivals.days or np.nan)
        found["screened_share"] = share(total, screen)
        found["expected_capture"] = share(total * scores.risk, screen)
    if test is not None:
        columns = columns_of(test, (term.name for term in profile.terms))
        screen = screened_share(score_columns(profile, columns, len(test)))
        counts = {
            "screened_share": "total",
            "finds_captured": "szrscrn",
            "survey_finds_captured": "svylkg",
        }
        found |= {f"test_{x}": share(test[count].to_numpy(), screen) for x, count in counts.items()}
    return found


def _moves(old: Profile | None, new: Profile, arrivals: Arrivals | None) -> pd.DataFrame:
    """For each change, everyone first, and then each level of the characteristics with many."""
    rows = []
    if old and arrivals:
        total, columns = arrivals.total, arrivals.columns
        before, after = (
            screened_share(score_columns(x, columns, len(total)), arrivals) for x in (old, new)
        )
        for change, rise in (("enters", after - before), ("leaves", before - after)):
            moved = np.where(rise > NO_CHANGE, rise, 0)
            rows.append((change, "", "", total @ moved))
            for name in (term.name for term in new.categories if term.kind == "random"):
                sums = pd.Series(total * moved).groupby(columns[name]).sum()
                rows += [(change, name, str(level), count) for level, count in sums.items()]
    table = pd.DataFrame(rows, columns=["change", "characteristic", "level", "passengers"])
    table["passengers_per_day"] = table["passengers"] / ((arrivals and arrivals.days) or np.nan)
    return table[table["passengers"] > 0].reset_index(drop=True)

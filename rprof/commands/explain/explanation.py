"""Why one passenger is or is not screened."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rprof.errors import SettingsError, listed
from rprof.io.arrival_times import WHEN_COLUMNS
from rprof.io.codes import canonical
from rprof.io.raw import RawTable, as_text
from rprof.io.times import hour_name
from rprof.names import header_key, label
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.profiling.plan import Landing, Plan
from rprof.profiling.profile import Profile, Slope
from rprof.profiling.scoring import (
    ARRIVAL_STATES,
    STATES,
    needed_by,
    passenger_layout,
    score_table,
    slope_of,
)
from rprof.text import table_lines, wrapped


@dataclass(frozen=True, repr=False)
class Explanation:
    """`baseline_odds` times every multiplier in `parts` is the passenger's odds."""

    baseline_odds: float
    parts: pd.DataFrame  # characteristic, value, multiplier, total, szrscrn, svy, svylkg, note
    risk: float
    threshold: float  # the one that applied
    screen: bool
    decided_by: str
    reason: str  # the row of the policy, if that decided
    profile: Profile
    arrival: str = ""  # under a roster's plan, why that threshold
    pathway: Pathway = field(default_factory=pathway)

    @property
    def odds(self) -> float:
        return float(self.baseline_odds * math.prod(self.parts["multiplier"]))

    def __repr__(self) -> str:
        return self.summary()

    @in_its_own_words
    def summary(self) -> str:
        parts = self.parts
        headings = {
            "total": pathway().units,
            "szrscrn": "finds",
            "svy": "surveyed",
            "svylkg": "survey finds",
        }
        counts = {
            heading: parts[name].map(lambda count: "" if pd.isna(count) else f"{count:,.0f}")
            for name, heading in headings.items()
            if parts[name].notna().any()
        }
        table = pd.DataFrame(
            {
                "": parts["characteristic"].map(label),
                "value": parts["value"],
                "odds": parts["multiplier"].map("×{:.3f}".format),
                **counts,
                " ": parts["note"],
            }
        )
        side = "above" if self.risk > self.threshold else "not above"
        why = f"the risk is {side} the threshold of {self.threshold:.3%}."
        why = f"{why} {self.arrival}".strip()
        if self.decided_by == "policy":
            why = f"the policy decides. {self.reason}. For the record, {why}"
        elif self.decided_by == "unseen":
            why += " The profile screens everyone from an unseen level."
        return "\n".join(
            [
                f"Baseline odds: {self.baseline_odds:.5f}",
                *table_lines(table),
                f"Odds for this {pathway().unit}: {self.odds:.5f}, which is a risk of "
                f"{self.risk:.3%}.",
                "",
                wrapped(f"{'SCREEN' if self.screen else 'DO NOT SCREEN'}: {why}"),
                wrapped(
                    "The counts are from the training data, for everyone with that value. A small "
                    "group's finds are withheld. "
                    "The risk is the model's estimate for the cohort, not a finding about anyone "
                    "in it."
                ),
            ]
        )


def explain_passenger(profile: Profile, passenger: Mapping[str, Any]) -> Explanation:
    names = [characteristic.name for characteristic in needed_by(profile)]
    given = {header_key(name): value for name, value in passenger.items()}
    if missing := [name for name in names if header_key(name) not in given]:
        raise SettingsError(f"This profile also needs {listed(missing)}. It uses {listed(names)}.")
    row = pd.DataFrame({name: [given[header_key(name)]] for name in names})
    layout = passenger_layout(profile, every_row=True)
    for name in WHEN_COLUMNS.keys() & set(layout.optional):
        for key in given.keys() & set(map(header_key, layout.spellings(name))):
            row[name] = [given[key]]
    table = RawTable.from_frame(row, layout, "passenger")
    scores = score_table(profile, table)

    baseline, lines = profile.intercept, []
    for term in profile.terms:
        part = scores.parts[term.name]
        effect, state = float(part.effect[0]), STATES[part.state[0]]
        value, level = as_text(row[term.name])[0], None
        if isinstance(term, Slope):
            # Measured from the mean, since nobody's baseline is an age of 0.
            at_mean = float(slope_of(term).on(np.array([term.mean]))[0])
            baseline, effect = baseline + at_mean, effect - at_mean
            note = f"{f'{state}: taken as' if state else 'against'} the mean, {term.mean:.3g}"
        else:
            value = canonical(term.name, value)
            level = term.levels.get(value)
            sds = profile.unseen.added_sds if term.sd > 0 else 0
            note = state and f"{state}: {f'+{sds:g} SD' if sds else 'taken as typical'}"
        shown = {"characteristic": term.name, "value": value, "multiplier": math.exp(effect)}
        lines.append(shown | (asdict(level) if level else {}) | {"note": note})
    values = {line["characteristic"]: line["value"] for line in lines}
    for joint, added in zip(profile.interactions, scores.joint, strict=True):
        both = joint.first, joint.second
        lines.append(
            {
                "characteristic": " × ".join(map(label, both)),
                "value": ", ".join(str(values[name]) for name in both),
                "multiplier": math.exp(added[0]),
                "note": "beyond each alone" if added[0] else "nothing beyond each alone",
            }
        )

    columns = ["characteristic", "value", "multiplier", "total", "szrscrn", "svy", "svylkg", "note"]
    rule = profile.policy.rows[scores.policy_row[0]] if scores.policy_row[0] >= 0 else None
    plan, number = profile.plan, scores.landing[0]
    landing = plan.landings[number] if plan and number >= 0 else None
    return Explanation(
        math.exp(baseline),
        pd.DataFrame(lines, columns=columns),
        float(scores.risk[0]),
        landing.threshold if landing else profile.threshold or 0.0,
        bool(scores.screen[0]),
        str(scores.decided_by[0]),
        f"From {rule.source}: {rule}" if rule else "",
        profile,
        _why_that_threshold(plan, landing, ARRIVAL_STATES[scores.arrival_state[0]]) if plan else "",
    )


def _why_that_threshold(plan: Plan, landing: Landing | None, state: str) -> str:
    if landing is None:
        lacking = "no date or weekday was given that can be read"
        cause = lacking if state == "date unknown" else "the roster's plan has no such arrival"
        return f"That is the profile's single threshold, since {cause}."
    when = "" if plan.per_flight else f" on {hour_name(landing.weekday, landing.hour)}"
    doubt = " With no time given, it is the highest of the flight's that day." if state else ""
    return f"That is the roster's plan for {landing.flt}{when}.{doubt}"

"""What to do about a comparison, in words for a manager. Only the survey can call for a change."""

from typing import Any

import pandas as pd

from rprof.commands.compare.profiles import DRAFT
from rprof.commands.compare.settings import HEADLINE_RATE, CompareSettings
from rprof.errors import listed
from rprof.models.registry import MODELS
from rprof.pathway import pathway


def recommend(table: pd.DataFrame, profiles: pd.DataFrame | None, chosen: CompareSettings) -> str:
    """The first model in `table` is the one in use, and the differences are from it."""
    current, survey = table["model"].iloc[0], _headline(table, "survey")
    keep = (
        f"Keep the present model, {current}." if profiles is None else "Keep the profile in force."
    )
    if survey.empty:
        return f"{keep} The test data's survey is too small to show that anything catches more."
    draft: Any = None if profiles is None else _headline(profiles, "survey").loc[DRAFT]
    if draft is not None and draft.verdict == "better":
        return f"Adopt the draft. {_catches(draft, 'the profile in force')} Run: rprof adopt"

    ahead = survey[survey["verdict"] == "better"].sort_values("captured", ascending=False)
    for name, row in ahead.iterrows():
        if option := _option_for(str(name), chosen):
            return (
                f"Change to the model named {name}. {_catches(row, current)} Make a draft with "
                f"rprof generate {option}, or the same setting in rprof.toml."
            )
    if len(ahead):
        return f"{keep} {listed(ahead.index)} caught more, but cannot be made into a profile."
    if draft is not None and draft.verdict.endswith("worse"):
        return f"{keep} Do not adopt the draft. {_catches(draft, 'the profile in force')}"
    hopeful = [*survey.index[survey["verdict"] == "probably better"]]
    hopeful += ["the draft"] * (draft is not None and draft.verdict == "probably better")
    later = f" Try {listed(hopeful)} again with more test data: chance could explain the lead."
    return f"{keep} Nothing that was tried is shown to catch more." + later * bool(hopeful)


def _headline(table: pd.DataFrame, proxy: str) -> pd.DataFrame:
    rows = (table["proxy"] == proxy) & (table["screen_rate"] == HEADLINE_RATE)
    return table[rows].set_index("model")


def _catches(row: Any, other: str) -> str:
    return (
        f"Screening {HEADLINE_RATE:.0%} of {pathway().units}, it reaches {row.captured:.0%} of the "
        f"non-compliance that the survey saw, against {row.captured - row.difference:.0%} for "
        f"{other}."
    )


def _option_for(name: str, chosen: CompareSettings) -> str | None:
    """How `generate` makes this candidate, if it can."""
    options = {x: f"--model {x}" for x in MODELS} | {
        x: f"--metric {x}" for x in ("hit-rate", "ncr")
    }
    options |= {f"with {x}": f"--add-{kind} {x}" for x, kind in chosen.trials.items()}
    return (options | {f"without {x}": f"--drop {x}" for x in chosen.without}).get(name)

"""From raw extracts to a profile, and on to who is screened."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rprof.api.arguments import Profiled, divided, profile_of
from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.cutoff.sources import characteristics_of, load_volumes, plan_from_sources
from rprof.commands.explain.explanation import Explanation, explain_passenger
from rprof.commands.prepare.preparation import prepare_extracts
from rprof.commands.prepare.result import Preparation
from rprof.commands.prepare.settings import EXTRACTS, PrepareSettings
from rprof.commands.rules.static_list import RuleChanges, Rules, compare_rules, make_rules
from rprof.io.reading import load
from rprof.io.training import load_inputs
from rprof.models.rbridge import session
from rprof.profiling.algorithm import run_algorithm
from rprof.profiling.result import Generation
from rprof.profiling.scoring import passenger_layout, score_table, with_scores
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy

Tables = pd.DataFrame | str | os.PathLike[str] | Sequence[pd.DataFrame | str | os.PathLike[str]]


def prepare(
    volumes: Tables,
    channels: Tables,
    interceptions: Tables,
    survey: Tables,
    schedules: Tables = (),
    **settings: Any,
) -> Preparation:
    """Turn the raw extracts, each a DataFrame, a path or a list of them, into model inputs.

    The settings are those of `rprof prepare`: `train="2015-07:2018-06"` and either `port="SYD"` or
    `all_ports=True`, and optionally `test`, `ages`, `finds`, `old_routes`, `other_channel`,
    `carry`, `max_rejected` and `date_order`.
    """
    sources = {}
    for name, tables in zip(
        EXTRACTS, (volumes, channels, interceptions, survey, schedules), strict=True
    ):
        several: Sequence[Any] = tables if isinstance(tables, list | tuple) else [tables]
        sources[name] = [
            t if isinstance(t, pd.DataFrame) else Path(t) for t in several if t is not None
        ]
    return prepare_extracts(sources, PrepareSettings.of(settings))


def generate(
    train_data: pd.DataFrame, channel_volumes: pd.DataFrame, **settings: Any
) -> Generation:
    """Build a port's profiles from the tables in train_data.csv and MAPS_totals.csv.

    The settings are those of `rprof generate`. Give a capacity, as `screen_rate=0.1` or
    `pax_per_day=2250, years=3`. The others are `legacy`, `metric`, `model`, `add_fixed`,
    `add_random`, `add_numeric`, `drop`, `found`, `other_channel`, `port` and `optimizer`.
    """
    chosen = Settings.of(settings)
    chosen.require_capacity()
    session.current()  # R starts while the tables are checked
    return run_algorithm(*load_inputs(train_data, channel_volumes, chosen), chosen)


def score(profile: Profiled, passengers: pd.DataFrame, **policy: Any) -> pd.DataFrame:
    """A copy of `passengers` with `risk`, `screen` and `unseen` added.

    The policy is `unseen` ("neutral", "averse" or "screen") and `averse_sd`, here and below.
    """
    profile = profile_of(profile)
    table = load(passengers, passenger_layout(profile, every_row=True), "passengers")
    return with_scores(passengers, score_table(profile, table, Policy.of(policy)), profile)


def explain(profile: Profiled, passenger: Mapping[str, Any], **policy: Any) -> Explanation:
    """Why a passenger such as {"flt": "QF8", "origin": "NZL", ...} is or is not screened."""
    return explain_passenger(profile_of(profile), passenger, Policy.of(policy))


def rules(profile: Profiled, **policy: Any) -> Rules:
    """The static list of who to screen, and the levels that it knows."""
    return make_rules(profile_of(profile), Policy.of(policy))


def rule_changes(
    old: Profiled, new: Profiled, vol_data: pd.DataFrame, **policy: Any
) -> RuleChanges:
    """Who enters and leaves the list, and the daily load of each profile on `vol_data`."""
    old, new = profile_of(old), profile_of(new)
    arrivals = load_volumes(vol_data, characteristics_of(old, new), CutoffSettings())
    return compare_rules(old, new, arrivals, Policy.of(policy))


def cutoff(
    profile: Profiled,
    vol_data: pd.DataFrame,
    schedule: pd.DataFrame,
    *,
    airports: pd.DataFrame | None = None,
    train_data: pd.DataFrame | None = None,
    **settings: Any,
) -> ScreeningLoad:
    """The screening load by weekday and hour.

    The settings are `screen_rate` (one or a list), `capacity_per_hour`, `capture`, `port`,
    `date_order` and the policy. With `train_data`, a search gives the exact rate for `generate`.
    """
    policy, chosen = divided(settings, Policy, CutoffSettings)
    return plan_from_sources(
        profile_of(profile), vol_data, schedule, airports, train_data, chosen, policy
    )

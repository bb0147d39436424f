"""The commands as Python functions: DataFrames in, results out. Only `save` writes to disk."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from rprof.evaluation.audit import Audit, audit_sources
from rprof.evaluation.comparison import Comparison, compare_sources
from rprof.evaluation.experiments import run_experiment
from rprof.evaluation.load_parity import LoadParity
from rprof.evaluation.parity import Parity, Tolerance, check_parity
from rprof.evaluation.study import Study
from rprof.extracts.preparation import Preparation, prepare_extracts
from rprof.figures.artist import load_artist
from rprof.monitoring.assessment import Alerts, assess_surveys
from rprof.planning.explanation import Explanation, explain_passenger
from rprof.planning.inputs import characteristics_of, load_volumes, plan_from_sources
from rprof.planning.load import ScreeningLoad
from rprof.planning.rules import RuleChanges, Rules, compare_rules, make_rules
from rprof.planning.scoring import passenger_layout, score_table, with_scores
from rprof.profiling.algorithm import run_algorithm
from rprof.profiling.profile import Profile
from rprof.profiling.result import Generation
from rprof.rbridge import session
from rprof.settings.checked import Checked, choice, refuse_unknown
from rprof.settings.evaluation import EXPERIMENTS, CompareSettings, StudySettings
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy
from rprof.settings.prepare import EXTRACTS, PrepareSettings
from rprof.tables.inputs import load_inputs
from rprof.tables.r_outputs import align_r_outputs, r_output_layout
from rprof.tables.reading import load
from rprof.workflows.alerts import write_alerts
from rprof.workflows.cutoff import write_load
from rprof.workflows.effect_plots import EffectPlots
from rprof.workflows.generate import generate_recipe, write_outputs
from rprof.workflows.parity import parity_of_folder
from rprof.workflows.run_record import Stopwatch
from rprof.workflows.saved_model import load_model

A = TypeVar("A", bound=Checked)
B = TypeVar("B", bound=Checked)
Profiled = Profile | Generation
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


def save(result: Generation | ScreeningLoad | Alerts, folder: str | os.PathLike[str]) -> None:
    """Write the files that `rprof generate`, `rprof cutoff` or `rprof alerts` would.

    R holds a Generation's model, so save it in the Python session that made it.
    """
    if isinstance(result, Alerts):
        write_alerts(result, Path(folder))
        return
    if isinstance(result, ScreeningLoad):
        with load_artist() as artist:
            write_load(result, Path(folder), artist)
        return
    with EffectPlots(result.settings) as plots:
        write_outputs(
            result,
            plots,
            Path(folder),
            [],
            Stopwatch(),
            generate_recipe(Path(folder), [], result.settings),
        )


def parity(
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    r_output: pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    tight: bool = False,
    tolerance: float | None = None,
    **settings: Any,
) -> Parity:
    """Compare with `r_output`, the full_train_data.csv that R made from the same two tables.

    `columns` maps rprof's names to R's. `tight` says that R's fits converged tightly, which
    narrows the tolerance. The mode and the capacity are worked out unless given.
    """
    chosen, mapped = Settings.of(settings), columns or {}
    layout = r_output_layout(chosen.characteristics, mapped)
    cohorts, volumes = load_inputs(train_data, channel_volumes, chosen, layout.mapped)
    table = load(r_output, layout, "r_output")
    theirs = align_r_outputs([table], cohorts.frame, chosen.characteristics, mapped)
    limits = Tolerance.of(tight=tight, risk=tolerance)
    mode_known = settings.get("legacy") is not None
    return check_parity(cohorts, volumes, theirs, chosen, limits, mode_known=mode_known)


def folder_parity(
    folder: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> list[Parity | LoadParity | ChartParity]:
    """`rprof parity`: one comparison for each R script whose outputs are in the folder."""
    return parity_of_folder(Path(folder), settings, columns or {}, tolerance, lambda _: None)


def load_profile(place: str | os.PathLike[str] = ".", **capacity: Any) -> Profile:
    """The profile in a port's folder, a profile.json or an .Rdata.

    For a model made in R, `screen_rate`, or `pax_per_day` and `years`, sets the threshold.
    """
    return load_model(Path(place), Settings.of(capacity), override=bool(capacity))


def score(profile: Profiled, passengers: pd.DataFrame, **policy: Any) -> pd.DataFrame:
    """A copy of `passengers` with `risk`, `screen` and `unseen` added.

    The policy is `unseen` ("neutral", "averse" or "screen") and `averse_sd`, here and below.
    """
    profile = _profile(profile)
    table = load(passengers, passenger_layout(profile, every_row=True), "passengers")
    return with_scores(passengers, score_table(profile, table, Policy.of(policy)), profile)


def explain(profile: Profiled, passenger: Mapping[str, Any], **policy: Any) -> Explanation:
    """Why a passenger such as {"flt": "QF8", "origin": "NZL", ...} is or is not screened."""
    return explain_passenger(_profile(profile), passenger, Policy.of(policy))


def rules(profile: Profiled, **policy: Any) -> Rules:
    """The static list of who to screen, and the levels that it knows."""
    return make_rules(_profile(profile), Policy.of(policy))


def rule_changes(
    old: Profiled, new: Profiled, vol_data: pd.DataFrame, **policy: Any
) -> RuleChanges:
    """Who enters and leaves the list, and the daily load of each profile on `vol_data`."""
    old, new = _profile(old), _profile(new)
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
    policy, chosen = _divided(settings, Policy, CutoffSettings)
    return plan_from_sources(
        _profile(profile), vol_data, schedule, airports, train_data, chosen, policy
    )


def compare(
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame,
    *,
    other_ports: Sequence[tuple[pd.DataFrame, pd.DataFrame]] = (),
    learners: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Comparison:
    """Set other models against Algorithm 1 on the test data.

    The settings are `models`, `with_fixed`, `with_random`, `with_numeric`, `without`, `scores`,
    `resamples`, `seed`, and those of `generate`. Each of `other_ports` is a train_data and its
    channel volumes. `learners` names classifiers with scikit-learn's `fit(X, y, sample_weight)`
    and `predict_proba(X)`, where X is a DataFrame of the characteristics.
    """
    if "model" in settings:  # as on the command line
        settings["models"] = settings.pop("model")
    chosen, rest = _divided(settings, CompareSettings, Settings)
    tables = train_data, channel_volumes, test_data
    return compare_sources(*tables, rest, chosen, other_ports, learners)


def study(
    experiment: str,
    cohorts: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame | None = None,
    **settings: Any,
) -> Study:
    """Run "survey-size" or "uncertainty" on training data, or "ageing" on the monthly tables.

    The settings are `replicates`, `survey_share`, `first_window`, `seed`, `cores`, and those of
    `generate`. The survey size needs `test_data`, and the uncertainty a capacity.
    """
    chosen, rest = _divided(settings, StudySettings, Settings)
    tables: list[Any] = [cohorts, channel_volumes, test_data]
    return run_experiment(choice("experiment", experiment, EXPERIMENTS), tables, rest, chosen)


def audit(
    profile: Profiled,
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    test_data: pd.DataFrame | None = None,
    **settings: Any,
) -> Audit:
    """Hold a profile against the finds and surveys, group by group."""
    used = asdict(profile.settings) if isinstance(profile, Generation) else {}
    policy, rest = _divided(used | settings, Policy, Settings)
    return audit_sources(_profile(profile), train_data, channel_volumes, test_data, rest, policy)


def _divided(settings: Mapping[str, Any], first: type[A], second: type[B]) -> tuple[A, B]:
    refuse_unknown(settings, first.names() + second.names())
    own = {name: value for name, value in settings.items() if name in first.names()}
    return first.of(own), second.of({x: value for x, value in settings.items() if x not in own})


def _profile(given: Profiled) -> Profile:
    return given.profile if isinstance(given, Generation) else given

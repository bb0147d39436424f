"""Judging a profile: against other models, against the survey, over time, and against R."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from rprof.api.arguments import Profiled, divided, profile_of
from rprof.commands.alerts.assessment import Alerts, assess_surveys
from rprof.commands.alerts.settings import AlertSettings
from rprof.commands.audit.groups import Audit, audit_sources
from rprof.commands.compare.comparison import Comparison, compare_sources
from rprof.commands.parity.profile import Parity, Tolerance, check_parity
from rprof.commands.parity.r_outputs import align_r_outputs, r_output_layout
from rprof.commands.study.experiments import run_experiment
from rprof.commands.study.result import Study
from rprof.errors import SettingsError
from rprof.io.reading import load
from rprof.io.training import load_inputs
from rprof.profiling.result import Generation
from rprof.settings.checked import choice
from rprof.settings.evaluation import EXPERIMENTS, CompareSettings, StudySettings
from rprof.settings.generate import Settings
from rprof.settings.planning import Policy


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
    chosen, rest = divided(settings, CompareSettings, Settings)
    if chosen.other_port:
        raise SettingsError("In Python, give other_ports: pairs of train_data and channel volumes.")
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
    chosen, rest = divided(settings, StudySettings, Settings)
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
    policy, rest = divided(used | settings, Policy, Settings)
    return audit_sources(profile_of(profile), train_data, channel_volumes, test_data, rest, policy)


def alerts(train_survey: pd.DataFrame, test_survey: pd.DataFrame, **settings: Any) -> Alerts:
    """The control charts, and a verdict for each flight and citizenship and for the port.

    The settings are `false_alarm_rate`; the charts' `cusum_k`, `cusum_limit`, `top`, `p_sigma`,
    `min_np` and `several`; and `port` and `date_order`.
    """
    return assess_surveys(train_survey, test_survey, AlertSettings.of(settings))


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

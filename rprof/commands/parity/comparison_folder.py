"""The part of `rprof parity` that reruns compare_models.R."""

from pathlib import Path

import pandas as pd

from rprof.commands.compare.comparison import compare_sources
from rprof.commands.compare.settings import BASELINE, CompareSettings
from rprof.commands.parity.agreement import Agreement
from rprof.commands.parity.comparison import compare_comparisons
from rprof.commands.parity.profile import Tolerance
from rprof.commands.parity.r_outputs import R_SETTINGS_LAYOUT, in_order_of, read_r_settings
from rprof.errors import InputError
from rprof.io.checks import Checker, number
from rprof.io.cohorts import layout_with, read_characteristics
from rprof.io.layout import Layout
from rprof.io.reading import read_table
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.project import Project
from rprof.settings.generate import Settings

IN_BOTH = ("glmer", "glm", "survey")
LABELS, NUMBERS = ("model", "proxy"), ("screen_rate", "captured", "auc")


def comparison_is_from_r(folder: Path) -> bool:
    return (folder / files.R_COMPARE_SETTINGS).exists()


def comparison_parity(project: Project, tolerance: float | None, progress: Progress) -> Agreement:
    folder = project.folder
    recorded, tight = read_r_settings(
        read_table(folder / files.R_COMPARE_SETTINGS, R_SETTINGS_LAYOUT)
    )
    settings, limits = Settings.of(recorded), Tolerance.of(tight=tight, risk=tolerance)
    layout = Layout(LABELS).adding(dict.fromkeys(NUMBERS, number()))
    checker = Checker(read_table(folder / files.COMPARISON, layout))
    table = pd.DataFrame({name: checker.read(name) for name in layout.required})
    checker.raise_problems()

    models = list(table["model"].unique())
    layout = layout_with(settings.characteristics, dict.fromkeys(models, number()), {})
    checker = Checker(read_table(folder / files.R_TEST_SCORES, layout))
    keys = read_characteristics(checker, settings.characteristics)
    scores = {model: checker.read(model) for model in models}
    checker.raise_problems()

    shared = [model for model in models if model in IN_BOTH]
    chosen = CompareSettings(models=shared or [BASELINE], resamples=100)
    train, channels, test = map(project.find, (*files.TRAINING, files.TEST_DATA))
    ours = compare_sources(train, channels, test, settings, chosen, progress=progress)
    aligned, strays = in_order_of(ours.test_data, keys, scores)
    if strays:
        raise InputError(
            f"{checker.table.source} and {test} differ in {strays:,} cohorts. "
            "Run compare_models.R again."
        )
    # The survey model is a thin one, like the leakage models, where stock glmer can stop short.
    thin = limits.other if limits.binds_fitted_rates else float("nan")
    tolerances = {model: thin if model == "survey" else limits.risk for model in shared}
    return compare_comparisons(ours, table, aligned, tolerances)

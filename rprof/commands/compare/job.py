"""Train the candidates, and write the table and the gain curves."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.compare import candidate_like, other_ports, profiles_of
from rprof.commands.compare.comparison import Comparison, compare_sources
from rprof.commands.compare.overlap import require_separate_months
from rprof.commands.compare.profiles import Rivals
from rprof.commands.compare.settings import CompareSettings
from rprof.errors import SettingsError
from rprof.figures.artist import draw
from rprof.project import files
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings


@takes_reading_settings
@takes_pathway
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
    chosen = CompareSettings.take(settings, rest=Settings)
    if chosen.other_port:
        raise SettingsError("In Python, give other_ports: pairs of train_data and channel volumes.")
    tables = train_data, channel_volumes, test_data
    return compare_sources(*tables, Settings.of(settings), chosen, other_ports, learners)


def compute(job: Job) -> Comparison:
    require_separate_windows(job)
    train, channels, test = map(job.path, job.command.needs)
    how = job.settings(Settings), job.settings(CompareSettings)
    in_force, draft = profiles_of(job)
    rivals, window = None, None if "test_data" in job.options else job.periods and job.periods.test
    if in_force and draft:
        rivals = Rivals(in_force, draft, window.months if window else ())
    in_use, others = candidate_like(draft), other_ports(job)
    return compare_sources(train, channels, test, *how, others, None, job.progress, rivals, in_use)


def require_separate_windows(job: Job) -> None:
    periods, named = job.project.periods, job.options.keys() & {"train_data", "test_data"}
    if periods and periods.test and not named:
        sources = "The training window", f"the test window in {periods.path}"
        require_separate_months(periods.train.months, periods.test.months, sources)


def write(result: Comparison, out: Staging) -> None:
    drawing = draw("compare.figures.draw_comparison", result.curves, _refused(result))
    out.write_tables(
        {
            files.COMPARISON: result.table,
            files.GAIN_CURVES: result.curves,
            files.CANDIDATES: result.candidates,
        }
    )
    if result.profiles is None:
        out.remove(files.PROFILE_COMPARISON)
    else:
        out.write_tables({files.PROFILE_COMPARISON: result.profiles})
    out.remarks |= {"recommendation": result.recommendation, "notes": result.notes}
    out.write_figures(drawing.result())
    for name in (files.R_COMPARE_SETTINGS, files.R_TEST_SCORES):
        out.remove(name)


def tell(job: Job, result: Comparison) -> Iterator[str]:
    """The recommendation comes last."""
    evidence, _, advice = result.summary().rpartition("\n\n")
    yield f"\n{evidence}\n"
    yield f"The table is {job.folder / files.COMPARISON}"
    yield f"The gain curves are in {job.folder / files.COMPARISON_PLOT}\n\n{advice}"


def brief(result: Comparison) -> str:
    tally = [f"{len(result.ranks)} models", *(f"{name} refused" for name in _refused(result))]
    return f"{'; '.join(tally)}. {result.recommendation.partition('. ')[0]}"


def _refused(result: Comparison) -> list[str]:
    return [name for name in result.candidates["model"] if name not in result.ranks]

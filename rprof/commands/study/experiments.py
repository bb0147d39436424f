"""`rprof study`: read what an experiment needs, and run it."""

from collections.abc import Sequence

from rprof.commands.compare.candidates import Port
from rprof.commands.compare.split import load_split
from rprof.commands.study.ageing import study_ageing
from rprof.commands.study.result import Study
from rprof.commands.study.settings import StudySettings
from rprof.commands.study.survey_size import study_survey_size
from rprof.commands.study.uncertainty import study_uncertainty
from rprof.io.monthly import load_monthly
from rprof.io.reading import Source
from rprof.io.training import load_inputs
from rprof.models.design import require_within_size_limit
from rprof.models.spec import Spec
from rprof.profiling.algorithm import Progress
from rprof.settings.generate import Settings


def run_experiment(
    experiment: str,
    sources: Sequence[Source],
    settings: Settings,
    study: StudySettings,
    progress: Progress = lambda _: None,
) -> Study:
    """`sources` are the cohorts, the channel volumes and, for the survey size, the test data."""
    data, channels = sources[:2]
    if experiment == "uncertainty":
        settings.require_capacity()
    progress("Reading the data")
    if experiment == "ageing":
        return study_ageing(load_monthly(data, channels, settings), settings, study, progress)
    if experiment == "uncertainty":
        cohorts, volumes = load_inputs(data, channels, settings)
        return study_uncertainty(Port(cohorts.frame, volumes), settings, study, progress)
    split = load_split(data, channels, sources[2], settings)
    require_within_size_limit(split.port.cohorts, Spec.of(settings.characteristics))
    return study_survey_size(split, settings, study, progress)

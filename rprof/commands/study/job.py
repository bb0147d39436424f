"""`rprof study`: run one experiment on a folder's data, and write its tables and figure."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rprof.commands.compare.job import require_separate_windows
from rprof.commands.study.experiments import run_experiment
from rprof.commands.study.result import Study
from rprof.errors import InputError
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.inputs import TRAINING, input_paths
from rprof.project.records import Recipe
from rprof.project.staging import staged
from rprof.settings.evaluation import StudySettings
from rprof.settings.generate import Settings

INPUTS = {
    "survey-size": (*TRAINING, files.TEST_DATA),
    "ageing": (files.MONTHLY_DATA, files.MONTHLY_CHANNELS),
    "uncertainty": TRAINING,
}


def study_folder(
    folder: Path,
    experiment: str,
    settings: Settings,
    study: StudySettings,
    progress: Progress,
    given: Mapping[Path, Path | None] | None = None,
) -> Study:
    paths = input_paths(folder, INPUTS[experiment], given)
    if experiment == "ageing" and not paths[0].exists():
        raise InputError(f"{paths[0]}: no such file. rprof prepare makes it from the raw extracts.")
    if experiment == "survey-size" and not any((given or {}).values()):
        require_separate_windows(folder)
    recipe = study_recipe(folder, experiment, paths, settings, study)
    with Artist("study") as artist:
        result = run_experiment(experiment, paths, settings, study, progress)
        write_study(result, folder, artist, recipe)
    return result


def study_recipe(
    folder: Path, experiment: str, paths: list[Path], settings: Settings, study: StudySettings
) -> Recipe:
    return Recipe.of(
        f"study {experiment}", folder, paths, settings, replace(study, cores=None, experiments=())
    )


def write_study(result: Study, folder: Path, artist: Artist, recipe: Recipe) -> None:
    drawing = artist.draw(result.experiment, result.curves)
    tables = {"": result.table, "_curves": result.curves, "_replicates": result.replicates}
    with staged(folder, recipe) as staging:
        staging.write_tables(
            {
                files.study_table(result.experiment, part): table
                for part, table in tables.items()
                if table is not None
            }
        )
        staging.write_figures(files.PLOTS, drawing.result())
        staging.remarks = {
            "caption": result.caption,
            "shown": result.shown.to_dict("list"),
            "notes": result.notes,
        }

"""`rprof generate`: read the two inputs, run Algorithm 1, and write every output."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rprof.commands.generate.effect_plots import EffectPlots
from rprof.commands.generate.run_record import Stopwatch, fingerprints, run_document
from rprof.io.training import load_inputs
from rprof.models.rbridge import session
from rprof.profiling.algorithm import Progress, run_algorithm
from rprof.profiling.result import Generation
from rprof.project import files
from rprof.project.inputs import TRAINING, input_paths
from rprof.project.records import Recipe, identity
from rprof.project.staging import staged
from rprof.settings.generate import Settings


def generate_recipe(folder: Path, paths: Sequence[Path], settings: Settings) -> Recipe:
    return Recipe.of("generate", folder, paths, settings)


def generate_folder(
    folder: Path,
    settings: Settings,
    progress: Progress,
    given: Mapping[Path, Path | None] | None = None,
) -> Generation:
    train_data, channel_volumes = paths = input_paths(folder, TRAINING, given)
    stopwatch = Stopwatch(progress)
    stopwatch("Steps 1 and 2: reading the inputs")
    with EffectPlots(settings) as plots:
        cohorts, volumes = load_inputs(train_data, channel_volumes, settings)
        inputs, recipe = fingerprints(paths), generate_recipe(folder, paths, settings)
        result = run_algorithm(cohorts, volumes, settings, stopwatch, on_fit=plots.start)
        write_outputs(result, plots, folder, inputs, stopwatch, recipe)
    return result


def write_outputs(
    result: Generation,
    plots: EffectPlots,
    folder: Path,
    inputs: Sequence[dict[str, Any]],
    stopwatch: Stopwatch,
    recipe: Recipe,
) -> None:
    stopwatch("Writing the outputs")
    tables = {
        files.FULL_TRAIN_DATA: result.cohorts,
        files.PROFILES: result.profiles,
        files.FIXED_EFFECTS: result.fixed_effects,
        files.RANDOM_EFFECTS: result.random_effects,
    }
    model, document = result.models["risk"].r_object, result.profile.to_document()
    assert model is not None
    # R saves the model and Arrow writes the tables while Python draws.
    with staged(folder, recipe) as staging, ThreadPoolExecutor(2) as pool, session.interruptible():
        model_path = str(staging.path(files.R_MODEL).resolve())
        saving = model.submit(
            "save_model", path=model_path, threshold=result.threshold, profile_id=document["id"]
        )
        try:
            from rprof.io.writing import write_csv  # loads while R saves

            writing = [pool.submit(write_csv, t, staging.path(name)) for name, t in tables.items()]
            staging.write_json(files.PROFILE, document)
            for name, pdf in plots.finish(result).items():
                staging.path(name).write_bytes(pdf)
            for future in writing:
                future.result()
        except Exception:
            saving.exception()  # R must be done with its file before that is removed
            raise
        if error := session.reply_to(saving).error:
            raise OSError(0, error, str(folder / files.R_MODEL))
        sizes = {name.as_posix(): staging.path(name).stat().st_size for name in tables}
        staging.write_json(
            files.RUN_RECORD, run_document(result, list(inputs), sizes, stopwatch.seconds())
        )
        staging.remove(files.R_SETTINGS)
        staging.remarks = {"made": identity(result.profile), "notes": result.notes}

"""Read the two inputs, run Algorithm 1, and write every output."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.generate import policy_of
from rprof.commands.generate.effect_plots import start_plots
from rprof.commands.generate.run_record import Stopwatch, run_document
from rprof.io.training import load_inputs
from rprof.models.rbridge import session
from rprof.pathway import pathway
from rprof.profiling.algorithm import run_algorithm
from rprof.profiling.policy import Policy
from rprof.profiling.policy_file import read_policy
from rprof.profiling.result import Generation
from rprof.project import files
from rprof.project.profiles import policy_files
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.settings.unseen import UnseenSettings


@takes_reading_settings
@takes_pathway
def generate(
    train_data: pd.DataFrame,
    channel_volumes: pd.DataFrame,
    *,
    policy: pd.DataFrame | None = None,
    ages: tuple[int, int] | None = None,
    **settings: Any,
) -> Generation:
    """Build a port's profiles from the tables in train_data.csv and MAPS_totals.csv.

    The settings are those of `rprof generate`. Give a capacity, as `screen_rate=0.1` or
    `pax_per_day=2250, years=3`. The others are `legacy`, `metric`, `model`, `add_fixed`,
    `add_random`, `add_numeric`, `drop`, `forbid`, `found`, `other_channel`, `port` and
    `optimizer`. `policy` is a table like policy.csv. Nobody outside `ages` is screened by risk:
    give the ages that `prepare` kept.
    """
    chosen = Settings.of(settings)
    chosen.require_capacity()
    session.current()  # R starts while the tables are checked
    written = () if policy is None else read_policy(policy, chosen.characteristics)
    by_age = "age" in (c.name for c in chosen.characteristics)
    kept = (int(ages[0]), int(ages[1])) if ages and by_age else None
    tables = load_inputs(train_data, channel_volumes, chosen)
    return run_algorithm(*tables, chosen, policy=Policy(written, kept))


def compute(job: Job) -> Generation:
    settings, paths = job.settings(Settings), [job.path(usual) for usual in files.TRAINING]
    settings.require_capacity()
    stopwatch = Stopwatch(job.progress)
    stopwatch("Steps 1 and 2: reading the inputs")
    cohorts, volumes = load_inputs(paths[0], paths[1], settings)
    result = run_algorithm(cohorts, volumes, settings, stopwatch, policy=policy_of(job))
    job.progress("Writing the outputs")
    policies = {path: name for name, path in policy_files(job.project).items()}
    inputs = [
        {
            "path": path.as_posix(),
            "bytes": path.stat().st_size,
            "sha256": job.project.digest(path),
            "name": policies.get(path, path.name),
        }
        for path in job.command.inputs(job)
    ]
    months, unseen = job.periods and job.periods.train, job.settings(UnseenSettings)
    return replace(result, months=months, unseen=unseen, inputs=inputs, timings=stopwatch.seconds())


def write(result: Generation, out: Staging) -> None:
    model, document = result.models["risk"].r_object, result.profile.to_document()
    assert model is not None
    # R saves the model while the tables are written and the plots drawn.
    with session.interruptible(), ThreadPoolExecutor(1) as pool:
        saving = model.submit(
            "save_model",
            path=str(out.path(files.R_MODEL).resolve()),
            threshold=result.threshold,
            profile_id=document["id"],
        )
        try:
            plots = start_plots(result)
            cohorts = out.start_table(files.FULL_TRAIN_DATA, result.cohorts, pool)
            tables = {
                files.PROFILES: result.profiles,
                files.FIXED_EFFECTS: result.fixed_effects,
                files.RANDOM_EFFECTS: result.random_effects,
            }
            if result.policy.written:
                tables[files.POLICY_EFFECTS] = result.policy_effects
            else:
                out.remove(files.POLICY_EFFECTS)
            out.write_tables(tables)
            out.write_json(files.PROFILE, document)
            if error := session.reply_to(saving).error:
                raise OSError(0, error, str(out.folder / files.R_MODEL))
            out.finish(files.R_MODEL)
            cohorts.result()
            out.write_figures({name: drawing.result() for name, drawing in plots.items()})
        except Exception:
            saving.exception()  # R must be done with its file before that is removed
            raise
    sizes = {x.as_posix(): out.written[x].stat().st_size for x in (files.FULL_TRAIN_DATA, *tables)}
    out.write_json(files.RUN_RECORD, run_document(result, sizes))
    out.remove(files.R_SETTINGS)
    out.remarks |= {"made": result.profile.id, "notes": result.notes}


def tell(job: Job, result: Generation) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"This is draft {result.profile.id}. rprof adopt puts it in force."
    yield f"The ranked list is {job.folder / files.PROFILES}"
    yield f"The riskiest {pathway().all_watched} are drawn in {job.folder / files.FINAL_PLOT}"


def brief(result: Generation) -> str:
    share, capture = result.screened_share, result.expected_capture
    return f"draft {result.profile.id}: screen {share:.1%} to capture about {capture:.0%}"

"""The commands that judge a profile or a model: compare, study and audit."""

from pathlib import Path
from typing import Any

import click

from rprof.cli.apply import THRESHOLD_NOTE, applied, profile_options
from rprof.cli.options import (
    CAPACITY_OPTIONS,
    FIT_OPTIONS,
    MODEL_OPTIONS,
    Spelled,
    columns_option,
    folder_option,
    given_inputs,
    input_options,
    progress_printer,
    quiet_option,
    stacked,
    start_r,
)
from rprof.project import files
from rprof.project.periods import folder_settings, last_generated, section_settings
from rprof.settings.evaluation import (
    CANDIDATES,
    EXPERIMENTS,
    USUAL_CANDIDATES,
    CompareSettings,
    StudySettings,
)

SPLIT = ("train-data", "channel-volumes", "test-data")
seed_option = click.option(
    "--seed", type=int, help="The same seed gives the same answer.  [default: 1]"
)
MODELS = "\b\nModels:\n" + "\n".join(f"  {name:<13} {text}" for name, text in CANDIDATES.items())


@click.command(epilog=MODELS)
@folder_option()
@click.option(
    "--model",
    "models",
    type=Spelled([*CANDIDATES, "all"]),
    metavar="NAME",
    multiple=True,
    help=f"A model to try, or all. Repeatable.  [default: {', '.join(USUAL_CANDIDATES)}]",
)
@click.option(
    "--other-port",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="Another port's folder, for the national model. Repeatable.",
)
@columns_option("Try adding a characteristic with a few levels.", "--with-fixed", "--with")
@columns_option("Try adding a characteristic with many levels.", "--with-random")
@columns_option("Try adding a characteristic that is a number.", "--with-numeric")
@columns_option("Try leaving out a characteristic.", "--without")
@columns_option("Your own scores, in the test data. Higher is riskier.", "--scores")
@click.option(
    "--resamples", type=int, help="How many resamples the intervals use.  [default: 2000]"
)
@seed_option
@stacked(*FIT_OPTIONS, input_options(*SPLIT), quiet_option)
def compare(folder: Path, other_port: tuple[Path, ...], quiet: bool, **options: Any) -> None:
    """Find which model catches most. Replaces compare_models.R.

    Trains on train_data.csv and tests on test_data.csv. Each model is set against Algorithm 1.

    \b
      rprof compare
      rprof compare --model gbm --with visa --without gender
      rprof compare --model national --other-port ../MEL
    """
    given, chosen = given_inputs(options), section_settings(folder, CompareSettings, options)
    settings = folder_settings(folder, options, prepared=not any(given.values()))
    start_r()
    from rprof.commands.compare.job import compare_folder

    result = compare_folder(
        folder,
        settings,
        chosen,
        progress_printer(quiet),
        given,
        other_port or [folder / x for x in chosen.other_port],
    )
    click.echo(f"\n{result.summary()}\n\nThe table is {folder / files.COMPARISON}")
    click.echo(f"The gain curves are in {folder / files.COMPARISON_PLOT}")


@click.command()
@click.argument("experiment", type=Spelled(EXPERIMENTS))
@folder_option()
@click.option(
    "--replicates",
    type=int,
    help="How many to fit.  [default: 50 for each survey size; 100 for uncertainty]",
)
@click.option(
    "--survey-share",
    type=float,
    multiple=True,
    help="A survey size to try, as a share of the real one. Repeatable.  [default: 0.01, 0.1, 1]",
)
@click.option(
    "--first-window",
    metavar="FIRST:LAST",
    help="The months that ageing trains on.  [default: the first 12]",
)
@seed_option
@click.option(
    "--cores",
    type=int,
    help="How many cores to use. The answer is the same on any number.  [default: all]",
)
@stacked(*CAPACITY_OPTIONS, *MODEL_OPTIONS, *FIT_OPTIONS)
@stacked(input_options(*SPLIT, "monthly-data", "monthly-channels"), quiet_option)
def study(experiment: str, folder: Path, quiet: bool, **options: Any) -> None:
    """Try a smaller survey, an older profile, or the uncertainty of each risk.

    \b
      rprof study survey-size
      rprof study ageing --first-window 2015-07:2016-06
      rprof study uncertainty --screen-rate 0.1
    """
    given, chosen = given_inputs(options), section_settings(folder, StudySettings, options)
    settings = folder_settings(
        folder, options, prepared=not any(given.values()), beneath=last_generated(folder)
    )
    from rprof.commands.study.job import study_folder

    result = study_folder(folder, experiment, settings, chosen, progress_printer(quiet), given)
    table = files.study_table(experiment)
    click.echo(f"\n{result.summary()}\n\nThe table is {folder / table}")
    click.echo(f"The figure is {folder / files.PLOTS / table.with_suffix('.pdf').name}")


@click.command(epilog=THRESHOLD_NOTE)
@stacked(folder_option(), profile_options, input_options(*SPLIT), quiet_option)
def audit(folder: Path, quiet: bool, **options: Any) -> None:
    """Check that each group is screened no more than its evidence supports.

    Also shows predicted against surveyed rates, and what each characteristic adds.

    \b
      rprof audit
    """
    given = given_inputs(options)
    start_r()
    profile, policy, settings = applied(folder, options)
    from rprof.commands.audit.job import audit_folder

    result = audit_folder(folder, profile, settings, policy, progress_printer(quiet), given)
    click.echo(f"\n{result.summary()}\n\nEvery group is in {folder / files.AUDIT_GROUPS}")
    click.echo(f"The figures are in {folder / files.PLOTS / 'audit.pdf'}")

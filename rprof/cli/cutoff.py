from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    POLICY_OPTIONS,
    date_order_option,
    folder_option,
    given_inputs,
    input_options,
    model_option,
    progress_printer,
    quiet_option,
    stacked,
)
from rprof.figures.artist import Artist
from rprof.project import files
from rprof.project.periods import section_settings
from rprof.settings.planning import CutoffSettings, Policy


@click.command()
@folder_option()
@click.option(
    "--screen-rate",
    type=float,
    multiple=True,
    help="A share of passengers. Repeatable.  [default: 0.1, 0.25, 0.4]",
)
@click.option(
    "--capacity-per-hour", type=float, help="Find the highest rate whose busiest hour fits."
)
@click.option("--capture", type=float, help="Find the rate expected to catch this share: 0.62.")
@stacked(model_option, *POLICY_OPTIONS)
@input_options("volumes", "schedules", "airports")
@click.option("--port", help="The airport, if the files cover several.")
@date_order_option
@quiet_option
def cutoff(folder: Path, profile: Path | None, quiet: bool, **options: Any) -> None:
    """Show the screening load by weekday and hour. Replaces determine_cutoff.R.

    \b
      rprof cutoff --screen-rate 0.1 --screen-rate 0.25
      rprof cutoff --capacity-per-hour 300
    """
    given, policy = given_inputs(options), section_settings(folder, Policy, options)
    settings, progress = section_settings(folder, CutoffSettings, options), progress_printer(quiet)
    with Artist("cutoff") as artist:
        from rprof.commands.cutoff.job import cutoff_folder
        from rprof.project.saved_model import load_model

        model = load_model(profile or folder)
        load = cutoff_folder(folder, model, settings, policy, progress, artist, given)
    click.echo(f"\n{load.summary()}\n\nThe heat maps are in {folder / files.LOAD_PLOT}")

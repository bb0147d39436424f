from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    folder_option,
    given_inputs,
    input_options,
    progress_printer,
    quiet_option,
    settings_options,
    start_r,
)
from rprof.project import files
from rprof.project.periods import folder_settings


@click.command()
@folder_option()
@settings_options
@input_options("train-data", "channel-volumes")
@quiet_option
def generate(folder: Path, quiet: bool, **options: Any) -> None:
    """Build a port's profiles. Replaces profile_generation.R.

    Reads train_data.csv and MAPS_totals.csv from input_data/, and writes output_data/, models/
    and plots/. Options override rprof.toml.

    \b
      rprof generate --pax-per-day 2250 --years 3
      rprof generate --screen-rate 0.1 --add-fixed visa --drop gender
    """
    given = given_inputs(options)
    settings = folder_settings(folder, options, prepared=given[files.TRAIN_DATA] is None)
    settings.require_capacity()
    start_r()
    from rprof.commands.generate.job import generate_folder

    result = generate_folder(folder, settings, progress_printer(quiet), given)
    click.echo(f"\n{result.summary()}\n")
    click.echo(f"The ranked list is {folder / files.PROFILES}")
    click.echo(f"The riskiest flights and citizenships are drawn in {folder / files.FINAL_PLOT}")

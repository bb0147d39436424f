from pathlib import Path
from typing import Any

import click

from rprof.cli.options import FILE, folder_option, progress_printer, quiet_option, settings_options
from rprof.settings.generate import Settings
from rprof.workflows import folder as files
from rprof.workflows.periods import folder_settings


@click.command()
@folder_option()
@settings_options
@click.option("--train-data", type=FILE, help=f"Read this, not {files.TRAIN_DATA}.")
@click.option("--channel-volumes", type=FILE, help=f"Read this, not {files.CHANNEL_VOLUMES}.")
@quiet_option
def generate(
    folder: Path, train_data: Path | None, channel_volumes: Path | None, quiet: bool, **options: Any
) -> None:
    """Build a port's profiles. Replaces profile_generation.R.

    Reads train_data.csv and MAPS_totals.csv from input_data/, and writes output_data/, models/
    and plots/. Options override rprof.toml.

    \b
      rprof generate --pax-per-day 2250 --years 3
      rprof generate --screen-rate 0.1 --add-fixed visa --drop gender
    """
    settings = folder_settings(folder, options, prepared=train_data is None)
    run_and_report(folder, settings, quiet, train_data, channel_volumes)


def run_and_report(folder: Path, settings: Settings, quiet: bool, *inputs: Path | None) -> None:
    from rprof.rbridge import session

    settings.require_capacity()
    session.current()  # R starts while Python imports and reads
    from rprof.workflows.generate import generate_folder

    result = generate_folder(folder, settings, progress_printer(quiet), *inputs)
    click.echo(f"\n{result.summary()}\n")
    click.echo(f"The ranked list is {folder / files.PROFILES}")
    click.echo(f"The riskiest flights and citizenships are drawn in {folder / files.FINAL_PLOT}")

from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    FILE,
    POLICY_OPTIONS,
    date_order_option,
    folder_option,
    model_option,
    progress_printer,
    quiet_option,
    read_policy,
    stacked,
)
from rprof.figures.artist import load_artist
from rprof.settings.file import read_settings_file
from rprof.settings.planning import CutoffSettings
from rprof.workflows import folder as files

INPUTS = {"volumes": files.VOLUMES, "schedules": files.SCHEDULE, "airports": files.AIRPORTS}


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
@stacked(
    *(click.option(f"--{x}", type=FILE, help=f"Read this, not {y}.") for x, y in INPUTS.items())
)
@click.option("--port", help="The airport, if the files cover several.")
@date_order_option
@quiet_option
def cutoff(folder: Path, profile: Path | None, quiet: bool, **options: Any) -> None:
    """Show the screening load by weekday and hour. Replaces determine_cutoff.R.

    \b
      rprof cutoff --screen-rate 0.1 --screen-rate 0.25
      rprof cutoff --capacity-per-hour 300
    """
    given = {name: options.pop(option) for option, name in INPUTS.items()}
    policy, progress = read_policy(folder, options), progress_printer(quiet)
    saved = read_settings_file(folder / files.SETTINGS, CutoffSettings, "cutoff")
    settings = CutoffSettings.of(saved, options)
    with load_artist() as artist:
        from rprof.workflows.cutoff import plan_folder, write_load

        progress("Scoring the volumes")
        load = plan_folder(folder, profile or folder, given, settings, policy)
        progress("Drawing the heat maps")
        write_load(load, folder, artist)
    click.echo(f"\n{load.summary()}\n\nThe heat maps are in {folder / files.LOAD_PLOT}")

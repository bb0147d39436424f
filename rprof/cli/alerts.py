from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    date_order_option,
    folder_option,
    given_inputs,
    input_options,
    progress_printer,
    quiet_option,
    stacked,
)
from rprof.commands.alerts.settings import AlertSettings
from rprof.figures.artist import Artist
from rprof.project import files
from rprof.project.periods import section_settings

RETRAIN_EXIT = 3  # 1 and 2 are errors
NUMBERS = {
    "false_alarm_rate": "The yearly chance of any false retrain.",
    "cusum_k": "The CUSUM's slack, in standard deviations.",
    "cusum_limit": "The CUSUM's limits, in standard deviations.",
    "top": "How many flights, and citizenships, get a CUSUM.",
    "p_sigma": "The p chart's limits, in standard errors.",
    "min_np": "A p chart needs more finds a month than this.",
    "several": "How many red months count as several.",
}


@click.command()
@folder_option()
@click.option("--exit-code", is_flag=True, help=f"Exit with {RETRAIN_EXIT} on any retrain.")
@input_options("train-survey", "test-survey")
@stacked(
    *(
        click.option(
            f"--{name.replace('_', '-')}",
            type=type(getattr(AlertSettings, name)),
            help=f"{text}  [default: {getattr(AlertSettings, name):g}]",
        )
        for name, text in NUMBERS.items()
    )
)
@click.option("--port", help="The airport, if the files cover several.")
@date_order_option
@quiet_option
def alerts(folder: Path, exit_code: bool, quiet: bool, **options: Any) -> None:
    """Say whether to retrain, and draw the control charts. Replaces update_alerts.R.

    \b
      rprof alerts
      rprof alerts -C SYD --exit-code --quiet
    """
    given, settings = given_inputs(options), section_settings(folder, AlertSettings, options)
    with Artist("alerts") as artist:
        from rprof.commands.alerts.job import alerts_folder

        result = alerts_folder(folder, settings, progress_printer(quiet), artist, given)
    click.echo(f"\n{result.summary()}\n\nThe verdicts are in {folder / files.ALERTS}")
    click.echo(f"The charts are in {folder / files.PLOTS}")
    if exit_code and result.retrain:
        click.get_current_context().exit(RETRAIN_EXIT)

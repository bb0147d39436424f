from pathlib import Path
from typing import Any

import click

from rprof.cli.options import (
    FILE,
    WINDOW_OPTIONS,
    Decorator,
    choice_option,
    date_order_option,
    folder_option,
    progress_printer,
    quiet_option,
    stacked,
)
from rprof.commands.prepare.extracts import find_extracts
from rprof.commands.prepare.settings import EXTRACTS, PrepareSettings
from rprof.figures.artist import Artist
from rprof.project import files
from rprof.settings.file import read_settings_file


def _extract(name: str, text: str) -> Decorator:
    return click.option(f"--{name}", type=FILE, multiple=True, help=f"{text} Repeatable.")


@click.command()
@folder_option(must_exist=False)
@_extract("volumes", "Passengers by month and cohort (Table 3.2).")
@_extract("channels", "Passengers by month and channel (Table 3.4).")
@_extract("interceptions", "One row for each find (Table 3.6).")
@_extract("survey", "One row for each endpoint survey (Table 3.9).")
@_extract("schedules", "Optional: the flight schedules (Table 3.3).")
@stacked(*WINDOW_OPTIONS)
@click.option("--ages", metavar="MIN:MAX", help="The ages to keep.  [default: 1:100]")
@choice_option("finds", "high-risk keeps only high-risk finds that were undeclared or prompted.")
@choice_option("old_routes", "What becomes of a flight's history when its route changes.")
@choice_option("other_channel", "How to count the channel named Other.")
@click.option(
    "--carry",
    metavar="COLUMN",
    multiple=True,
    help="An extra characteristic, or none. Repeatable.  [default: any that the extracts share]",
)
@click.option("--max-rejected", type=float, help="The share of faults to stop at.  [default: 0.05]")
@date_order_option
@quiet_option
def prepare(folder: Path, quiet: bool, **options: Any) -> None:
    """Turn the raw extracts into input_data/, accounting for every row.

    Each extract may be CSV, Excel, Parquet or gzip, in one file or several. If you name none,
    they are the files in raw_data/ that start with volumes, channels and so on.

    \b
      rprof prepare --volumes v.csv --channels c.csv --interceptions i.xlsx \\
        --survey s.xlsx --port SYD --train 2015-07:2018-06 --test 2018-07:2019-06
    """
    sources = {name: options.pop(name) for name in EXTRACTS}
    saved = read_settings_file(folder / files.SETTINGS, PrepareSettings)
    settings = PrepareSettings.of(saved, options)
    sources = sources if any(sources.values()) else find_extracts(folder, saved)
    with Artist("prepare") as artist:
        from rprof.commands.prepare.job import prepare_folder

        result = prepare_folder(folder, sources, settings, progress_printer(quiet), artist)
    click.echo(f"\n{result.summary()}\n")
    click.echo(f"The rejected rows are in {folder / files.OUTPUTS / 'rejects.csv'}")
    home = folder if len(settings.port) == 1 else folder / result.channel_summary["port"].iloc[0]
    click.echo(f"Next: rprof generate -C {home} --pax-per-day N")

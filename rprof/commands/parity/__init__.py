from pathlib import Path

import click

from rprof.command import SETTING_UP, Command
from rprof.options import FOLDER, options_of, pairs
from rprof.settings.generate import Settings
from rprof.settings.reading import ReadingSettings


class Parity(Command):
    """Check that rprof reproduces what the R scripts made in a folder.

    It covers profile_generation.R, determine_cutoff.R, compare_models.R and update_alerts.R.

    Exits with 1 past the tolerance. The settings come from R's own record where it left one.
    Otherwise give any that differ from the defaults; the mode and capacity are worked out.

    \b
      rprof parity old/SYD
      rprof parity old/SYD --map risk=pred --map screened=n.screened
    """

    name = "parity"
    heading = SETTING_UP
    settings = (ReadingSettings,)
    section = ""
    extras = (
        click.Argument(["folder"], metavar="OLD_R_FOLDER", type=FOLDER),
        click.Option(
            ["--map", "columns"],
            metavar="OURS=THEIRS",
            multiple=True,
            callback=pairs,
            help="R's name for one of rprof's columns; OURS= skips the column. Repeatable.",
        ),
        click.Option(
            ["--tolerance"],
            type=float,
            help="The largest relative difference in risk.  "
            "[default: 0.01; 0.001 if R converged tightly]",
        ),
        click.Option(
            ["-o", "--output"],
            type=click.Path(file_okay=False, path_type=Path),
            help="A folder to save the comparison in, as CSV files.",
        ),
        *options_of(Settings),
    )
    folder = None
    uses_r = True
    python = ("parity", "folder_parity")


COMMANDS = [Parity()]

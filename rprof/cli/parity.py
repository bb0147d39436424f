from pathlib import Path
from typing import Any

import click

from rprof.cli.options import pairs, progress_printer, quiet_option, settings_options, start_r


@click.command()
@click.argument(
    "folder", metavar="OLD_R_FOLDER", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--map",
    "mapped",
    metavar="OURS=THEIRS",
    multiple=True,
    callback=pairs,
    help="R's name for one of rprof's columns; OURS= skips the column. Repeatable.",
)
@click.option(
    "--tolerance",
    type=float,
    help="The largest relative difference in risk.  [default: 0.01; 0.001 if R converged tightly]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder to save the comparison in, as CSV files.",
)
@settings_options
@quiet_option
def parity(
    folder: Path,
    mapped: dict[str, str],
    tolerance: float | None,
    output: Path | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Check that rprof reproduces what the R scripts made in a folder.

    It covers profile_generation.R, determine_cutoff.R, compare_models.R and update_alerts.R.

    Exits with 1 past the tolerance. The settings come from R's own record where it left one.
    Otherwise give any that differ from the defaults; the mode and capacity are worked out.

    \b
      rprof parity old/SYD
      rprof parity old/SYD --map risk=pred --map screened=n.screened
    """
    start_r()
    from rprof.commands.parity.job import parity_of_folder, write_parity

    results = parity_of_folder(folder, options, mapped, tolerance, progress_printer(quiet))
    for result in results:
        click.echo(f"\n{result.summary()}")
    if output:
        write_parity(results, output)
    click.get_current_context().exit(0 if all(result.passed for result in results) else 1)

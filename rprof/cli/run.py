"""The commands that take a folder as a whole: run and report."""

from pathlib import Path
from typing import Any

import click

from rprof.cli.apply import THRESHOLD_NOTE, applied, profile_options
from rprof.cli.options import (
    CAPACITY_OPTIONS,
    MODEL_OPTIONS,
    TERM_OPTIONS,
    WINDOW_OPTIONS,
    folder_option,
    progress_printer,
    quiet_option,
    stacked,
)
from rprof.project.periods import section_settings
from rprof.project.saved_model import has_model
from rprof.settings.planning import CutoffSettings, Policy


@click.command()
@folder_option()
@stacked(*WINDOW_OPTIONS, *CAPACITY_OPTIONS, *MODEL_OPTIONS, *TERM_OPTIONS)
@click.option(
    "--force",
    is_flag=True,
    help="Do every step again. This replaces prepared files that you edited.",
)
@quiet_option
def run(folder: Path, force: bool, quiet: bool, **options: Any) -> None:
    """Take a folder through every step that its files allow, to report.html.

    It starts from raw_data/ or from input_data/, and takes its settings from rprof.toml. A step
    whose inputs and settings have not changed is skipped. Exits with 1 if any step fails.

    \b
      rprof run -C SYD --pax-per-day 2250 --years 3
      rprof run --all-ports --train 2015-07:2018-06 --test 2018-07:2019-06 --screen-rate 0.1
    """
    run_and_tell(folder, options, quiet, force=force)


def run_and_tell(
    folder: Path, options: dict[str, Any], quiet: bool, *, force: bool = False, remark: str = ""
) -> None:
    from rprof.commands.run.job import run_folder
    from rprof.commands.run.outcomes import FAILED

    result = run_folder(folder, options, progress_printer(quiet), force=force)
    click.echo(f"\n{result.summary()}\n{remark}")
    for path in result.reports:
        click.echo(f"Open {path} in a browser.")
    if not result.ok:
        failed = result.steps[result.steps["status"] == FAILED]
        names = (failed["port"] + " " + failed["step"]).str.strip()
        causes = names.groupby(failed["detail"], sort=False)
        raise click.ClickException("\n".join(f"{', '.join(steps)}: {why}" for why, steps in causes))


@click.command(epilog=THRESHOLD_NOTE)
@folder_option()
@profile_options
@quiet_option
def report(folder: Path, quiet: bool, **options: Any) -> None:
    """Write report.html: the decisions, then the evidence, on one page.

    It shows the results that are in the folder and are current. It works offline, and holds no
    passenger's record.

    \b
      rprof report -C SYD
    """
    from rprof.commands.report.job import report_folder

    profile, policy = None, Policy()
    if options["profile"] or has_model(folder):
        profile, policy, _ = applied(folder, options)
    settings = section_settings(folder, CutoffSettings, {})
    path = report_folder(folder, profile, settings, policy, progress_printer(quiet))
    click.echo(f"Open {path} in a browser.")

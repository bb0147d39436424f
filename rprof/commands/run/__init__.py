import click

from rprof.command import WHOLE_JOB, Command, Job
from rprof.commands.prepare.settings import PrepareSettings
from rprof.commands.report.failures import mark_as_behind
from rprof.errors import RprofError
from rprof.options import options_of
from rprof.project import files
from rprof.settings.generate import Settings
from rprof.settings.reading import ReadingSettings

PREPARING = ("port", "all_ports", "train", "test")


class Run(Command):
    """Take a folder through every step that its files allow, to report.html.

    It starts from raw_data/ or from input_data/, and takes its settings from rprof.toml. A step
    whose inputs and settings have not changed is skipped. Exits with 1 if any step fails.

    \b
      rprof run -C SYD --pax-per-day 2250 --years 3
      rprof run --all-ports --train 2015-07:2018-06 --test 2018-07:2019-06 --screen-rate 0.1
    """

    name = "run"
    heading = WHOLE_JOB
    # Each step resolves its own settings, so to `run` they are only options to hand on.
    extras = (
        *options_of(PrepareSettings, PREPARING),
        *options_of(Settings, (name for name in Settings.names() if name not in PREPARING)),
        *options_of(ReadingSettings),
        click.Option(
            ["--force"],
            is_flag=True,
            help="Do every step again. This replaces prepared files that you edited.",
        ),
    )
    python = ("run",)

    def stopped(self, job: Job) -> None:
        """A mistake in an option leaves the pages true, but one in rprof.toml does not."""
        try:
            Job(self, job.project).settings(ReadingSettings)
        except RprofError as error:
            for page in (job.folder / files.REPORT, *job.folder.glob(f"*/{files.REPORT}")):
                mark_as_behind(page.parent, [str(error)])


COMMANDS = [Run()]

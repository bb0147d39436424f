from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from rprof.command import APPROVING, Command, Job
from rprof.errors import RprofError
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS, FILE, PROFILE_OPTIONS
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.records import place_of
from rprof.settings.reading import ReadingSettings

QUESTION = "How much is getting through?"
BY_HAND = "test_data.csv is not as rprof prepare made it, so run rprof review yourself"


class Review(Command):
    """Set what the profile promised against what was delivered, and estimate the leakage.

    Each month of the test window is held against the profile that was then in force. In a folder
    of ports, it gives each port and their total.

    \b
      rprof review
      rprof review --draft
      rprof review --test-data 2019.csv --channel-volumes channels_2019.csv
    """

    name = "review"
    heading = APPROVING
    settings = (ReadingSettings,)
    section = "score"
    extras = (
        click.Option(
            ["--test-data", "--monthly-data", "test_data"],
            type=FILE,
            help="The period's counts by cohort, with or without year and month.",
        ),
        click.Option(
            ["--channel-volumes", "--monthly-channels", "channel_volumes"],
            type=FILE,
            help="That period's channel volumes, in place of input_data/monthly_channels.csv.",
        ),
        *CAPACITY_OPTIONS,
    )
    epilog = CAPACITY_NOTE
    applies_profile = draws = is_step = expected_in_report = True
    python = ("review",)
    saves = "Review"
    in_report = "The review"
    decides = QUESTION

    def inputs(self, job: Job) -> list[Path]:
        if ports := ports_of(job):
            return [path for port in ports for path in self.inputs(port)]
        versions = (job.folder / files.HISTORY).glob(f"*/{files.PROFILE.name}")
        usual = (files.TEST_BY_CHANNEL, files.TRAIN_DATA, files.PERIODS, files.HISTORY_LOG)
        return [counts_of(job), volumes_of(job), *map(job.path, usual), *sorted(versions)]

    def obstacle(self, job: Job) -> str | None:
        missing = [x.name for x in (counts_of(job), volumes_of(job)) if not x.exists()]
        why = None if is_as_prepared(job) else BY_HAND
        return super().obstacle(job) or (f"it needs {' and '.join(missing)}" if missing else why)

    def profile_of(self, job: Job) -> Profile | None:
        """With a history there may be several, and today's need not be among them."""
        return super().profile_of(job) if is_chosen(job) or not job.adoption else None

    def deciding(self, job: Job) -> dict[str, Any]:
        today = []
        for port in ports_of(job) or [job]:
            with suppress(RprofError):  # the review itself says what is wrong
                today.append([port.profile.id, port.profile.policy.holding_on(port.profile.day)])
        return super().deciding(job) | {"the profile": today}


def is_chosen(job: Job) -> bool:
    """Whether an option names one profile for every month."""
    return any(job.options.get(str(option.name)) for option in PROFILE_OPTIONS)


def is_as_prepared(job: Job) -> bool:
    """Whether the period is the test window, and nobody has since put other data in its place."""
    if "test_data" in job.options or not (job.periods and job.periods.test):
        return False
    if not (preparation := job.project.preparation):
        return True
    (home, record), path = preparation, job.path(files.TEST_DATA)
    return job.project.digest(path) in (None, record.outputs.get(place_of(path, home.folder)))


def counts_of(job: Job) -> Path:
    """The smallest file that has the period by month, or else its totals."""
    by_month = (files.TEST_MONTHLY, files.MONTHLY_DATA) if is_as_prepared(job) else ()
    return next(
        (x for x in map(job.project.find, by_month) if x.exists()), job.path(files.TEST_DATA)
    )


def volumes_of(job: Job) -> Path:
    return Path(job.options.get("channel_volumes") or job.project.find(files.MONTHLY_CHANNELS))


def ports_of(job: Job) -> list[Job]:
    """The same job in each port's folder, if this one holds ports and is not one itself."""
    inputs = files.TEST_DATA.parent
    if (job.folder / inputs).exists() or "test_data" in job.options:
        return []
    homes = (found.parent for found in sorted(job.folder.glob(f"*/{inputs}")))
    return [Job(job.command, job.project.at(home), job.options, job.progress) for home in homes]


COMMANDS = [Review()]

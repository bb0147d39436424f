from pathlib import Path

import click

from rprof.command import APPLYING, Command, Job
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS
from rprof.settings.reading import ReadingSettings
from rprof.settings.unseen import UnseenSettings


class Rules(Command):
    """Write the static list of who to screen, for an alert system.

    \b
      rprof rules
      rprof rules --compare ../last-year
    """

    name = "rules"
    heading = APPLYING
    settings = (ReadingSettings,)
    section = "score"
    extras = (
        click.Option(
            ["--compare"],
            type=click.Path(exists=True, path_type=Path),
            help="An earlier profile: its folder, profile.json or .Rdata.",
        ),
        *CAPACITY_OPTIONS,
    )
    epilog = CAPACITY_NOTE
    applies_profile = is_step = True
    python = ("rules", "rule_changes")

    def label(self, job: Job) -> str:
        return f"rules {which_list(job)}".strip()

    def obstacle(self, job: Job) -> str | None:
        if lacking := super().obstacle(job):
            return lacking
        numbers = [term.name for term in job.profile.slopes if term.name != "age"]
        return f"a static list cannot hold the number {numbers[0]}" if numbers else None


def which_list(job: Job) -> str:
    """Nothing for the live list. Any other gets files of its own, which end in this word."""
    options = job.options
    if "draft" in options:
        return "draft"
    others = {"version", "as_of", "profile", *UnseenSettings.names()}
    return "trial" if options.keys() & others and job.history.adoptions else ""


COMMANDS = [Rules()]

from pathlib import Path

import click

from rprof.command import APPLYING, Command, Job
from rprof.options import CAPACITY_NOTE, CAPACITY_OPTIONS
from rprof.settings.planning import Policy
from rprof.settings.reading import ReadingSettings


class Rules(Command):
    """Write the static list of who to screen, for an alert system.

    \b
      rprof rules
      rprof rules --compare ../last-year
    """

    name = "rules"
    heading = APPLYING
    settings = (Policy, ReadingSettings)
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

    def obstacle(self, job: Job) -> str | None:
        if lacking := super().obstacle(job):
            return lacking
        numbers = [term.name for term in job.profile.slopes if term.name != "age"]
        return f"a static list cannot hold the number {numbers[0]}" if numbers else None


COMMANDS = [Rules()]

from datetime import date
from pathlib import Path
from typing import Any

from rprof.command import STEP_BY_STEP, Command, Job, Options
from rprof.pathway import Characteristic
from rprof.profiling.policy import Policy
from rprof.project import files
from rprof.project.profiles import policy_files, written_policy
from rprof.project.project import Project
from rprof.project.resolver import Layer
from rprof.settings.generate import NO_CAPACITY, Settings
from rprof.settings.reading import ReadingSettings
from rprof.settings.unseen import UnseenSettings


class Generate(Command):
    """Build a port's profiles. Replaces profile_generation.R.

    Reads train_data.csv and MAPS_totals.csv from input_data/, and writes output_data/, models/
    and plots/. Options override rprof.toml.

    \b
      rprof generate --pax-per-day 2250 --years 3
      rprof generate --screen-rate 0.1 --add-fixed visa --drop gender
    """

    name = "generate"
    heading = STEP_BY_STEP
    settings = (Settings, UnseenSettings, ReadingSettings)
    section = ""
    no_option = UnseenSettings.names()
    needs = files.TRAINING
    follows_draft = False
    uses_r = draws = is_step = True
    python = ("generate",)
    saves = "Generation"

    def obstacle(self, job: Job) -> str | None:
        return super().obstacle(job) or (
            None if job.settings(Settings).has_capacity else NO_CAPACITY
        )

    def inputs(self, job: Job) -> list[Path]:
        return [*super().inputs(job), *policy_files(job.project).values()]

    def deciding(self, job: Job) -> dict[str, Any]:
        """The draft also holds what `prepare` decided, and makes room for the policy from today."""
        policy, periods = policy_of(job), job.periods
        holding = [policy.holding_on(day) for day in policy.turning_days(date.today())]
        prepared = {"ages": policy.ages, "months": periods and periods.train}
        return super().deciding(job) | prepared | {"policy": holding}

    def carried(self, project: Project) -> Layer:
        return Layer("the draft", project.draft_options())

    def options_behind(self, result: Any) -> Options:
        return dict(result.settings.changed())


def policy_of(job: Job) -> Policy:
    characteristics = job.settings(Settings).characteristics
    by_age = Characteristic("age", "numeric") in characteristics
    ages = job.periods.ages if job.periods and by_age else None
    with job.reading():
        return Policy(written_policy(job.project, characteristics), ages)


COMMANDS = [Generate()]

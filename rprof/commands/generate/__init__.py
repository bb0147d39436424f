from typing import Any

from rprof.command import STEP_BY_STEP, Command, Job, Options
from rprof.project import files
from rprof.project.project import Project
from rprof.project.resolver import Layer
from rprof.settings.generate import NO_CAPACITY, Settings
from rprof.settings.reading import ReadingSettings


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
    settings = (Settings, ReadingSettings)
    section = ""
    needs = files.TRAINING
    follows_draft = False
    uses_r = draws = is_step = True
    python = ("generate",)
    saves = "Generation"

    def obstacle(self, job: Job) -> str | None:
        return super().obstacle(job) or (
            None if job.settings(Settings).has_capacity else NO_CAPACITY
        )

    def carried(self, project: Project) -> Layer:
        return Layer("the draft", project.draft_options())

    def options_behind(self, result: Any) -> Options:
        return dict(result.settings.changed())


COMMANDS = [Generate()]

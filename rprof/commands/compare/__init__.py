from contextlib import suppress
from pathlib import Path
from typing import Any

from rprof.command import STEP_BY_STEP, Command, Job
from rprof.commands.compare.settings import BASELINE, CANDIDATES, CompareSettings
from rprof.errors import RprofError
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.request import Request
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.reading import ReadingSettings

# The baseline is always Algorithm 1, and every rate is shown.
UNUSED = (*CAPACITY, "years", "metric", "model")


class Compare(Command):
    """Find which model catches most. Replaces compare_models.R.

    Trains on train_data.csv and tests on test_data.csv. Each model is set against Algorithm 1,
    and the draft against the profile in force. It ends with one recommendation.

    \b
      rprof compare
      rprof compare --model gbm --with visa --without gender
      rprof compare --model national --other-port ../MEL
    """

    name = "compare"
    heading = STEP_BY_STEP
    settings = (CompareSettings, Settings, ReadingSettings)
    section = "compare"
    no_option = UNUSED
    no_effect = (*UNUSED, "other_port")
    epilog = "\b\nModels:\n" + "\n".join(f"  {x:<13} {text}" for x, text in CANDIDATES.items())
    needs = (*files.TRAINING, files.TEST_DATA)
    uses_r = draws = is_step = expected_in_report = True
    python = ("compare",)
    saves = "Comparison"
    in_report = "The model comparison"

    def inputs(self, job: Job) -> list[Path]:
        return [*super().inputs(job), *(path for pair in other_ports(job) for path in pair)]

    def deciding(self, job: Job) -> dict[str, Any]:
        in_force, draft = profiles_of(job)
        both = [[x.id, x.policy.holding_on(x.day)] for x in (in_force, draft) if x and in_force]
        judged = {"the profile": both, "the model in use": candidate_like(draft)}
        return super().deciding(job) | judged


def profiles_of(job: Job) -> tuple[Profile | None, Profile | None]:
    """The profile in force, if it is not the draft itself, and the draft."""
    draft, live = None, Request(job.project, {})
    with suppress(RprofError):  # the models can be compared without one
        draft = Request(job.project, {"draft": True}).profile
    differs = draft and live.adoption and live.adoption.id != draft.id
    return live.profile if differs else None, draft


def candidate_like(draft: Profile | None) -> str:
    """The model in use."""
    names = (draft.model, str(draft.metric).replace("_", "-")) if draft else ()
    return next((x for x in names if x != BASELINE and x in CANDIDATES), BASELINE)


def other_ports(job: Job) -> list[tuple[Path, Path]]:
    """An option names them from the current folder, and rprof.toml from the port's."""
    named = job.options.get("other_port")
    homes = named or [job.folder / name for name in job.settings(CompareSettings).other_port]
    ports = [job.project.at(home) for home in homes]
    return [(port.find(files.TRAIN_DATA), port.find(files.CHANNEL_VOLUMES)) for port in ports]


COMMANDS = [Compare()]

from pathlib import Path

from rprof.command import STEP_BY_STEP, Command, Job
from rprof.project import files
from rprof.settings.evaluation import CANDIDATES, CompareSettings
from rprof.settings.generate import CAPACITY, Settings
from rprof.settings.reading import ReadingSettings

# The baseline is always Algorithm 1, and every rate is shown.
UNUSED = (*CAPACITY, "years", "metric", "model")


class Compare(Command):
    """Find which model catches most. Replaces compare_models.R.

    Trains on train_data.csv and tests on test_data.csv. Each model is set against Algorithm 1.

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


def other_ports(job: Job) -> list[tuple[Path, Path]]:
    """An option names them from the current folder, and rprof.toml from the port's."""
    named = job.options.get("other_port")
    homes = named or [job.folder / name for name in job.settings(CompareSettings).other_port]
    ports = [job.project.at(home) for home in homes]
    return [(port.find(files.TRAIN_DATA), port.find(files.CHANNEL_VOLUMES)) for port in ports]


COMMANDS = [Compare()]

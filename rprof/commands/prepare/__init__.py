from dataclasses import replace
from pathlib import Path
from typing import Any

from rprof.command import NOTHING, STEP_BY_STEP, Command, Job
from rprof.commands.prepare.extracts import find_extracts
from rprof.commands.prepare.settings import EXTRACTS, NEEDED, PrepareSettings
from rprof.project import files
from rprof.project.project import Project
from rprof.project.records import Record
from rprof.project.resolver import Layer
from rprof.settings.reading import ReadingSettings


class Prepare(Command):
    """Turn the raw extracts into input_data/, accounting for every row.

    Each extract may be CSV, Excel, Parquet or gzip, in one file or several. If you name none,
    they are the files in raw_data/ that start with volumes, channels and so on.

    \b
      rprof prepare --volumes v.csv --channels c.csv --interceptions i.xlsx \\
        --survey s.xlsx --port SYD --train 2015-07:2018-06 --test 2018-07:2019-06
    """

    name = "prepare"
    heading = STEP_BY_STEP
    settings = (PrepareSettings, ReadingSettings)
    section = "prepare"
    no_effect = EXTRACTS  # the files themselves count
    follows_draft = False
    makes_folder = draws = True
    stamps = False  # its figure names each port itself
    python = ("prepare",)

    def inputs(self, job: Job) -> list[Path]:
        return [path for paths in extracts_of(job).values() for path in paths]

    def obstacle(self, job: Job) -> str | None:
        sources = extracts_of(job)
        missing = [name for name in NEEDED if not any(map(Path.exists, sources[name]))]
        if len(missing) == len(NEEDED):
            return f"there are no extracts in {files.RAW}"
        if missing:
            return f"{files.RAW} has no {' or '.join(missing)} file"
        if "train" not in job.project.said([PrepareSettings]) | job.given:
            return "no training window is set. Give --train and --port, or put them in rprof.toml"
        return None

    def deciding(self, job: Job) -> dict[str, Any]:
        names = {name: [path.name for path in paths] for name, paths in extracts_of(job).items()}
        return super().deciding(job) | names

    def carried(self, project: Project) -> Layer:
        """Unless the files set both a window and a capacity, and so have taken charge."""
        in_charge = "train" in project.said([PrepareSettings]) and not project.driven_by_options
        if in_charge or (record := project.record(self.name)) is None:
            return NOTHING
        if record.options is None:
            record = replace(record, options=_options_in_an_old_record(project, record))
        return Layer("the last prepare", self.still_given(project, record))


def _options_in_an_old_record(project: Project, record: Record) -> dict[str, Any]:
    """Release 0.2 recorded only the settings, and by default carried every column."""
    used = {x: value for x, value in record.recipe.settings.items() if x not in EXTRACTS}
    if used.get("carry") == ["auto"]:
        fit = project.last_fit.get("settings", {})
        used["carry"] = [x for kind in fit if kind.startswith("add_") for x in fit[kind]]
    return PrepareSettings.take(used).changed() | ReadingSettings.take(used).changed()


def extracts_of(job: Job) -> dict[str, list[Path]]:
    """The files that the options name, or else the folder's."""
    named = {name: [Path(path) for path in job.given.get(name, ())] for name in EXTRACTS}
    if any(named.values()):
        return named
    return find_extracts(job.folder, job.project.said([PrepareSettings]))


COMMANDS = [Prepare()]

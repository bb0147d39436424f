"""The first step of `rprof run`: preparing the ports, and finding their folders."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rprof.command import Job
from rprof.commands.prepare.settings import PrepareSettings
from rprof.commands.run.outcomes import CURRENT, FAILED, LEFT_OUT, Outcome, attempt
from rprof.errors import SettingsError
from rprof.project import files
from rprof.project.project import Project
from rprof.settings.checked import several


def named_ports(options: Mapping[str, Any]) -> list[str]:
    return [str(port).upper() for port in several(options.get("port") or ())]


def prepare_ports(job: Job, *, force: bool) -> Outcome:
    """What somebody made or edited by hand is replaced only by force."""
    if force or job.command.obstacle(job):
        return attempt(job, force=force)
    if foreign := _made_some_other_way(job.project, job.settings(PrepareSettings)):
        why = f"{foreign[0]} was made some other way, and would be lost. --force replaces it"
        return Outcome(LEFT_OUT, why)
    if edited := job.project.edited_inputs():
        record = job.project.record(job.name)
        if record and record.followed(job.recipe):
            return Outcome(CURRENT, f"your edits to {edited[0]} are kept")
        why = f"{edited[0]} was edited, and it would be lost. Move it, or give --force"
        return Outcome(FAILED, why)
    return attempt(job, force=force)


def port_folders(project: Project, options: Mapping[str, Any], *, prepared: bool) -> list[Path]:
    """The folder itself, or those within it that each hold a port."""
    folder = project.folder
    homes, named = [x.parent for x in sorted(folder.glob("*/input_data"))], named_ports(options)
    itself = (folder / "input_data").exists() or not homes
    if prepared and (record := project.record("prepare")):
        made = map(Path, record.outputs)
        homes = sorted(folder / x.parent.parent for x in made if x.name == files.PERIODS.name)
        if itself := homes == [folder]:
            return homes
    within = {home.name.upper(): home for home in homes}
    asked_for = within.keys() & named or (within and options.get("all_ports")) or len(named) > 1
    if itself and not asked_for:
        return [folder]
    if unknown := [port for port in named if port not in within]:
        raise SettingsError(f"{folder / unknown[0]} is not a folder with input_data in it.")
    return [within[port] for port in named or within]


def ports_to_prepare(project: Project, options: Mapping[str, Any]) -> dict[str, Any]:
    """In a folder of several ports, naming some of them does not change what is prepared."""
    saved, record = project.said([PrepareSettings]), project.record("prepare")
    last = record.recipe.settings if record else {}
    wanted = set(named_ports(options))
    for choice in (saved, last) if wanted else ():
        if choice.get("all_ports"):
            return {"all_ports": True, "port": None}
        if len(ports := named_ports(choice)) > 1 and wanted <= set(ports):
            return {"port": choice["port"]}
    return {}


def _made_some_other_way(project: Project, settings: PrepareSettings) -> list[Path]:
    """Training data that would be replaced, and that has no periods.json beside it."""
    folder = project.folder
    homes = [folder / port.upper() for port in settings.port] or sorted(folder.glob("*/"))
    homes = [folder] if len(settings.port) == 1 else homes
    data = {home: project.at(home).find(files.TRAIN_DATA) for home in homes}
    return [x for home, x in data.items() if x.exists() and not (home / files.PERIODS).exists()]

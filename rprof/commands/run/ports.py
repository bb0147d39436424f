"""The first step of `rprof run`: preparing the ports, and finding their folders."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rprof.commands.prepare.extracts import find_extracts
from rprof.commands.prepare.job import prepare_folder, prepare_recipe
from rprof.commands.prepare.settings import EXTRACTS, PrepareSettings
from rprof.commands.run.outcomes import CURRENT, FAILED, LEFT_OUT, Outcome, Step
from rprof.errors import SettingsError
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.project import files
from rprof.project.inputs import input_paths
from rprof.project.records import edited_inputs, read_record
from rprof.settings.checked import several
from rprof.settings.file import read_settings_file


def named_ports(options: Mapping[str, Any]) -> list[str]:
    return [str(port).upper() for port in several(options.get("port") or ())]


def prepare_ports(
    folder: Path, options: Mapping[str, Any], progress: Progress, *, force: bool
) -> Outcome:
    saved = read_settings_file(folder / files.SETTINGS, PrepareSettings)
    sources = find_extracts(folder, saved)
    if obstacle := _lacking(sources, options.get("train") or saved.get("train")):
        return Outcome("", "prepare", LEFT_OUT, obstacle)
    settings = PrepareSettings.of(saved, options, _several_ports(folder, saved, options))
    recipe = partial(prepare_recipe, folder, sources, settings)

    def do(progress: Progress) -> str:
        with Artist("prepare") as artist:
            result = prepare_folder(folder, sources, settings, progress, artist)
        faults = result.reconciliation.loc[result.reconciliation["fault"], "rows"].sum()
        return f"{', '.join(result.channel_summary['port'])}, with {faults:,} faulty rows set aside"

    if not force and (foreign := _made_some_other_way(folder, settings)):
        why = f"{foreign[0]} was made some other way, and would be lost. --force replaces it"
        return Outcome("", "prepare", LEFT_OUT, why)
    if not force and (edited := edited_inputs(folder)):
        if recipe().was_followed(folder):
            return Outcome("", "prepare", CURRENT, f"your edits to {edited[0]} are kept")
        why = f"{edited[0]} was edited, and it would be lost. Move it, or give --force"
        return Outcome("", "prepare", FAILED, why)
    return Step("prepare", recipe, do).attempt(folder, "", progress, force=force)


def port_folders(folder: Path, options: Mapping[str, Any], *, prepared: bool) -> list[Path]:
    """The folder itself, or those within it that each hold a port."""
    homes, named = [x.parent for x in sorted(folder.glob("*/input_data"))], named_ports(options)
    itself = (folder / "input_data").exists() or not homes
    if prepared:
        made = map(Path, (read_record(folder, "prepare") or {}).get("outputs", ()))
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


def _lacking(sources: Mapping[str, list[Path]], window: str | None) -> str | None:
    missing = [name for name in EXTRACTS[:-1] if not sources[name]]
    if len(missing) == len(EXTRACTS[:-1]):
        return f"there are no extracts in {files.RAW}"
    if missing:
        return f"{files.RAW} has no {' or '.join(missing)} file"
    if not window:
        return "no training window is set. Give --train and --port, or put them in rprof.toml"
    return None


def _several_ports(
    folder: Path, saved: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """In a folder of several ports, naming some of them does not change what is prepared."""
    last = (read_record(folder, "prepare") or {}).get("settings", {})
    wanted = set(named_ports(options))
    for choice in (saved, last) if wanted else ():
        if choice.get("all_ports"):
            return {"all_ports": True}
        if len(ports := named_ports(choice)) > 1 and wanted <= set(ports):
            return {"port": choice["port"]}
    return {}


def _made_some_other_way(folder: Path, settings: PrepareSettings) -> list[Path]:
    """Training data that would be replaced, and that has no periods.json beside it."""
    homes = [folder / port.upper() for port in settings.port] or sorted(folder.glob("*/"))
    homes = [folder] if len(settings.port) == 1 else homes
    data = {home: input_paths(home, [files.TRAIN_DATA])[0] for home in homes}
    return [x for home, x in data.items() if x.exists() and not (home / files.PERIODS).exists()]

"""The functions that read or write a port's folder."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rprof.commands.alerts.assessment import Alerts
from rprof.commands.alerts.job import write_alerts
from rprof.commands.audit.groups import Audit
from rprof.commands.audit.job import write_audit
from rprof.commands.compare.comparison import Comparison
from rprof.commands.compare.job import write_comparison
from rprof.commands.cutoff.job import write_load
from rprof.commands.cutoff.load import ScreeningLoad
from rprof.commands.generate.effect_plots import EffectPlots
from rprof.commands.generate.job import generate_recipe, write_outputs
from rprof.commands.generate.run_record import Stopwatch
from rprof.commands.infestation import job as infestation
from rprof.commands.parity.agreement import Agreement
from rprof.commands.parity.job import parity_of_folder
from rprof.commands.parity.profile import Parity
from rprof.commands.report.job import report_folder
from rprof.commands.run.job import Run, run_folder
from rprof.commands.study.job import write_study
from rprof.commands.study.result import Study
from rprof.errors import SettingsError
from rprof.figures.artist import Artist
from rprof.infestation import Estimates, Experiment, Leakage
from rprof.profiling.profile import Profile
from rprof.profiling.result import Generation
from rprof.project.lock import locked
from rprof.project.periods import folder_settings, section_settings
from rprof.project.records import Recipe
from rprof.project.saved_model import has_model, load_model
from rprof.settings.checked import refuse_unknown
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy

Place = str | os.PathLike[str]
WRITERS: dict[type, tuple[str, Callable[[Any, Path, Artist, Recipe], None]]] = {
    ScreeningLoad: ("cutoff", write_load),
    Comparison: ("compare", write_comparison),
    Study: ("study", write_study),
    Audit: ("audit", write_audit),
    Alerts: ("alerts", write_alerts),
    Estimates: ("infestation estimate", infestation.write_estimates),
    Experiment: ("infestation simulate", infestation.write_experiment),
    Leakage: ("infestation sample-size", infestation.write_leakage),
}


def run(folder: Place = ".", *, force: bool = False, **settings: Any) -> Run:
    """`rprof run`. The settings override the folder's rprof.toml. Check the result's `ok`."""
    return run_folder(Path(folder), settings, force=force)


def report(folder: Place = ".", **policy: Any) -> Path:
    """`rprof report`. Returns the path of report.html."""
    with locked(home := Path(folder)):
        refuse_unknown(policy, Policy.names())
        profile = load_model(home, folder_settings(home, {})) if has_model(home) else None
        settings = section_settings(home, CutoffSettings, {})
        return report_folder(home, profile, settings, section_settings(home, Policy, policy))


def save(result: Any, folder: Place) -> None:
    """Write the files that the result's command would.

    R holds a Generation's model, so save it in the Python session that made it.
    """
    home = Path(folder)
    if isinstance(result, Generation):
        with EffectPlots(result.settings) as plots:
            write_outputs(
                result, plots, home, [], Stopwatch(), generate_recipe(home, [], result.settings)
            )
        return
    if type(result) not in WRITERS:
        raise SettingsError(f"save does not take a {type(result).__name__}.")
    command, write = WRITERS[type(result)]
    name = f"{command} {result.experiment}" if isinstance(result, Study) else command
    recipe = Recipe(name, {}, {})
    with Artist(command) as artist:
        write(
            result,
            home,
            artist,
            recipe.applying(result.profile) if isinstance(result, Audit) else recipe,
        )


def load_profile(place: Place = ".", **capacity: Any) -> Profile:
    """The profile in a port's folder, a profile.json or an .Rdata.

    For a model made in R, `screen_rate`, or `pax_per_day` and `years`, sets the threshold.
    """
    return load_model(Path(place), Settings.of(capacity), override=bool(capacity))


def folder_parity(
    folder: Place,
    *,
    columns: Mapping[str, str] | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> list[Parity | Agreement]:
    """`rprof parity`: one comparison for each R script whose outputs are in the folder."""
    return parity_of_folder(Path(folder), settings, columns or {}, tolerance, lambda _: None)

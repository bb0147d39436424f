"""`rprof audit`: hold the folder's profile against its finds and surveys."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rprof.commands.audit.groups import Audit, audit_sources
from rprof.commands.compare.job import INPUTS
from rprof.figures.artist import Artist
from rprof.profiling.algorithm import Progress
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.inputs import input_paths
from rprof.project.periods import last_generated
from rprof.project.records import Recipe
from rprof.project.staging import staged
from rprof.settings.generate import Settings
from rprof.settings.planning import Policy

# Settings of the fit that a profile does not hold itself.
AS_GENERATED = ("found", "other_channel", "port")


def audit_recipe(folder: Path, paths: list[Path], profile: Profile, policy: Policy) -> Recipe:
    return Recipe.of("audit", folder, paths, policy).applying(profile)


def audit_folder(
    folder: Path,
    profile: Profile,
    settings: Settings,
    policy: Policy,
    progress: Progress,
    given: Mapping[Path, Path | None] | None = None,
) -> Audit:
    train, channels, test = paths = input_paths(folder, INPUTS, given)
    tested = test.exists() or (given or {}).get(files.TEST_DATA)
    used = last_generated(folder)
    settings = replace(settings, **{name: used[name] for name in AS_GENERATED if used.get(name)})
    recipe = audit_recipe(folder, paths, profile, policy)
    with Artist("audit") as artist:
        sources = train, channels, test if tested else None
        result = audit_sources(profile, *sources, settings, policy, progress)
        write_audit(result, folder, artist, recipe)
    return result


def write_audit(result: Audit, folder: Path, artist: Artist, recipe: Recipe) -> None:
    drawing = artist.draw(result.groups, result.calibration)
    with staged(folder, recipe) as staging:
        staging.write_tables(
            {
                files.AUDIT_GROUPS: result.groups,
                files.AUDIT_CALIBRATION: result.calibration,
                files.AUDIT_CHARACTERISTICS: result.characteristics,
            }
        )
        staging.write_figures(files.PLOTS, drawing.result())

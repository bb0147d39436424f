"""`rprof rules`: write the static list, and what has changed since an earlier profile."""

from pathlib import Path

from rprof.commands.cutoff.sources import characteristics_of, load_training, load_volumes
from rprof.commands.rules.static_list import RuleChanges, Rules, compare_rules, make_rules
from rprof.errors import InputError
from rprof.io.reading import find_input
from rprof.io.volumes import Arrivals
from rprof.io.writing import write_csv
from rprof.profiling.profile import Profile
from rprof.project import files
from rprof.project.records import Recipe
from rprof.project.staging import staged
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy


def rules_recipe(folder: Path, profile: Profile, policy: Policy) -> Recipe:
    return Recipe.of("rules", folder, [], policy).applying(profile)


def write_rules(
    folder: Path, profile: Profile, old: Profile | None, settings: Settings, policy: Policy
) -> tuple[Rules, RuleChanges | None]:
    rules = make_rules(profile, policy)
    changes = None
    if old:
        changes = compare_rules(old, profile, _arrivals(folder, old, profile, settings), policy)
    with staged(folder, rules_recipe(folder, profile, policy)) as staging:
        write_csv(rules.rules, staging.path(files.RULES))
        write_csv(rules.levels, staging.path(files.RULES.with_name("screening_levels.csv")))
        if changes:
            write_csv(changes.changes, staging.path(files.RULE_CHANGES))
        else:
            staging.remove(files.RULE_CHANGES)
    return rules, changes


def _arrivals(folder: Path, old: Profile, new: Profile, settings: Settings) -> Arrivals:
    """The latest volumes if there are any, and otherwise the training data."""
    characteristics = characteristics_of(old, new)
    if (volumes := find_input(folder / files.VOLUMES)).exists():
        return load_volumes(volumes, characteristics, CutoffSettings(port=settings.port))
    if not (years := new.training.get("years") or settings.years):
        raise InputError(f"The daily load needs {volumes}, or --years for the training data.")
    return load_training(find_input(folder / files.TRAIN_DATA), characteristics, 365 * years)

"""Write the static list, and what has changed since an earlier profile."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from rprof.command import Job
from rprof.commands.cutoff.sources import characteristics_of, load_training, load_volumes
from rprof.commands.rules.static_list import RuleChanges, Rules, compare_rules, make_rules
from rprof.errors import InputError
from rprof.io.volumes import Arrivals
from rprof.profiling.profile import Profile, as_profile
from rprof.project import files
from rprof.project.saved_model import load_model
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.planning import CutoffSettings, Policy
from rprof.settings.reading import takes_reading_settings


class Export(NamedTuple):
    rules: Rules
    changes: RuleChanges | None


def rules(profile: Any, **policy: Any) -> Rules:
    """The static list of who to screen, and the levels that it knows."""
    return make_rules(as_profile(profile), Policy.of(policy))


@takes_reading_settings
def rule_changes(old: Any, new: Any, vol_data: pd.DataFrame, **policy: Any) -> RuleChanges:
    """Who enters and leaves the list, and the daily load of each profile on `vol_data`."""
    old, new = as_profile(old), as_profile(new)
    arrivals = load_volumes(vol_data, characteristics_of(old, new), CutoffSettings())
    return compare_rules(old, new, arrivals, Policy.of(policy))


def compute(job: Job) -> Export:
    new, policy, changes = job.profile, job.settings(Policy), None
    job.progress("Listing the rules")
    if "compare" in job.options:
        old = load_model(job.options["compare"], job.settings(Settings))
        changes = compare_rules(old, new, _arrivals(job, old, new), policy)
    return Export(make_rules(new, policy), changes)


def _arrivals(job: Job, old: Profile, new: Profile) -> Arrivals:
    """The latest volumes if there are any, and otherwise the training data."""
    characteristics, settings = characteristics_of(old, new), job.settings(Settings)
    if (volumes := job.path(files.VOLUMES)).exists():
        return load_volumes(volumes, characteristics, CutoffSettings(port=settings.port))
    if not (years := new.training.get("years") or settings.years):
        raise InputError(f"The daily load needs {volumes}, or --years for the training data.")
    return load_training(job.path(files.TRAIN_DATA), characteristics, 365 * years)


def write(result: Export, out: Staging) -> None:
    levels = files.RULES.with_name("screening_levels.csv")
    out.write_tables({files.RULES: result.rules.rules, levels: result.rules.levels})
    if result.changes:
        out.write_tables({files.RULE_CHANGES: result.changes.changes})
    else:
        out.remove(files.RULE_CHANGES)


def tell(job: Job, result: Export) -> Iterator[str]:
    yield f"The list, of {len(result.rules.rules):,} rows, is in {job.folder / files.RULES}"
    yield "In it, (unseen) stands for any level that screening_levels.csv does not list."
    if result.changes:
        yield f"\n{result.changes.summary()}\nAll of them are in {job.folder / files.RULE_CHANGES}"


def brief(result: Export) -> str:
    return f"{len(result.rules.rules):,} rules"

"""Write the static list, and what has changed since an earlier profile."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rprof.command import Job
from rprof.commands.rules import which_list
from rprof.commands.rules.static_list import RuleChanges, Rules, compare_rules, make_rules
from rprof.errors import InputError, OutputError
from rprof.io.arrivals import load_volumes
from rprof.profiling.profile import Profile, as_profile, characteristics_of
from rprof.project import files
from rprof.project.passengers import latest_passengers
from rprof.project.profiles import elsewhere
from rprof.project.staging import Staging
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.text import wrapped


class Export(NamedTuple):
    rules: Rules
    changes: RuleChanges | None
    which: str

    def place(self, usual: Path) -> Path:
        return usual.with_stem(f"{usual.stem}_{self.which}") if self.which else usual


@takes_pathway
def rules(profile: Any, **settings: Any) -> Rules:
    """The static list of who to screen, and the levels that it knows."""
    return make_rules(as_profile(profile, settings))


@takes_reading_settings
@takes_pathway
def rule_changes(old: Any, new: Any, vol_data: pd.DataFrame, **settings: Any) -> RuleChanges:
    """Who enters and leaves the list, and the daily load of each profile on `vol_data`."""
    old, new = as_profile(old, settings), as_profile(new, settings)
    return compare_rules(old, new, load_volumes(vol_data, characteristics_of(old, new)))


def compute(job: Job) -> Export:
    _require_unedited(job)
    job.progress("Listing the rules")
    changes = _changes(job, job.profile) if "compare" in job.options else None
    return Export(make_rules(job.profile), changes, which_list(job))


def _require_unedited(job: Job) -> None:
    record = job.project.record(job.name)
    for path in job.project.altered(record) if record else ():
        if path.exists() and path.name.startswith(files.RULES.stem):
            raise OutputError(
                f"{path} was edited by hand, so it is left as it is. To keep the edit, put each "
                f"row that you added in {job.folder / files.POLICY} with the action always, and "
                "each that you removed with never. The other columns are the same. Then move or "
                "delete the edited file, and run rprof run."
            )


def _changes(job: Job, new: Profile) -> RuleChanges:
    settings = job.settings(Settings)
    old = elsewhere(job.options["compare"], settings)
    if not old.settings:  # one from R or from release 0.2 holds no treatment of the unseen
        old = old.treating_unseen(asdict(new.unseen))
    if not (arrivals := latest_passengers(job.project, settings, old, new)) or not arrivals.days:
        raise InputError(
            f"The daily load needs {job.folder / files.VOLUMES}, or --years for the training data."
        )
    return compare_rules(old, new, arrivals)


def write(result: Export, out: Staging) -> None:
    tables = {files.RULES: result.rules.rules, files.LEVELS: result.rules.levels}
    if result.changes:
        tables[files.RULE_CHANGES] = result.changes.changes
    else:
        out.remove(result.place(files.RULE_CHANGES))
    out.write_tables({result.place(usual): table for usual, table in tables.items()})


def tell(job: Job, result: Export) -> Iterator[str]:
    listed, changed = (job.folder / result.place(x) for x in (files.RULES, files.RULE_CHANGES))
    yield f"The list, of {len(result.rules.rules):,} rows, is in {listed}"
    levels = result.place(files.LEVELS).name
    yield f"In it, (unseen) stands for any level that {levels} does not list."
    if "weekday" in result.rules.rules:
        yield wrapped(
            "It follows the roster's plan, so each row holds on one weekday, for arrivals that "
            "are scheduled from hour_from to hour_to, to the nearest hour."
        )
    if turning := job.profile.policy.turning_days(job.profile.day)[1:]:
        yield wrapped(f"The policy changes on {turning[0]}. Write the list again on that day.")
    if result.changes:
        yield f"\n{result.changes.summary()}\nAll of them are in {changed}"


def brief(result: Export) -> str:
    return f"{len(result.rules.rules):,} rules"

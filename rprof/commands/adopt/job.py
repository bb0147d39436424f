"""Show what would change, freeze the profile, and export its rules."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from rprof.command import Job
from rprof.commands.adopt.changes import Changes, changes_between
from rprof.errors import InputError, RprofError, SettingsError
from rprof.io.cohorts import check_cohorts, cohort_layout
from rprof.io.reading import load
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.profiling.profile import Profile, characteristics_of
from rprof.profiling.scoring import threshold_log_odds
from rprof.project import files
from rprof.project.history import Adoption, History
from rprof.project.logs import now, one_line
from rprof.project.passengers import latest_passengers
from rprof.project.plans import REMEDY, plan_is_behind
from rprof.project.profiles import as_day, require_allowed, written_policy
from rprof.project.request import Request
from rprof.project.staging import staged
from rprof.registry import job_for
from rprof.settings.generate import Settings
from rprof.text import bullets, wrapped


@dataclass(frozen=True, repr=False)
class Adopted:
    profile: Profile
    replaces: Profile | None
    adoption: Adoption
    changes: Changes
    notes: tuple[str, ...]
    outcome: str
    pathway: Pathway = field(default_factory=pathway)

    @property
    def id(self) -> str:
        return self.profile.id

    def __repr__(self) -> str:
        return f"<Adopted: {self.outcome}>"

    @in_its_own_words
    def summary(self) -> str:
        """What changes, and what was done, as the command prints them."""
        old = f"In force until then: {self.replaces.id}." if self.replaces else ""
        heading = wrapped(f"To adopt from {self.adoption.start}: {self.id}. {old}")
        blocks = [heading, *self.changes.blocks(), *bullets("Notes", self.notes)]
        return "\n\n".join([*blocks, self.outcome])


def adopt(
    folder: str | os.PathLike[str] = ".",
    *,
    by: str | None = None,
    start: date | str | None = None,
    note: str | None = None,
    version: str | None = None,
    dry_run: bool = False,
) -> Adopted:
    """`rprof adopt`. `start` is the command's --from."""
    options = {"by": by, "start": start, "note": note, "version": version, "dry_run": dry_run}
    result: Adopted = job_for("adopt", folder, options).execute()
    return result


def compute(job: Job) -> Adopted:
    history, trying = job.history, job.options["dry_run"]
    by, note = one_line("by", job.options.get("by"), needed=not trying), job.options.get("note")
    start = as_day("from", job.options.get("start", date.today()))
    if (current := history.in_force()) and start < current.start:
        raise SettingsError(
            f"{current.id} has been in force from {current.start}, and the past cannot change. "
            "Give that day or a later one."
        )
    chosen = {"version": job.options["version"]} if "version" in job.options else {"draft": True}
    new = replace(
        Request(job.project, chosen, section="score").profile, as_of=max(start, date.today())
    )
    threshold_log_odds(new)
    if "draft" in chosen and plan_is_behind(new, job.folder):
        raise SettingsError(f"The roster's plan was made for an earlier draft. {REMEDY}")
    require_allowed(new, job.settings(Settings))
    notes = list(_cautions(job, history, new, start, is_draft="draft" in chosen))
    old = _replaced(history, new, start, notes)
    job.progress("Working out what changes")
    with job.reading():
        changes = _changes(job, old, new, notes)
    adoption = Adoption(new.id, start, by, now(), one_line("note", note))
    outcome = "Nothing was adopted: this was a dry run."
    if not trying:
        with staged(job.folder) as out:
            history.add(new, adoption, out)
        outcome = f"{new.id} is in force {adoption}.\n{_export(job, start)}"
    return Adopted(new, old, adoption, changes, tuple(notes), outcome)


def _cautions(
    job: Job, history: History, new: Profile, start: date, *, is_draft: bool
) -> Iterator[str]:
    record = job.project.record("generate")
    if is_draft and record and (why := job.project.why_behind(record)):
        yield f"The draft is out of date: {why}. rprof run makes a new one."
    record = job.project.record("roster")
    if is_draft and new.plan and record and (why := job.project.why_behind(record)):
        yield f"The roster's plan may be out of date: {why}. rprof run plans again."
    if not is_draft:
        try:
            same = written_policy(job.project, new.characteristics) == new.policy.written
        except InputError:
            same = False
        if not same:
            yield "This version keeps the policy that it was frozen with, not today's policy.csv."
    for waiting in history.waiting():
        if waiting.start >= start:
            yield f"This cancels the adoption of {waiting.id} {waiting}."


def _replaced(history: History, new: Profile, start: date, notes: list[str]) -> Profile | None:
    if (adoption := history.in_force(start)) is None:
        return None
    if fault := history.fault_in(adoption.id):  # which must not stop its replacement
        notes.append(f"There is no comparison with {adoption.id}, since {fault}.")
        return None
    if adoption.id == new.id:
        notes.append("This is the profile that is already in force.")
    elif start < date.today():
        notes.append(
            f"From {start} until today, --as-of will now give {new.id}, not {adoption.id}."
        )
    old = history.version(adoption)
    if old.months and new.months and new.months.last < old.months.last:
        notes.append(f"{new.id} was trained on older data than the profile that it replaces.")
    return replace(old, as_of=new.as_of)


def _changes(job: Job, old: Profile | None, new: Profile, notes: list[str]) -> Changes:
    """A rollback may be urgent, so data that cannot be read does not stop it."""
    both, arrivals, test = [old, new] if old else [new], None, None
    try:
        arrivals = latest_passengers(job.project, job.settings(Settings), *both)
        if path := job.optional(files.TEST_DATA):
            needed = characteristics_of(*both)
            test = check_cohorts(load(path, cohort_layout(needed), "test_data"), needed).frame
    except InputError as error:
        notes.append(f"Some figures are missing. {' '.join(str(error).split())}")
    tested = job.project.periods and job.project.periods.test
    if test is None:
        notes.append("There is no test data, so the capture is only what the models expect.")
    elif old:
        notes.append("Finds flatter the profile that was in force, as it chose who was screened.")
    for profile in both if tested and test is not None else ():
        if tested and profile.months and {*profile.months.months} & {*tested.months}:
            notes.append(f"{profile.id} was trained on some of the test months, which flatters it.")
    return changes_between(old, new, arrivals, test)


def _export(job: Job, start: date) -> str:
    """The live list must not lag behind the decision."""
    if start > date.today():
        return f"On {start}, run rprof rules to write its list."
    rules = job.of("rules")
    try:
        if obstacle := rules.command.obstacle(rules):
            return f"No list was written: {obstacle}."
        rules.execute()
    except RprofError as error:
        return wrapped(f"Its list was NOT written. {error}")
    return (
        f"Its list is in {job.folder / files.RULES}. Next, rprof run brings the report up to date."
    )


def tell(job: Job, result: Adopted) -> Iterator[str]:
    yield result.summary()

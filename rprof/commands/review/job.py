"""Review a port's folder, or a folder of ports, and write the tables and the figure."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from typing import Any

import pandas as pd

from rprof.command import Job
from rprof.commands.compare.overlap import require_separate_counts, require_separate_months
from rprof.commands.review import (
    counts_of,
    is_as_prepared,
    is_chosen,
    ports_of,
    summary,
    volumes_of,
)
from rprof.commands.review.period import UNDATED, Period, load_period, load_volumes
from rprof.commands.review.port import basis_of, review_period
from rprof.commands.review.promises import Held, changes_within, holder_for, without_overlap
from rprof.commands.review.result import Review
from rprof.errors import InputError, RprofError, SettingsError, listed
from rprof.figures.artist import arrays_of, draw
from rprof.io.reading import Source
from rprof.profiling.profile import Profile, as_profile, characteristics_of
from rprof.project import files
from rprof.project.staging import Staging
from rprof.registry import job_for
from rprof.settings.generate import Settings
from rprof.settings.pathways import takes_pathway
from rprof.settings.reading import takes_reading_settings
from rprof.settings.unseen import take_unseen

TABLES = {
    files.REVIEW: "table",
    files.REVIEW_MONTHS: "months",
    files.REVIEW_PORTS: "ports",
    files.ADHERENCE: "adherence",
    files.BLIND_SPOTS: "blind_spots",
    files.SURVEY_PLAN: "survey_plan",
    files.CHANNEL_EFFECTIVENESS: "channel_effectiveness",
}


def review(
    profile: Any = ".",
    test_data: pd.DataFrame | None = None,
    channel_volumes: pd.DataFrame | None = None,
    **settings: Any,
) -> Review:
    """Set a profile's promise against a period's counts and its own channel volumes.

    `train_data` lets an overlap be told where the counts have no months, and `test_by_channel`
    adds the comparison of channels. Given a folder in place of a profile, this is `rprof review`.
    """
    tables = {"test_data": test_data, "channel_volumes": channel_volumes}
    given = [name for name, table in tables.items() if table is not None]
    if isinstance(profile, str | os.PathLike) and not given:
        result: Review = job_for("review", profile, settings).execute()
        return result
    if len(given) < len(tables):
        raise SettingsError("Give a folder, or a profile with test_data and channel_volumes.")
    return _review_tables(profile, test_data, channel_volumes, **settings)


@takes_reading_settings
@takes_pathway
def _review_tables(
    profile: Any,
    test_data: Any,
    channel_volumes: Any,
    train_data: pd.DataFrame | None = None,
    test_by_channel: pd.DataFrame | None = None,
    **settings: Any,
) -> Review:
    profile = as_profile(profile, take_unseen(settings))
    period = load_period(test_data, profile.characteristics)
    held, notes = without_overlap(dict.fromkeys(period.months, Held(profile, None)), period.source)
    period = period.within(held)
    if train_data is not None:
        _require_unseen(period, train_data, profile)
    volumes = load_volumes(
        channel_volumes, period, Settings.of(profile.built_with.changed(), settings)
    )
    return review_period(period, volumes, held, basis_of(held), test_by_channel, notes)


def compute(job: Job) -> Review:
    return _review_ports(job, ports) if (ports := ports_of(job)) else _review_port(job)


def _review_port(job: Job) -> Review:
    usual, history, prepared = job.profile, job.history, is_as_prepared(job)
    holder = holder_for(history, usual, chosen=is_chosen(job))
    window = list(job.periods.test.months) if prepared and job.periods and job.periods.test else []
    if not volumes_of(job).exists() and counts_of(job).exists():
        raise InputError(
            f"{volumes_of(job)}: no such file. A review needs the channel volumes of the period "
            "itself. Run rprof prepare with a test window, or give --channel-volumes."
        )
    job.progress("Reading the period")
    period = load_period(counts_of(job), usual.characteristics)
    if period.is_dated:
        period = period.within(window or period.months.tolist())
        held, notes = without_overlap({m: holder(m) for m in period.months}, period.source)
        notes += changes_within(history, list(held)) if not is_chosen(job) else ()
        basis = basis_of(held)
    else:
        held, basis, notes = _held_throughout({m: holder(m) for m in window or [UNDATED]}, period)
    needed = characteristics_of(usual, *(x.profile for x in held.values()))
    if {c.name for c in needed} - period.rows.keys.keys():  # an earlier profile used more
        period = load_period(counts_of(job), needed)
    period = period.within(held)

    undated = not (period.is_dated or window)
    if (undated or not usual.months) and (train := job.optional(files.TRAIN_DATA)):
        _require_unseen(period, train, usual)
    if undated and "channel_volumes" not in job.options:
        raise InputError(
            f"{period.source} has no months, and is not the test data that rprof prepare made, so "
            f"its part of {volumes_of(job).name} is not known. Give --channel-volumes."
        )
    volumes = load_volumes(volumes_of(job), period, _counting(job), window)
    by_channel = job.optional(files.TEST_BY_CHANNEL) if prepared else None
    job.progress("Estimating the leakage")
    return review_period(period, volumes, held, basis, by_channel, notes)


def _held_throughout(
    held: dict[int, Held], period: Period
) -> tuple[dict[int, Held], str, list[str]]:
    """Counts without months meet one profile: the one that was in force for longest."""
    spells = Counter((x.profile.id, x.in_force) for x in held.values())
    longest = max(spells, key=lambda spell: (bool(spell[1]), spells[spell]))
    own = [x for x in held.values() if (x.profile.id, x.in_force) == longest]
    one = own[len(own) // 2]
    if trained := one.profile.months:
        sources = f"The training data of {one.profile.id}", period.source
        require_separate_months(trained.months, held, sources)
    note = f"The counts have no months, and this profile had only {len(own)} of the {len(held)}."
    return {UNDATED: one}, basis_of(dict.fromkeys(held, one)), [note] * (len(spells) > 1)


def _require_unseen(period: Period, train_data: Source, profile: Profile) -> None:
    train = load_period(train_data, profile.characteristics, "train_data")
    names, sources = [term.name for term in profile.terms], (train.source, period.source)
    if train.is_dated:
        require_separate_months(train.months.tolist(), period.months.tolist(), sources)
    require_separate_counts(train.rows.summed(), period.rows.summed(), names, sources)


def _counting(job: Job) -> Settings:
    """How the channels are counted: as `prepare` counted them, or else as the profile did."""
    own = (
        job.settings(Settings)
        if job.periods or not job.profile.settings
        else job.profile.built_with
    )
    return Settings.of({"port": own.port, "other_channel": own.other_channel})


def _review_ports(job: Job, ports: Sequence[Job]) -> Review:
    """The ports' surveys are independent, so their variances add."""
    if "channel_volumes" in job.options or "version" in job.options:
        raise SettingsError("--channel-volumes and --version are for one port. Name it with -C.")
    reviews, notes = {}, []
    for port in ports:
        try:
            if obstacle := port.command.obstacle(port):
                raise InputError(f"{obstacle}.")
            with port.reading():
                reviews[port.folder.name] = _review_port(port)
        except RprofError as error:
            notes.append(f"{port.folder.name} is left out: {' '.join(str(error).split())}")
    if not reviews:
        raise InputError("\n".join([f"No port in {job.folder.resolve()} can be reviewed.", *notes]))
    known = {name: x for name, x in reviews.items() if pd.notna(x.account.leakage.value)} or reviews
    if rest := [name for name in reviews if name not in known]:
        notes.append(f"Not in the total, for too few surveys in a channel: {listed(rest)}.")
    for note in dict.fromkeys(note for x in reviews.values() for note in x.notes):
        notes.append(f"{listed(name for name, x in reviews.items() if note in x.notes)}: {note}")
    tables = [x.table.assign(port=name)[["port", *x.table]] for name, x in reviews.items()]
    return Review(
        reduce(add, (x.account for x in known.values())),
        f"The total is for {listed(known, len(known))}.",
        tuple(profile for x in known.values() for profile in x.profiles),
        all(x.in_force for x in known.values()),
        tuple(notes),
        ports=pd.concat(tables, ignore_index=True),
        findings=[f"{name}: {x.basis} {x.findings[0]}" for name, x in reviews.items()],
    )


def write(result: Review, out: Staging) -> None:
    tables = {place: getattr(result, name) for place, name in TABLES.items()}
    along = {files.REVIEW_MONTHS: "month", files.REVIEW_PORTS: "port", files.REVIEW: "profile"}
    drawn = next(place for place in along if tables[place] is not None)
    drawing = draw("review.figures.draw_review", arrays_of(tables[drawn]), along[drawn], drawn.name)
    out.write_tables({place: table for place, table in tables.items() if table is not None})
    for place in (place for place, table in tables.items() if table is None):
        out.remove(place)
    out.write_figures(drawing.result())
    out.remarks |= {"basis": result.basis, "findings": result.findings, "notes": result.notes}


def tell(job: Job, result: Review) -> Iterator[str]:
    yield f"\n{result.summary()}\n"
    yield f"The table is {job.folder / files.REVIEW}"
    yield f"The figure is {job.folder / files.PLOTS / 'review.pdf'}"


def brief(result: Review) -> str:
    answer = summary.leakage(result.table)[0]
    return answer[0].lower() + answer[1:]

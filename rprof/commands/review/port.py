"""One port's review, from its tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rprof.arrays import Floats, quotient
from rprof.commands.review import summary
from rprof.commands.review.adherence import adherence
from rprof.commands.review.channels import compare_channels
from rprof.commands.review.estimate import Estimate
from rprof.commands.review.groups import blind_spots, group_table, survey_plan
from rprof.commands.review.period import Period, Volumes
from rprof.commands.review.promises import Held, Promise, promise_for
from rprof.commands.review.result import Account, Review
from rprof.commands.review.survey import Survey
from rprof.errors import InputError, listed
from rprof.io.reading import Source
from rprof.months import month_name, month_runs
from rprof.names import label
from rprof.pathway import pathway
from rprof.privacy import SMALLEST_GROUP, withheld
from rprof.profiling.profile import Profile, characteristics_of

NO_CHANNELS = (
    "The channels are not compared. That needs test_by_channel.csv, which rprof prepare writes "
    "for its test window when the interceptions have a Channel column."
)
UNSEEN_SHARE = 0.02  # of passengers, past which unsurveyed flights are worth a note


def review_period(
    period: Period,
    volumes: Volumes,
    held: Mapping[int, Held],
    basis: str,
    by_channel: Source | None = None,
    earlier_notes: Sequence[str] = (),
) -> Review:
    """`held` has each of the period's months."""
    if period.total.sum() < SMALLEST_GROUP:
        raise InputError(f"{period.source} has under {SMALLEST_GROUP} {pathway().units} to review.")
    survey, finds = Survey.of(period, volumes.whole), period.rows.counts["szrscrn"]
    if finds.sum() > volumes.whole[0] * (1 + 1e-9):
        raise InputError(
            f"{period.source} has more finds than the channel volumes put through screening. "
            "Check that both cover the same port and period."
        )
    missed = survey.leakage(volumes.whole * [1, 0]).value
    found_share = float(quotient(finds.sum(), finds.sum() + missed, np.nan))
    promise = promise_for(period.rows.keys, period.rows.cohort, period.month, held, found_share)
    sums = _sums_by_month(period, promise)
    account = Account(
        volumes.whole[0], finds.sum(), survey.leakage(volumes.whole), *sums.sum(axis=0)
    )

    # Officers could follow only what was in force, so other months count only if none was.
    in_force = np.array([bool(held[month].in_force) for month in period.months])
    counted = in_force | ~in_force.any()
    sides = volumes.whole if counted.all() else volumes.by_month[counted].sum(axis=0)
    followed = adherence(survey, sides, promise.screened[survey.rows], counted[survey.place])
    screened_if = followed["screened_share"].fillna(volumes.whole[0] / account.passengers)
    groups = group_table(period, promise, survey, volumes.whole, screened_if.to_numpy())
    blind, plan = blind_spots(groups), None
    findings = [summary.adherence(followed, in_force=bool(in_force.any()))]
    if period.groups and not np.isnan(account.promised_finds):
        plan, narrowing = survey_plan(groups, period.groups[0], survey, volumes.whole)
        findings += [summary.blind_spots(blind), summary.plan(plan, narrowing)]

    profiles = tuple({x.profile.id: x.profile for x in held.values()}.values())
    notes, channels = [*earlier_notes, *volumes.notes, *_notes(survey, profiles, period)], None
    try:
        if by_channel is None:
            notes.append(NO_CHANNELS)
        else:
            needed = characteristics_of(*profiles)
            channels = compare_channels(by_channel, needed, period, held, survey, volumes.screening)
            findings.append(summary.channels(channels))
    except InputError as error:  # which need not cost the rest of the review
        notes.append(f"The channels are not compared. {' '.join(str(error).split())}")
    months = _by_month(period, volumes, held, survey, sums) if period.is_dated else None
    tables = months, None, followed, blind, plan, channels
    return Review(
        account,
        basis,
        profiles,
        bool(in_force.all()),
        tuple(notes),
        *tables,
        list(filter(None, findings)),
    )


def basis_of(held: Mapping[int, Held]) -> str:
    """Which profile made the promise, and whether officers were ever given it."""
    spells: dict[tuple[str, bool | None], list[int]] = {}
    for month, (profile, in_force) in held.items():
        spells.setdefault((profile.id, in_force), []).append(month)
    standings = {
        True: "which was then in force.",
        False: "which was not then in force. So this is what it would have promised, and not "
        "what officers were told.",
        None: "though nothing shows that it was in force then. If it was not, this is what it "
        "would have promised, and not what officers were told.",
    }
    return " ".join(
        f"{month_runs(months) if any(months) else 'The period'} is held against {id}, "
        f"{standings[in_force]}"
        for (id, in_force), months in spells.items()
    )


def _sums_by_month(period: Period, promise: Promise) -> Floats:
    """The last four fields of an Account."""
    shares = 1, promise.screened, promise.finds, promise.risk
    return np.column_stack([period.by_month(period.total * share) for share in shares])


def _by_month(
    period: Period, volumes: Volumes, held: Mapping[int, Held], survey: Survey, sums: Floats
) -> pd.DataFrame:
    finds = period.by_month(period.rows.counts["szrscrn"])
    few = withheld(np.maximum(sums[:, 0], finds > 0))
    surveys = np.array([np.bincount(survey.place, x, len(finds)) for x in survey.surveys.T])
    few_surveyed = withheld(surveys, few).any(axis=0)
    tables = []
    for place, month in enumerate(period.months):
        sides = volumes.by_month[place]
        leakage = survey.leakage(sides, survey.place == place)
        account = Account(sides[0], finds[place], leakage, *sums[place])
        if few_surveyed[place]:
            account = replace(account, leakage=Estimate())
        if few[place]:
            account = replace(account, finds=np.nan)
        profile, in_force = held[month]
        table = account.table(profile=profile.id, in_force=int(bool(in_force)))
        tables.append(table.assign(month=month_name(month))[["month", *table]])
    return pd.concat(tables, ignore_index=True)


def _notes(survey: Survey, profiles: Sequence[Profile], period: Period) -> Iterator[str]:
    if survey.unequal:
        yield (
            f"The survey was unequal by {listed(map(label, survey.unequal))}, so it is weighted "
            f"to the {pathway().units}."
        )
    if period.groups and survey.surveys.any() and survey.unseen_share > UNSEEN_SHARE:
        yield (
            f"{survey.unseen_share:.0%} of {pathway().units} had a {label(period.groups[0])} "
            "that was never surveyed. The estimate takes them to be like the rest."
        )
    if survey.of_finds.factor >= 1.5:
        yield (
            f"The survey's finds come in clusters, with {survey.of_finds.factor:.1f} times the "
            "variance of independent ones. The intervals allow for that."
        )
    if any(profile.plan for profile in profiles):
        yield (
            "A roster lists a cohort on some days and not on others, and the survey has no days. "
            "So officers may have followed the list more closely than these shares show."
        )
    if older := [x.id for x in profiles if "effectiveness" not in x.training]:
        yield (
            f"{listed(older)} does not record how much of what is screened it expected to be "
            "found. Its promised finds and leakage use this period's share."
        )

"""`rprof audit`: does the evidence support screening each group as much as the profile does?"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.audit.evidence import (
    OVER,
    SUPPORTED,
    UNPROVEN,
    UNTARGETED,
    Evidence,
    evidence_rows,
    with_interval,
)
from rprof.commands.audit.summary import summarise
from rprof.commands.compare.candidates import Port
from rprof.commands.compare.clustering import measure_clustering
from rprof.commands.compare.comparison import make_plan, run_plan
from rprof.commands.compare.gain import Gain, Ranks
from rprof.commands.compare.settings import BASELINE, CompareSettings
from rprof.commands.compare.split import Split, load_split
from rprof.errors import InputError
from rprof.io.cohorts import columns_of
from rprof.io.grouping import stacked
from rprof.io.reading import Source
from rprof.io.training import load_channel_volumes, load_period
from rprof.models.rate_model import RateModel
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.privacy import SMALLEST_GROUP, too_small
from rprof.profiling.algorithm import Progress
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import score_columns
from rprof.profiling.shares import screened_share, threshold_met
from rprof.settings.generate import Settings

FALSE_MARKS = 0.05  # the chance that any group is marked as over-screened by mistake
AGE_BAND, OLDEST_BAND = 10, 80
RISK_BANDS = (0, 0.05, 0.1, 0.2, 0.4, 0.7, 1)  # shares of passengers, from the highest risk down


@dataclass(frozen=True, repr=False)
class Audit:
    groups: pd.DataFrame  # the first row is the whole port
    calibration: pd.DataFrame
    characteristics: pd.DataFrame  # the capture lost without each
    bar: float  # the rate on arrival that the threshold stands for: under a plan, the mean one
    notes: tuple[str, ...]
    profile: Profile
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<Audit: {(self.groups['mark'] == OVER).sum()} groups over-screened>"

    @in_its_own_words
    def summary(self) -> str:
        """The findings, as the command prints them."""
        return summarise(self.groups, self.calibration, self.characteristics, self.bar, self.notes)


def audit_sources(
    profile: Profile,
    train_data: Source,
    channel_volumes: Source,
    test_data: Source | None,
    settings: Settings,
    progress: Progress = lambda _: None,
) -> Audit:
    """`settings` are those that the profile was built with."""
    progress("Reading the data")
    if test_data is None:
        train = load_period(train_data, settings.characteristics, "train_data")
        port = Port(train.cohorts, load_channel_volumes(channel_volumes, settings))
        clustering = measure_clustering(train.cohorts, train.cohorts, settings.characteristics)
        split = Split(port, train.cohorts, train.source, clustering)
        periods = {"train": train.cohorts}
    else:
        split = load_split(train_data, channel_volumes, test_data, settings)
        periods = {"train": split.port.cohorts, "test": split.test}

    groups, calibration, bar = _against_evidence(profile, periods, split, settings)

    notes = []
    if profile.plan:
        notes.append(
            "Under the roster's plan, each group is held to the mean of the thresholds that its "
            "screened passengers met."
        )
    if settings.metric != "approach_rate":
        notes.append(f"The profile ranks by {settings.metric}, which predicts no surveyed rate.")
        groups["predicted_survey_rate"] = calibration["predicted_survey_rate"] = np.nan
    if test_data is None:
        notes.append(
            "There is no test data, so all of this is on the data that the profile was fitted "
            "to, which flatters it."
        )
    rate = float(groups["screened_share"].iloc[0])
    losses = _losses(split, settings, rate, progress, tested=test_data is not None)
    return Audit(groups, calibration, losses, bar, tuple(notes), profile)


def _against_evidence(
    profile: Profile, periods: dict[str, pd.DataFrame], split: Split, settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """The groups, the calibration, and the rate on arrival that the threshold stands for."""
    share = split.port.volumes.screened_share
    rows = {name: _scored(profile, cohorts, share) for name, cohorts in periods.items()}
    every = pd.concat(rows.values(), ignore_index=True)
    if (surveys := every["svy"].sum()) < SMALLEST_GROUP:
        few = f"fewer than {SMALLEST_GROUP}" if surveys else "no"
        raise InputError(f"{split.test_source} has {few} surveys, and an audit rests on them.")
    whole = Evidence.by(every, np.zeros(len(every), np.intp), 1)
    # Scaling by the port's own rate makes the bar hold for any metric, and after a general shift.
    scale = whole.on_arrival()[0][0] / whole.share("expected", "total")[0]
    bar = float(
        scale * np.nan_to_num(whole.share("thresholds", "screened")[0], nan=profile.threshold or 0)
    )
    names = [c.name for c in settings.characteristics]
    groups = _group_table(stacked([cohorts[names] for cohorts in periods.values()]), every, scale)
    calibration = pd.concat(
        [_calibration(x, table) for x, table in rows.items()], ignore_index=True
    )
    return groups, calibration, bar


def _scored(profile: Profile, cohorts: pd.DataFrame, share: float) -> pd.DataFrame:
    columns = columns_of(cohorts, (term.name for term in profile.terms))
    scores, rows = (
        score_columns(profile, columns, len(cohorts)),
        evidence_rows(cohorts, share),
    )
    screen, risk = screened_share(scores), scores.risk
    return rows.assign(
        risk=risk,
        screen=screen,
        screened=screen * rows["total"],
        thresholds=screen * rows["total"] * threshold_met(scores),
        expected=risk * rows["total"],
        expected_in_survey=risk * rows["surveyed"],
    )


def _rates(evidence: Evidence) -> dict[str, Any]:
    """For groups that make up a whole. A count is shown only where it is the group's own."""
    shown, counts = evidence.discreet(), {}
    for names in (
        ("passengers", "total", "finds", "szrscrn"),
        ("surveys", "svy", "survey_finds", "svylkg"),
    ):
        size, among, found, finds = names
        counts[size] = evidence.sums[among].astype(np.intp)
        own = shown.sums[among] == evidence.sums[among]
        counts[found] = shown.sums[finds].where(own).astype("Int64")
    arriving = evidence.share("expected_in_survey", "surveyed")
    return {
        **counts,
        "screened_share": evidence.share("screened", "total"),
        **with_interval("survey_rate", shown.surveyed()),
        "found_rate": shown.found_rate,
        **with_interval("arrival_rate", shown.on_arrival()),
        "mean_risk": evidence.share("expected", "total"),
        "predicted_survey_rate": np.maximum(arriving - shown.found_rate, 0),
    }


def _groupings(keys: pd.DataFrame) -> Iterator[tuple[str, pd.Categorical]]:
    yield "port", pd.Categorical(["all"]).repeat(len(keys))
    for name, column in keys.items():
        if column.dtype == "category":
            yield str(name), pd.Categorical(column)
        elif name == "age":
            bands = [f"{x} to {x + AGE_BAND - 1}" for x in range(0, OLDEST_BAND, AGE_BAND)]
            codes = (column.clip(upper=OLDEST_BAND) // AGE_BAND).astype(int)
            yield (
                "age",
                pd.Categorical.from_codes(codes, pd.Index([*bands, f"{OLDEST_BAND} and over"])),
            )
        else:
            tops = np.unique(np.quantile(column, np.arange(1, 6) / 5, method="lower"))
            labels = pd.Index([f"up to {top:.15g}" for top in tops])
            yield str(name), pd.Categorical.from_codes(np.searchsorted(tops, column), labels)


def _group_table(keys: pd.DataFrame, rows: pd.DataFrame, scale: float) -> pd.DataFrame:
    some = np.flatnonzero(rows["screen"])
    held, screen = rows.take(some), rows["screen"].to_numpy()[some]
    # Under a roster's plan only a share of a cohort is screened, and its evidence counts as much.
    picked = held.mul(screen, axis=0).assign(
        squares=held["squares"] * screen**2,
        screened=held["screened"],
        thresholds=held["thresholds"],
    )
    tables, chosen, floors, exposed = [], [], [], []
    for name, levels in _groupings(keys):
        codes, size = levels.codes.astype(np.intp), len(levels.categories)
        evidence = Evidence.by(rows, codes, size)
        past = with_interval("past_screened_share", evidence.surveyed("surveyed_after_screening"))
        labels = {"characteristic": name, "level": levels.categories}
        tables.append(pd.DataFrame(labels | _rates(evidence) | past))
        floors.append(evidence.discreet().on_arrival()[1])
        sent = Evidence.by(picked, codes[some], size)
        chosen.append(sent.discreet().sums)
        # The group's rate and that of its screened passengers would give the rate of the rest.
        exposed.append(
            too_small((evidence.sums - sent.sums)[["total", "svy"]].to_numpy()).any(axis=1)
        )
    table = pd.concat(tables, ignore_index=True)
    screened = Evidence(pd.concat(chosen, ignore_index=True))
    rates = [np.where(np.concatenate(exposed), np.nan, x) for x in screened.on_arrival()]
    table = table.assign(**with_interval("screened_arrival_rate", rates))

    port = table.iloc[0]
    tests = max(int((screened.sums["svy"] > 0).sum()), 1)
    bar = scale * screened.share("thresholds", "screened")
    contradicted = screened.on_arrival(tail=FALSE_MARKS / tests)[2] < bar
    targeted = table["screened_share"] > port["screened_share"] * (1 + 1e-12)
    riskier = np.concatenate(floors) > port["arrival_rate"]
    table["mark"] = np.select(
        [contradicted, ~targeted, riskier], [OVER, UNTARGETED, SUPPORTED], UNPROVEN
    )
    table.loc[0, "mark"] = OVER if contradicted[0] else ""
    return table[table["passengers"] + table["surveys"] > 0].reset_index(drop=True)


def _calibration(period: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Predicted against surveyed rates, in bands of the ranking."""
    passengers = rows["total"].to_numpy(float)
    place = Gain.of(Ranks(rows["risk"].to_numpy()), np.ones(len(rows)), passengers)
    band = np.searchsorted(RISK_BANDS[1:-1], (place.start + place.end) / 2)
    evidence = Evidence.by(rows, band, len(RISK_BANDS) - 1)
    labels = {"period": period, "rank_from": RISK_BANDS[:-1], "rank_to": RISK_BANDS[1:]}
    table = pd.DataFrame(labels | _rates(evidence))
    return table[table["passengers"] > 0]


def _losses(
    split: Split, settings: Settings, rate: float, progress: Progress, *, tested: bool
) -> pd.DataFrame:
    """Refit without each characteristic, and screen the same share of passengers.

    Like a study's replicates, these fits only rank, so they need no model in R.
    """
    names = [c.name for c in settings.characteristics]
    chosen = CompareSettings(without=names if len(names) > 1 else (), models=[BASELINE])
    plan = make_plan(settings, chosen, False, {})
    plan[BASELINE] = "The profile", lambda trainer: trainer.algorithm(settings)
    result = run_plan(plan, split, settings, chosen, progress, (), [rate], RateModel.for_replicates)
    passengers = split.test["total"].to_numpy(float)
    expected = passengers / (1 + np.exp(-result.ranks[BASELINE].score))
    caught = {
        x: Gain.of(r, expected, passengers).captured([rate])[0] for x, r in result.ranks.items()
    }
    estimates = pd.DataFrame(
        {"model": list(caught), "proxy": "model", "captured": list(caught.values())}
    )
    estimates["difference"] = estimates["captured"] - caught[BASELINE]
    table = pd.concat([estimates, result.table if tested else result.table[:0]])
    table = table[table["model"] != BASELINE]
    return pd.DataFrame(
        {
            "characteristic": table["model"].str.removeprefix("without "),
            "basis": table["proxy"],
            "screen_rate": rate,
            "captured_without": table["captured"],
            "lost": -table["difference"],
            "lost_lower": -table["difference_upper"],
            "lost_upper": -table["difference_lower"],
        }
    ).reset_index(drop=True)

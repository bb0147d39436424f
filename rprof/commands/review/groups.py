"""Where the evidence is thin, and where next year's survey should go."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from rprof.arrays import Floats, Ints, quotient
from rprof.commands.review.period import Period
from rprof.commands.review.promises import Promise
from rprof.commands.review.survey import Survey
from rprof.privacy import SMALLEST_GROUP

MUCH_LEAKAGE, LITTLE_EVIDENCE = 10, 5  # in passengers, and in the finds to be expected
PRIOR_SURVEYS = 2  # how far a group's screened share is drawn toward what its listing suggests
FLOOR_SHARE, FLOOR_SURVEYS = 0.5, 10
GROUP_COLUMNS = ["passengers", "screened", "surveys", "expected_leakage", "expected_evidence"]


def group_table(
    period: Period, promise: Promise, survey: Survey, volumes: Floats, screened_if: Floats
) -> pd.DataFrame:
    """Each flight and citizenship, under the screening that it really had.

    `screened_if` is the port's share screened among those on the list, and among the rest.
    No column is made from a group's finds.
    """
    total, carrying = period.total, period.total * promise.risk
    usual = total * (screened_if[1] + promise.screened * (screened_if[0] - screened_if[1]))
    implied = survey.expansion(volumes) * survey.surveys
    tables = [pd.DataFrame(columns=["characteristic", "level", *GROUP_COLUMNS])]
    for name in period.groups:
        column = period.column(name)
        codes, size = column.codes.astype(np.intp), len(column.categories)
        passengers, prior, expected, findable = (
            np.bincount(codes, x, size)
            for x in (total, usual, carrying, carrying * promise.effectiveness)
        )
        surveys, screened, everyone = (
            np.bincount(codes[survey.rows], x, size)
            for x in (survey.surveys.sum(axis=1), implied[:, 0], implied.sum(axis=1))
        )
        seen = surveys * quotient(screened, everyone) + PRIOR_SURVEYS * quotient(prior, passengers)
        share = seen / (surveys + PRIOR_SURVEYS)
        leakage = expected - share * findable
        evidence = share * findable + surveys * quotient(leakage, passengers)
        figures = passengers.astype(int), share * passengers, surveys.astype(int), leakage, evidence
        table = pd.DataFrame(
            {"characteristic": name, "level": column.categories}
            | dict(zip(GROUP_COLUMNS, figures, strict=True))
        )
        tables.append(table[passengers > 0])
    return pd.concat(tables[1:] or tables, ignore_index=True)


def blind_spots(groups: pd.DataFrame) -> pd.DataFrame:
    """Much is expected to get through, and so few finds that even a doubling would not show."""
    blind = groups[
        (groups["expected_leakage"] >= MUCH_LEAKAGE)
        & (groups["expected_evidence"] < LITTLE_EVIDENCE)
        & (groups["passengers"] >= SMALLEST_GROUP)
    ]
    return blind.sort_values("expected_leakage", ascending=False, ignore_index=True)


def neyman(passengers: Floats, rate: Floats, surveys: int) -> Ints:
    """Whole surveys, in proportion to passengers × √(rate × (1 − rate)), above a floor."""
    surveys = min(surveys, int(passengers.sum()))
    least = min(FLOOR_SURVEYS, FLOOR_SHARE * surveys / len(passengers))
    floor = np.maximum(FLOOR_SHARE * surveys * passengers / passengers.sum(), least)
    floor = np.minimum(np.floor(floor), passengers)
    spread = np.sqrt(np.clip(rate * (1 - rate), 1e-12, None))

    def shared(scale: float) -> Floats:
        return np.asarray(np.clip(scale * passengers * spread, floor, passengers))

    exact = shared(brentq(lambda scale: shared(scale).sum() - surveys, 0, 2 / spread.min()))
    whole = np.floor(exact).astype(np.intp)
    whole[np.argsort(whole - exact, kind="stable")[: surveys - whole.sum()]] += 1
    return whole


def survey_plan(
    groups: pd.DataFrame, name: str, survey: Survey, volumes: Floats
) -> tuple[pd.DataFrame, float]:
    """The plan for each level of `name`, and the share by which it would narrow the interval."""
    flights = groups[groups["characteristic"] == name]
    passengers, screened, now, leakage = (flights[x].to_numpy(float) for x in GROUP_COLUMNS[:4])
    surveys, rate = int(survey.surveys.sum()), np.nan_to_num(leakage / passengers)
    planned = neyman(passengers, rate, surveys) if len(flights) else np.zeros(0, np.intp)
    # Step 3 reads a flight's screened share from the survey, so the port keeps one ratio.
    sampling = quotient(survey.surveys.sum(axis=0), volumes)
    sampling = sampling if sampling.all() else np.ones(2)
    scale = planned / (sampling[0] * screened + sampling[1] * (passengers - screened))
    plan = pd.DataFrame(
        {
            name: flights["level"].to_numpy(),
            "passengers": passengers.astype(int),
            "expected_leakage": leakage,
            "surveys": now.astype(int),
            "planned_surveys": planned,
            "screened_sampling_rate": np.minimum(scale * sampling[0], 1),
            "exit_sampling_rate": np.minimum(scale * sampling[1], 1),
        }
    )

    def variance(sizes: Floats | Ints) -> float:
        return float((passengers / np.maximum(sizes, 1) - 1) @ (passengers * rate * (1 - rate)))

    before = now if name in survey.unequal else surveys * passengers / max(passengers.sum(), 1)
    narrowing = 1 - np.sqrt(quotient(variance(planned), variance(before), np.nan))
    plan = plan.sort_values("planned_surveys", ascending=False, kind="stable", ignore_index=True)
    return plan, float(narrowing) if surveys else np.nan

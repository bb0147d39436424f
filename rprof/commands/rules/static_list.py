"""A profile as the static list that an alert system loads, and the change between two lists."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rprof.arrays import Floats, Ints, Mask
from rprof.errors import SettingsError, listed
from rprof.io.cohorts import OLDEST
from rprof.io.times import WEEKDAYS
from rprof.io.volumes import Arrivals
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.profiling.matching import When, locate
from rprof.profiling.plan import HOURS, Plan
from rprof.profiling.profile import Profile
from rprof.profiling.scoring import Scores, id_column, score_columns
from rprof.profiling.shares import NO_CHANGE, screened_share
from rprof.text import table_lines

ANY_OTHER = "(unseen)"  # lower case, so no code can be mistaken for it
AGES = np.arange(OLDEST + 1.0)
MAX_COMBINATIONS = 20_000_000
ROWS_SHOWN = 8
BLOCK = 20_000


@dataclass(frozen=True, repr=False)
class Rules:
    rules: pd.DataFrame  # screening_rules.csv
    levels: pd.DataFrame  # screening_levels.csv

    def __repr__(self) -> str:
        return f"<Rules: {len(self.rules):,} rows>"


@dataclass(frozen=True, repr=False)
class RuleChanges:
    changes: pd.DataFrame  # rule_changes.csv, busiest first
    old_per_day: float
    new_per_day: float
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<RuleChanges: {self.old_per_day:,.1f} a day to {self.new_per_day:,.1f}>"

    @in_its_own_words
    def summary(self) -> str:
        changes, difference = self.changes, self.new_per_day - self.old_per_day
        lines = [
            f"The daily load goes from {self.old_per_day:,.1f} to {self.new_per_day:,.1f} "
            f"{pathway().units} ({difference:+,.1f})."
        ]
        for change, verb in (("enters", "enter"), ("leaves", "leave")):
            rows = changes[changes["change"] == change]
            load = rows["passengers_per_day"].sum()
            lines.append(
                f"  {len(rows):,} age ranges {verb} the list, with {load:,.1f} {pathway().units} a "
                "day."
            )
        if len(changes):
            lines += ["The largest changes", *table_lines(changes.iloc[:ROWS_SHOWN, :-2])]
        return "\n".join(lines)


class Grid:
    """Every combination of the profiles' levels, each characteristic with ANY_OTHER last."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        if numbers := {s.name for p in profiles for s in p.slopes} - {"age"}:
            raise SettingsError(
                f"A static list has ranges only for age, and this profile also has a slope for "
                f"{listed(numbers)}. Use rprof score, or band it and use --add-fixed."
            )
        seen: dict[str, set[str]] = {}
        for term in (term for profile in profiles for term in profile.categories):
            seen.setdefault(term.name, set()).update(term.levels)
        for plan in (profile.plan for profile in profiles if profile.plan):
            seen.setdefault("flt", set()).update(plan.flights)
        # A level that only the policy names needs rows of its own too.
        for row in (row for profile in profiles for row in profile.policy.rows):
            for name, code in row.codes.items():
                seen[name].add(code)
        self.levels = {name: pd.Index([*sorted(codes), ANY_OTHER]) for name, codes in seen.items()}
        self.shape = [len(levels) for levels in self.levels.values()]
        self.size = math.prod(self.shape)
        if self.size > MAX_COMBINATIONS:
            raise SettingsError(
                f"{self.size:,} combinations is past the limit of {MAX_COMBINATIONS:,} for a "
                "static list. Use rprof score."
            )

    def columns(self, combinations: Ints) -> dict[str, pd.Categorical]:
        codes = np.unravel_index(combinations, self.shape) if self.shape else ()
        return {
            name: pd.Categorical.from_codes(numbers, levels)
            for (name, levels), numbers in zip(self.levels.items(), codes, strict=True)
        }

    def scores(self, profile: Profile, combinations: Ints) -> Scores:
        """With a row for each age, and a column for each combination."""
        columns = {"age": AGES[:, np.newaxis], **self.columns(combinations)}
        return score_columns(profile, columns, len(combinations))

    def of_flights(self, flights: list[str]) -> Ints:
        return np.flatnonzero(self.columns(np.arange(self.size))["flt"].isin(flights))

    def ranges(
        self, chosen: Callable[[Ints], Mask], among: Ints | None = None
    ) -> tuple[pd.DataFrame, Ints]:
        """The runs of ages for which `chosen` holds, and the combination that each belongs to."""
        among, found = np.arange(self.size) if among is None else among, []
        for start in range(0, len(among), BLOCK):
            block = among[start : start + BLOCK]
            mask = np.broadcast_to(chosen(block), (len(AGES), len(block))).T
            rows, ages = np.nonzero(np.diff(mask, prepend=False, append=False))
            found.append(np.column_stack([block[rows[::2]], ages[::2], ages[1::2] - 1]))
        combinations, first, last = np.concatenate(found).T
        table = {**self.columns(combinations), "age_from": first, "age_to": last}
        return pd.DataFrame(table), combinations

    def locate(self, arrivals: Arrivals) -> Ints:
        """Each row's combination."""
        number = np.zeros(len(arrivals.total), dtype=np.intp)
        for name, levels in self.levels.items():
            column = arrivals.columns[name]
            position = levels.get_indexer(column.categories) % len(levels)  # -1 is ANY_OTHER
            number = number * len(levels) + position[column.codes]
        return number


def make_rules(profile: Profile) -> Rules:
    grid = Grid([profile])
    if profile.plan and not profile.plan.per_flight:
        rules = pd.concat(_by_arrival(grid, profile, profile.plan), ignore_index=True)
    else:
        rules, _ = grid.ranges(lambda rows: grid.scores(profile, rows).screen)
    levels = [(name, level) for name, levels in grid.levels.items() for level in levels[:-1]]
    tables = rules, pd.DataFrame(levels, columns=["characteristic", "level"])
    return Rules(*(table.assign(profile=id_column(profile, len(table))) for table in tables))


def _by_arrival(grid: Grid, profile: Profile, plan: Plan) -> Iterator[pd.DataFrame]:
    """Each weekday's rules for any hour, and then those that hold only for some of its hours."""

    def rules(weekday: int, hours: Sequence[int], among: Ints | None = None) -> pd.DataFrame:
        def chosen(rows: Ints) -> Mask:
            scores = grid.scores(profile, rows)
            all_day = replace(scores, when=When(weekday)).screen
            if among is None:
                return all_day
            return replace(scores, when=When(weekday, hours[0])).screen & ~all_day

        table, _ = grid.ranges(chosen, among)
        day = pd.Categorical.from_codes(np.full(len(table), weekday), pd.Index(WEEKDAYS))
        return table.assign(weekday=day, hour_from=hours[0], hour_to=hours[-1])

    flights, clock = pd.Categorical(list(plan.flights)), np.arange(HOURS)
    for weekday in range(7):
        yield rules(weekday, range(HOURS))
        found = locate(plan, flights, When(weekday, clock[:, np.newaxis]))[0]
        spans = defaultdict(list)
        for flight, landings in zip(flights, found.T, strict=True):
            thresholds = np.take(plan.thresholds, landings)
            for number in np.unique(landings[thresholds < thresholds.max()]):
                spans[tuple(clock[landings == number])].append(flight)
        for hours, codes in sorted(spans.items()):
            yield rules(weekday, hours, grid.of_flights(codes))


def compare_rules(old: Profile, new: Profile, arrivals: Arrivals) -> RuleChanges:
    """Under a plan, a cohort enters the list when a greater share of it is screened."""
    grid, rows = Grid([old, new]), len(arrivals.total)
    scores = [score_columns(profile, arrivals.columns, rows) for profile in (old, new)]
    before, after = map(screened_share, scores)
    ages = arrivals.columns["age"].astype(int) if old.slopes or new.slopes else 0
    places = grid.locate(arrivals) * len(AGES) + ages

    def moves(onto: Profile, off: Profile, rise: Floats, change: str) -> pd.DataFrame:
        def rises(rows: Ints) -> Mask:
            more, less = (screened_share(grid.scores(x, rows)) for x in (onto, off))
            return more - less > NO_CHANGE

        (table, combinations), moved = grid.ranges(rises), rise > NO_CHANGE
        starts = combinations * len(AGES) + table["age_from"].to_numpy()
        # The spare bin at the front takes anyone who falls before every range.
        bins = np.searchsorted(starts, places[moved], side="right")
        passengers = np.bincount(bins, (arrivals.total * rise)[moved], len(table) + 1)[1:]
        return table.assign(change=change, passengers_per_day=passengers / arrivals.days)

    changes = pd.concat(
        [moves(new, old, after - before, "enters"), moves(old, new, before - after, "leaves")]
    )
    old_load, new_load = (
        float(arrivals.total @ screened_share(x, arrivals) / arrivals.days) for x in scores
    )
    changes = changes.assign(old_profile=old.id, profile=new.id)
    return RuleChanges(
        changes.sort_values(
            "passengers_per_day", ascending=False, kind="stable", ignore_index=True
        ),
        old_load,
        new_load,
    )

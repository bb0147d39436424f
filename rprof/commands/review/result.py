"""Promised against delivered, for a period, a month or several ports."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rprof.commands.review.channels import TOO_FEW, WITHHELD
from rprof.commands.review.estimate import Estimate
from rprof.commands.review.summary import summarise
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.profiling.profile import Profile


@dataclass(frozen=True)
class Account:
    """Every field is a sum. What is withheld is NaN."""

    screened: float
    finds: float
    leakage: Estimate
    passengers: float
    promised_screened: float
    promised_finds: float
    promised_carrying: float

    def __add__(self, other: "Account") -> "Account":
        return Account(*(x + vars(other)[name] for name, x in vars(self).items()))

    def table(self, **labels: Any) -> pd.DataFrame:
        """The screened and the finds are counted, so their limits are themselves."""
        leakage = np.array([self.leakage.value, *self.leakage.interval])
        everyone, detectable = self.passengers or np.nan, self.leakage.detectable
        note = "" if self.leakage.can_say else WITHHELD if np.isnan(leakage[0]) else TOO_FEW
        rate = np.minimum((self.finds + leakage) / everyone, 1)
        rows = [
            ("screened", self.promised_screened, *[self.screened] * 3, np.nan, ""),
            ("finds", self.promised_finds, *[self.finds] * 3, np.nan, ""),
            ("leakage", self.promised_carrying - self.promised_finds, *leakage, detectable, note),
            (
                "approach_rate",
                self.promised_carrying / everyone,
                *rate,
                detectable / everyone,
                note,
            ),
        ]
        columns = ["quantity", "promised", "delivered", "lower", "upper", "detectable", "note"]
        return pd.DataFrame(rows, columns=columns).assign(passengers=int(self.passengers), **labels)


@dataclass(frozen=True, repr=False)
class Review:
    """A table is None where the data does not allow it."""

    account: Account
    basis: str  # which profile it is held against, and when
    profiles: tuple[Profile, ...]
    in_force: bool  # throughout
    notes: tuple[str, ...]
    months: pd.DataFrame | None = None
    ports: pd.DataFrame | None = None
    adherence: pd.DataFrame | None = None
    blind_spots: pd.DataFrame | None = None
    survey_plan: pd.DataFrame | None = None
    channel_effectiveness: pd.DataFrame | None = None
    findings: list[str] = field(default_factory=list)
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<Review of {self.account.passengers:,.0f} {self.pathway.units}>"

    @property
    def profile(self) -> Profile | None:
        return self.profiles[0] if len(self.profiles) == 1 else None

    @property
    def table(self) -> pd.DataFrame:
        """review.csv."""
        return self.account.table(
            profile=" ".join(x.id for x in self.profiles), in_force=int(self.in_force)
        )

    @in_its_own_words
    def summary(self) -> str:
        """The tables and the findings, as the command prints them."""
        tables = self.table, self.months, self.ports, self.channel_effectiveness
        return summarise(self.basis, *tables, self.findings, self.notes)

"""A model's formula, as a list of terms. The usual one is

    response ~ gender + age + (1|flt) + (1|origin)

A term reads the cohorts' column of its own name. One that works its values out from other
columns overrides `column`, and is then fitted and predicted like any other: see terms.py.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pandas as pd

from rprof.models.rbridge.values import Call, r_column
from rprof.pathway import Characteristic


@dataclass(frozen=True)
class Term:
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns from which R works it out. With none, R is given its values."""
        return ()

    def column(self, cohorts: pd.DataFrame) -> Any:
        """Each cohort's value: a Categorical, or floats for a Numeric."""
        return cohorts[self.name].array

    def in_r(self) -> Call:
        return r_column(self.name)


class Numeric(Term):
    """A slope."""

    def column(self, cohorts: pd.DataFrame) -> Any:
        return cohorts[self.name].to_numpy(dtype=float)


class Fixed(Term):
    """A coefficient for each level. A thin level joins the largest."""


class Pooled(Fixed):
    """A coefficient for each level, and one for all the thin levels together."""


class Random(Term):
    """A random intercept."""

    def __str__(self) -> str:
        return f"(1|{self.name})"

    def in_r(self) -> Call:
        return Call("(", Call("|", 1.0, self.grouping()))

    def grouping(self) -> Call:
        return r_column(self.name)


TERM_OF_KIND = {"numeric": Numeric, "fixed": Fixed, "random": Random}


@dataclass(frozen=True)
class Spec:
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, characteristics: Iterable[Characteristic]) -> "Spec":
        return cls(tuple(TERM_OF_KIND[c.kind](c.name) for c in characteristics))

    def __str__(self) -> str:
        return f"response ~ {' + '.join(map(str, self._fixed_first)) or 1}"

    def formula(self, response: str) -> Call:
        """As an R expression. Names go in as symbols, so that no user's text is parsed."""
        terms: list[Any] = [term.in_r() for term in self._fixed_first] or [1.0]
        return Call("~", r_column(response), reduce(lambda a, b: Call("+", a, b), terms))

    def plus(self, *terms: Term) -> "Spec":
        return Spec((*self.terms, *(term for term in terms if term.name not in self.names())))

    def without(self, *names: str) -> "Spec":
        return Spec(tuple(term for term in self.terms if term.name not in names))

    def names(self, kind: type[Term] = Term) -> list[str]:
        return [term.name for term in self.terms if isinstance(term, kind)]

    def plain(self, kind: type[Term]) -> list[str]:
        """The characteristics of one kind, without the terms that are worked out from them."""
        return [term.name for term in self.terms if type(term) is kind]

    def columns(self, cohorts: pd.DataFrame) -> dict[str, Any]:
        return {term.name: term.column(cohorts) for term in self.terms}

    @property
    def _fixed_first(self) -> list[Term]:
        return sorted(self.terms, key=lambda term: isinstance(term, Random))

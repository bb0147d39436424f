"""The characteristics that define a cohort."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["random", "fixed", "numeric"]


@dataclass(frozen=True)
class Characteristic:
    """A column that defines cohorts: a random intercept, a fixed category, or a slope."""

    name: str
    kind: Kind


STANDARD: dict[str, Kind] = {
    "flt": "random",
    "origin": "random",
    "gender": "fixed",
    "age": "numeric",
}

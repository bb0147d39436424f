"""A profile as plain numbers: all that scoring a passenger needs, without R."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any

from rprof import __version__
from rprof.errors import SettingsError
from rprof.models.predictor import unseen_fixed_effect
from rprof.pathway import Characteristic, Kind

FORMAT, FORMAT_VERSION = "rprof profile", 1


@dataclass(frozen=True)
class Level:
    """A level's effect on the log-odds, and the data behind it. R's models record only `total`."""

    effect: float
    total: float
    szrscrn: int | None = None
    svy: int | None = None
    svylkg: int | None = None


@dataclass(frozen=True)
class Slope:
    name: str
    slope: float
    mean: float  # weighted by passengers; it stands in for a value that is missing


@dataclass(frozen=True)
class Category:
    name: str
    kind: Kind
    levels: dict[str, Level] = field(repr=False)
    unseen_effect: float
    sd: float  # 0 for a fixed term, which no policy makes averse

    @classmethod
    def of(
        cls, name: str, kind: Kind, levels: dict[str, Level], sd: float | None, pooled: str | None
    ) -> "Category":
        """`sd` is lme4's, if it fitted the term as random. `pooled` is a level in glm's pool."""
        if sd is not None:
            return cls(name, kind, levels, 0.0, sd)
        effects = {level.effect for level in levels.values()}
        centre = sum(effects) / len(effects)
        spread = math.sqrt(sum(sorted((e - centre) ** 2 for e in effects)) / len(effects))
        passengers = {code: level.total for code, level in levels.items()}
        unseen = unseen_fixed_effect({x: y.effect for x, y in levels.items()}, passengers, pooled)
        return cls(name, kind, levels, unseen, spread if kind == "random" else 0.0)


@dataclass(frozen=True)
class Profile:
    """profile.json, the model of record. A passenger is screened above `threshold`."""

    intercept: float
    terms: tuple[Category | Slope, ...]
    threshold: float | None  # a model made in R may hold none
    model: str
    mode: str | None = None
    metric: str | None = None
    training: dict[str, Any] = field(default_factory=dict)

    @property
    def characteristics(self) -> list[Characteristic]:
        return [
            Characteristic(t.name, "numeric" if isinstance(t, Slope) else t.kind)
            for t in self.terms
        ]

    @property
    def categories(self) -> list[Category]:
        return [term for term in self.terms if isinstance(term, Category)]

    @property
    def slopes(self) -> list[Slope]:
        return [term for term in self.terms if isinstance(term, Slope)]

    @property
    def identity(self) -> str:
        return f"{self.to_document()['id']}, above {self.threshold!r}"

    def to_document(self) -> dict[str, Any]:
        """Its `id` is also saved in the .Rdata, which shows whether the two belong together."""
        fields = asdict(self)
        terms = [{"kind": "numeric"} | term for term in fields.pop("terms")]
        digest = hashlib.sha256(json.dumps([self.intercept, terms]).encode()).hexdigest()
        heading = {"format": FORMAT, "format_version": FORMAT_VERSION, "rprof_version": __version__}
        return heading | {"id": digest} | fields | {"terms": terms}

    @classmethod
    def from_document(cls, document: Any) -> "Profile":
        """Raises ValueError, KeyError, TypeError or AttributeError if the document is damaged."""
        if document["format"] != FORMAT or document["format_version"] != FORMAT_VERSION:
            raise ValueError("not a profile")
        threshold = _number(document["threshold"])
        terms = tuple(map(_term, document["terms"]))
        if not 0 <= threshold <= 1 or not terms or len({t.name for t in terms}) < len(terms):
            raise ValueError("the threshold or the terms are impossible")
        details = {name: document[name] for name in ("model", "mode", "metric")}
        training = dict(document["training"])
        return cls(_number(document["intercept"]), terms, threshold, **details, training=training)


def as_profile(given: Any) -> Profile:
    """The Python API takes a profile, or a result that holds one."""
    profile = getattr(given, "profile", given)
    if not isinstance(profile, Profile):
        raise SettingsError(
            f"A profile comes from generate or load_profile. This is a {type(given).__name__}."
        )
    return profile


def _term(saved: dict[str, Any]) -> Category | Slope:
    name, kind = saved["name"].strip(), saved["kind"]
    if kind == "numeric":
        return Slope(name, _number(saved["slope"]), _number(saved["mean"]))
    if kind not in ("random", "fixed") or not saved["levels"]:
        raise ValueError(f"the term {name} is of no known kind, or has no levels")
    levels = {code: Level(**level) for code, level in saved["levels"].items()}
    for level in levels.values():
        _number(level.effect + level.total)
    return Category(name, kind, levels, _number(saved["unseen_effect"]), _number(saved["sd"]))


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(value):
        raise ValueError(f"{value!r} is not a number")
    return float(value)

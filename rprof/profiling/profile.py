"""A profile as plain numbers: all that deciding on a passenger needs, without R."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

from rprof import __version__
from rprof.errors import SettingsError
from rprof.months import Window
from rprof.pathway import Characteristic, Kind, Pathway
from rprof.profiling.interactions import Interaction, interaction_from
from rprof.profiling.plan import Plan
from rprof.profiling.policy import Policy, PolicyRow
from rprof.settings.generate import Settings
from rprof.settings.unseen import UnseenSettings

FORMAT, FORMAT_VERSION = "rprof profile", 2
DRAFT = "a draft"


@dataclass(frozen=True)
class Level:
    """A level's effect on the log-odds, and the data behind it.

    A small group's finds are withheld, and a model made in R records only `total`.
    """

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
class Curve(Slope):
    """It adds `heights` at the `knots`, is straight between them, and is flat beyond them."""

    knots: tuple[float, ...]
    heights: tuple[float, ...]


@dataclass(frozen=True)
class Category:
    name: str
    kind: Kind
    levels: dict[str, Level] = field(repr=False)
    unseen_effect: float
    sd: float  # 0 for a fixed term, which is never treated as averse


@dataclass(frozen=True)
class Profile:
    """profile.json, the model of record. scoring.py gives its answer for each passenger."""

    intercept: float
    terms: tuple[Category | Slope, ...]
    threshold: float | None  # a model made in R may hold none
    model: str
    mode: str | None = None
    metric: str | None = None
    training: dict[str, Any] = field(default_factory=dict)
    port: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # those of the fit, but for defaults
    policy: Policy = field(default_factory=Policy)
    unseen: UnseenSettings = field(default_factory=UnseenSettings)
    interactions: tuple[Interaction, ...] = ()
    plan: Plan | None = None  # a roster's thresholds. `threshold` then serves where it has none.
    # The SHA-256 of each file that it was made from. They decide nothing, so are not in the id.
    inputs: dict[str, str] = field(default_factory=dict, compare=False)
    # Not stored: how it stands in its folder, and the day for which its policy is read.
    standing: str = field(default=DRAFT, compare=False)
    as_of: date | None = field(default=None, compare=False)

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
    def pathway(self) -> Pathway | None:
        """A model made in R, or by release 0.2, does not say."""
        return self.built_with.described if self.settings else None

    @property
    def is_draft(self) -> bool:
        return self.standing.startswith(DRAFT)

    @property
    def day(self) -> date:
        return self.as_of or date.today()

    @property
    def months(self) -> Window | None:
        """The months that it was trained on, where `prepare` said."""
        text = self.training.get("months")
        return Window.parse("months", text) if text else None

    @property
    def built_with(self) -> Settings:
        """A model made in R, or by release 0.2, shows only some of its settings."""
        shown = {"model": self.model, "metric": self.metric, "legacy": self.mode == "legacy"}
        settings = Settings.of(shown, self.settings)
        return settings if self.settings else settings.with_characteristics(self.characteristics)

    @cached_property
    def id(self) -> str:
        """The port, and a hash of all that decides. Being no number, it survives Excel."""
        digest = hashlib.sha256(json.dumps(self._content(), sort_keys=True).encode()).hexdigest()
        port = re.sub(r"[^A-Z0-9]", "", (self.port or "").upper())
        return f"{port or 'PROFILE'}-{digest[:12]}"

    @property
    def unplanned(self) -> "Profile":
        return replace(self, plan=None) if self.plan else self

    def __str__(self) -> str:
        return f"Profile {self.id}, {self.standing}"

    def treating_unseen(self, given: Mapping[str, Any]) -> "Profile":
        """Another treatment makes it another profile, with another id."""
        unseen = UnseenSettings.of(asdict(self.unseen), given)
        if unseen == self.unseen:
            return self
        standing = self.standing if self.is_draft else f"a trial based on {self.id}"
        return replace(self, unseen=unseen, standing=standing)

    def _content(self) -> dict[str, Any]:
        plain = (
            "port",
            "intercept",
            "threshold",
            "model",
            "mode",
            "metric",
            "training",
            "settings",
        )
        return {name: getattr(self, name) for name in plain} | {
            **asdict(self.unseen),
            "ages": self.policy.ages,
            "policy": [row.to_document() for row in self.policy.written],
            "terms": [{"kind": "numeric"} | asdict(term) for term in self.terms],
            **({"interactions": list(map(asdict, self.interactions))} if self.interactions else {}),
            **({"plan": self.plan.to_document()} if self.plan else {}),
        }

    def to_document(self) -> dict[str, Any]:
        heading = {"format": FORMAT, "format_version": FORMAT_VERSION, "rprof_version": __version__}
        return heading | {"id": self.id, "inputs": self.inputs} | self._content()

    @classmethod
    def from_document(cls, document: Any) -> "Profile":
        """Raises ValueError, KeyError, TypeError or AttributeError if the document is damaged."""
        if document["format"] != FORMAT or document["format_version"] not in (1, FORMAT_VERSION):
            raise ValueError("not a profile")
        if document["format_version"] == 1:
            document = FORMAT_1_LACKS | document
        threshold = _number(document["threshold"])
        terms = tuple(map(_term, document["terms"]))
        if not 0 <= threshold <= 1 or not terms or len({t.name for t in terms}) < len(terms):
            raise ValueError("the threshold or the terms are impossible")
        written, ages = tuple(map(PolicyRow.from_document, document["policy"])), document["ages"]
        if {name for row in written for name in row.characteristics} - {t.name for t in terms}:
            raise ValueError("the policy names a characteristic that the profile lacks")
        numbers = {term.name for term in terms if isinstance(term, Slope)}
        categories = {term.name for term in terms} - numbers
        joint = (interaction_from(x, categories, numbers) for x in document.get("interactions", ()))
        return cls(
            _number(document["intercept"]),
            terms,
            threshold,
            **{name: document[name] for name in ("model", "mode", "metric", "port")},
            training=dict(document["training"]),
            settings=dict(document["settings"]),
            inputs=dict(document["inputs"]),
            interactions=tuple(joint),
            policy=Policy(written, ages and (int(ages[0]), int(ages[1]))),
            unseen=UnseenSettings.take(dict(document)),
            plan=Plan.from_document(document["plan"]) if "plan" in document else None,
        )


FORMAT_1_LACKS: dict[str, Any] = {
    "port": None,
    "settings": {},
    "inputs": {},
    "ages": None,
    "policy": [],
}


def characteristics_of(*profiles: Profile) -> list[Characteristic]:
    return list({c.name: c for profile in profiles for c in profile.characteristics}.values())


def as_profile(given: Any, unseen: Mapping[str, Any] | None = None) -> Profile:
    """The Python API takes a profile or a result that holds one, and `unseen` settings."""
    profile = getattr(given, "profile", given)
    if not isinstance(profile, Profile):
        raise SettingsError(
            f"A profile comes from generate or load_profile. This is a {type(given).__name__}."
        )
    return profile.treating_unseen(unseen or {})


def _term(saved: dict[str, Any]) -> Category | Slope:
    name, kind = saved["name"].strip(), saved["kind"]
    if kind == "numeric":
        line = name, _number(saved["slope"]), _number(saved["mean"])
        if "knots" not in saved:
            return Slope(*line)
        knots, heights = (tuple(map(_number, saved[x])) for x in ("knots", "heights"))
        if len(knots) != len(heights) or list(knots) != sorted(set(knots)):
            raise ValueError(f"the curve for {name} is impossible")
        return Curve(*line, knots, heights)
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

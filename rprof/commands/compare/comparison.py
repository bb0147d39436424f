"""`rprof compare`: train each candidate, and see what it catches in the test data."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from rprof.commands.compare.bootstrap import gain_table
from rprof.commands.compare.candidates import Port, Trained, Trainer
from rprof.commands.compare.gain import PROXIES, Gain, Ranks, curve_table
from rprof.commands.compare.profiles import Rivals, compare_profiles
from rprof.commands.compare.recommendation import recommend
from rprof.commands.compare.settings import (
    BASELINE,
    CANDIDATES,
    CAPTURE_RATES,
    HEADLINE_RATE,
    USUAL_CANDIDATES,
    CompareSettings,
)
from rprof.commands.compare.split import Split, load_other_port, load_split
from rprof.commands.compare.summary import summarise
from rprof.errors import FitError, InputError, SettingsError
from rprof.io.reading import Source
from rprof.models.rate_model import RateModel
from rprof.models.rbridge import session
from rprof.models.remembered import ranking_only
from rprof.names import COUNTS, SUMS, label
from rprof.pathway import Pathway, in_its_own_words, pathway
from rprof.profiling.algorithm import Progress
from rprof.settings.generate import Settings
from rprof.sharing import sharing

BASELINE_SETTINGS: dict[str, Any] = {"model": "glmer", "metric": "approach_rate"}
Plan = dict[str, tuple[str, Callable[[Trainer], Trained]]]


@dataclass(frozen=True, repr=False)
class Comparison:
    table: pd.DataFrame  # model_comparison.csv
    curves: pd.DataFrame
    candidates: pd.DataFrame  # model, description, status, notes
    test_data: pd.DataFrame
    ranks: dict[str, Ranks]  # of test_data's rows
    seconds: dict[str, float]
    notes: tuple[str, ...]
    profiles: pd.DataFrame | None = None  # profile_comparison.csv
    recommendation: str = ""
    pathway: Pathway = field(default_factory=pathway)

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.ranks)} models>"

    @property
    def scores(self) -> pd.DataFrame:
        """Each model's score for the rows of `test_data`. A higher one is screened sooner."""
        return pd.DataFrame({name: ranks.score for name, ranks in self.ranks.items()})

    @in_its_own_words
    def summary(self) -> str:
        """The tables, the verdicts and the recommendation, as the command prints them."""
        return summarise(
            self.table, self.candidates, self.notes, self.profiles, self.recommendation
        )


def compare_sources(
    train_data: Source,
    channel_volumes: Source,
    test_data: Source,
    settings: Settings,
    chosen: CompareSettings,
    other_ports: Sequence[tuple[Source, Source]] = (),
    learners: Mapping[str, Any] | None = None,
    progress: Progress = lambda _: None,
    rivals: Rivals | None = None,
    in_use: str = BASELINE,
) -> Comparison:
    """The baseline is always Algorithm 1, whichever model and metric `settings` name.

    The recommendation is whether to change from the candidate that is `in_use`.
    """
    settings = replace(settings, **BASELINE_SETTINGS)
    plan = make_plan(settings, chosen, bool(other_ports), learners or {})
    plan.setdefault(in_use, (CANDIDATES[in_use], partial(Trainer.named, name=in_use)))
    everything = settings
    for name, kind in chosen.trials.items():
        everything = everything.including(name, kind)
    progress("Reading the training and test data")
    split = load_split(train_data, channel_volumes, test_data, everything, chosen.scores)
    others = [load_other_port(*x, replace(settings, port=None), split) for x in other_ports]
    result = run_plan(plan, split, settings, chosen, progress, others)
    notes, profiles, table = list(result.notes), None, result.table
    if "all" in chosen.models and "national" not in plan:
        notes.append("national is not among them, since it needs --other-port.")
    try:
        if rivals:
            profiles = compare_profiles(rivals, split, (train_data, test_data), chosen)
    except InputError as error:
        notes.append(f"The draft is not set against the profile in force. {error}")
    if in_use != BASELINE and in_use in result.ranks:
        names = dict.fromkeys([in_use, *result.ranks])
        gains = {name: Gain.by_proxy(result.ranks[name], split.test) for name in names}
        table = gain_table(gains, split.clustering, [HEADLINE_RATE], chosen.resamples, chosen.seed)
    advice = f"Keep the present model, {in_use}. It was refused here, so nothing is set against it."
    if in_use in result.ranks:
        advice = recommend(table, profiles, chosen)
    return replace(result, notes=tuple(notes), profiles=profiles, recommendation=advice)


def make_plan(
    settings: Settings, chosen: CompareSettings, national: bool, learners: Mapping[str, Any]
) -> Plan:
    """For each candidate, what it is and how to train it. The baseline comes first."""
    names = list(chosen.models)
    if "all" in names:
        names = [name for name in CANDIDATES if name != "national" or name in names]
    elif not (names or chosen.trials or chosen.without or chosen.scores or learners):
        names = [x for x in USUAL_CANDIDATES if x != "historical" or pathway().has_flights]
    if "national" in names and not national:
        raise SettingsError("--model national needs other ports. Name them with --other-port.")
    plan: Plan = {
        name: (CANDIDATES[name], partial(Trainer.named, name=name))
        for name in (BASELINE, *names, *["national"] * national)
    }
    variants = {f"with {x}": settings.including(x, kind) for x, kind in chosen.trials.items()}
    variants |= {f"without {name}": settings.without(name) for name in chosen.without}
    for name, variant in variants.items():
        plan[name] = f"Algorithm 1, {name}", partial(Trainer.algorithm, settings=variant)
    numbers = [c.name for c in settings.characteristics if c.kind == "numeric"]
    taken = {*plan, *COUNTS, *SUMS, *chosen.trials, *(c.name for c in settings.characteristics)}
    for name in (*chosen.scores, *learners):
        if name in taken - set(numbers) or name in plan:
            raise SettingsError(f"{name!r} already names a model or a column. Rename it.")
        if name in chosen.scores:
            plan[name] = "Your own scores", partial(_own_scores, name=name)
        elif all(hasattr(learners[name], method) for method in ("fit", "predict_proba")):
            train = partial(Trainer.learner, learner=learners[name])
            plan[name] = "Algorithm 1, with your own learner", train
        else:
            raise SettingsError(f"The learner {name!r} needs fit and predict_proba methods.")
    return plan


def run_plan(
    plan: Plan,
    split: Split,
    settings: Settings,
    chosen: CompareSettings,
    progress: Progress,
    other_ports: Sequence[Port] = (),
    rates: Sequence[float] = CAPTURE_RATES,
    adapt: Callable[[RateModel], RateModel] = ranking_only,
) -> Comparison:
    """A candidate that cannot run is reported, and the others go on. The first must run."""
    require_finds(split)
    trainer = Trainer(split.port, split.test, settings, adapt, other_ports, chosen.seed)
    ranks, seconds = {}, {}
    rows: list[tuple[str, str, str, str]] = []
    with session.interruptible(), threadpool_limits(1), sharing():
        for name, (description, train) in plan.items():
            progress(f"Training {name}")
            began = time.perf_counter()
            try:
                ranks[name], notes = _without_models(train(trainer))
            except (FitError, InputError) as error:
                if not rows:
                    raise
                rows.append((name, description, "refused", str(error)))
            else:
                rows.append((name, description, "compared", notes))
                seconds[name] = time.perf_counter() - began
        progress("Resampling the test data")
        gains = {name: Gain.by_proxy(ranked, split.test) for name, ranked in ranks.items()}
        table = gain_table(gains, split.clustering, rates, chosen.resamples, chosen.seed)
    curves = pd.concat([curve_table(gains[name], model=name) for name in gains], ignore_index=True)
    candidates = pd.DataFrame(rows, columns=["model", "description", "status", "notes"])
    return Comparison(
        table.assign(made_by="rprof"),
        curves,
        candidates,
        split.test,
        ranks,
        seconds,
        (*_unseen(split), *_left_out(split)),
    )


def require_finds(split: Split) -> None:
    if not Gain.proxies_with_finds(split.test):
        raise InputError(f"{split.test_source} has no finds, at screening or in the survey.")
    if not Gain.proxies_in(split.test):
        raise InputError(f"{split.test_source}: {' '.join(_left_out(split))} Test on more months.")


def _left_out(split: Split) -> Iterator[str]:
    for proxy in PROXIES:
        if proxy not in Gain.proxies_with_finds(split.test):
            yield f"The test data has no finds for the {proxy} proxy."
        elif proxy not in Gain.proxies_in(split.test):
            yield (
                f"The {proxy} proxy has so few {pathway().units} that it could show one person's "
                "find."
            )


def _unseen(split: Split) -> Iterator[str]:
    """Many of these would mean that the two tables spell their codes differently."""
    for name, column in split.test.select_dtypes("category").items():
        unseen = ~column.isin(split.port.cohorts[name].cat.categories)
        if share := split.test["total"][unseen].sum() / split.test["total"].sum():
            yield (
                f"{share:.2%} of test {pathway().units} have a {label(str(name))} that training "
                "lacks."
            )


def _own_scores(trainer: Trainer, name: str) -> Trained:
    return Trained(Ranks(trainer.test[name].to_numpy(dtype=float)))


def _without_models(trained: Trained) -> tuple[Ranks, str]:
    notes = (f"{model.title}: {note}" for model in trained.models for note in model.notes)
    return trained.ranks, " ".join(notes)

"""The profile in a model that was saved from R."""

from pathlib import Path
from typing import Any, NamedTuple

from rprof.arrays import Floats
from rprof.errors import InputError
from rprof.io.codes import canonical
from rprof.models.rbridge import session
from rprof.names import usual_name
from rprof.pathway import pathway
from rprof.profiling.export import category_of
from rprof.profiling.profile import Category, Level, Profile, Slope


class ImportedModel(NamedTuple):
    profile: Profile
    # The cohorts that it was fitted to, for working out a threshold.
    log_odds: Floats
    passengers: Floats


def import_r_model(path: Path) -> ImportedModel:
    with session.interruptible():
        reply = session.reply_to(session.current().submit("import_model", path=str(path.resolve())))
    if reply.error:
        raise InputError(f"{path} cannot be used as a model: {reply.error}.")
    saved = reply.value
    kinds = pathway().kinds
    usual = {name: usual_name(name, pathway()) for name in saved["terms"]}
    terms = [
        _term(usual[x] if usual[x] in kinds else x, t, path) for x, t in saved["terms"].items()
    ]
    profile = Profile(
        intercept=float(saved["intercept"][0]),
        terms=tuple(sorted(terms, key=lambda term: [*kinds, term.name].index(term.name))),
        threshold=None if saved["threshold"] is None else float(saved["threshold"][0]),
        model="glmer" if saved["mixed"][0] else "glm",
    )
    return ImportedModel(profile, saved["log_odds"], saved["passengers"])


def _term(name: str, saved: dict[str, Any], path: Path) -> Category | Slope:
    if "slope" in saved:
        return Slope(name, float(saved["slope"][0]), float(saved["mean"][0]))
    levels: dict[str, Level] = {}
    for text, effect, total in zip(saved["levels"], saved["effects"], saved["totals"], strict=True):
        if (code := canonical(name, text)) in levels:
            raise InputError(
                f"{path}: {name} has {code} under two spellings, such as {text!r}, with separate "
                "effects. Fit the model again with rprof generate."
            )
        levels[code] = Level(float(effect), float(total))
    sd = float(saved["sd"][0]) if "sd" in saved else None
    pooled = canonical(name, saved["pooled"][0]) if saved.get("pooled") else None
    random = sd is not None or pooled is not None or pathway().kinds.get(name) == "random"
    return category_of(name, "random" if random else "fixed", levels, sd, pooled)

"""A run in words: Table 8.1 for each model, then who is screened and what that should catch."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rprof.models.fitted import FittedModel
from rprof.names import label
from rprof.pathway import in_its_own_words, pathway
from rprof.profiling.export import sum_by
from rprof.profiling.outcome import Outcome
from rprof.profiling.policy_effects import describe_effects
from rprof.text import GLUE, bullets, daily, wrapped

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
MOST_COEFFICIENTS = 12


class Generation(Outcome):
    """What `generate` returns."""

    def __repr__(self) -> str:
        screened = int(self.cutoff.screen.sum())
        return f"<Generation: {screened:,} of {len(self.cohorts):,} cohorts screened>"

    @in_its_own_words
    def summary(self) -> str:
        """The fixed-effects tables and the plain summary that the command prints."""
        return summarise(self)


def summarise(result: Outcome) -> str:
    blocks = [_model_block(model) for model in result.models.values()]
    blocks.append(wrapped(_caveat(result)))
    blocks += bullets("Notes", result.notes)
    blocks += describe_effects(result.policy_effects)
    blocks.append("\n".join(_decision(result)))
    return "\n\n".join(blocks)


def _model_block(model: FittedModel) -> str:
    lines = [f"{model.title} ({model.record.rows:,} cohorts)"]
    table = model.fixed_effects
    if len(table) > MOST_COEFFICIENTS:
        many = [name for name, term in model.levels.items() if len(term.groups) > 6]
        hidden = {name + level for name in many for level in model.levels[name].groups.values()}
        table = table[~table.index.isin(hidden)]
    if table.empty:
        return f"{lines[0]}\n  No model: see the notes."
    shown = pd.DataFrame(
        {
            "Estimate": table["estimate"].map("{:.5f}".format),
            "Std. Error": table["std_error"].map("{:.5f}".format),
            "z value": table["z"].map("{:.2f}".format),
            "Pr(>|z|)": table["p"].map(lambda p: "< 2e-16" if p < 2e-16 else f"{p:.3g}"),
            "": table["p"].map(lambda p: next((s for cut, s in STARS if p < cut), "").ljust(3)),
        }
    ).rename_axis(None)
    text = shown.to_string(
        col_space={"Estimate": 10, "Std. Error": 11, "z value": 8, "Pr(>|z|)": 9}
    )
    lines += [f"  {line.rstrip()}" for line in text.splitlines()]
    if len(table) < len(model.fixed_effects):
        lines.append(f"  and {len(model.fixed_effects) - len(table)} more in fixed_effects.csv")
    if sds := model.standard_deviations:
        spread = ", ".join(f"{name} {sd:.4f}" for name, sd in sds.items())
        lines.append(f"  Standard deviations: {spread}")
    return "\n".join(lines)


def _caveat(result: Outcome) -> str:
    source = "lme4's RX matrix" if result.models["risk"].mixed else "glm"
    return (
        f"Standard errors are from {source}. The final model is fitted to estimates, "
        "so its standard errors understate the uncertainty."
    )


def _decision(result: Outcome) -> Iterator[str]:
    settings, cutoff = result.settings, result.cutoff
    metric = {"ncr": "non-compliance rate"}.get(settings.metric, settings.metric.replace("_", " "))
    yield f"Profile ({settings.mode} mode, {settings.model}, ranked by {metric})"
    yield wrapped(
        f"Screen {int(cutoff.screen.sum()):,} of {len(result.cohorts):,} cohorts: those with a "
        f"risk above {result.threshold:.3%}. They hold {cutoff.passengers:,} {pathway().units}, "
        f"{result.screened_share:.1%} of all arrivals.",
        "  ",
    )
    if (per_day := result.screened_per_day) is None:
        yield "  Give --years to see how many that is a day."
    else:
        limit = (
            f", within the capacity of {settings.pax_per_day:,g}" if settings.pax_per_day else ""
        )
        yield f"  That is {daily(per_day)} {pathway().units} a day{limit}."
    yield wrapped(
        f"Expected to be caught: {result.expected_capture:.1%} of non-compliance, against "
        f"{result.screened_share:.1%} for random screening. This is the model's estimate of the "
        "share sent to screening; screening will not find all of it.",
        "  ",
    )
    yield "\nWho is screened (share of those screened; in brackets, how much of that group)"
    for characteristic in settings.characteristics:
        name = characteristic.name
        describe = _mean if characteristic.kind == "numeric" else _largest_groups
        yield wrapped(describe(result, name), f"  {label(name):<12} ")


def _largest_groups(result: Outcome, name: str) -> str:
    codes, total = result.cohorts[name], result.cohorts["total"]
    screened = sum_by(codes, total * result.cutoff.screen).nlargest(5)
    screened = screened[screened >= screened.max() / 100]
    shares, within = screened / result.cutoff.passengers, screened / sum_by(codes, total)
    return ", ".join(
        GLUE.join([x, f"{shares[x]:.0%}", f"({within[x]:.0%})"]) for x in screened.index
    )


def _mean(result: Outcome, name: str) -> str:
    values, total = result.cohorts[name], result.cohorts["total"]
    screened = np.average(values, weights=total * result.cutoff.screen)
    return f"mean {screened:.3g}, against {np.average(values, weights=total):.3g} for all arrivals"

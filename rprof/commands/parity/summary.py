"""A parity check in words."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rprof.profiling.result import Generation
from rprof.text import bullets, wrapped

STEP_NAMES = {
    1: "summing by cohort",
    3: "the screening model",
    5: "raking",
    6: "the non-compliance model",
    7: "the leakage models",
    8: "the metrics",
    9: "the final model",
    10: "the cutoff",
}
COHORTS_SHOWN = 10


def summarise(
    *,
    steps: pd.DataFrame,
    decisions: pd.DataFrame,
    first_divergence: int | None,
    flips: int,
    rerun: Generation,
    default_mode: Generation | None,
    notes: Sequence[str],
) -> str:
    settings = rerun.settings
    blocks = [
        f"Reran {len(rerun.cohorts):,} cohorts in {settings.mode} mode "
        f"({settings.model}, {settings.metric}). Largest differences from R:",
        "\n".join(_steps(steps, passed=first_divergence is None)),
    ]
    if far_off := [f"{x}: {where}" for x, where in steps[["quantity", "far_off"]].values if where]:
        blocks += bullets("Past the tolerance, end to end", far_off)
    if "screen" in set(steps["quantity"]):
        blocks.append("\n".join(_decisions(decisions)))
    if flips:
        blocks.append(
            wrapped(
                f"{flips:,} counts lie so near a half that glmer rounds them differently on "
                "the two sides, so it is enough that each step agrees on R's own inputs."
            )
        )
    blocks += bullets("Notes", [*notes, *rerun.notes])
    if default_mode:
        blocks.append("\n".join(_default_mode(rerun, default_mode)))
    if (step := first_divergence) is None:
        blocks.append("PASS: rprof matches R within the tolerance.")
    else:
        blocks.append(f"FAIL: the first step that diverges is step {step}, {STEP_NAMES[step]}.")
    return "\n\n".join(blocks)


def _steps(steps: pd.DataFrame, *, passed: bool) -> Iterator[str]:
    line = "  {:>4}  {:<14} {:>11} {:>14} {:>10}  {}"
    yield line.format("Step", "Quantity", "End to end", "On R's inputs", "Tolerance", "").rstrip()
    for step, quantity, *sizes, tolerance, within, far_off in steps.itertuples(index=False):
        if tolerance:
            shown = [*(f"{size:.4%}" for size in sizes), f"{100 * tolerance:g}%"]
        else:
            shown = [f"{size:,.0f}" for size in (*sizes, 0)]
        if within:
            verdict = "see below" if far_off else "ok"
        else:
            verdict = "reported only" if passed else "DIFFERS"
        yield line.format(step, quantity, *shown, verdict)


def _decisions(differing: pd.DataFrame) -> Iterator[str]:
    if differing.empty:
        yield "R and rprof screen exactly the same cohorts."
        return
    yield wrapped(
        f"The decision differs for {len(differing):,} cohorts ({differing['total'].sum():,} "
        f"passengers), of which {differing['near_threshold'].sum():,} lie within the tolerance of "
        "the threshold."
    )
    table = differing.head(COHORTS_SHOWN).to_string(index=False, float_format="{:.6f}".format)
    yield from (f"  {line}" for line in table.splitlines())
    if len(differing) > COHORTS_SHOWN:
        yield "  Use --output to save them all."


def _default_mode(legacy: Generation, default: Generation) -> Iterator[str]:
    total, risk = (default.cohorts[name].to_numpy() for name in ("total", "risk"))
    before, after = legacy.cutoff.screen, default.cutoff.screen
    yield "What the default mode would change (no rounding; raking that meets both margins)"
    for verb, moved in (("join", after & ~before), ("leave", before & ~after)):
        size = f"{moved.sum():,} cohorts ({total[moved].sum():,} passengers)"
        yield f"  {size} would {verb} the list."
    ratio = risk / np.maximum(legacy.cohorts["risk"].to_numpy(), 1e-300)
    low, middle, high = np.quantile(ratio, [0.05, 0.5, 0.95])
    yield f"  Risks change by a factor of {middle:.2f} (9 cohorts in 10: {low:.2f} to {high:.2f})."
    captured = (total * risk)[before].sum() / (total * risk).sum()
    yield (
        f"  By the default model, expected capture goes from {captured:.2%} "
        f"to {default.expected_capture:.2%}."
    )

"""Rerun what an R script did, and compare it step by step."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from rprof.arrays import Floats, Mask
from rprof.commands.parity.r_outputs import ROutputs
from rprof.commands.parity.summary import summarise
from rprof.errors import FitError, InputError, SettingsError
from rprof.io.channels import ChannelVolumes
from rprof.io.cohorts import CohortTable
from rprof.models.fast.laplace import whole
from rprof.names import COUNTS, STEP_OF
from rprof.profiling.algorithm import Progress, run_algorithm
from rprof.profiling.result import Generation
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings

FITTED_RATES = ("p_screen", "ncr", "leak_screen", "leak_exit")
# A rate that is running off to 0 stops wherever each optimiser tires.
# Below the first figure in rprof and the second in R, it counts as 0 on both sides.
NEGLIGIBLE, NEGLIGIBLE_IN_R = 1e-6, 1e-4


@dataclass(frozen=True)
class Tolerance:
    """The largest relative differences allowed."""

    risk: float
    other: float
    # Stock glmer can stop well short on a thin model, so its other fitted rates are only reported.
    binds_fitted_rates: bool

    @classmethod
    def of(cls, *, tight: bool, risk: float | None = None) -> "Tolerance":
        usual = cls(0.001, 0.005, True) if tight else cls(0.01, 0.01, False)
        if risk is None:
            return usual
        if not 0 < risk < 1:
            raise SettingsError(f"tolerance is a fraction, such as 0.01 for 1%, not {risk:g}.")
        return replace(usual, risk=risk, other=max(risk, usual.other))


@dataclass(frozen=True, repr=False)
class Parity:
    passed: bool
    first_divergence: int | None  # a step of Algorithm 1
    steps: pd.DataFrame  # step, quantity, end_to_end, on_r_inputs, tolerance, within, far_off
    decisions: pd.DataFrame  # the cohorts that only one side screens
    flips: int
    tolerance: Tolerance
    rerun: Generation
    default_mode: Generation | None  # set when the rerun is in legacy mode
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Parity: {'passed' if self.passed else 'failed'}>"

    def summary(self) -> str:
        """The comparison as the command prints it."""
        return summarise(
            steps=self.steps,
            decisions=self.decisions,
            first_divergence=self.first_divergence,
            flips=self.flips,
            rerun=self.rerun,
            default_mode=self.default_mode,
            notes=self.notes,
        )


def check_parity(
    table: CohortTable,
    volumes: ChannelVolumes,
    theirs: ROutputs,
    settings: Settings,
    tolerance: Tolerance,
    *,
    mode_known: bool,
    progress: Progress = lambda _: None,
) -> Parity:
    r, notes = theirs.columns, []
    if not settings.has_capacity:
        settings, note = _with_capacity(settings, table.frame["total"], r, volumes)
        notes.append(note)

    def run(*, legacy: bool) -> Generation:
        progress(f"Running in {'legacy' if legacy else 'default'} mode")
        return run_algorithm(table, volumes, replace(settings, legacy=legacy))

    default = run(legacy=False)
    rerun = run(legacy=True) if settings.legacy or not mode_known else default
    if not mode_known:
        rerun = min(rerun, default, key=lambda result: _distance(result, r))
        notes.append(f"R's mode is not recorded. {rerun.settings.mode.title()} mode is closer.")

    progress("Running each step on R's own inputs")
    given = {name: np.where(np.isnan(r[name]), rerun.cohorts[name], r[name]) for name in r}
    try:
        stepwise = run_algorithm(table, volumes, rerun.settings, given=given)
    except (FitError, InputError, SettingsError) as error:
        stepwise = rerun
        notes.append(f"R's columns cannot be fed to the later steps. {error}")

    decisions = _differing_decisions(rerun, r, tolerance.risk)
    flips = _count_flips(rerun, given)
    steps = _compare_steps(rerun, stepwise, theirs, given, decisions, tolerance)
    diverging = steps.loc[~steps["within"], "step"]
    if theirs.unmatched:
        notes.append(f"{theirs.unmatched:,} cohorts are on one side only, or twice in R's output.")
    if missing := [name for name in STEP_OF if name not in r]:
        spare = f" R's other columns: {', '.join(theirs.unused)}." if theirs.unused else ""
        notes.append(f"Not in R's output, so not compared: {', '.join(missing)}.{spare}")

    passed = _passes(steps, tolerance, flips)
    if not passed and diverging.empty:  # small differences have built up
        diverging = steps.loc[steps["end_to_end"] > steps["tolerance"], "step"]
    return Parity(
        passed=passed,
        first_divergence=None if passed else int(diverging.iloc[0]),
        steps=steps,
        decisions=decisions,
        flips=flips,
        tolerance=tolerance,
        rerun=rerun,
        default_mode=default if rerun.settings.legacy else None,
        notes=tuple(notes),
    )


def _passes(steps: pd.DataFrame, tolerance: Tolerance, flips: int) -> bool:
    # One count that rounds the other way moves everything after it.
    if flips and steps["within"].all():
        return True
    end_to_end = steps["end_to_end"] <= steps["tolerance"]
    if tolerance.binds_fitted_rates or "risk" not in set(steps["quantity"]):
        return bool((end_to_end & steps["within"]).all())
    reported_only = steps["quantity"].isin(FITTED_RATES)
    final = steps["step"] >= STEP_OF["risk"]
    return bool(end_to_end[final].all() and steps["within"][~reported_only].all())


def _with_capacity(
    settings: Settings, total: pd.Series, r: dict[str, Floats], volumes: ChannelVolumes
) -> tuple[Settings, str]:
    if "screen" in r and (screened := np.nansum(total * r["screen"])):
        rate, source = screened / total.sum(), "the share that R screens"
    else:
        rate, source = volumes.screened_share, "the share in the channel volumes"
    return replace(
        settings, screen_rate=rate
    ), f"No capacity was given: using {source}, {rate:.1%}."


def _differences(name: str, ours: pd.DataFrame, r: dict[str, Floats]) -> Floats:
    """Relative differences, and 0 where there is nothing to compare."""
    a, b = ours[name].to_numpy(dtype=float), r[name]
    total = np.maximum(ours["total"].to_numpy(), 1)
    if name in COUNTS:
        return np.nan_to_num(np.abs(a - b))
    if name == "exited":  # what is left over, so it can be arbitrarily near 0
        return np.asarray(np.nan_to_num(np.abs(a - b) / total))
    scale = total if name == "screened" else 1
    compared = (a >= NEGLIGIBLE * scale) | (np.abs(b) >= NEGLIGIBLE_IN_R * scale)
    compared &= ~np.isnan(b)
    if name == "ncr":  # undetermined where nobody is screened
        compared &= (ours["screened"] >= NEGLIGIBLE * total).to_numpy()
    return np.where(compared, np.abs(a - b) / np.maximum(np.abs(b), 1e-12), 0.0)


def _distance(result: Generation, r: dict[str, Floats]) -> float:
    names = [name for name in STEP_OF if name in r]
    return sum(float(_differences(name, result.cohorts, r).mean()) for name in names)


def _compare_steps(
    rerun: Generation,
    stepwise: Generation,
    theirs: ROutputs,
    given: dict[str, Floats],
    decisions: pd.DataFrame,
    tolerance: Tolerance,
) -> pd.DataFrame:
    """Steps 1 and 10 count cohorts and passengers. The others are relative differences."""
    r = theirs.columns

    def largest(name: str, result: Generation) -> float:
        return float(_differences(name, result.cohorts, r).max())

    counts = max((largest(name, rerun) for name in COUNTS if name in r), default=0.0)
    rows = [
        (1, "cohorts", theirs.unmatched, theirs.unmatched, 0.0),
        (1, "counts", counts, counts, 0),
    ]
    for name, step in STEP_OF.items():
        if name in r and name != "screen":
            limit = tolerance.risk if name == "risk" else tolerance.other
            rows.append((step, name, largest(name, rerun), largest(name, stepwise), limit))
    if "screen" in r:
        risk = np.clip(given.get("risk", stepwise.cohorts["risk"].to_numpy()), 1e-300, 1 - 1e-16)
        own = cut(logit(risk), rerun.cohorts["total"].to_numpy(dtype=float), rerun.settings)
        wrong = (own.screen != given["screen"]) & ~_near(risk, own.threshold, tolerance.risk)
        rows.append((10, "screen", (~decisions["near_threshold"]).sum(), wrong.sum(), 0))
    steps = pd.DataFrame(
        rows, columns=["step", "quantity", "end_to_end", "on_r_inputs", "tolerance"]
    )
    far_off = [
        _far_off(name, rerun, r[name], limit) if limit else "" for _, name, _, _, limit in rows
    ]
    return steps.assign(within=steps["on_r_inputs"] <= steps["tolerance"], far_off=far_off)


def _far_off(name: str, rerun: Generation, theirs: Floats, limit: float) -> str:
    """Where a quantity is past its tolerance, however few the cohorts or small the rates."""
    cohorts = rerun.cohorts
    ours = cohorts[name].to_numpy()
    scale = cohorts["total"].to_numpy() if name == "exited" else np.abs(theirs)
    gaps = np.nan_to_num(np.abs(ours - theirs) / np.maximum(scale, 1e-300))
    far, worst = cohorts[gaps > limit], gaps.argmax()
    if far.empty:
        return ""
    shared = [f"{x} {far[x].iloc[0]}" for x in rerun.characteristics if far[x].nunique() == 1]
    where = f", all with {', '.join(shared)}" if shared else ""
    return (
        f"{len(far):,} cohorts ({far['total'].sum():,} passengers){where}. "
        f"At worst rprof has {ours[worst]:.4g} and R has {theirs[worst]:.4g}."
    )


def _near(risk: Floats, threshold: float, tolerance: float) -> Mask:
    return np.abs(risk - threshold) <= tolerance * threshold


def _differing_decisions(rerun: Generation, r: dict[str, Floats], tolerance: float) -> pd.DataFrame:
    ours = rerun.cohorts
    risk = ours["risk"].to_numpy()
    r_risk, r_screen = (r.get(name, np.full(len(ours), np.nan)) for name in ("risk", "screen"))
    near = _near(risk, rerun.threshold, tolerance) | _near(r_risk, rerun.threshold, tolerance)
    both = ours[[*rerun.characteristics, "total", "risk", "screen"]].assign(
        r_risk=r_risk, r_screen=r_screen, near_threshold=near
    )
    differing: pd.DataFrame = both[np.abs(both["screen"] - r_screen) > 0].astype({"r_screen": int})
    return differing.sort_values(["near_threshold", "total"], ascending=[True, False])


def _count_flips(rerun: Generation, given: dict[str, Floats]) -> int:
    """Counts that glmer rounds one way on R's numbers and the other way on ours."""
    settings, ours = rerun.settings, rerun.cohorts
    if not settings.legacy or not rerun.models["risk"].mixed:
        return 0
    scales: dict[str, float | Floats] = {"screened": 1.0, settings.metric: ours["total"].to_numpy()}
    return sum(
        int((whole(scale * ours[name].to_numpy()) != whole(scale * given[name])).sum())
        for name, scale in scales.items()
        if name in given
    )

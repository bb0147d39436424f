"""The three fits. NumPy locates each optimum, R fits the model from there, and NumPy checks it."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rprof.arrays import Floats
from rprof.commands.infestation.equations import rate_of, taylor_mean
from rprof.commands.infestation.likelihood import Likelihood
from rprof.commands.infestation.overdispersion import (
    Optimum,
    find_optimum,
    gives_sigma,
    profile_intervals,
)
from rprof.commands.infestation.quadrature import ZERO_SIGMA, mean_rate
from rprof.commands.infestation.r_fits import Fitters, answers
from rprof.commands.infestation.settings import LARGEST_SIGMA

SCORE_TOLERANCE = 1e-5  # how far glm's alpha may be from the root of the score
GLMER_TOLERANCE = 1e-3  # and glmer's sigma and alpha from the direct integral's, relatively
FEWEST = 5  # consignments for Equation 5: with fewer, a variance is at the mercy of any one
TOO_FEW = "Too few records, or finds, for a sigma and a mean of its own. Read p_shrunk's interval."


class Notes:
    """What each pathway's row has to say for itself."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._notes: list[list[str]] = [[] for _ in range(len(table))]
        failed = table["failed"]
        self.add(
            (table["data"] == "pass/fail") & (failed > 0) & (failed < table["consignments"]),
            "Without a count for every failure, the estimate is a lower bound on the mean.",
        )
        self.add(
            failed == 0,
            "None failed, so its own rate has only an upper bound, which assumes that sigma is 0.",
        )
        self.add(
            failed == table["consignments"],
            "All failed, so pass/fail gives only a one-sided lower bound.",
        )

    def add(self, where: ArrayLike, text: str) -> None:
        for i in np.flatnonzero(where).tolist():
            self.add_to(i, text)

    def add_to(self, pathway: int, text: str) -> None:
        self._notes[pathway].append(text)

    def quote(self, speaker: str, messages: dict[int, list[str]]) -> None:
        for pathway, texts in messages.items():
            for text in texts:
                self.add_to(pathway, f"{speaker}: {text.rstrip('.')}.")

    def texts(self) -> list[str]:
        return [" ".join(notes) for notes in self._notes]


class RateFit:
    """Equation 3 or 4, by glm, with a profile-likelihood interval."""

    def __init__(self, name: str, data: Likelihood, r: Fitters) -> None:
        self._name = name
        self._root, self._lower, self._upper = data.alpha_interval(0)
        self._calls = r.glm(data, self._root)

    def columns(self, notes: Notes) -> dict[str, Floats]:
        name, root = self._name, self._root
        (alpha, error), messages = answers(self._calls, len(root), ("alpha", "std_error"))
        notes.quote(f"glm, {name}", messages)
        astray = np.isfinite(root) & ~(np.abs(alpha - root) < SCORE_TOLERANCE)
        notes.add(astray, f"glm left the root of the {name} score, so the root itself is given.")
        alpha = np.where(astray, root, alpha)
        return {
            f"p_{name}": rate_of(alpha),
            f"p_{name}_lower": rate_of(self._lower),
            f"p_{name}_upper": rate_of(self._upper),
            f"alpha_{name}": alpha,
            f"alpha_{name}_se": np.where(astray, np.nan, error),
        }


class SpreadFit:
    """Equation 5, by glmer, with profile-likelihood intervals and the test for overdispersion."""

    def __init__(self, counts: Likelihood, r: Fitters) -> None:
        self._size = counts.pathways
        enough = counts.total(1.0) >= FEWEST
        best = find_optimum(counts, np.flatnonzero(enough & gives_sigma(counts)))
        self._test = {
            "overdispersion_lr": self._for_all(best.likelihood_ratio, best),
            "overdispersion_p": self._for_all(best.p_value, best),
        }
        best = best.only(best.sigma < LARGEST_SIGMA)
        self._calls = r.glmer(counts, best.pathways, best.alpha, best.sigma)
        # An estimate that the records put no limit on is no estimate.
        limits = profile_intervals(counts, best)
        bounded = np.isfinite(limits["p_mean_lower"] + limits["p_mean_upper"])
        self._best = best.only(bounded)
        self._limits = {name: values[bounded] for name, values in limits.items()}

    def columns(self, notes: Notes) -> dict[str, Floats]:
        best = self._best
        from_r, messages = answers(self._calls, self._size, ("alpha", "sigma"))
        notes.quote("glmer", {i: messages[i] for i in best.pathways.tolist()})
        theirs, ours = from_r[:, best.pathways], np.array([best.alpha, best.sigma])
        agreed = (np.abs(theirs - ours) <= GLMER_TOLERANCE * np.maximum(np.abs(ours), 1)).all(0)
        for i, other in zip(best.pathways[~agreed], theirs[1, ~agreed], strict=True):
            why = "gave no fit" if np.isnan(other) else f"gave sigma {other:.4f} with 100 points"
            notes.add_to(i, f"glmer {why}, so Equation 5 is from direct integration.")
        alpha, sigma = np.where(agreed, theirs, ours)
        sigma = np.where(sigma < ZERO_SIGMA, 0, sigma)
        columns = {
            "alpha": alpha,
            "sigma": sigma,
            "p_median": rate_of(alpha),
            "p_mean": mean_rate(alpha, sigma),
            "p_mean_b1": taylor_mean(alpha, sigma),
            **self._limits,
        }
        every = {name: self._for_all(values, best) for name, values in columns.items()}
        notes.add(every["sigma"] == 0, "Sigma is estimated as 0, but may be up to sigma_upper.")
        notes.add(
            np.isfinite(every["sigma"]) & np.isnan(every["sigma_upper"]),
            f"Sigma could be over {LARGEST_SIGMA:g}, so the limits that depend on it are blank.",
        )
        return every | self._test

    def _for_all(self, values: Floats, best: Optimum) -> Floats:
        every = np.full(self._size, np.nan)
        every[best.pathways] = values
        return every

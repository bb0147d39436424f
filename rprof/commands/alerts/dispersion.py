"""How much more each series varies from month to month than binomial sampling would make it.

One series has too few months to tell, so its estimate is moderated toward a line fitted across
all of them, as limma does for genes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from rprof.arrays import Floats, quotient
from rprof.commands.alerts.counts import PORT, Counts

LEAST_REPEATS = 6  # calendar months seen again, before season is taken out of the noise
PRIOR_DF = (4, 200)  # the least and the most that the other series can count for
OUTLIER = 0.005  # a series this unlike the line keeps its own estimate


@dataclass(frozen=True)
class Dispersion:
    factor: Floats  # the variance, as a multiple of the binomial's; at least 1
    df: Floats  # how well that is known, as the degrees of freedom of a t distribution


def estimate_dispersion(counts: Counts) -> Dispersion:
    surveys, finds = counts.surveys[:, counts.train], counts.finds[:, counts.train]
    surveyed, calendar = surveys.any(axis=2), counts.calendar[counts.train]
    repeats = surveyed[PORT].sum() - len(set(calendar[surveyed[PORT]]))
    # With too short a history, season counts as noise, which errs toward saying nothing.
    groups = calendar if repeats >= LEAST_REPEATS else np.zeros_like(calendar)
    own, df = _own_estimates(surveys, finds, np.eye(12)[groups])
    size = quotient(finds.sum(axis=(1, 2)), surveyed.sum(axis=1))

    # The port is a sum of the others, so it neither informs the line nor lies on it.
    weight = np.append(df[:PORT], 0)
    line = _fit_line(own, weight, size)
    alone = chdtrc(np.maximum(df, 1), df * own / line) < OUTLIER
    alone[PORT] = True
    prior = np.where(alone, 0, _prior_df(own / line, weight))
    factor = np.maximum(quotient(prior * line + df * own, prior + df), 1)

    # Noise that hits every series at once is seen only once a month, however many series there
    # are. So the excess over binomial is known no better than the port's own (Satterthwaite).
    shared = np.where(alone, 0, (1 - 1 / factor) ** 2 / max(df[PORT], 1))
    return Dispersion(factor, 1 / (shared + 1 / np.maximum(prior + df, PRIOR_DF[0])))


def _own_estimates(surveys: Floats, finds: Floats, groups: Floats) -> tuple[Floats, Floats]:
    """Squared residuals over their hypergeometric variance, within each group and channel."""
    alike = groups @ groups.T
    total, found = alike @ surveys, alike @ finds
    share = quotient(surveys, total)
    # Summed over the channels first, since a month's noise is common to both.
    residual = (finds - found * share).sum(axis=2)
    variance = (found * share * (1 - share) * quotient(total - found, total - 1)).sum(axis=2)
    by_group, months = variance @ groups, surveys.any(axis=2) @ groups
    whole = by_group.sum(axis=1)
    df = quotient(whole**2, quotient(by_group**2, months - 1).sum(axis=1))
    return quotient((residual**2).sum(axis=1), whole), df


def _fit_line(own: Floats, df: Floats, size: Floats) -> Floats:
    """1 + a + b × finds a month, with a and b at least 0.

    Finds that come in groups, such as families, make a. A rate that wanders makes b.
    """
    terms, line = np.column_stack([np.ones_like(size), size]), np.ones_like(size)
    for _ in range(4):
        root = np.sqrt(df) / line
        x, y = terms * root[:, np.newaxis], (own - 1) * root
        both = np.linalg.lstsq(x, y)[0]
        singly = np.diag(quotient(y @ x, (x**2).sum(axis=0)))
        options = np.maximum([both, *singly], 0)
        line = 1 + terms @ options[((options @ x.T - y) ** 2).sum(axis=1).argmin()]
    return line


def _prior_df(relative: Floats, df: Floats) -> float:
    """From how much further the estimates scatter about the line than sampling explains."""
    scatter = df**2 * (relative - 1) ** 2 - 2 * df
    excess = float(quotient(scatter.sum(), (df**2).sum(), np.inf))
    return float(np.clip(2 / max(excess, 1e-9), *PRIOR_DF))

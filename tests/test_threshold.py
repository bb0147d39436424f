import re

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit

from rprof import SettingsError
from rprof.profiling.threshold import cut
from rprof.settings.generate import Settings

LOG_ODDS = np.array([-3.0, -1, -2, -2 + 1e-10, -4])
TOTAL = np.array([10.0, 20, 9, 30, 31])


@pytest.mark.parametrize(
    ("rate", "screen", "threshold"),
    [
        (0.29, [0, 1, 0, 0, 0], expit(-1.5)),  # the tied pair does not fit, so neither goes in
        (0.58, [0, 1, 0, 0, 0], expit(-1.5)),
        (0.59, [0, 1, 1, 1, 0], expit(-2.5)),
        (1.0, [1, 1, 1, 1, 1], 0),
    ],
)
def test_hand_worked_cutoffs(rate, screen, threshold):
    cutoff = cut(LOG_ODDS, TOTAL, Settings(screen_rate=rate))
    assert cutoff.screen.tolist() == screen
    assert cutoff.threshold == pytest.approx(threshold)
    assert cutoff.capacity == round(100 * rate)


def test_capacity_per_day_counts_365_days_a_year():
    assert Settings(pax_per_day=2250, years=3).capacity(10**8) == 2_463_750


@pytest.mark.parametrize("capacity", [{"screen_rate": 0.1}, {"pax_per_day": 0.01, "years": 3}])
def test_when_nothing_fits_the_suggested_capacity_does(capacity):
    with pytest.raises(SettingsError, match="shared by 20 passengers") as refusal:
        cut(LOG_ODDS, TOTAL, Settings(**capacity))
    name, value = re.search(r"--([a-z-]+) ([\d.]+)\.$", str(refusal.value)).groups()
    settings = Settings(**capacity | {name.replace("-", "_"): float(value)})
    assert cut(LOG_ODDS, TOTAL, settings).passengers == 20


@given(
    st.lists(st.tuples(st.integers(-8, 0), st.integers(1, 50)), min_size=1, max_size=30),
    st.floats(0.01, 1),
)
def test_the_longest_run_that_fits_is_screened(cohorts, rate):
    log_odds, total = np.array(cohorts, dtype=float).T
    capacity = rate * total.sum()
    assume(total[log_odds == log_odds.max()].sum() <= capacity)
    cutoff = cut(log_odds, total, Settings(screen_rate=rate))
    assert total[cutoff.screen].sum() <= capacity + 1e-9
    assert (cutoff.screen == (expit(log_odds) > cutoff.threshold)).all()
    if not cutoff.screen.all():
        assert total[log_odds >= log_odds[~cutoff.screen].max()].sum() > capacity

import numpy as np
import pytest

from rprof.profiling.metrics import approach_and_hit_rates


@pytest.mark.parametrize(
    ("total", "screened", "found", "leaks", "expected"),
    [
        # (10 + 4 + 24) ÷ 1000, and (10 + 24 × 10 ÷ 13.8) ÷ 1000.
        (1000, 200, 10, (0.02, 0.03), (0.038, 0.0273913043)),
        (1000, 200, 0, (0.0, 0.03), (0.024, 0)),
        (1, 1, 0.9, (0.5, 0.5), (1, 0.9)),
        (0, 0, 0, (0.02, 0.03), (0, 0)),
    ],
    ids=["worked", "no finds", "capped", "nobody"],
)
def test_hand_worked_metrics(total, screened, found, leaks, expected):
    columns = np.array([[total, screened, total - screened, found, *leaks]], dtype=float).T
    np.testing.assert_allclose(np.ravel(approach_and_hit_rates(*columns)), expected, atol=1e-10)

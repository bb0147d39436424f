import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rprof import InputError
from rprof.profiling.raking import rake


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = draw(st.integers(1, 40))
    total = np.floor(rng.lognormal(1, 1.5, size))
    finds = rng.binomial(total.astype(int), draw(st.sampled_from([0.0, 0.05, 0.5]))).astype(float)
    assume(total.sum() > finds.sum())
    seed = np.maximum(total * rng.uniform(0.001, 0.999, size), finds)
    target = finds.sum() + draw(st.floats(0.001, 0.999)) * (total.sum() - finds.sum())
    return seed, total, finds, target


@pytest.mark.parametrize("legacy", [False, True])
def test_table_b1(legacy):
    total = np.array([9.0, 10, 18])
    seed = total * [1 / 6, 3 / 8, 5 / 15]
    screened = rake(seed, total, np.zeros(3), 12, legacy=legacy)
    np.testing.assert_allclose(screened, [1.6253334273, 3.9801917233, 6.3944748494], atol=1e-10)


@given(problems())
def test_both_margins_and_the_floor_hold(problem):
    seed, total, finds, target = problem
    screened = rake(*problem, legacy=False)
    assert screened.sum() == pytest.approx(target, rel=1e-10)
    assert (finds <= screened).all()
    assert (screened <= total).all()
    assert (screened == total)[seed == total].all()


@given(problems())
def test_legacy_mode_is_proportional_fitting_and_then_the_floor(problem):
    seed, total, finds, target = problem
    table = np.array([seed, total - seed])[:, total > 0]
    for _ in range(3000):
        table *= [[target], [total.sum() - target]] / table.sum(axis=1, keepdims=True)
        table *= total[total > 0] / table.sum(axis=0)
    assume(abs(table[0].sum() / target - 1) < 1e-12)
    expected = np.maximum(table[0], finds[total > 0])
    np.testing.assert_allclose(rake(*problem, legacy=True)[total > 0], expected, rtol=1e-7)


@pytest.mark.parametrize(("target", "expected"), [(3, [1, 2]), (30, [10, 20])])
def test_a_target_at_either_end_is_met(target, expected):
    screened = rake(
        np.array([5.0, 5]), np.array([10.0, 20]), np.array([1.0, 2]), target, legacy=False
    )
    np.testing.assert_allclose(screened, expected)


@pytest.mark.parametrize("target", [2.5, 31])
def test_an_impossible_target_is_refused_with_the_three_numbers(target):
    with pytest.raises(InputError, match=rf"{target:.1f} passengers.* 3 finds.* 30 passengers"):
        rake(np.array([5.0, 5]), np.array([10.0, 20]), np.array([1.0, 2]), target, legacy=False)


def test_a_target_that_fully_screened_cohorts_put_out_of_reach_is_refused():
    with pytest.raises(InputError, match=r"can only reach 10\.0 to 30\.0"):
        rake(np.array([10.0, 5]), np.array([10.0, 20]), np.zeros(2), 8, legacy=True)

"""Nothing runs to 0 or 1, and nothing falls back silently."""

import numpy as np
import pytest
from helpers import with_gender_x

import rprof
from rprof.models.thin_levels import group_levels
from rprof.profiling.leakage import fit_leakage


@pytest.mark.parametrize(
    ("successes", "trials", "pool", "legacy", "expected"),
    [
        ([9, 5, 4], [50, 90, 50], False, False, "A B B"),
        ([9, 9, 46], [90, 50, 50], False, False, "A B A"),  # too few failures
        ([9, 0, 1], [50, 90, 20], False, False, "A A A"),  # the largest level is thin too
        ([9, 9, 0], [50, 90, 3], False, True, "A B C"),
        ([9, 9, 0], [50, 90, 0], False, True, "A B B"),
        ([9, 3, 3], [90, 50, 50], True, False, "A (pooled) (pooled)"),
        ([9, 3, 3], [90, 50, 50], True, True, "A (pooled) (pooled)"),
        ([9, 9, 3], [50, 90, 50], True, False, "A B B"),  # the pool is still thin
    ],
)
def test_hand_worked_groups(successes, trials, pool, legacy, expected):
    counts = np.array([successes, trials], dtype=float)
    groups = group_levels(["A", "B", "C"], *counts, pool=pool, legacy=legacy)
    assert " ".join(groups.values()) == expected


def generate(port, data, **settings):
    data = data.drop(columns=["svy", "svylkg"])
    return rprof.generate(data, port.channel_volumes, screen_rate=0.1, **settings)


def test_gender_x_is_scored_like_the_largest_gender(port):
    result = generate(port, with_gender_x(port.train_data))
    largest = port.train_data.groupby("gender")["total"].sum().idxmax()
    effects = result.models["risk"].levels["gender"].table["estimate"]
    assert effects["X"] == effects[largest]
    assert any(note.startswith("Final model: gender") and "X" in note for note in result.notes)


def test_a_thin_leakage_survey_becomes_the_pooled_rate(port):
    data = port.train_data.assign(lkgscrn=0)
    data.loc[data.index[data["svyscrn"] > 0][:4], "lkgscrn"] = 1
    result = generate(port, data)
    np.testing.assert_allclose(result.cohorts["leak_screen"], 4.5 / (data["svyscrn"].sum() + 1))
    assert "pooled rate" in result.summary()


def test_a_channel_with_no_surveys_takes_the_others_rate(result):
    cohorts = result.cohorts.assign(svyscrn=0, lkgscrn=0)
    models = fit_leakage(cohorts, lambda name, _: result.models[name])
    expected = result.models["leak_exit"].log_odds(cohorts)
    np.testing.assert_array_equal(models["leak_screen"].log_odds(cohorts), expected)
    assert "takes the other's rate" in models["leak_screen"].notes[0]


def test_a_characteristic_with_one_level_is_dropped_and_reported(port):
    result = generate(port, port.train_data[port.train_data["gender"] == "F"])
    assert "Final model: gender has one level, and is left out." in result.notes
    assert list(result.models["risk"].fixed_effects.index) == ["(Intercept)", "age"]


@pytest.mark.parametrize(
    ("zeroed", "message"),
    [
        (["szrscrn"], "Non-compliance model: cannot be fitted.* is 0 in every cohort"),
        (["svyscrn", "lkgscrn"], "Screening model: cannot be fitted.* is 0 in every cohort"),
        (["svyexit", "lkgexit"], "Screening model: cannot be fitted.* is 1 in every cohort"),
        (["svyexit", "lkgexit", "svyscrn", "lkgscrn"], "Screening model.*svy is 0"),
    ],
)
def test_a_main_model_that_cannot_be_fitted_stops_the_run(port, zeroed, message):
    with pytest.raises(rprof.FitError, match=message):
        generate(port, port.train_data.assign(**dict.fromkeys(zeroed, 0)))

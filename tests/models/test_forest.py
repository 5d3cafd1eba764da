import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbdtbots.models.forest import Forest


def fitted(features, labels, trees, **parameters):
    parameters = {"verbosity": -1, "num_threads": 1, "min_data_in_leaf": 1, "min_data_in_bin": 1} | parameters
    return lightgbm.train(parameters, lightgbm.Dataset(features, labels, params=parameters), trees)


@given(
    seed=st.integers(0, 2**32 - 1),
    columns=st.integers(1, 12),
    highest=st.sampled_from([1, 5, 255]),
    leaves=st.sampled_from([2, 7, 63, 255]),
    trees=st.integers(1, 6),
    rows=st.sampled_from([0, 1, 63, 64, 65, 128, 129, 256, 257, 700]),
)
def test_scores_equal_lightgbms_own(seed, columns, highest, leaves, trees, rows):
    rng = np.random.default_rng(seed)
    features = rng.integers(highest + 1, size=(600, columns), dtype=np.uint8)
    booster = fitted(features, rng.normal(size=600), trees, num_leaves=leaves)
    unseen = rng.integers(highest + 1 if seed % 2 else 256, size=(rows, columns), dtype=np.uint8)
    scores = Forest.parse(booster.model_to_string()).predict(np.ascontiguousarray(unseen.T))
    np.testing.assert_allclose(scores, booster.predict(unseen) if rows else [], atol=1e-5)


def test_a_tree_without_a_split_gives_its_one_value():
    features = np.zeros((50, 3), np.uint8)
    booster = fitted(features, np.full(50, 0.75), 3)
    assert booster.dump_model()["tree_info"][0]["num_leaves"] == 1
    scores = Forest.parse(booster.model_to_string()).predict(features.T.copy())
    np.testing.assert_allclose(scores, booster.predict(features), atol=1e-5)
    np.testing.assert_allclose(scores, 0.75, atol=1e-5)


def test_columns_are_found_wherever_the_game_now_keeps_them():
    rng = np.random.default_rng(0)
    today = rng.integers(256, size=(400, 6), dtype=np.uint8)
    places = [4, 0, 3]
    booster = fitted(today[:, places], rng.normal(size=400), 4)
    scores = Forest.parse(booster.model_to_string(), places).predict(today.T.copy())
    np.testing.assert_allclose(scores, booster.predict(today[:, places]), atol=1e-5)


def test_a_tree_too_large_for_byte_leaves_is_refused():
    rng = np.random.default_rng(0)
    booster = fitted(rng.integers(256, size=(2000, 4)), rng.normal(size=2000), 1, num_leaves=300)
    with pytest.raises(ValueError, match="255 leaves"):
        Forest.parse(booster.model_to_string())

import lightgbm
import numpy as np

from gbdtbots.game import Feature
from gbdtbots.models.dumps import with_units


def test_a_split_gains_its_threshold_in_the_features_own_units():
    leads, shares = np.repeat([-2, -1, 0, 1], 30), np.tile([0, 1, 2], 40)
    rows = lightgbm.Dataset(np.c_[leads + 100, shares + 1], 10 * (leads > -1) + (shares > 1))
    booster = lightgbm.train({"verbosity": -1, "num_threads": 1, "num_leaves": 4}, rows, 1)
    features = [Feature("lead", offset=100), Feature("share", bins=(0.1, 0.25, 0.5))]
    root = with_units(booster.dump_model(), features)["tree_info"][0]["tree_structure"]
    assert (round(root["threshold"], 3), root["threshold_in_units"]) == (99.5, -1)
    assert [root[side]["threshold_in_units"] for side in ("left_child", "right_child")] == [0.5, 0.5]

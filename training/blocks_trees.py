"""Training boosted trees with LightGBM, and writing them as `guidenb.blocks.trees` reads them."""

import lightgbm
import numpy as np

from guidenb.blocks.trees import MAX_LEAVES

Arrays = dict[str, np.ndarray]

SETTINGS = {
    "objective": "cross_entropy",
    "num_leaves": MAX_LEAVES,
    "learning_rate": 0.06,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 20,
    "lambda_l2": 5,
    "max_bin": 63,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def boost(X: np.ndarray, y: np.ndarray, weights: np.ndarray, trees: int, **settings) -> Arrays:
    settings = SETTINGS | settings
    examples = lightgbm.Dataset(X, y.astype(float), weight=weights / weights.mean())
    grown = lightgbm.train(settings, examples, trees).dump_model()["tree_info"]
    shape = settings["num_leaves"] - 1, len(grown)
    model = {
        "feature": np.zeros(shape, dtype=np.int16),
        "threshold": np.zeros(shape, dtype=np.float32),
        "rules_out": np.zeros(shape, dtype=np.uint16),
        "value": np.zeros((len(grown), MAX_LEAVES), dtype=np.float32),
    }

    def write(node: dict, tree: int, first: int) -> int:
        """Write the subtree whose leftmost leaf is `first`, and give the number after its last."""
        if "leaf_value" in node:
            model["value"][tree, first] = round(node["leaf_value"], 4)
            return first + 1
        middle = write(node["left_child"], tree, first)
        at = node["split_index"], tree
        model["feature"][at], model["threshold"][at] = node["split_feature"], node["threshold"]
        model["rules_out"][at] = (1 << middle) - (1 << first)
        return write(node["right_child"], tree, middle)

    for tree, info in enumerate(grown):
        write(info["tree_structure"], tree, 0)
    return model

"""A neural network with one hidden layer, held as arrays. Two matrix products evaluate it."""

from collections.abc import Mapping

import numpy as np

from guidenb.blocks.arrays import Array, Floats

_COLUMNS_AT_ONCE = 2048


def squeeze(features: Floats) -> Floats:
    """Bring large counts and lengths down to a small range, as a logarithm would."""
    squeezed = features
    for _ in range(2):
        root = np.abs(squeezed)
        root += 1
        squeezed = np.divide(squeezed, np.sqrt(root, out=root), out=root)
    return squeezed


def log_odds(network: Mapping[str, Array], features: Floats) -> Floats:
    """A row for each of the network's outputs, and a column for each column of `features`."""
    outputs = []
    for at in range(0, features.shape[1], _COLUMNS_AT_ONCE):
        inputs = squeeze(features[:, at : at + _COLUMNS_AT_ONCE])
        # A value beyond any seen in training counts as the furthest seen.
        np.minimum(inputs, network["highest"], out=inputs)
        np.maximum(inputs, network["lowest"], out=inputs)
        hidden = network["hidden"] @ inputs + network["hidden_bias"]
        outputs.append(network["output"] @ np.maximum(hidden, 0) + network["output_bias"])
    return np.hstack(outputs)

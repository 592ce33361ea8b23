"""A neural network with one hidden layer, held as arrays. Two matrix products evaluate it."""

from collections.abc import Mapping, Sequence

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
    return stacked_log_odds([network], features)


def stacked_log_odds(networks: Sequence[Mapping[str, Array]], features: Floats) -> Floats:
    """The rows of `log_odds` for each of several networks that take the same features."""
    outputs = []
    for at in range(0, features.shape[1], _COLUMNS_AT_ONCE):
        inputs = squeeze(features[:, at : at + _COLUMNS_AT_ONCE])
        outputs.append(np.concatenate([_outputs(network, inputs) for network in networks]))
    return np.concatenate(outputs, axis=1)


def _outputs(network: Mapping[str, Array], inputs: Floats) -> Array:
    # A value beyond any seen in training counts as the furthest seen.
    inputs = np.maximum(np.minimum(inputs, network["highest"]), network["lowest"])
    hidden = network["hidden"] @ inputs + network["hidden_bias"]
    outputs: Array = network["output"] @ np.maximum(hidden, 0) + network["output_bias"]
    return outputs

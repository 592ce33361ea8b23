"""Training the networks that `guidenb.blocks.network` evaluates.

Examples come a page at a time, since the main content's loss is a page's F1, which scikit-learn's
networks cannot take. The optimiser is AdamW, with a step that falls to zero.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import probability
from guidenb.blocks.network import squeeze

Network = dict[str, np.ndarray]


class Examples(NamedTuple):
    """One page's features, and the slope of its loss given the chances that a network gives."""

    features: np.ndarray
    slope: Callable[[np.ndarray], np.ndarray]


def weighted(features: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Examples:
    """Examples under cross-entropy. Those of no weight are left out."""
    kept = weights > 0
    targets, weights = targets[..., kept], weights[kept]
    return Examples(features[:, kept], lambda chances: (chances - targets) * weights)


def train_network(
    pages: Sequence[Examples],
    *,
    outputs: int = 1,
    members: int = 1,
    units: int = 48,
    epochs: int = 12,
    batch: int = 12,
    dropout: float = 0.2,
    decay: float = 0.5,
    rate: float = 0.002,
    link: Callable[[np.ndarray], np.ndarray] = probability,
) -> Network:
    """The mean of `members` networks, as one that is as wide as all of them.

    `link` turns a network's outputs into what each page's `slope` takes.
    """
    pages = [page for page in pages if page.features.size]
    inputs = [squeeze(page.features).T for page in pages]
    joined = np.vstack(inputs)
    mean, spread = joined.mean(axis=0), joined.std(axis=0).clip(0.12)
    inputs = [np.ascontiguousarray((page - mean) / spread) for page in inputs]
    rng = np.random.default_rng(0)

    def member() -> list[np.ndarray]:
        weights = [
            rng.standard_normal((len(mean), units), np.float32) / len(mean) ** 0.5,
            np.zeros(units, np.float32),
            rng.standard_normal((units, outputs), np.float32) / 20,
            np.zeros(outputs, np.float32),
        ]
        moments = [np.zeros((2, *weight.shape), np.float32) for weight in weights]
        count = len(pages) // batch
        batches = [
            b for _ in range(epochs) for b in np.array_split(rng.permutation(len(pages)), count)
        ]
        for step, chosen in enumerate(batches, 1):
            # A feature is dropped for a whole page, as it is when a site has no use for it.
            kept = (rng.random((len(chosen), len(mean))) > dropout) / np.float32(1 - dropout)
            X = np.vstack([inputs[page] * mask for page, mask in zip(chosen, kept, strict=True)])
            hidden = np.maximum(X @ weights[0] + weights[1], 0)
            ends = np.cumsum([len(inputs[page]) for page in chosen])[:-1]
            chances = np.split(link(hidden @ weights[2] + weights[3]).T, ends, axis=1)
            slopes = [pages[page].slope(part) for page, part in zip(chosen, chances, strict=True)]
            outer = np.hstack(slopes, dtype=np.float32).T
            inner = outer @ weights[2].T * (hidden > 0)
            gradients = X.T @ inner, inner.sum(axis=0), hidden.T @ outer, outer.sum(axis=0)
            size = rate * min(1, step / 30) * (1 - step / (len(batches) + 1))
            for weight, gradient, (first, second) in zip(weights, gradients, moments, strict=True):
                first += 0.1 * (gradient - first)
                second += 0.01 * (gradient**2 - second)
                scale = np.sqrt(second / (1 - 0.99**step)) + 1e-8
                weight -= size * (decay * weight + first / scale)
        return weights

    hidden, hidden_bias, output, output_bias = zip(*(member() for _ in range(members)), strict=True)
    # The scaling of the inputs becomes part of the weights.
    scaled = (np.hstack(hidden).T / spread).astype(np.float16).astype(np.float32)
    return {
        "lowest": joined.min(axis=0)[:, None],
        "highest": joined.max(axis=0)[:, None],
        "hidden": scaled,
        "hidden_bias": (np.hstack(hidden_bias) - scaled @ mean)[:, None],
        "output": np.vstack(output).T / members,
        "output_bias": np.mean(output_bias, axis=0)[:, None],
    }

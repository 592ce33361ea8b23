"""Each model's examples from one page: features, targets and weights.

People marked blocks and main content. Every target here is derived from those by rule.
"""

import numpy as np
from blocks_data import Divided, Reviewed

from guidenb.blocks.block import ROLES
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.leaves import LONG, earlier, later
from guidenb.blocks.roles import Parts
from guidenb.blocks.shipped import Reading

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]

# The role for each of people's block types. The inner block's type goes first.
INNER_TYPES = {"Menu": "navigation", "Ad": "advert", "Searchbar": "form", "Form": "form"}
OUTER_TYPES = {"Header": "header", "Footer": "footer", "Sidebar": "sidebar"}


def people_cuts(page: Divided) -> tuple[np.ndarray, np.ndarray]:
    """Whether people cut before each leaf, and whether that is known."""
    cuts, known = np.zeros((2, page.leaves.count), dtype=bool)
    depth = page.leaves.layout.depth[page.leaves.common]
    marked = np.flatnonzero(page.block >= 0)
    for left, right in zip(marked, marked[1:], strict=False):
        if page.block[left] == page.block[right]:
            known[left + 1 : right + 1] = True
        else:  # With unmarked text between them, the cut is the gap nearest the root.
            at = right - depth[left + 1 : right + 1][::-1].argmin()
            cuts[at] = known[at] = True
    cuts[marked[:1]] = True
    return cuts, known


def title_examples(page: Divided) -> Examples:
    """A title is a heading that is no link, or a short first leaf that is set unlike the next."""
    leaves, block = page.leaves, page.block
    leads = people_cuts(page)[0] & (later(block, -1) == block)
    titles = leaves.plain_heading | leads & (leaves.width < LONG) & ~later(leaves.set_alike)
    return leaves.title_features(), titles, (block >= 0) * 1.0


def cut_examples(page: Divided, reading: Reading) -> Examples:
    """A gap weighs more, the more a mistake there would cost."""
    runs, features = reading.gaps()
    cuts, known = people_cuts(page)
    at, text = runs.first, np.append(0, np.cumsum(page.size))
    edges = np.unique([0, *np.flatnonzero(cuts), len(cuts)])
    left = text[at] - text[edges[(np.searchsorted(edges, at) - 1).clip(0)]]
    right = text[edges[np.searchsorted(edges, at, "right")]] - text[at]
    cost = left * right / (left + right).clip(1) / text[-1].clip(1)
    return features, cuts[at], known[at] * np.sqrt(cost + 0.001)


def edge_examples(page: Reviewed, reading: Reading, rng: np.random.Generator) -> Examples:
    """The gaps where main content starts or ends, and a sample of the others."""
    runs, features = reading.gaps()
    words = np.add.reduceat(page.words, runs.first)
    main = np.add.reduceat(page.main, runs.first) > 0.45 * words
    main = main[np.maximum.accumulate(np.where(words > 0, np.arange(len(words)), 0))]
    edge = main != earlier(main)
    rate = np.where(edge, 1, np.where(main, 0.5, 0.15))
    chosen = rng.random(len(edge)) < rate * min(1, 200 / len(edge))
    chosen[0] = False
    return features, edge, chosen / rate


def main_examples(page: Reviewed, parts: Parts, rng: np.random.Generator) -> Examples:
    words = np.add.reduceat(page.words, parts.starts)
    share = (np.add.reduceat(page.main, parts.starts) / words.clip(1)).clip(0, 1)
    weight = (words / (page.main.sum() + 0.1 * words.sum() + 50)) ** 0.7
    chosen = rng.random(len(weight)) < weight / 0.03
    return parts.main_features(parts.first_guess), share, chosen * weight.clip(0.03)


def role_examples(page: Divided | Reviewed, parts: Parts, rng: np.random.Generator) -> Examples:
    """The roles other than "main": by people's block types, or by the page's own names for them."""
    starts = parts.starts
    if isinstance(page, Divided):
        roles = [
            INNER_TYPES.get(inner)
            or OUTER_TYPES.get(outer)
            or ("navigation" if inner == "LinkList" else "other")
            for inner, outer in (page.types[start] for start in starts)
        ]
        weight = (page.block[starts] >= 0) * 3.0
    else:
        hints = page.leaves.hints[starts] & ~page.leaves.hints[parts.headline]
        names = {
            "advert": "advert",
            "footer": "footer",
            "nav": "navigation",
            "trail": "navigation",
            "form": "form",
            "side": "sidebar",
            "header": "header",
        }
        roles = np.select(
            [hints & hint_bit(name) > 0 for name in names], list(names.values()), "other"
        )
        rest = np.add.reduceat(page.main, starts) < 0.45 * np.add.reduceat(page.words, starts)
        weight = rest * (rng.random(len(starts)) < 12 / len(starts)) * 1.0
    return parts.features, np.array([ROLES.index(role) for role in roles]), weight

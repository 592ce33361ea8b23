"""Each network's examples from one page.

People marked blocks and main content. Every target here is derived from those by rule.
"""

from itertools import pairwise

import numpy as np
from blocks_data import MOSTLY, Divided, Reviewed, Titled, letters
from blocks_network import Examples, weighted

from guidenb.blocks.arrays import earlier, later, latest
from guidenb.blocks.block import ROLES
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.roles import Parts
from guidenb.blocks.shipped import PageScores

# The roles of people's block types. The type of the inner block goes first.
INNER_TYPES = {"Menu": "navigation", "Ad": "advert", "Searchbar": "form"}
OUTER_TYPES = {"Header": "header", "Footer": "footer", "Sidebar": "sidebar"}
LAST_TYPES = {"LinkList": "navigation", "Article": "main", "Content": "main", "Title": "main"}
# The roles of a page's own names for its parts, the surest first.
HINTED = {
    "advert": "advert",
    "footer": "footer",
    "nav": "navigation",
    "trail": "navigation",
    "form": "form",
    "side": "sidebar",
    "header": "header",
}
# These were set by hand. `benchmarks/blocks_accuracy.py` measures their effect.
KEEP_WEIGHT = 450  # How much more a split of one of people's blocks costs than a needless edge.
# The sampled shares of a WCXB page's headings, and of its gaps in and out of main content.
HEADING_RATE, MAIN_GAP_RATE, OTHER_GAP_RATE = 0.1, 0.4, 0.1
GAPS_A_PAGE, ROLES_A_PAGE = 150, 20  # A longer page is sampled as if it had this many.
ENTROPY_WEIGHT = 0.1  # Of cross-entropy, beside the F1, in the main content's loss.
SIZE_POWER = 0.7  # A block's weight is its share of the text to this power.
TITLED_WEIGHT = 3.0  # Of a title that people marked as one.
PASSAGE_WEIGHT = 0.15  # Of a passage that people marked, beside the page's F1.
MARKED_ROLE_WEIGHT = 5.0  # Of a role that people marked, against one taken from class names.


def people_cuts(page: Divided) -> tuple[np.ndarray, np.ndarray]:
    """Whether people cut before each leaf, and whether that is known."""
    cuts, known = np.zeros((2, page.leaves.count), dtype=bool)
    depth = page.leaves.layout.depth[page.leaves.common]
    marked = np.flatnonzero(page.block >= 0)
    for left, right in pairwise(marked):
        if page.block[left] == page.block[right]:
            known[left + 1 : right + 1] = True
        else:  # With unmarked text between them, the cut is the gap nearest the root.
            at = right - depth[left + 1 : right + 1][::-1].argmin()
            cuts[at] = known[at] = True
    cuts[marked[:1]] = True
    return cuts, known


def people_titles(page: Divided) -> np.ndarray:
    """The short leaves that start one of people's blocks, and are styled unlike what follows."""
    leaves = page.leaves
    leads = people_cuts(page)[0] & (later(page.block, -1) == page.block)
    return leads & (leaves.width < LONG) & ~later(leaves.set_alike)


def marked_titles(leaves: Leaves) -> np.ndarray:
    """Headings that are not links, and lines that are styled as headings."""
    return leaves.plain_heading | leaves.set_as_heading()


def title_examples(page: Divided | Reviewed | Titled, rng: np.random.Generator) -> Examples:
    """People's pages teach titles. The others add kinds of markup that those few pages lack."""
    leaves = page.leaves
    titles, weights = marked_titles(leaves), leaves.may_be_title() * 1.0
    if isinstance(page, Divided):
        titles |= people_titles(page)
        weights *= page.block >= 0
    elif isinstance(page, Titled):
        texts = list(map(letters, leaves.layout.texts))
        titles, prose = (
            np.isin(texts, list(filter(None, map(letters, page.truth[key]))))
            for key in ("titles", "prose")
        )
        weights *= (titles | prose) * TITLED_WEIGHT
    else:
        # A caption, credit or button stands above main content, and is no part of it.
        main = page.main > MOSTLY * page.words
        stray = ~main & later(main & leaves.prose) & ~titles
        weights *= stray | titles & (
            rng.random(leaves.count) < np.where(leaves.heading, HEADING_RATE, 1)
        )
    kept = weights > 0
    return weighted(leaves.title_features(kept), titles[kept], weights[kept])


def cut_examples(page: Divided, scored: PageScores) -> Examples:
    runs, features = scored.gaps()
    cuts, weights = _weighed_cuts(page, runs.first)
    return weighted(features, cuts, weights)


def edge_examples(
    page: Divided | Reviewed, scored: PageScores, rng: np.random.Generator
) -> Examples:
    """The gaps where main content starts or ends, against a sample of the others.

    The gaps inside people's blocks count against too, so that edges seldom split those.
    """
    runs, features = scored.gaps()
    if isinstance(page, Divided):
        cuts, weights = _weighed_cuts(page, runs.first)
        return weighted(features, cuts & False, weights * ~cuts * KEEP_WEIGHT)
    words = np.add.reduceat(page.words, runs.first)
    main = (np.add.reduceat(page.main, runs.first) > MOSTLY * words)[latest(words > 0)]
    edges = main != earlier(main)
    rate = np.where(edges, 1, np.where(main, MAIN_GAP_RATE, OTHER_GAP_RATE))
    chosen = rng.random(len(edges)) < rate * min(1, GAPS_A_PAGE / len(edges))
    chosen[0] = False
    return weighted(features, edges, chosen / rate)


def _weighed_cuts(page: Divided, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether people cut at the gaps `at`, and a weight that grows with the text at stake."""
    cuts, known = people_cuts(page)
    text = np.append(0, np.cumsum(page.size))
    edges = np.unique([0, *np.flatnonzero(cuts), len(cuts)])
    left = text[at] - text[edges[(np.searchsorted(edges, at) - 1).clip(0)]]
    right = text[edges[np.searchsorted(edges, at, "right")]] - text[at]
    at_stake = left * right / (left + right).clip(1) / text[-1].clip(1)
    return cuts[at], known[at] * np.sqrt(at_stake + 0.001)


def people_roles(page: Divided, starts: np.ndarray) -> np.ndarray:
    types = (page.types[start] for start in starts)
    return np.array(
        [INNER_TYPES.get(a) or OUTER_TYPES.get(b) or LAST_TYPES.get(a, "other") for a, b in types]
    )


def main_examples(page: Divided | Reviewed, parts: Parts) -> Examples:
    """The loss is a smooth form of the page's word F1, with a little cross-entropy."""
    if isinstance(page, Divided):
        # These teach old markup. Lists of links can be a page's content, so they are left out.
        roles, size = people_roles(page, parts.starts), np.add.reduceat(page.size, parts.starts)
        sure = [page.types[start] != ("LinkList", "Content") for start in parts.starts]
        weights = ENTROPY_WEIGHT * (size / size.sum().clip(1)) ** SIZE_POWER
        weights *= np.array(sure) & (roles != "other")
        return weighted(parts.features, roles == "main", weights)
    words = np.add.reduceat(page.words, parts.starts)
    share = (np.add.reduceat(page.main, parts.starts) / words.clip(1)).clip(0, 1)
    usual = page.main.sum() + 0.1 * words.sum() + 50  # Never near zero, even with no main content.
    weights = ENTROPY_WEIGHT * (words / usual) ** SIZE_POWER
    kept, stray = (np.add.reduceat(page.marks == sign, parts.starts, dtype=int) for sign in (1, -1))

    def slope(chances: np.ndarray) -> np.ndarray:
        both = chances[0] @ words + page.wanted + 1
        f1 = 2 * (chances[0] * share) @ words / both
        gain = words * (2 * share - f1) / both
        passages = PASSAGE_WEIGHT * (chances * (kept + stray) - kept)
        return (chances - share) * weights + passages - gain * chances * (1 - chances)

    return Examples(parts.features, slope)


def role_examples(page: Divided | Reviewed, parts: Parts, rng: np.random.Generator) -> Examples:
    """The roles other than "main": by people's block types, or by the page's own names for them."""
    starts = parts.starts
    if isinstance(page, Divided):
        roles = people_roles(page, starts)
        weights = ((page.block[starts] >= 0) & (roles != "main")) * MARKED_ROLE_WEIGHT
    else:
        roles = hinted_roles(page.hints, parts)
        rest = np.add.reduceat(page.main - MOSTLY * page.words, starts) < 0
        weights = rest * (rng.random(len(starts)) < ROLES_A_PAGE / len(starts)) * 1.0
    return weighted(parts.features, roles == np.array(ROLES[1:])[:, None], weights)


def hinted_roles(hints: np.ndarray, parts: Parts) -> np.ndarray:
    # A name round the headline too, such as "has-sidebar", describes the whole page.
    hints = hints[parts.starts] & ~hints[parts.headline]
    return np.select([hints & hint_bit(hint) > 0 for hint in HINTED], [*HINTED.values()], "other")

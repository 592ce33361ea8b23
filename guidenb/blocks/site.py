"""What the pages of one template share, learned with no labels.

A leaf's *place* is the chain of elements round it. The pages of a template vote, with the shipped
answers, on each place: whether a block starts there, whether it is a title, and its role. The
lines that nearly all of them print are labels (guide terms) or else the site's frame.

A template is plain data. It holds hashes, so the way that they are made cannot change.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from guidenb.blocks.arrays import Array, Flags, Ints, earlier, ints, later
from guidenb.blocks.block import ROLES
from guidenb.blocks.leaves import LONG, Leaves
from guidenb.blocks.shipped import Decisions
from guidenb.pages.names import without_digits

Template = dict[str, Ints]
Ballot = tuple[Ints, Flags, Array | None]  # One page's keys, its answers, and their weights.

LEAST_PAGES = 3  # Of a template, and of a vote.
_MOST_PAGES = 100  # More pages of one template teach nothing new.
_MOST_GROUPS = 200  # Bounds the work on pages of many different sites.
_NEARLY_ALL = 0.8
_USUAL = 0.9  # The share of pages that must have a gap, for an untitled main block to start there.
_ALIKE = 0.5  # The least share of their places that two pages of one template have in common.
_LEAST_OWN = 0.1  # Of its main content's length. A page with less text of its own is a near copy.
_COLON = 2  # As a value of `Leaves.ending`.
# The ids of these are often made from their text.
_ANCHORED = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "p", "li", "dt"))


class Reading(NamedTuple):
    """What is kept of a page. Each array has a value for each leaf."""

    places: Ints
    gaps: Ints  # The place of the outermost element that opens at the leaf, whatever is in it.
    lines: Ints  # The place, with the text.
    width: Ints
    has_link: Flags
    is_label: Flags  # Short, and no link.
    leads_prose: Flags  # Set off from a paragraph that follows it.
    is_headline: Flags  # Set off above main content, and quoted by the page's `<title>`.
    is_heading: Flags  # No vote changes whether a block starts here.
    is_subtitle: Flags  # The same, unless the line is shared: a title set in bold, or run in.
    in_series: Flags  # It opens a post or card like the one before.
    in_data: Flags
    answers: Decisions


def read(leaves: Leaves, answers: Decisions, run_ins: Iterable[int]) -> Reading:
    layout, chains = leaves.layout, [0]
    for tag, name, outer in zip(
        layout.tags[1:], layout.names[1:], layout.parent[1:].tolist(), strict=True
    ):
        chains.append(crc32(_step(tag, name), chains[outer]))
    boxes = ints(chains)
    places = boxes[layout.box]
    texts = (text.encode(errors="replace") for text in layout.raw_texts)
    is_label = (leaves.width < LONG) & (leaves.link_width == 0)
    is_set_off = leaves.may_be_title() & (leaves.stands_out | (leaves.ending == _COLON))
    is_heading = leaves.section_heading | leaves.in_heading
    is_heading[0] = True
    is_subtitle = answers.titles & (leaves.heading | leaves.stands_out & later(leaves.prose))
    is_subtitle[list(run_ins)] = True
    return Reading(
        places,
        np.where(leaves.opens < 0, places ^ 1, boxes[leaves.opens]),
        ints(map(crc32, texts, places.tolist())),
        leaves.full_width,
        leaves.link_width > 0,
        is_label,
        is_label & is_set_off & later(leaves.prose),
        is_set_off & ~leaves.all_link & leaves.in_page_title & later(answers.main),
        is_heading,
        is_subtitle,
        leaves.same_class & (leaves.right_stop > np.arange(leaves.count) + 1),
        leaves.in_data,
        answers,
    )


@lru_cache(maxsize=1 << 14)
def _step(tag: str, name: str) -> bytes:
    """The tag with its first class, or else with its id. Later classes tend to give a state."""
    classes, _, rest = name.partition("#")
    key = "" if tag in _ANCHORED else rest.partition(" ")[0]
    return f"{tag} {without_digits(next(iter(classes.split()), key))}".encode(errors="replace")


def learn(pages: Iterable[Reading]) -> list[Template]:
    """The templates that enough different pages have."""
    groups: list[tuple[set[int], dict[bytes, Reading]]] = []
    for page in pages:
        places = set(page.places.tolist())
        first, members = max(groups, key=lambda g: _overlap(places, g[0]), default=(set(), {}))
        if _overlap(places, first) < _ALIKE:
            if len(groups) == _MOST_GROUPS:
                del groups[min(range(len(groups)), key=lambda at: len(groups[at][1]))]
            groups.append((places, members := {}))
        if len(members) < _MOST_PAGES:
            members[page.lines.tobytes()] = page
    found = (_template([*members.values()]) for _, members in groups if len(members) >= LEAST_PAGES)
    # Pages that share no line are of different sites, however plain and alike their markup is.
    return [template for template in found if len(template["shared"])]


def _overlap(one: set[int], other: set[int]) -> float:
    common = len(one & other)
    return common / (len(one) + len(other) - common)


def _template(pages: Sequence[Reading]) -> Template:
    def on_most(keys: Iterable[Ints], share: float, least: int = LEAST_PAGES) -> Ints:
        distinct, counts = np.unique(np.concatenate([*map(np.unique, keys)]), return_counts=True)
        return distinct[counts >= max(share * len(pages), least)]

    shared = on_most((page.lines for page in pages), _NEARLY_ALL)
    template = {"places": on_most((page.places for page in pages), 0.5), "shared": shared}
    pairs = [(page, ~_among(page.lines, shared)) for page in pages]
    template["labels"] = on_most(
        (p.lines[p.leads_prose & ~own & later(own)] for p, own in pairs), 0.5
    )
    keyed = [(np.where(own, p.gaps, p.lines), p.answers) for p, own in pairs]
    template["usual"] = on_most((keys for keys, _ in keyed), _USUAL)
    template["cuts"], template["not cuts"] = _vote((keys, a.cuts, None) for keys, a in keyed)
    template["titles"], template["not titles"] = _vote((keys, a.titles, None) for keys, a in keyed)
    links = on_most((page.lines[page.has_link] for page in pages), 0, least=2)
    template["main"], template["not main"] = _vote(
        ((p.places[own], p.answers.main[own], p.width[own]) for p, own in pairs),
        doubted=_places_of_teasers(pairs, links),
    )
    template["main steps"], template["not main steps"] = _vote(
        (_steps(p)[own], p.answers.main[own], p.width[own]) for p, own in pairs
    )
    template["role keys"], template["roles"] = _usual_roles(keyed)
    return template


def _usual_roles(keyed: Sequence[tuple[Ints, Decisions]]) -> tuple[Ints, Ints]:
    """The keys that enough pages have, and the commonest role of each where it is not main."""
    keys, roles = [], []
    for found, answers in keyed:
        distinct, first = np.unique(found, return_index=True)
        keys.append(distinct)
        roles.append(answers.others[first])
    distinct, which = np.unique(np.concatenate(keys), return_inverse=True)
    votes = np.zeros((len(distinct), len(ROLES)), int)
    np.add.at(votes, (which, np.concatenate(roles)), 1)
    decided = votes.sum(axis=1) >= LEAST_PAGES
    return distinct[decided], votes.argmax(axis=1)[decided]


def _steps(page: Reading) -> Ints:
    """Each leaf's place with the one before. It tells apart the several uses of one place."""
    steps: Ints = page.places ^ (earlier(page.places) << 16)
    return steps


def _places_of_teasers(pairs: Sequence[tuple[Reading, Flags]], links: Ints) -> Ints:
    """The places whose text is mostly `links` that other pages print too, as "Related" boxes do."""
    places = np.concatenate([page.places[own] for page, own in pairs])
    lines = np.concatenate([page.lines[own] for page, own in pairs])
    width = np.concatenate([page.width[own] for page, own in pairs])
    distinct, which = np.unique(places, return_inverse=True)
    return distinct[
        2 * np.bincount(which, width * _among(lines, links)) > np.bincount(which, width)
    ]


def _vote(ballots: Iterable[Ballot], doubted: Ints | tuple[()] = ()) -> tuple[Ints, Ints]:
    """The keys that most pages answer yes for, and no. A `doubted` key needs nearly all for a yes.

    A key with both answers within most pages, such as an old page's bare `<p>`, is in neither.
    """
    keys, shares = [], []
    for found, answers, weights in ballots:
        distinct, which = np.unique(found, return_inverse=True)
        weights = np.ones(len(found)) if weights is None else weights
        keys.append(distinct)
        shares.append(np.bincount(which, answers * weights) / np.bincount(which, weights))
    distinct, which, pages = np.unique(
        np.concatenate(keys), return_inverse=True, return_counts=True
    )
    share = np.concatenate(shares)
    yes, no = (np.bincount(which, side >= _NEARLY_ALL, len(pages)) for side in (share, 1 - share))
    decided = (pages >= LEAST_PAGES) & (yes + no > pages / 2)
    won = yes >= (yes + no) * np.where(np.isin(distinct, doubted), _NEARLY_ALL, 0.5)
    return distinct[decided & won], distinct[decided & ~won]


def template_of(page: Reading, templates: Sequence[Template]) -> Template | None:
    """The template most like the page, among those whose shared lines it mostly prints."""
    places, lines = set(page.places.tolist()), set(page.lines.tolist())
    best, found = _ALIKE, None
    for template in templates:
        overlap, shared = _overlap(places, set(template["places"].tolist())), template["shared"]
        if overlap > best and 2 * len(lines.intersection(shared.tolist())) >= len(shared):
            best, found = overlap, template
    return found


def apply(page: Reading, template: Template) -> Decisions:
    """The page's answers, where its template has none of its own."""

    def voted(name: str, keys: Ints, given: Flags) -> Flags:
        return (given | _among(keys, template[name])) & ~_among(keys, template[f"not {name}"])

    given, own = page.answers, ~_among(page.lines, template["shared"])
    keys, labels = np.where(own, page.gaps, page.lines), _among(page.lines, template["labels"])
    labels |= page.is_headline & own
    is_fixed = page.is_heading | page.is_subtitle & own
    cuts = np.where(is_fixed, given.cuts, voted("cuts", keys, given.cuts) | labels)
    titles = voted("titles", keys, given.titles) & (page.width < LONG) | labels
    titles = np.where(is_fixed, given.titles, titles)
    cuts &= ~earlier(labels) | is_fixed

    # A block's own lines decide for it. A label or a table's header goes with them.
    wanted = voted("main", page.places, voted("main steps", _steps(page), given.main))
    wanted |= page.is_headline & own
    own |= _within_text(page, own & wanted) & wanted & given.main
    frame = ~own & ~page.in_data & ~(page.is_label & later(own)) & ~titles
    starts, block = np.flatnonzero(cuts), np.cumsum(cuts) - 1
    main = (np.add.reduceat(page.width * own * (2 * wanted - 1), starts) > 0)[block]
    # What the site puts at either end of a main block is cut off.
    kept = np.cumsum(~frame)
    before = np.append(0, kept)[starts][block]
    main &= (kept > before) & (earlier(kept) < kept[np.append(starts[1:], 0) - 1][block])
    # A shared heading goes with the titled block right under it.
    main |= page.is_heading & titles & wanted & later(main & titles & cuts & ~page.in_series)
    if not main.any() or page.width @ own < _LEAST_OWN * (page.width @ given.main):
        return given
    # Within main content, an untitled block starts only where nearly all pages have such a gap.
    cuts &= ~main | titles | is_fixed | page.in_series | _among(keys, template["usual"])
    cuts |= main != earlier(main)
    others, known = given.others.copy(), _among(keys, template["role keys"])
    others[known] = template["roles"][template["role keys"].searchsorted(keys[known])]
    return Decisions(titles & cuts, cuts, main, others)


def _within_text(page: Reading, wanted: Flags) -> Flags:
    """The paragraphs that stand among the `wanted` ones and are set like them.

    Shared ones are stock wording of the text itself, which would have holes without them.
    """
    is_paragraph = page.width >= LONG // 2
    text = wanted & is_paragraph
    before = np.cumsum(text)
    is_inside = (before > 0) & (before < before[-1])
    found: Flags = is_paragraph & is_inside & _among(page.places, np.sort(page.places[text]))
    return found


def _among(keys: Ints, known: Ints) -> Flags:
    """As `np.isin`, for a sorted `known`, and several times faster on small arrays."""
    found: Flags = known.searchsorted(keys, "right") > known.searchsorted(keys)
    return found

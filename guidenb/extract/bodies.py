"""Routes to a body of text: the element that holds it, less the parts that the examples lack."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Flags
from guidenb.blocks.hints import hint_bit
from guidenb.extract.examples import LEAST_LIKENESS, Example, finder_of
from guidenb.extract.passages import outermost, paragraphs
from guidenb.extract.places import Place, select
from guidenb.extract.proposals import least_cost, way_of
from guidenb.extract.routes import PARAGRAPHS, Route
from guidenb.extract.selectors import is_named
from guidenb.extract.sheet import APART, INLINE, Sheet, is_apart, parent_of
from guidenb.extract.survey import Survey
from guidenb.pages.parsing import Element
from guidenb.pages.text import one_line

Masks = dict[Sheet, Flags]  # Which of each sheet's strings a route gives.
Edit = tuple[str, str]  # The key of a route, and a selector or a text for it.

_PURITY = 0.8  # A part is left out if the examples lack this share of its text.
_NEAR = 4  # The elements before and after a body that may mark its start and its end.
_LONGEST_FIXED = 100  # A longer paragraph is content, unless nearly all pages have it.
_MARKS = ("hr", "h1", "h2", "h3", "h4", "h5", "h6", "table", "dl", "form")
_FURNITURE = APART | hint_bit("meta", "form", "button")
_PROPOSING, _MOST_EDITS = 24, 80


def body_routes(
    survey: Survey, examples: Mapping[Sheet, Example], proposing: Sequence[Sheet]
) -> list[Route]:
    """The route that fits the examples best as it is, and trimmed routes that hold more of them."""
    trimmer = _Trimmer(survey, examples)
    holders = dict.fromkeys(route for sheet in proposing for route in trimmer.holders(sheet))

    def cost(route: Route) -> tuple[int, int]:
        selector = route.place.selector
        has_rivals = any(len(select(sheet, selector)) > 1 for sheet in examples)
        return body_cost(route, way_of(selector)) + has_rivals, selector.count(">")

    plain = sorted(holders, key=cost)
    best = [max(plain, key=lambda r: trimmer.score(r, beta), default=None) for beta in (1, 3)]
    whole = (route for route in plain if route.take == "paragraphs")
    best.append(max(whole, key=lambda route: trimmer.score(route, 10), default=None))
    return [trimmer.trimmed(route) for route in dict.fromkeys(best) if route]


def body_cost(route: Route, way: int) -> int:
    """The cost of a body's place. A later body may have more paragraphs than these, or a list."""
    is_paragraph = route.place.selector.rpartition(" ")[2].partition(":")[0] == "p"
    is_cut_short = route.take not in ("paragraphs", "whole") or is_paragraph
    return least_cost(route, way) + (2 if route.take == "all paragraphs" else 3 * is_cut_short)


def without_ends(survey: Survey, sheet: Sheet, guess: Example) -> Example:
    """A guessed body less the template's heading above it, and its closing link, as "Read more"."""
    if guess.is_trusted or not guess.values or survey.size < 3:
        return guess
    text = guess.values[0]
    for element in select(sheet, "h2, h3, h4, a[href]"):
        own = one_line(element.text)
        if own != text and survey.is_usual(own):
            is_link = element.tag == "a"
            text = (text.removesuffix(own) if is_link else text.removeprefix(f"{own}\n")).strip()
    return guess._replace(values=(text,))


class _Trimmer:
    def __init__(self, survey: Survey, examples: Mapping[Sheet, Example]) -> None:
        self.survey, self.examples = survey, examples
        self.sizes = {sheet: finder_of(sheet).sizes for sheet in examples}
        self.wanted = {s: finder_of(s).covered(e.values[0]) for s, e in examples.items()}
        self._spines = {
            sheet: set(sheet.nodes[wanted.argmax()].ancestors) if wanted.any() else set()
            for sheet, wanted in self.wanted.items()
        }
        for sheet in (sheet for sheet, example in examples.items() if not example.is_trusted):
            self._fill_gaps(sheet)
        self._masks: dict[Route, Masks] = {}

    def _fill_gaps(self, sheet: Sheet) -> None:
        """A guess often skips a table or a list within a body, though its text is wanted."""
        wanted, sizes = self.wanted[sheet], self.sizes[sheet]
        kept = np.flatnonzero(2 * wanted > sizes)
        if len(kept) < 2:
            return
        for i in kept[0] + np.flatnonzero((wanted < sizes)[kept[0] : kept[-1]]):
            if self._is_content(sheet, i):
                wanted[i] = sizes[i]

    def _is_content(self, sheet: Sheet, i: int) -> bool:
        """Whether a string is its page's own, and is no link and in no box set apart."""
        holder, spine = parent_of(sheet.nodes[i]), self._spines[sheet]
        is_own = self.survey.pages_with_text[sheet.texts[i]] <= max(1, self.survey.size / 2)
        return is_own and not holder.closest("a") and not is_apart(holder, spine, _FURNITURE)

    def holders(self, sheet: Sheet) -> Iterator[Route]:
        """Routes to the elements round the longest wanted string, up to one that holds them all."""
        wanted, whole = self.wanted[sheet], 0
        for element in sheet.nodes[wanted.argmax()].ancestors if wanted.any() else ():
            if not isinstance(element, Element) or whole == 2 or element.tag == "html":
                return
            for selector in self.survey.selectors.candidates(sheet, element):
                yield from (Route(Place(selector=selector), take, None) for take in PARAGRAPHS)
            extent = sheet.extent(element)
            whole += 2 * (element == sheet.root) or wanted[extent].sum() == wanted.sum()
            whole = min(whole, 2)

    def _elements(self, sheet: Sheet, route: Route) -> list[Element]:
        found = select(sheet, route.place.selector)
        return found[:1] if route.take == "paragraphs" else outermost(found)

    def _mask(self, sheet: Sheet, elements: list[Element]) -> Flags:
        mask = np.zeros(len(sheet.texts), bool)
        for element in elements:
            extent = sheet.extent(element)
            mask[extent.start : extent.stop] = True
        return mask

    def masks(self, route: Route) -> Masks:
        if route not in self._masks:
            self._masks[route] = {s: self._mask(s, self._elements(s, route)) for s in self.examples}
        return self._masks[route]

    def score(self, route: Route, beta: float) -> float:
        """The mean F-score over the examples, with recall counting `beta` times as much."""
        scores = [
            (1 + beta**2)
            * (self.wanted[s] @ mask)
            / (beta**2 * self.wanted[s].sum() + self.sizes[s] @ mask + 1)
            for s, mask in self.masks(route).items()
        ]
        weights = [10 if example.is_trusted else 1 for example in self.examples.values()]
        return round(float(np.average(scores, weights=weights)), 3)

    def trimmed(self, route: Route) -> Route:
        """The route with each edit that takes out text which the examples lack, and little else."""
        masks, keys = dict(self.masks(route)), dict[str, Any](less=[], without=[])
        edits = dict.fromkeys(
            edit for sheet in islice(masks, _PROPOSING) for edit in self._edits(sheet, route)
        )
        cuts = {
            edit: {s: self._cut(s, route, edit) for s in masks}
            for edit in islice(edits, _MOST_EDITS)
        }
        while True:
            gains = {
                edit: self._gain(edit, cut, masks)
                for edit, cut in cuts.items()
                if edit[0] in ("less", "without") or edit[0] not in keys
            }
            cuts = {edit: cuts[edit] for edit, gain in gains.items() if gain}
            if not cuts:
                keys.update(less=", ".join(keys["less"]), without=tuple(keys["without"]))
                return route._replace(**keys)
            key, value = best = max(cuts, key=lambda edit: (self._is_safe(*edit), gains[edit]))
            masks = {sheet: mask & ~cuts[best][sheet] for sheet, mask in masks.items()}
            keys[key] = [*keys[key], value] if key in ("less", "without") else value

    def _is_safe(self, key: str, value: str) -> bool:
        """A named part is safe to leave out, and so is all after a text that each page has once.

        A start or a stop may occur elsewhere too.
        """
        if key == "until":
            return self.survey.size > 2 and all(
                s.texts.count(value) == 1 for s in self.survey.sheets
            )
        return key == "less" and is_named(value)

    def _gain(self, edit: Edit, cut: Masks, masks: Masks) -> float:
        """The unwanted letters that an edit takes out, or 0 if too few examples support it."""
        lost, taken = (
            np.array([sizes[s] @ (cut[s] & masks[s]) for s in masks])
            for sizes in (self.wanted, self.sizes)
        )
        is_clean = (taken > 0) & (lost <= (1 - _PURITY) * taken)
        is_trusted = np.array([example.is_trusted for example in self.examples.values()])
        gain = float(taken.sum() - 2 * lost.sum())
        key, value = edit
        if (taken * is_trusted).any():
            # An edit that harms the other pages is made only if the user's example needs it.
            least_gain = float(any(self._is_too_wide(sheet, mask) for sheet, mask in masks.items()))
            return max(gain, least_gain) if is_clean[is_trusted & (taken > 0)].all() else 0
        if key == "less" and is_trusted.any() and self._takes_content(cut, masks):
            return 0
        # A guess often drops a list or a table from a body, so a plain tag needs more support.
        is_telling = {
            "until": True,
            "less": is_named(value),
            "without": self.survey.is_usual(value),
        }
        least = min(2, len(masks)) if is_telling.get(key) else max(2, 0.6 * len(masks))
        is_supported = is_clean.sum() >= max(least, 0.6 * (taken > 0).sum())
        return max(gain, 0) if is_supported else 0

    def _is_too_wide(self, sheet: Sheet, mask: Flags) -> bool:
        share = self.wanted[sheet] @ mask / (self.sizes[sheet] @ mask or 1)
        return self.examples[sheet].is_trusted and bool(share < LEAST_LIKENESS)

    def _takes_content(self, cut: Masks, masks: Masks) -> bool:
        """Whether most of what an edit takes out is the pages' own text."""
        taken = [(s, i) for s in masks for i in np.flatnonzero(cut[s] & masks[s]).tolist()]
        return 2 * sum(self._is_content(sheet, i) for sheet, i in taken) > len(taken)

    def _edits(self, sheet: Sheet, route: Route) -> Iterator[Edit]:
        wanted, mask, step = (
            self.wanted[sheet],
            self.masks(route)[sheet],
            self.survey.selectors.step,
        )
        tops, kept = self._elements(sheet, route), np.flatnonzero(wanted * mask)
        unwanted = np.flatnonzero(mask & (2 * wanted < self.sizes[sheet].clip(1))).tolist()
        if not len(kept) or not unwanted:
            return
        first, last = sheet.nodes[kept[0]], sheet.nodes[kept[-1]]
        for key, nodes in (("start", first.preceding), ("stop", last.following)):
            near = map(step, islice((n for n in nodes if isinstance(n, Element)), _NEAR))
            yield from ((key, mark) for mark in near if is_named(mark) or mark in _MARKS)
        for i in unwanted:
            pages, size = self.survey.pages_with_text[sheet.texts[i]], self.survey.size
            is_short = self.sizes[sheet][i] < _LONGEST_FIXED
            is_fixed = pages >= (min(2, size) if is_short else max(3, 0.8 * size))
            for element in takewhile(lambda node: node not in tops, sheet.nodes[i].ancestors):
                if isinstance(element, Element) and not wanted[sheet.extent(element)].any():
                    if step(element) != "a":  # Other pages have links within their sentences.
                        yield "less", step(element)
                    for end in ("first", "last") if element.parent in tops else ():
                        yield "less", f":scope > {step(element)}:{end}-of-type"
            is_closing_rule = i == kept[-1] + 1 and len(sheet.texts[i]) > 1  # Such as "-----".
            if is_fixed and (self.sizes[sheet][i] or is_closing_rule) and _is_line(sheet, i):
                text = one_line(sheet.texts[i])
                yield (
                    "after" if i == kept[0] - 1 else "until" if i == kept[-1] + 1 else "without",
                    text,
                )

    def _cut(self, sheet: Sheet, route: Route, edit: Edit) -> Flags:
        """The strings that an edit takes out."""
        (key, value), places = edit, np.arange(len(sheet.texts))
        tops = self._elements(sheet, route)
        if key in ("less", "start", "stop"):
            found = [element for top in tops for element in top.select(value)]
            if key == "less" or not found:
                return self._mask(sheet, found)
            extent = sheet.extent(found[0])
            return places < extent.stop if key == "start" else places >= extent.start
        if one_line not in sheet.cache:
            sheet.cache[one_line] = np.array(list(map(one_line, sheet.texts)), object)
        printed = np.flatnonzero(self.masks(route)[sheet] & (sheet.cache[one_line] == value))
        if key == "without" or not len(printed):
            return np.isin(places, printed)
        cut: Flags = places <= printed[-1] if key == "after" else places >= printed[0]
        return cut


def _is_line(sheet: Sheet, i: int) -> bool:
    """Whether a string is a paragraph by itself, and so can be left out by its text."""
    block = parent_of(sheet.nodes[i])
    while block.tag in INLINE and block != sheet.root:
        block = parent_of(block)
    return len(sheet.extent(block)) == 1 or one_line(sheet.texts[i]) in paragraphs(block)

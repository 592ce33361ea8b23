"""Reading a listing with no training: where its rows lead, and its further pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from guidenb.collect.markup import addresses
from guidenb.collect.urls import Address
from guidenb.pages.links import absolute, base_url
from guidenb.pages.mapping import Parsed
from guidenb.pages.names import FURNITURE, lasting_names, without_digits
from guidenb.pages.parsing import Document, Element
from guidenb.pages.text import fold

_NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?(?:next|older)(?: \d+)?(?: (?:page|posts|entries|results))?"
    r"|(?:load|show) more(?: \w+)?|weiter|nächste(?: seite)?|ältere beiträge|(?:page )?suivante?"
    r"|(?:página )?(?:siguiente|seguinte)|próxim[ao](?: página)?|avanti|(?:pagina )?successiv[ao]"
    r"|volgende(?: pagina)?|następna(?: strona)?|další|nästa|neste|næste|seuraava|sonraki"
    r"|далее|впер[её]д|след(?:ующая)?(?: страница)?|sledeća|selanjutnya|berikutnya|הבא"
    r"|التالي|(?:صفحه )?بعدی?|次(?:の\d*(?:ページ|件))?へ?|次ページへ?|下一?[页頁]|다음)\W*"
)
_ARROW = re.compile(r"[>›»→❯▶]{1,2}")
_PAGED = re.compile(
    r"(?:(?<![a-z])(?:p|pg|start|offset|seite)|pag(?:e|ed|ina|en_\d|e_?n[ou]m?))[-_=/]?\d",
    re.IGNORECASE,
)
_NAMED_NEXT = "a[class*=next i], [class*=next i] > a"
_HEADING_LINKS = ":is(h2, h3, h4) a[href], a[href]:has(h2, h3, h4)"
_FEWEST_ROWS = 3
_PAGER_LEVELS = 3  # From a pager's link up to the element that also holds its neighbours.

_Path = tuple[str, ...]


class Listing(NamedTuple):
    items: list[Address]
    pages: list[Address]
    fault: str | None = None  # Why the page may hide items.


class Listings:
    """Remembers how rows link, for a later page whose rows are too few to look like a list."""

    def __init__(self) -> None:
        self.paths: set[_Path] = set()
        self.numbers: dict[Address, int] = {}
        self.before: dict[Address, list[Address]] = {}  # The items of the page that led to each.

    def read(self, parsed: Parsed, address: Address, is_seed: bool) -> Listing:
        from guidenb.items.rows import page_rows

        document, page = parsed
        base, targets = base_url(document, page.url), {}
        for link in document.select("a[href], link[rel~=next i][href]"):
            for target in addresses(page, base, [link.attr("href") or ""]):
                if str(target) != page.url:
                    targets[link] = target
        pages = dict(_further_pages(document, str(page.url), targets, self.numbers.get(address, 1)))
        paths = {link: _path(link) for link in targets}
        headings = [a for a in document.select(_HEADING_LINKS) if not a.closest(FURNITURE)]
        usual = Counter(paths[link] for link in headings if link in paths).most_common(1)
        kind, rows = page_rows(document, page)
        written, links = {row.get("link") for row in rows}, {}
        for link in targets:
            if absolute(base, link.attr("href") or "") in written:
                links[link] = paths[link]
        if not is_seed and self.paths.isdisjoint(links.values()):
            links = {link: path for link, path in paths.items() if path in self.paths} or links
        # The user says that it is a list, though it looks like one article.
        if is_seed and usual and not links and not any(row.get("price") for row in rows):
            ((best, count),) = usual
            links = {a: best for a in headings if paths.get(a) == best and count >= _FEWEST_ROWS}
        self.paths.update(links.values())
        items = [one for one in dict.fromkeys(map(targets.__getitem__, links)) if one not in pages]
        if not rows and kind not in ("list", "item", "thread"):
            return Listing([], [], kind)
        if not items and kind == "item" and rows and is_seed:
            return Listing([], [], "no list was found on it. Give the URL of a listing")
        # Some sites answer every page number, with no rows or with the last page's.
        is_empty = not items and (kind == "item" or not rows)
        if is_empty or (items and items == self.before.get(address)):
            return Listing([], [])
        for one, number in pages.items():
            self.numbers.setdefault(one, number)
            self.before.setdefault(one, items)
        return Listing(items, list(pages))


def _further_pages(
    document: Document, url: str, targets: dict[Element, Address], number: int
) -> Iterator[tuple[Address, int]]:
    """The page after page `number` and the pager's later pages, each with its number."""
    labels = {link: fold(link.text).lower() for link in targets}
    numbered = {
        link: int(label.strip("[]()"))
        for link, label in labels.items()
        if re.fullmatch(r"[\[(]?\d{1,6}[\])]?", label)
    }
    named = set(document.select(_NAMED_NEXT))

    def is_paged(link: Element) -> bool:
        return bool(_PAGED.search(targets[link].target))

    def is_next_number(link: Element) -> bool:
        """Sizes and ratings are numbered too, but then none of the numbers lacks a link."""
        if numbered.get(link) != number + 1:
            return False
        pager = [*link.ancestors][:_PAGER_LEVELS][-1]
        linked = [own for one, own in numbered.items() if pager in one.ancestors]
        is_here = re.search(rf"(?<!\d){number}\W+{number + 1}(?!\d)", " ".join(pager.strings))
        return is_paged(link) or (bool(is_here) and number not in linked)

    signs: tuple[Callable[[Element], object], ...] = (
        lambda link: link.matches("[rel~=next i]"),
        lambda link: any(map(_NEXT.fullmatch, (labels[link], *_hints(link)))),
        is_next_number,
        lambda link: (link in named or _ARROW.fullmatch(labels[link])) and is_paged(link),
    )
    for sign in signs:
        found = {targets[link] for link in targets if sign(link)}
        if found:
            # Rows may have pagers of their own, as threads do. The list's own is nearest its URL.
            onward = max(sorted(found), key=lambda one: _shared_start(url, str(one)))
            yield onward, number + 1
            for link, own in numbered.items():
                if own > number and _differ_in_one_number(targets[link], onward):
                    yield targets[link], own
            return


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _differ_in_one_number(one: Address, other: Address) -> bool:
    if without_digits(str(one)) != without_digits(str(other)):
        return False
    numbers = (re.findall(r"\d+", str(address)) for address in (one, other))
    return sum(a != b for a, b in zip(*numbers, strict=False)) <= 1


def _hints(link: Element) -> list[str]:
    image = link.select_one("img")
    hints = link.attr("aria-label"), link.attr("title"), image and image.attr("alt")
    return [fold(hint).lower() for hint in hints if hint]


def _path(link: Element) -> _Path:
    tags = (one.tag for one in link.ancestors if isinstance(one, Element))
    return (*lasting_names(link.attr("class")), *tags)

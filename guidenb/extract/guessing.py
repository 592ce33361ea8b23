"""`ItemExtractor`'s guesses on a few pages of a template, as examples for the learner."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from statistics import fmean

from guidenb.blocks.arrays import running
from guidenb.blocks.layout import lay_out
from guidenb.extract.examples import Example
from guidenb.extract.sheet import Sheet, letters, signature
from guidenb.items.kind_features import KINDS
from guidenb.items.lines import Lines, Scope
from guidenb.items.reader import Guess, PageReader, text_of
from guidenb.pages.mapping import Parsed
from guidenb.pages.names import lasting_names
from guidenb.pages.notices import why_notice
from guidenb.pages.parsing import Element, Node

Examples = dict[str, dict[Sheet, Example]]  # By column.

_EVEN, _ODD = 6, 4  # The pages that are guessed: evenly spaced ones, and those of rare markup.
_LONG_LIST = 10
_FRAME_SHARE = 0.7  # A line that this share of the pages print is the template's.
_CHOSEN = 0.5  # The least chance of a value that the page chose, however many rivals it had.
_SURE = 0.95  # The chance given to a guess that comes with none.
_DESCRIPTION = "body :is([id*=description i], [class*=description i], [itemprop=description])"


def lines_to_guess(pages: Sequence[Parsed], taught: int) -> dict[int, Lines]:
    """The lines of the first `taught` pages and of a sample of the others, by position."""
    chosen = {*range(taught), *(at * len(pages) // _EVEN for at in range(_EVEN))}
    if len(pages) <= _EVEN + _ODD:
        chosen.update(range(len(pages)))
    names = [_class_names(page) for page in pages] if len(pages) > len(chosen) else []
    counts = Counter(name for own in names for name in own)
    for _ in range(_ODD if names else 0):
        seen = {name for at in chosen for name in names[at]}
        news = [sum(counts[name] - 1 for name in own - seen) for own in names]
        chosen.add(news.index(max(news)))
    found = {}
    for at in sorted(chosen):
        document, page = pages[at]
        if (at < taught or not why_notice(document)) and (layout := lay_out(document)).texts:
            found[at] = Lines(document, page.url, layout)
    return found


def _class_names(page: Parsed) -> set[str]:
    written = {element.attr("class") for element in page.document.select("body [class]")}
    return {name for names in written for name in lasting_names(names)[:1]}


class GuessedPage:
    """One page's reader, and the lines that its sheet's strings are in."""

    def __init__(self, sheet: Sheet, reader: PageReader) -> None:
        self.sheet, self.reader, self.lines = sheet, reader, reader.lines

    @cached_property
    def item(self) -> Guess:
        """The guess of the page as one item."""
        guess = self.reader.item()
        # One page seldom shows that a tab far below a product's summary holds its description.
        if "price" in guess.values:
            named = max(self._descriptions(guess), key=self._width, default=[])
            others = [line for line in guess.text if line not in named]
            if self._width(named) > self._width(others) and (others or not guess.text):
                guess.text = named
        return guess

    def _descriptions(self, guess: Guess) -> Iterator[list[int]]:
        """The page's own lines in each element named as a description, up to any label."""
        lines, taken = self.lines, (self.lines.headline, guess.values["price"].line)
        labelled = {one.line for one in guess.labelled}
        elements = self.sheet.root.select(_DESCRIPTION)
        counts = Counter(map(signature, elements))  # Reviews and related items have one each.
        for element in elements:
            start, stop, _ = self.scope([element])
            if counts[signature(element)] == 1 and not any(start <= at < stop for at in taken):
                own = (at for at in range(start, stop) if not lines.frame[at])
                yield list(takewhile(lambda at: at not in labelled, own))

    def _width(self, lines: list[int]) -> int:
        return int(self.lines.leaves.plain_width[lines].sum())

    @cached_property
    def _lines_before(self) -> list[int]:
        """For each string, and for the end, how many lines have ended before it."""
        ends = {last for _, last in self.lines.layout.ends}
        counts, count = [], 0
        for node in self.sheet.all_nodes:
            if node in self.sheet.position:
                counts.append(count)
            count += node in ends
        return [*counts, count]

    def scope(self, nodes: Sequence[Node]) -> Scope:
        """The lines of a record. It has none if it is hidden."""
        extents = [
            self.sheet.extent(node)
            for node in nodes
            if isinstance(node, Element) or node in self.sheet.position
        ]
        first, last = extents[0].start, max(extent.stop for extent in extents)
        start, stop = self._lines_before[first], self._lines_before[last]
        is_within_a_line = (
            start == stop < self.lines.count
            and first < last
            and self.sheet.texts[first][:20] in self.lines.texts[start]
        )
        return Scope(start, stop + is_within_a_line, tuple(nodes))


def guess_pages(sheets: dict[Sheet, Lines]) -> list[GuessedPage]:
    """Read each page, knowing which lines the template prints on all of them."""
    pages = {
        tuple(text for text in lines.texts if not any(map(str.isdigit, text))): lines
        for lines in sheets.values()
    }
    # Copies of one page, saved at different times, have no frame.
    distinct = list(pages.values()) if len(pages) > 1 else []
    counts = Counter(key for lines in distinct for key in set(lines.keys))
    frame = {key for key, count in counts.items() if count >= max(2, _FRAME_SHARE * len(distinct))}
    return [GuessedPage(sheet, PageReader(lines, frame)) for sheet, lines in sheets.items()]


def kind_votes(pages: Sequence[GuessedPage]) -> dict[str, float]:
    """The mean chance of each kind. Long lists count more, as one entry looks like an item."""
    if not pages:
        return dict.fromkeys(KINDS, 0.0) | {"item": 1.0}
    verdicts = [page.reader.verdict for page in pages]
    weights = [1 + _list_size(page) for page in pages]
    return {kind: fmean([one.chances[kind] for one in verdicts], weights) for kind in KINDS}


def _list_size(page: GuessedPage) -> float:
    """How many records a page's best run has, times their share of the page's own text."""
    lines, runs = page.lines, page.reader.verdict.runs
    if not runs:
        return 0
    own, (_, run) = running(lines.leaves.full_width * ~lines.frame), runs[0]
    share = (own[list(run.stops)] - own[list(run.starts)]).sum() / (own[-1] + 1)
    return float(min(len(run.starts), _LONG_LIST) * share)


def examples_of(guesses: Iterable[tuple[Sheet, Lines, Guess]]) -> Examples:
    """For each column that some guess fills, an example from every guess."""
    guesses = list(guesses)
    examples: Examples = defaultdict(dict)
    for sheet, lines, guess in guesses:
        values = {
            column: [(_SURE, one.value)] for column, one in guess.values.items()
        } | guess.chances
        title = guess.values["title"].value if "title" in guess.values else ""
        values["text"] = [(_SURE, text_of(lines, guess).removeprefix(f"{title}\n") or None)]
        for column, ranked in values.items():
            chances = {
                letters(str(value)[:500]): chance
                for chance, value in ranked[::-1]
                if value is not None
            }
            likeliest = next((str(value) for _, value in ranked if value is not None), None)
            if likeliest is not None:
                key = letters(likeliest[:500])
                chances[key] = max(chances[key], _CHOSEN * (column in guess.values))
                examples[column][sheet] = Example((likeliest,), chances)
    nothing = Example((), {})
    return {
        c: {sheet: own.get(sheet, nothing) for sheet, _, _ in guesses}
        for c, own in examples.items()
    }

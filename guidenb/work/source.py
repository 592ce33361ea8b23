"""The pages that are worked on. They are read once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from guidenb.clips.search import folded
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.pages.labels import Entry, file_of
from guidenb.pages.mapping import Parsed, open_page, open_pages
from guidenb.pages.page import Page, PageError
from guidenb.pages.sanitising import UNDRAWN_TAGS
from guidenb.pages.sources import OnError, find_entries, read_entries
from guidenb.pages.text import one_line, storable

COPIES = "labels-pages"  # In a work folder, the copies of pages out of archives.
_TITLE_LENGTH = 200


class Source:
    """The readable pages of `path`, each once, without the copies in the work folder `output`.

    For each page, `names` has what it is called, and `ids` a name that no other page has: its
    file's path within the source, or the name of its copy.
    """

    def __init__(
        self, path: Path, output: Path, on_error: OnError, encoding: str | None = None
    ) -> None:
        self.path = path
        self.root = (path if path.is_dir() else path.parent).resolve()
        self.pages: list[Page] = []
        self.ids: list[str] = []
        self._headings: list[list[str]] = []
        pages = _own_pages(path, output.resolve(), encoding, on_error)
        self.groups = TemplateClusterer().fit(self._readable(pages, on_error))
        self.names = [
            self._relative(page.source) if page.source else page.url or "" for page in self.pages
        ]
        # Many sites give every page one <title>, so a heading on most pages is the last choice.
        counts = Counter(text for texts in self._headings for text in set(texts))
        usual = {text for text, count in counts.items() if count > max(1, len(self.pages) / 2)}
        self.titles = [
            min(texts, key=usual.__contains__, default=storable(name))
            for texts, name in zip(self._headings, self.names, strict=True)
        ]
        self.text = cache(self._text)

    def matching(self, numbers: Iterable[int], query: str) -> list[int]:
        """The pages that have each word in their name or text, and no word written after a "-"."""
        words = [(w[1:], False) if w[0] == "-" else (w, True) for w in folded(query).split()]
        return [
            number
            for number in numbers
            if all((word in self.text(number)) == wanted for word, wanted in words if word)
        ]

    def _text(self, number: int) -> str:
        document = open_page(self.pages[number]).document.remove(",".join(UNDRAWN_TAGS - {"title"}))
        return folded(" ".join([self.names[number], *document.strings]))

    def _relative(self, name: str) -> str:
        file = Path(name).resolve()
        return (
            file.relative_to(self.root) if file.is_relative_to(self.root) else Path(name)
        ).as_posix()

    def _readable(self, pages: Iterable[Page], on_error: OnError) -> Iterator[Parsed]:
        seen = set()
        for parsed in open_pages(pages, on_error):
            file = file_of(parsed.page, Path(COPIES))
            if file not in seen:
                seen.add(file)
                self.pages.append(parsed.page)
                self.ids.append(self._relative(str(file)) if file.is_absolute() else file.name)
                found = map(parsed.document.select_one, ("head > title", "h1", "h2", "h3"))
                texts = (one_line(tag.text)[:_TITLE_LENGTH] for tag in found if tag is not None)
                self._headings.append(list(filter(None, texts)))
                yield parsed
        if not self.pages:
            raise ValueError(f"Found no page that can be read in {self.path.resolve()}.")


def digest(*parts: object) -> str:
    """A short name for some plain values, the same in every run."""
    return sha256(ascii(parts).encode()).hexdigest()[:12]


def _own_pages(path: Path, output: Path, encoding: str | None, on_error: OnError) -> Iterator[Page]:
    """The pages of `path`, without the copies in `output` and links that lead out of a folder."""
    root = path.resolve()

    def is_own(entry: Entry) -> bool:
        if entry.path is None or not entry.in_folder:
            return True
        target = entry.path.resolve()
        if target.parent.name == COPIES and target.is_relative_to(output):
            return False
        if not target.is_relative_to(root):
            cause = f"it is a link to a file outside {path}. Copy the file in."
            on_error(PageError(cause, name=str(entry.path)))
        return target.is_relative_to(root)

    for page in read_entries(filter(is_own, find_entries(path)), on_error):
        yield replace(page, encoding=encoding) if encoding else page

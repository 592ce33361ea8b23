"""What `guidenb collect` leaves in its folder beside the WARC file."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from guidenb.batch.tables import Summary, replace_tables
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.sources import is_warc, read_pages


def warc_in(output: Path) -> Path:
    """The WARC file of a run whose `output` names either it or its folder."""
    return output if is_warc(output) else output / "pages.warc.gz"


def save_screenshot(page: Page, folder: Path) -> Path | None:
    if page.screenshot is None or page.url is None:
        return None
    readable = re.sub(r"[^A-Za-z0-9]+", "-", page.url.partition("://")[2])[:80].strip("-")
    digest = hashlib.sha256(page.url.encode()).hexdigest()[:8]
    path = folder / "screenshots" / f"{readable}-{digest}.png"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(page.screenshot)
    return path


def extract_tables(
    pages: Iterable[Page], warc: Path, folder: Path, form: str = "csv"
) -> list[Summary]:
    """Learn the templates of a run's `pages`, and write their tables.

    The pages are not held in memory, but read again from the run's `warc`.
    """
    from guidenb.extract.tables import TemplateTables

    # The file also holds pages that were not kept, and perhaps older copies of those that were.
    kept = {(page.url, hash(page.html)): page.encoding for page in pages}

    def again() -> Iterator[Page]:
        left = dict(kept)
        for page in read_pages(warc):
            if (key := (page.url, hash(page.html))) in left:
                yield replace(page, encoding=left.pop(key))

    if not kept:
        return []
    model = TemplateTables().fit(again())
    return replace_tables(map_pages(model._extract_parsed, again()), model.columns, folder, form)

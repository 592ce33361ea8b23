"""Example values as a command is given them: in a JSON file, or with no word of their page."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from guidenb.extract.examples import Examples, Finder, read_as
from guidenb.extract.sheet import sheet_of
from guidenb.pages.inputs import as_page, read_file
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import decode

Taught = tuple[list[Page], list[Examples]]

_FORM = '{"item1.html": {"title": "Brass lamp", "price": "$12"}}'


def read_examples(path: Path, pages: Iterable[Page]) -> Taught:
    """The pages and values in a JSON file. A page is a file beside it, or one of `pages`."""
    try:
        # Numbers stay as typed, since 12.50 is printed "12.50" and not "12.5".
        entries: Any = json.loads(decode(read_file(path)), parse_float=str, parse_int=str)
    except PageError as error:
        raise ValueError(f"{path}: {error.cause.replace('not HTML', 'not JSON')}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error}). Write it as {_FORM}.") from None
    if not (entries and isinstance(entries, dict)) or not all(
        isinstance(values, dict) for values in entries.values()
    ):
        raise ValueError(f"{path} must give each page's values under its name, as in {_FORM}.")
    files = {name: path.parent / name.replace("\\", "/") for name in entries}
    found = {name: as_page(file) for name, file in files.items() if file.is_file()}
    for page in pages if len(found) < len(entries) else ():
        found.update((name, page) for name in (page.source, page.url) if name in entries)
        if len(found) == len(entries):
            break
    if missing := [name for name in entries if name not in found]:
        raise ValueError(
            f"{path}: {missing[0]!r} is neither a file, relative to {path.name}, "
            "nor the URL of a page in the source."
        )
    return [found[name] for name in entries], list(entries.values())


def named_values(pairs: Iterable[str]) -> Iterator[tuple[str, str]]:
    for pair in pairs:
        name, _, value = pair.partition("=")
        if not name.strip() or not value.strip():
            raise ValueError(f'{pair!r} is not NAME=VALUE, as in "price=$12".')
        yield name.strip(), value


def find_example_page(pairs: Iterable[str], pages: Iterable[Page]) -> Taught:
    """The page that best prints the NAME=VALUE `pairs`. A name given twice is a list."""
    given: dict[str, list[str]] = {}
    for name, value in named_values(pairs):
        given.setdefault(name, []).append(value)
    values = [value for listed in given.values() for value in listed]
    best, most = [], -1
    for page in pages:
        with suppress(PageError):  # It is reported when it is extracted.
            finder = Finder(sheet_of(*open_page(page)))
            printed = sum(read_as(finder, value) is not None for value in values)
            # A listing prints an item's title and price too, but the item's page is named for it.
            is_own = printed == len(values) and _is_named_for(finder, values)
            if printed + is_own > most:
                best, most = [page], printed + is_own
            if is_own:
                break
    examples: Examples = {name: v[0] if len(v) == 1 else v for name, v in given.items()}
    return best, [examples] * len(best)


def _is_named_for(finder: Finder, values: list[str]) -> bool:
    names = " ".join(element.text for element in finder.sheet.root.select("title,h1"))
    return any(value in names for value in values)

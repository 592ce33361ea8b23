"""Fetching the pages of (URL, class) pairs, to learn from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from guidenb.collect.collector import Collector
from guidenb.collect.urls import address_of, redacted
from guidenb.pages.labels import Entry
from guidenb.pages.page import Page, PageError
from guidenb.pages.sources import OnError, read_entries


def read_or_fetch(entries: list[Entry], on_error: OnError) -> Iterator[Page]:
    """The pages of the entries that have a file, and then of those that have only a URL."""
    yield from read_entries((entry for entry in entries if entry.path), on_error)
    if urls := [entry for entry in entries if not entry.path]:
        yield from fetch_entries(urls, on_error)


def fetch_entries(
    entries: Iterable[Entry],
    on_error: OnError,
    collector: Collector | None = None,
) -> Iterator[Page]:
    """The labelled page of each entry that has a URL and no file, once each and in order.

    A URL that fails goes to `on_error` and gives no page. So does one that redirects to the same
    page as another, as withdrawn items and log-in walls do: that page is not the one labelled.
    """
    labels: dict[str, dict[str | None, None]] = defaultdict(dict)
    seeds = []
    for path, url, label, _ in entries:
        if path is None and url:
            if address := address_of(url):
                labels[str(address)][label] = None
                seeds.append(url)
            else:
                cause = "it is not an http or https URL. Write it in full."
                on_error(PageError(cause, name=redacted(url)))
    collector = replace(collector or Collector(), on_error=on_error)
    pages = {page.url: page for page in collector.fetch(seeds)}
    report = collector.report
    failed = {error.name for error in report.failures}
    sharing = defaultdict(list)
    for url in labels:
        sharing[report.destination(url)].append(url)
    for url, (label, *other_labels) in labels.items():
        end = report.destination(url)
        if url in failed:
            continue
        if end not in pages:
            cause = f"it redirects to {end}, which failed."
        elif end != url and len(sharing[end]) > 1:
            cause = f"it redirects to {end}, which another row also leads to. Check the URL."
        elif other_labels:
            cause = f"it is labelled both {label} and {other_labels[0]}. Keep one row."
        else:
            yield replace(pages[end], label=label)
            continue
        on_error(PageError(cause, name=url))

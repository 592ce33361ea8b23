"""What became of each URL of a run."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from guidenb.pages.page import PageError


@dataclass
class Report:
    """What a `Collector`'s latest run has done so far. `str(report)` is a summary.

    Attributes
    ----------
    pages : Counter
        The pages that arrived, kept or not, by class (None without a classifier).
    resumed : int
        How many of them came from the WARC file and not from the network.
    failures : list of PageError
        Each URL that failed, as `name`, with its `cause`.
    skipped : dict
        Each link that was passed over, with the reason.
    redirects : dict
        Each URL that redirected, or that showed another URL's page, with that target.
    stopped : list of str
        Why the run, or a host's part of it, ended with URLs still waiting.
    unchanged, gone : set of str
        The URLs for which the server answered 304, and 404 or 410.
    """

    pages: Counter[Any] = field(default_factory=Counter)
    resumed: int = 0
    failures: list[PageError] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    stopped: list[str] = field(default_factory=list)
    unchanged: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    # What tells whether the run was complete: the failures that may hide pages, the pages that led
    # to new ones, and the pages whose links were not followed.
    gaps: set[str] = field(default_factory=set, repr=False)
    hubs: set[str] = field(default_factory=set, repr=False)
    ends: set[str] = field(default_factory=set, repr=False)

    def destination(self, url: str) -> str:
        """Where the redirects from `url` end."""
        return self.chain(url)[-1]

    def chain(self, url: str) -> list[str]:
        """`url` and its redirects' targets. One that would close a loop is never recorded."""
        urls = [url]
        while urls[-1] in self.redirects:
            urls.append(self.redirects[urls[-1]])
        return urls

    def __str__(self) -> str:
        classes = ", ".join(f"{n} {label}" for label, n in self.pages.items() if label is not None)
        line = f"Pages: {self.pages.total()}" + (f" ({classes})" if classes else "")
        line += (
            f", {self.resumed} of them from the WARC file, not fetched anew" if self.resumed else ""
        )
        line += f", {len(self.unchanged)} not modified" if self.unchanged else ""
        reasons = Counter(self.skipped.values()).most_common(8)
        passed = (f"Links passed over: {n}, each because {reason}." for reason, n in reasons)
        return "\n".join([f"{line}. Failed: {len(self.failures)}.", *passed])

"""The parameters of a `Collector`, which documents them."""

import math
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.metadata import version

from guidenb.collect.credentials import Values, check_header
from guidenb.collect.report import Report
from guidenb.pages.page import PageError
from guidenb.pages.parsing import check_encoding

_LEAST = {
    "delay": 0,
    "max_pages": 1,
    "max_depth": 0,
    "max_bytes": 1,
    "max_unknown": 1,
    "timeout": 0.001,
    "retries": 0,
    "per_host": 1,
}
_MAY_BE_NONE = ("max_pages", "max_depth", "max_unknown")


@dataclass(kw_only=True, eq=False)
class Options:
    delay: float = 1.0
    max_pages: int | None = 1000
    max_depth: int | None = 100
    max_bytes: int = 10_000_000
    max_unknown: int | None = 20
    timeout: float = 30.0
    retries: int = 2
    per_host: int = 1
    user_agent: str = f"guidenb/{version('guidenb')}"
    headers: Values | None = field(default=None, repr=False)
    cookies: Values | None = field(default=None, repr=False)
    cookie_file: str | os.PathLike[str] | None = None
    proxy: str | None = field(default=None, repr=False)
    other_hosts: Iterable[str] = ()
    exclude: str | None = None
    ignore_nofollow: bool = False
    encoding: str | None = None
    warc: str | os.PathLike[str] | None = None
    update: bool = False
    render: bool = False
    chromium: str | os.PathLike[str] | None = None
    on_error: Callable[[PageError], object] | None = None
    report: Report = field(default_factory=Report, init=False, repr=False)

    def _check(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if not (name in _MAY_BE_NONE if value is None else least <= value < math.inf):
                raise ValueError(f"{name} is {value!r}. Pass a number of at least {least}.")
        if self.update and not self.warc:
            raise ValueError("update needs the WARC file of the earlier run. Pass it as warc.")
        check_header("user_agent", self.user_agent)
        if self.encoding:
            check_encoding(self.encoding)
        try:
            re.compile(self.exclude or "")
        except re.error as error:
            raise ValueError(f"exclude is not a regular expression ({error}).") from None

"""Reading a robots.txt file as RFC 9309 says.

Protego and `urllib.robotparser` both allow URLs that the RFC forbids, so neither is used.
"""

import re
from contextlib import suppress
from typing import NamedTuple

# As in other crawlers, a missing colon and the usual misspellings are accepted.
_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?[oa]w|diasllow)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)",
    re.IGNORECASE,
)
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
# The delimiters / ? & = differ from their escapes. Any other character equals its escape.
_RESPELT = re.compile(r"%[0-9A-Fa-f]{2}|[^\w.~/?&=-]", re.ASCII)


class Rule(NamedTuple):
    """Rules sort by priority: the longer pattern wins, and then Allow."""

    length: int
    allows: bool
    pieces: list[str]  # The pattern, split at each "*". It must match the whole target.

    def matches(self, target: str) -> bool:
        """Takes linear time, where a regular expression would backtrack at each "*"."""
        if not target.startswith(self.pieces[0]):
            return False
        position = len(self.pieces[0])
        if len(self.pieces) == 1:
            return position == len(target)
        for piece in self.pieces[1:-1]:
            if (found := target.find(piece, position)) < 0:
                return False
            position = found + len(piece)
        return target.endswith(self.pieces[-1], position)


class RobotsTxt:
    """The rules and Crawl-delay for the crawler called `token`, and the file's sitemaps."""

    def __init__(self, content: bytes, token: str) -> None:
        token = token.lower()
        self.sitemaps: list[str] = []
        rules: dict[str, list[Rule]] = {}
        delays = {token: 0.0, "*": 0.0}
        agents: set[str] = set()  # Which of `token` and "*" the current group names.
        has_rules = False
        for line in content.removeprefix(b"\xef\xbb\xbf").splitlines():
            text = line.partition(b"#")[0].decode("utf-8", "surrogateescape")
            if not (field := _LINE.match(text)):
                continue
            kind, value = field.lastgroup, text[field.end() :].strip(" \t")
            if kind == "agent":
                if has_rules:  # Only Allow and Disallow end a run of User-agent lines.
                    agents, has_rules = set(), False
                name = re.split(r"[\s/]", value.lower())[0]
                if (name := name.strip("*") or name) in delays:
                    agents.add(name)
                    rules.setdefault(name, [])
            elif kind == "sitemap":
                self.sitemaps.append(value)
            elif kind == "delay":
                with suppress(ValueError):
                    delays |= {agent: max(delays[agent], float(value)) for agent in agents}
            else:
                has_rules = True
                for agent in agents if value else ():
                    rules[agent].append(_rule(value, kind == "allow"))
        ours = token if token in rules else "*"
        self.rules, self.delay = sorted(rules.get(ours, []), reverse=True), delays[ours]

    def allows(self, target: str) -> bool:
        """Whether a URL with this path and query may be fetched."""
        if not self.rules or target == "/robots.txt":
            return True
        path, mark, query = _respelt(target).partition("?")
        # In a query, "/" and "%2F" are the same.
        queries = {query, query.replace("/", "%2F"), query.replace("%2F", "/")}
        forms = [path + mark + query for query in queries]
        return next((rule.allows for rule in self.rules for f in forms if rule.matches(f)), True)


def _rule(pattern: str, allows: bool) -> Rule:
    pieces = [_respelt(piece) for piece in pattern.removesuffix("$").split("*")]
    is_anchored = pattern.endswith("$")
    return Rule(len("*".join(pieces)) + is_anchored, allows, pieces + [""] * (not is_anchored))


def _respelt(text: str) -> str:
    """`text` with one spelling for each octet."""

    def respell(match: re.Match[str]) -> str:
        if len(match[0]) == 1:
            return "".join(f"%{octet:02X}" for octet in match[0].encode("utf-8", "surrogateescape"))
        character = chr(int(match[0][1:], 16))
        return character if _UNRESERVED.match(character) else match[0].upper()

    return _RESPELT.sub(respell, text)

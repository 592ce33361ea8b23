"""The page that `reflow` puts its parts in."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from guidenb.pages.sanitising import content_policy

# The folds, in their order on the page, with the roles that go in each.
FOLDS = {"header": "menu", "navigation": "menu", "footer": "footer", "advert": "adverts"}
_WORDS = {
    "en": {"contents": "Contents", "menu": "Menu", "footer": "Footer", "adverts": "Adverts"},
    "ja": {"contents": "目次", "menu": "メニュー", "footer": "フッター", "adverts": "広告"},
}
_STYLE = """
:root { color-scheme: light dark; --line: #8885; -webkit-text-size-adjust: 100% }
* { box-sizing: border-box; max-width: 100%; min-width: 0 }
body { font: 17px/1.55 system-ui, sans-serif; max-width: 44rem; margin: 0 auto; padding: 12px 16px;
  overflow-wrap: anywhere }
h1 { font-size: 1.5em } h2 { font-size: 1.25em } h3, h4, h5, h6 { font-size: 1.05em }
h1, h2, h3, h4, h5, h6 { line-height: 1.25; margin: 1em 0 .4em }
img { height: auto; max-height: 60vh; object-fit: contain; object-position: left;
  vertical-align: middle }
img[data-lead] { max-height: 22vh } img[data-lead=many] { max-height: 10vh }
figure { margin: 1em 0 }
ul, ol, menu, dir { padding-left: 1.3em } dd { margin-left: 1em } dt { font-weight: 600 }
blockquote { margin: 1em 0; padding-left: .8em; border-left: 3px solid var(--line) }
:is(li, dd, blockquote) :is(li, dd, blockquote) :is(li, dd, blockquote) * {
  margin-left: 0; padding-left: 0; border-left: 0 }
pre, [data-scrolls] { overflow-x: auto; margin: 1em 0 }
pre { font-size: .85em; padding: 8px; background: #8881 }
table { border-collapse: collapse; font-size: .9em; max-width: none; overflow-wrap: break-word }
th, td { border: 1px solid var(--line); padding: 4px 8px; text-align: start; vertical-align: top }
table:not(:has(tr > :nth-child(3))) td:last-child { overflow-wrap: anywhere }
table:has(tr > :nth-child(5)) { word-break: keep-all }
input, select, textarea, button { font: inherit; margin: 2px 0 }
fieldset { border: 0; margin: 0; padding: 0 }
summary { cursor: pointer }
body > details, body > nav, body > aside, body > footer { border-top: 1px solid var(--line) }
body > nav { border-top: 0; border-bottom: 1px solid var(--line); margin-bottom: 12px }
body > details > summary, body > nav summary { padding: 10px 0; font-weight: 600 }
body > nav ul { margin: 0 0 10px } body > nav li { padding: 3px 0 }
body > nav .under { margin-left: 1em }
body > aside, body > main { padding-bottom: 12px } body > aside > section { margin-top: 12px }
body > header, body > footer, .origin { font-size: .85em; opacity: .8 }
body > footer { padding: 10px 0 }
section:has(> .origin) + section { margin-top: 20px; padding-top: 12px;
  border-top: 2px solid var(--line) }
.note { padding: 6px 10px; border-left: 3px solid #e3b341; background: #e3b34122;
  white-space: pre-line }
"""


class Part(NamedTuple):
    html: str  # Sanitised.
    title: str | None
    zone: str  # "main", "aside" or the name of a fold.
    under: bool = False  # Whether its title belongs under another.
    is_section: bool = True  # Whether its title stands above text of its own.


def assemble(
    parts: Sequence[Part],
    forms: str,
    title: str,
    url: str,
    language: str,
    rtl: bool,
    remote: bool,
    shows_title: bool = True,
) -> str:
    """The whole document. `forms` is sanitised, like the parts."""
    words = _WORDS.get(language[:2].lower(), _WORDS["en"])
    zones = ["main", "aside", *dict.fromkeys(FOLDS.values())]
    ordered = list(enumerate(sorted(parts, key=lambda part: zones.index(part.zone)), 1))
    body = [f"<header>{escape(title)}</header>"] if title and shows_title else []
    counts = Counter(part.title for part in parts if part.zone == "main")  # Labels recur.
    entries = [
        f'<li{" class=under" * part.under}><a href="#part{number}">{escape(part.title[:120])}</a>'
        for number, part in ordered
        if part.title and part.zone == "main" and part.is_section and counts[part.title] == 1
    ]
    if len(entries) > 1:
        body.append(
            f"<nav><details><summary>{words['contents']}</summary><ul>{''.join(entries)}</ul></details></nav>"
        )
    for zone, members in groupby(ordered, lambda item: item[1].zone):
        inner = "\n".join(f'<section id="part{n}">{part.html}</section>' for n, part in members)
        if zone in words:
            body.append(f"<details><summary>{words[zone]}</summary>\n{inner}\n</details>")
        else:
            body.append(f"<{zone}>\n{inner}\n</{zone}>")
    if url:
        body.append(f"<footer>{origin(url)}</footer>")
    settings = (f' lang="{escape(language)}"' if language else "") + ' dir="rtl"' * rtl
    return (
        f'<!doctype html>\n<html{settings}>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{content_policy(remote)}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<body>\n"
        + "\n".join([*body, forms, "</body>\n</html>\n"])
    )


def origin(url: str) -> str:
    """A link back to a page, if `url` is on the web."""
    if not url.lower().startswith(("http://", "https://")):
        return ""
    return f'<a href="{escape(url)}" rel="noreferrer">{escape(url[:200])}</a>'

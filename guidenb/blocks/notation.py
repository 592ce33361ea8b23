"""Inline markup whose text misleads if it is simply joined to the text round it.

`10<sup>9</sup>` would read "109", a MathML ⅜ "38", and a ruby reading would run into its word.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text import one_line

# From an element's joined text to the text that should stand for it.
Rewrite = Callable[[str], str]

# Class names that style sheets commonly use to hide text, from all but screen readers or sorting.
_OFF_SCREEN = ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .sortkey"
_SELECTOR = f"sup, sub, rt, math, span:is({_OFF_SCREEN}, [style*=visibility i])"
_INVISIBLE = re.compile(r"(?:^|;)\s*visibility\s*:\s*hidden", re.IGNORECASE)
_SCRIPTS = {
    "^": str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"),
    "_": str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_NUMERIC = re.compile(r"[0-9+\-−–=(),. ]+")
# What reads well as it is: a suffix such as "th", a sign such as "®", or a note such as "[2]".
_PLAIN_SCRIPT = re.compile(r"[^\d+\-−/^]{2,}|\W*|\[.*")
_LONGEST_SCRIPT = 20  # Longer text is small print, and no exponent or index. Chosen by hand.
_PRICE = re.compile(r"\D{0,3}[\d,.]*\d(?:[.,]\||\|[.,])\d\d\s*")  # "|" is where the script starts.
_ONE_TERM = re.compile(r"[\d.]+|[^\W\d_]+|.?|\([^()]*\)")
_NOT_DRAWN = ("annotation", "annotation-xml", "mphantom", "script", "style")


def rewrites(root: Node) -> dict[Element, Rewrite]:
    """The elements under `root` whose text needs rewriting."""
    found: dict[Element, Rewrite] = {}
    for element in root.select(_SELECTOR):
        parent = element.parent
        if element.tag in ("sup", "sub"):
            if not _is_cents(element):
                found[element] = partial(_html_script, "^" if element.tag == "sup" else "_")
        elif element.tag == "span":
            invisible = _INVISIBLE.search(element.attr("style") or "")
            if invisible or element.matches(_OFF_SCREEN):
                found[element] = _dropped if invisible else " {} ".format
        elif element.tag == "rt":
            found[element] = _dropped
        elif isinstance(parent, Element) and not parent.closest("math"):
            found[element] = partial(_formula_text, element)
            # Typesetting scripts draw a formula again beside its MathML, in loose glyphs.
            for twin in (parent.previous_sibling, parent.next_sibling) if len(parent) == 1 else ():
                if isinstance(twin, Element) and twin.attr("aria-hidden") == "true":
                    found[twin] = _dropped
    return found


def _is_cents(script: Element) -> bool:
    """Whether it holds a price's decimals, as in `$9.<sup>95</sup>`, which read well joined."""
    before = script.previous_sibling
    return before is not None and bool(_PRICE.fullmatch(f"{before.text.strip()}|{script.text}"))


def _dropped(text: str) -> str:
    return ""


def _html_script(mark: str, text: str) -> str:
    core = text.strip()
    if len(core) > _LONGEST_SCRIPT or _PLAIN_SCRIPT.fullmatch(core):
        return text
    return text.replace(core, _script(mark, core))


def _script(mark: str, text: str) -> str:
    """A superscript (`mark` is "^") or subscript ("_"), in Unicode's small digits if it can be."""
    return text.translate(_SCRIPTS[mark]) if _NUMERIC.fullmatch(text) else mark + _term(text)


def _formula_text(math: Element, text: str) -> str:
    before = math.previous_sibling
    return " " * (isinstance(before, Text) and before.data[-1:].isdigit()) + formula(math)


def formula(element: Element) -> str:
    """MathML as one line of text, such as "(x+1)/2" or "√(a²+b²)"."""
    parts = []
    for child in element:  # A comprehension would double the depth of the recursion.
        if isinstance(child, Element) and child.tag not in _NOT_DRAWN:
            parts.append(formula(child))
        elif isinstance(child, Text) and child.data.strip():
            parts.append(one_line(child.data))
    match element.tag, parts:
        case "mfrac", [above, below]:
            return f"{_term(above)}/{_term(below)}"
        case "msup" | "mover", [base, above]:
            return _term(base) + _script("^", above)
        case "msub" | "munder", [base, below]:
            return _term(base) + _script("_", below)
        case "msubsup" | "munderover", [base, below, above]:
            return _term(base) + _script("_", below) + _script("^", above)
        case "mroot", [base, degree]:
            return f"{_term(base)}^(1/{_term(degree)})"
        case "msqrt", _:
            return f"√({_in_a_row(parts)})"
        case "mtext", _:
            return f" {' '.join(parts)} "
        case "mtr" | "mlabeledtr", _:
            return ", ".join(parts)
        case "mtable" | "mfenced" | "mmultiscripts", _:
            return f"({('; ' if element.tag == 'mtable' else ', ').join(parts)})"
    return _in_a_row(parts)


def _in_a_row(parts: list[str]) -> str:
    """`parts` joined, with a space where two would merge, as 1 and 1/2 or x^n and y would."""
    row = parts[:1]
    for last, part in pairwise(parts):
        merges = last[-1:].isalnum() and part[:1].isalnum()
        row.append(" " * (merges and (part[0].isdigit() or not _ONE_TERM.fullmatch(last))) + part)
    return "".join(row)


def _term(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"

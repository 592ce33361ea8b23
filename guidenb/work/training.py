"""Training on the labels, and the result in plain words."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from guidenb.inspection.explanation import Explanation
from guidenb.inspection.training import train
from guidenb.pages.names import without_digits
from guidenb.persist import save
from guidenb.terms.markup import PREFIX, is_markup
from guidenb.terms.titles import TITLE_PREFIX, is_title_word
from guidenb.work.folder import MODEL
from guidenb.work.labels import GroupLabels
from guidenb.work.records import read_record, write_record
from guidenb.work.source import digest

_RESULT = "training.json"
_MARKUP = {
    r"(\S+) > (\S+)": r"the tag <\2> directly inside <\1>",
    r"([^.]*)#(.+)": r"the tag <\1> with the id “\2”",
    r"\.(.+)": r"a tag with the class “\1”",
    r"([^.]+)\.(.+)": r"the tag <\1> with the class “\2”",
}
_CLUES = 5  # Shown on each side of an error.
_CLOSE = 0.8  # difflib's ratio for two letters swapped in a word of five.


def train_and_save(labels: GroupLabels) -> None:
    training, ids = train(labels.source.pages, labels.labels), labels.source.ids
    labels.save()
    save(training.model, labels.folder / MODEL)
    write_record(
        labels.folder / _RESULT,
        labels=_digest(labels),
        classes=len(set(training.labels) - {""}),
        pages=len(training.evaluation.pages),
        accuracy=training.evaluation.balanced_accuracy,
        errors={ids[number]: _in_words(why) for number, why in training.errors.items()},
    )


def last_result(labels: GroupLabels) -> dict[str, Any] | None:
    """The last training's `classes`, `pages`, `accuracy`, `errors` by page and `stale`."""
    file = labels.folder / _RESULT
    result = read_record(file, labels="", classes=0, pages=0, accuracy=0.0, errors={})
    if not result["classes"] or not (labels.folder / MODEL).exists():
        return None
    errors = result["errors"]
    found = {number: errors[id] for number, id in enumerate(labels.source.ids) if id in errors}
    return result | {"errors": found, "stale": result["labels"] != _digest(labels)}


def doubts(labels: list[str]) -> Iterator[str]:
    """Labels that may be slips: those spelled like a commoner one, or given to one page."""
    ranked = Counter(filter(None, labels)).most_common()
    for at, (label, count) in enumerate(ranked):
        others = [o for o, _ in ranked[:at] if without_digits(o) != without_digits(label)]
        if close := get_close_matches(label, others, 1, _CLOSE):
            yield f"“{label}” is spelled much like “{close[0]}”. Is it a slip?"
        elif count == 1:
            yield f"“{label}” is on one page only. If it is no slip, label more pages with it."


def _digest(labels: GroupLabels) -> str:
    pairs = zip(labels.source.ids, labels.labels, strict=True)
    return digest(sorted(pair for pair in pairs if pair[1]))


def _in_words(why: Explanation) -> dict[str, Any]:
    """The `answer`, and `reasons`: a list of clues under each heading."""

    def clues(sign: int) -> list[str]:
        found = [e for e in why.evidence if e.weight * sign > 0][:_CLUES]
        return [_clue(e.printed or e.term, e.present) for e in found]

    if why.reason:
        heading = f"It is nearest to “{why.nearest}”, but unlike those pages"
        reasons = {
            heading: [_clue(term, False) for term in why.missing[:_CLUES]]
            + [_clue(term, True) for term in why.new[:_CLUES]]
            or [why.reason]
        }
    else:
        reasons = {f"Like “{why.nearest}”": clues(1), f"Like “{why.rival}”": clues(-1)}
    return {"answer": why.label, "reasons": {key: found for key, found in reasons.items() if found}}


def _clue(term: str, present: bool) -> str:
    what = f"the text “{term}”" + " (# is any number)" * ("#" in term and not present)
    if is_title_word(term):
        what = f"the word “{term.removeprefix(TITLE_PREFIX)}” in its title or first heading"
    elif is_markup(term):
        what = term.removeprefix(PREFIX)
        for pattern, words in _MARKUP.items():
            if found := re.fullmatch(pattern, what):
                what = found.expand(words)
                break
    return f"it {'has' if present else 'lacks'} {what}"

"""Reading a recorded case, and the questions that its `answers.json` answers.

The writer asked the release these questions, and the tests ask them again. They use only the
public API, and only give plain data.
"""

import json
import warnings
from pathlib import Path

import guidenb

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = FIXTURES / "format-1" / "models"
SAVED_WORK = FIXTURES / "format-1" / "saved-work"


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def as_page(stored):
    """A `Page` from its entry in `pages.json`. With "bytes", it is encoded in that charset."""
    html = stored["html"].encode(stored["bytes"]) if "bytes" in stored else stored["html"]
    return guidenb.Page(html, stored.get("url"), label=stored.get("label"))


def read_groups(case):
    """The case's pages, in named groups."""
    groups = read_json(case / "pages.json")
    return {name: [as_page(stored) for stored in pages] for name, pages in groups.items()}


def plain(value):
    """`value` as JSON gives it back: tuples and arrays become lists."""
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def ask(model, question, pages=None):
    """The answer to a question about a model, or about some pages.

    A question that is not in `QUESTIONS` is the name of a method or an attribute.
    """
    arguments = () if pages is None else (pages,)
    if question in QUESTIONS:
        return plain(QUESTIONS[question](model, *arguments))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*of another template")
        found = getattr(model, question)
        return plain(found(*arguments) if callable(found) else found)


def _terms(vectorizer, pages):
    return vectorizer.inverse_transform(vectorizer.transform(pages))


def _frame(transformer, pages):
    return transformer.transform(pages).to_dict("list")


def _dropped_by(model, pages):
    """Here each page's markup is one printed string."""
    return [model.dropped_by(page.html) for page in pages]


def _explain(model, pages):
    found = [guidenb.explain(model, page) for page in pages]
    return [
        {
            "label": one.label,
            "nearest": one.nearest,
            "log_odds": one.log_odds,
            "missing": sorted(one.missing),
            "new": sorted(one.new),
        }
        for one in found
    ]


def _class_drift(model, pages):
    report = guidenb.drift(model, pages)
    changes = {
        str(label): {"pages": one.pages, "lost": sorted(one.lost), "gained": sorted(one.gained)}
        for label, one in report.classes.items()
    }
    return {"drifted": report.drifted, "unknown_share": report.unknown_share, "classes": changes}


def _field_drift(model, pages):
    report = guidenb.drift(model, pages)
    names = ("drifted", "other_share", "fields", "changes")
    return {name: getattr(report, name) for name in names}


QUESTIONS = {
    "class drift": _class_drift,
    "describe": lambda model: model.describe().split("\n"),
    "dropped_by": _dropped_by,
    "explain": _explain,
    "field drift": _field_drift,
    "frame": _frame,
    "terms": _terms,
}


def lines_of(segmenter, page):
    """For each line of the page: whether it starts a block or is a title, and its block's role."""
    (blocks,) = segmenter.segment([page])
    return {
        line: {"cut": at == 0, "title": line == block.title, "role": block.role}
        for block in blocks
        for at, line in enumerate(block.text.split("\n"))
    }


def as_asked(segmenter, page, asked):
    """`lines_of`, for only the lines and the keys that `asked` has."""
    lines = lines_of(segmenter, page)
    return {line: {key: lines[line][key] for key in keys} for line, keys in asked.items()}


_CLIP = (
    "id uri status url source page_title saved checked title role path base_url text html links "
    "notes tags relations"
)


def contents_of(store):
    """Everything that a block store holds: each version of each clip."""
    return plain(
        [
            [{name: getattr(one, name) for name in _CLIP.split()} for one in store.history(clip.id)]
            for clip in store
        ]
    )

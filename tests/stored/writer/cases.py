"""Writing one case, and the generated text and page frame that the cases share."""

import json
import random

import joblib
from stored.recorded import MODELS, as_page, ask

import guidenb

WORDS = [
    "alder", "birch", "copper", "damson", "elder", "flint", "garnet", "hazel", "indigo",
    "jasper", "kestrel", "linen", "maple", "nettle", "ochre", "pewter", "quince",
    "rowan", "saffron", "teasel", "umber", "velvet", "willow", "yarrow",
]  # fmt: skip


def words(seed, count=2):
    return " ".join(random.Random(str(seed)).sample(WORDS, count)).capitalize()


def page(body, title="Market", url=None, **more):
    """An entry of `pages.json`: `body` between the menu and footer of a generated site."""
    html = (
        f"<!doctype html><title>{title}</title><nav class=menu><a href=/>Home</a> "
        f"<a href=/help>Help</a></nav><main>{body}</main><footer>Run by the town</footer>"
    )
    return {"html": html, **({"url": url} if url else {}), **more}


def edited(stored, *pairs):
    """A page with each (old, new) pair of strings replaced."""
    html = stored["html"]
    for old, new in pairs:
        assert old in html, old
        html = html.replace(old, new)
    return stored | {"html": html}


def pages_of(entries):
    return [as_page(entry) for entry in entries]


BOT_CHECK = {"html": "<title>Just a moment</title><div id=challenge>Checking your browser</div>"}
NO_SUCH_ITEM = page("<div class=error><p>There is no such item.</p></div>")


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", "utf-8")


def write_case(name, model, groups, about_pages=(), about_model=(), *, as_json=True, files=None):
    """Save a model with its pages and its answers, unless the case is already there.

    A question in `about_pages` is asked of every group, or if it is a tuple, of the groups that
    follow it there. `files` holds other JSON files to write, by name.
    """
    folder = MODELS / name
    if folder.exists():
        return
    folder.mkdir(parents=True)
    joblib.dump(model, folder / "model.joblib")
    if as_json:
        guidenb.save(model, folder / "model.json")
    model = joblib.load(folder / "model.joblib")
    answers = {"model": {question: ask(model, question) for question in about_model}, "pages": {}}
    answers["parameters"] = {
        key: value
        for key, value in model.get_params(deep=False).items()
        if type(model).__module__ == "guidenb" and not hasattr(value, "get_params")
    }
    for entry in about_pages:
        question, *names = (entry, *groups) if isinstance(entry, str) else entry
        answers["pages"][question] = {n: ask(model, question, pages_of(groups[n])) for n in names}
    for file, value in {"pages.json": groups, "answers.json": answers, **(files or {})}.items():
        write_json(folder / file, value)

"""Judging a whole page: its headline, its kind, and its main run of records."""

from typing import NamedTuple

import numpy as np

from guidenb.blocks.arrays import Array, flagged, running
from guidenb.blocks.network import log_odds
from guidenb.items.candidates import Candidate
from guidenb.items.choosing import ranked
from guidenb.items.cues import cues_in
from guidenb.items.kind_features import KINDS, kind_features, page_features
from guidenb.items.label_text import LABELLED, label_key
from guidenb.items.lines import Lines, Scope
from guidenb.items.run_features import RunFeatures
from guidenb.items.runs import ELEMENTS, Run, find_runs, scopes_of, whole_records
from guidenb.items.shipped import Models

# From this chance of being an item by `page_features` alone, a page's records are not looked at.
# By folds over sites, higher values search more pages and judge no more of them rightly.
_SURE_ITEM = 0.7
_MOSTLY = 0.75
_COMPARED = 10  # Records.


class Verdict(NamedTuple):
    """The chance of each of `KINDS`, and each run's chance of being the page's main one."""

    chances: dict[str, float]
    runs: list[tuple[float, Run]]  # The likeliest first.

    @property
    def kind(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)


def find_headline(lines: Lines, models: Models) -> list[tuple[float, Candidate | None]]:
    """Set the page's headline, and give its possible titles."""
    titles = ranked("title", lines, Scope(0, lines.count), models["title"])
    printed = (one.line for _, one in titles if one and not one.stated)
    lines.set_headline(next(printed, int(np.argmax(~lines.aside & ~lines.frame))))
    return titles


def judge(lines: Lines, models: Models, thorough: bool = False) -> Verdict:
    """What kind of page it is. `lines.body` must be set. If `thorough`, any page has its runs."""
    page = page_features(lines, models["kind words"])
    is_sure = _softmax(log_odds(models["kind guess"], page)[:, 0])[0] > _SURE_ITEM
    runs = [] if is_sure and not thorough else find_runs(lines)
    if lines.frame.any():
        runs = _outside_frame(lines, runs)
    if not runs:
        return Verdict({"item": 1.0, "list": 0.0, "thread": 0.0}, [])
    found = RunFeatures(lines, runs)
    features = found.table()
    (merits,) = log_odds(models["run"], features)
    # Sections and the rows of a grid are no records: the cards in them are.
    merits = np.where(found.share_in_finer(3) > _MOSTLY, merits.min(), merits)
    best = merits.argmax()
    known = kind_features(lines, found.runs[best], features[:, best], merits[best], page)
    chances = dict(zip(KINDS, _softmax(log_odds(models["kind"], known)[:, 0]), strict=True))
    ranked_runs = sorted(zip(_softmax(merits), found.runs, strict=True), key=lambda pair: -pair[0])
    main = whole_records(lines, found.runs[best])
    ranked_runs[0] = ranked_runs[0][0], main
    if _are_entries(lines, main):
        item = 0.0 if _is_only_entries(lines, main) else chances["item"]
        chances = {"item": item, "list": 1 - item, "thread": 0.0}
    if chances["list"] > chances["thread"]:
        ranked_runs[0] = ranked_runs[0][0], _outer_records(lines, main)
    return Verdict(chances, ranked_runs)


def _outer_records(lines: Lines, run: Run) -> Run:
    """The run less its nested records, if those lack the labels of the ones that hold them."""
    ends = lines.layout.stop[list(run.boxes)]
    if run.form != ELEMENTS or (ends > run.stops).sum() < 2:
        return run
    is_outer = np.append(True, np.maximum.accumulate(ends)[:-1] <= run.starts[1:])
    outer, inner = (
        {
            label_key(text)
            for start, stop in zip(*run.only(own.tolist()).first(_COMPARED)[:2], strict=True)
            for text in lines.texts[start:stop]
            if LABELLED.match(text)
        }
        for own in (is_outer, ~is_outer)
    )
    if len(outer - inner) <= max(1, len(outer) / 2):
        return run
    return run._replace(stops=tuple(ends.tolist())).only(is_outer.tolist())


def _are_entries(lines: Lines, run: Run) -> bool:
    """Whether the records have titles of their own. A post's heading is its author or its date."""
    records = scopes_of(lines, run.first(_COMPARED))
    titles = set()
    for start, stop, _ in records:
        for line in (start + np.flatnonzero(lines.leaves.heading[start:stop]))[:1].tolist():
            holder = lines.holder(line, 0, 1)
            link = holder.closest("a[href]")
            names = [lines.layout.names[lines.layout.box[line]], holder.attr("class") or ""]
            cues = cues_in(" ".join([*names, (link and link.attr("href")) or ""])[:300])
            is_name = "user" in cues or "author" in cues or "comment" in cues
            if line not in lines.dates and not is_name:
                titles.add(label_key(lines.texts[line]))
    return len(titles) > max(1, _MOSTLY * len(records))


def _is_only_entries(lines: Lines, run: Run) -> bool:
    """Whether the headline is just an entry's, or the body is all dated entries, as a blog's is."""
    starts, stops = list(run.starts), list(run.stops)
    body = running(lines.body * lines.leaves.full_width)
    shares = (body[stops] - body[starts]) / (body[-1] + 1)
    if shares.max() > _MOSTLY:  # That is an article, and the others are its teasers.
        return False
    if lines.leaves.all_link[lines.headline] and run.starts[0] <= lines.headline:
        return True
    dates = running(flagged(lines.dates, lines.count))
    return bool(shares.sum() > 0.9 and (dates[stops] > dates[starts]).all())


def _outside_frame(lines: Lines, runs: list[Run]) -> list[Run]:
    """The runs whose records are the page's own: not a menu, and not the template's labels."""
    own, kept = running(~lines.frame), []
    for run in runs:
        starts = list(run.starts)
        labels = {
            label_key(lines.texts[line])
            for line in starts
            if lines.frame[line] and not lines.leaves.link_width[line]
        }
        if np.mean(own[list(run.stops)] > own[starts]) > 0.5 and len(labels) <= max(
            1, len(starts) / 2
        ):
            kept.append(run)
    return kept


def _softmax(scores: Array) -> list[float]:
    odds = np.exp(scores - scores.max())
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances

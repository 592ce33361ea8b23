"""Accuracy of the block models on sites that they were not trained on.

Usage: python benchmarks/blocks_accuracy.py DATA [FOLDS [ITEM_MODELS]]

Every model is trained again for each fold, as `training/blocks.py` trains the shipped ones.

The item models label the unmarked lines of the training pages of DATA/snippets. The shipped ones
have seen every site, so for a clean figure give ITEM_MODELS: a folder with 0.npz to 4.npz, each
trained without that fold of five.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import compress, pairwise
from pathlib import Path

import bcubed
import numpy as np
from blocks_steadiness import EDITS, cut_alike, word_f1
from common import table
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from guidenb.blocks.block import ROLES
from guidenb.blocks.shipped import PageScores
from guidenb.items import shipped as item_models
from guidenb.pages.text import one_line

sys.path.append(str(Path(__file__).parents[1] / "training"))
from blocks import fold, train
from blocks_data import (
    Divided,
    Titled,
    completed,
    letters,
    read_articles,
    read_divided,
    read_reviewed,
    read_snippets,
    read_titled,
)
from blocks_labels import marked_titles, people_roles, people_titles
from items_data import lines_of

# The report's three learners. Its J4.8 is C4.5, which splits by entropy and keeps two to a leaf.
LEARNERS = {
    "Decision tree": DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, random_state=0
    ),
    "Random tree": ExtraTreeClassifier(random_state=0),
    "SVM": make_pipeline(StandardScaler(), SVC()),
}


def block_texts(scored: PageScores, starts: np.ndarray) -> list[str]:
    texts = scored.leaves.layout.texts
    return ["\n".join(texts[start:stop]) for start, stop in pairwise([*starts, len(texts)])]


def main_text(scored: PageScores) -> str:
    return one_line(" ".join(compress(scored.leaves.layout.texts, scored.decide().main)))


def passage_counts(text: str, truth: dict) -> tuple[int, int, int]:
    """How many passages are rightly kept, wrongly kept, and wanted."""
    kept, stray = (sum(one_line(one) in text for one in truth[k]) for k in ("with", "without"))
    return kept, stray, len(truth["with"])


def title_counts(page: Titled, scored: PageScores) -> tuple[int, int, int]:
    """The same of titles. People marked only the body, so other titles are not judged."""
    titles, cuts, *_ = scored.decide()
    found = [
        scored.title_of(range(start, stop))
        for start, stop in pairwise([*np.flatnonzero(cuts), len(cuts)])
        if titles[start]
    ]
    got, true, prose = (
        Counter(filter(None, map(letters, texts)))
        for texts in (found, page.truth["titles"], page.truth["prose"])
    )
    wrong = sum(count for title, count in (got - true).items() if title in prose)
    return (got & true).total(), wrong, true.total()


def title_rows(pages: list[Divided]) -> tuple[np.ndarray, np.ndarray]:
    X = [page.leaves.title_features(page.block >= 0).T for page in pages]
    y = [(marked_titles(page.leaves) | people_titles(page))[page.block >= 0] for page in pages]
    return np.vstack(X), np.concatenate(y)


def table_one(truth: np.ndarray, answers: dict[str, np.ndarray]) -> None:
    names = ["a: titles right", "b: ordinary blocks right", "c: titles missed"]
    names += ["d: ordinary blocks missed"]
    names += [f"{measure}, {kind}" for kind in ("titles", "ordinary") for measure in "PRF"]
    columns = []
    for answer in answers.values():
        (b, d), (c, a) = confusion_matrix(truth, answer).tolist()
        scores = precision_recall_fscore_support(truth, answer, labels=[True, False])[:3]
        columns.append([a, b, c, d, *np.transpose(scores).ravel().tolist()])
    table(["", *answers], zip(names, *columns, strict=True))


def main(data: Path, folds: int, teachers: Path | None) -> None:
    readers = read_divided, read_reviewed, read_articles, read_snippets, read_titled
    corpora = [list(read(data)) for read in readers]
    truths = {
        data / name / truth["file"]: truth
        for name in ("articles", "snippets")
        for truth in lines_of(data / name / "truth.jsonl")
    }
    figures, leaves, counts, roles = defaultdict(list), defaultdict(list), defaultdict(list), []
    for held_out in range(folds):
        (old, new, news, marked, titled), (old_test, new_test, *tests) = (
            [[p for p in pages if (fold(p.site, folds) == held_out) == t] for pages in corpora]
            for t in (0, 1)
        )
        teacher = item_models.load()
        if teachers:
            item_models.FILE = teachers / f"{held_out}.npz"
            teacher = item_models.load.__wrapped__()
        models = train(old, [*new, *news, *(completed(page, teacher) for page in marked)], titled)
        for page in tests[0]:
            text = main_text(PageScores(page.leaves, models))
            figures["News articles, word F1"].append(word_f1(text, truths[page.file]["text"]))
        for page in tests[1]:
            text = main_text(PageScores(page.leaves, models))
            counts["Passages"].append(passage_counts(text, truths[page.file]))
        counts["Titles"] += [title_counts(p, PageScores(p.leaves, models)) for p in tests[2]]
        for page in old_test:
            folder, scored = data / "blocks" / page.site, PageScores(page.leaves, models)
            found, truth = scored.decide(), json.loads((folder / "truth.json").read_bytes())
            starts = np.flatnonzero(found.cuts)
            figures["BCubed F1"].append(bcubed.score(truth, block_texts(scored, starts)))
            html = (folder / "page.html").read_text(encoding="utf-8")
            for name, edit in EDITS.items():
                figures[f"Same cuts, {name}"] += cut_alike(html, edit, models)
            leaves["Shipped model"].append(found.titles[page.block >= 0])
            leaves["heading"].append(page.leaves.plain_heading[page.block >= 0])
            pairs = zip(people_roles(page, starts), found.roles(), strict=True)
            roles += [(wanted, got) for wanted, got in pairs if wanted != "other"]
        X, y = title_rows(old_test)
        leaves["truth"].append(y)
        for name, learner in LEARNERS.items():
            leaves[name].append(learner.fit(*title_rows(old)).predict(X))
        for page in new_test:
            truth = page.file.with_suffix(".main.txt").read_text(encoding="utf-8")
            score = word_f1(main_text(PageScores(page.leaves, models)), truth)
            figures["Main content, word F1"].append(score)
            figures[f"Main content, word F1, {page.genre}"].append(score)
    # A page without text has no blocks, and still counts.
    for file in set((data / "genres").glob("*/*.html")) - {page.file for page in corpora[1]}:
        score = word_f1("", file.with_suffix(".main.txt").read_text(encoding="utf-8"))
        figures["Main content, word F1"].append(score)
        figures[f"Main content, word F1, {file.parent.name}"].append(score)

    table(
        ["Figure", "Pages", "Mean", "Standard error"],
        [(k, len(v), np.mean(v), np.std(v) / len(v) ** 0.5) for k, v in sorted(figures.items())],
    )
    sums = {name: np.sum(rows, axis=0).tolist() for name, rows in counts.items()}
    table(
        ["Marked by people", "Found", "Wrongly found", "Wanted", "F1"],
        [(name, *row, 2 * row[0] / sum(row)) for name, row in sums.items()],
    )
    joined = {name: np.concatenate(parts) for name, parts in leaves.items()}
    for caption, kept in (("All minimal blocks", ...), ("Less h1 to h6", ~joined["heading"])):
        print(f"{caption}, against title labels derived by rule:\n")
        answers = {name: joined[name][kept] for name in (*LEARNERS, "Shipped model")}
        table_one(joined["truth"][kept], answers)
    print("Roles, against those derived from people's block types:\n")
    scores = precision_recall_fscore_support(
        *zip(*roles, strict=True), labels=ROLES[:-1], zero_division=0
    )
    table(["Role", "P", "R", "F", "Blocks"], zip(ROLES, *scores, strict=False))


if __name__ == "__main__":
    folds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    main(Path(sys.argv[1]), folds, Path(sys.argv[3]) if len(sys.argv) > 3 else None)

"""Accuracy of the block models on sites that they were not trained on.

Usage: python benchmarks/blocks_accuracy.py DATA [FOLDS]

Every model is trained again for each fold, as `training/blocks.py` trains the shipped ones.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import bcubed
import numpy as np
from blocks_steadiness import EDITS, cut_alike
from common import table
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from guidenb.blocks.block import ROLES
from guidenb.blocks.shipped import PageScores

sys.path.append(str(Path(__file__).parents[1] / "training"))
from blocks import fold, train
from blocks_data import Divided, Reviewed, read_divided, read_reviewed, words
from blocks_labels import marked_titles, people_roles, people_titles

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


def word_f1(text: str, truth: str) -> float:
    got, wanted = Counter(words(text)), Counter(words(truth))
    size = got.total() + wanted.total()
    return 2 * (got & wanted).total() / size if size else 1.0


def main_f1(page: Reviewed, scored: PageScores) -> float:
    starts = np.flatnonzero(scored.titles_and_cuts()[1])
    pairs = zip(block_texts(scored, starts), scored.roles(starts), strict=True)
    truth = page.file.with_suffix(".main.txt").read_text(encoding="utf-8")
    return word_f1(" ".join(text for text, role in pairs if ROLES[role] == "main"), truth)


def title_rows(pages: list[Divided]) -> tuple[np.ndarray, np.ndarray]:
    X = [page.leaves.title_features().T[page.block >= 0] for page in pages]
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


def main(data: Path, folds: int) -> None:
    divided, reviewed = list(read_divided(data)), list(read_reviewed(data))
    figures, leaves, roles = defaultdict(list), defaultdict(list), []
    for held_out in range(folds):
        (old, old_test), (new, new_test) = (
            [[p for p in pages if (fold(p.site, folds, "test") == held_out) == t] for t in (0, 1)]
            for pages in (divided, reviewed)
        )
        models = train(old, new)
        for page in old_test:
            folder, scored = data / "blocks" / page.site, PageScores(page.leaves, models)
            titles, cuts = scored.titles_and_cuts()
            starts, truth = np.flatnonzero(cuts), json.loads((folder / "truth.json").read_bytes())
            figures["BCubed F1"].append(bcubed.score(truth, block_texts(scored, starts)))
            html = (folder / "page.html").read_text(encoding="utf-8")
            for name, edit in EDITS.items():
                figures[f"Same cuts, {name}"] += cut_alike(html, edit, models)
            leaves["Shipped model"].append(titles[page.block >= 0])
            leaves["heading"].append(page.leaves.plain_heading[page.block >= 0])
            pairs = zip(people_roles(page, starts), scored.roles(starts), strict=True)
            roles += [(wanted, ROLES[got]) for wanted, got in pairs if wanted != "other"]
        X, y = title_rows(old_test)
        leaves["truth"].append(y)
        for name, learner in LEARNERS.items():
            leaves[name].append(learner.fit(*title_rows(old)).predict(X))
        for page in new_test:
            score = main_f1(page, PageScores(page.leaves, models))
            figures["Main content, word F1"].append(score)
            figures[f"Main content, word F1, {page.genre}"].append(score)
    # A page without text has no blocks, and still counts.
    for file in set((data / "genres").glob("*/*.html")) - {page.file for page in reviewed}:
        score = word_f1("", file.with_suffix(".main.txt").read_text(encoding="utf-8"))
        figures["Main content, word F1"].append(score)
        figures[f"Main content, word F1, {file.parent.name}"].append(score)

    table(
        ["Figure", "Pages", "Mean", "Standard error"],
        [(k, len(v), np.mean(v), np.std(v) / len(v) ** 0.5) for k, v in sorted(figures.items())],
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
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)

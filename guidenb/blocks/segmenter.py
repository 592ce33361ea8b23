"""TitleBlockSegmenter."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import Tags

from guidenb.blocks import site
from guidenb.blocks.arrays import earlier
from guidenb.blocks.block import Block
from guidenb.blocks.corrections import Example, Rows, from_format_1, learn
from guidenb.blocks.dividing import blocks_of, divide, reading_of
from guidenb.blocks.labels import as_label, find_labels, read_block_labels
from guidenb.blocks.layout import lay_out
from guidenb.blocks.terms import block_terms, leaf_terms
from guidenb.blocks.view import Outline, outline
from guidenb.estimator import PageEstimator, check_page_count
from guidenb.pages.inputs import iter_items
from guidenb.pages.links import base_url
from guidenb.pages.mapping import map_pages, open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import Document
from guidenb.parameters import Rule


class TitleBlockSegmenter(PageEstimator):
    """Split pages into titled blocks, and tell the role of each.

    A page is split into minimal blocks at block-level elements. A classifier finds the titles
    among them, each title is joined with what follows it, and structure decides the other cuts.
    It works at once from shipped models. `fit` adapts them to a site, or corrects them by labels.

    Parameters
    ----------
    classifier : scikit-learn classifier, optional
        What `fit` trains for titles and roles. It decides where the labelled pages have no
        answer. The default, a linear SVM, overrides the shipped answer only for markup like that
        of a corrected block.
    encoding : str, optional
        Decode bytes as this, whatever they declare.
    n_jobs : int, optional
        Processes for `segment`, and for `fit` with no labels; -1 for one a core.

    Attributes
    ----------
    corrections_ : dict
        What `fit` learned: "titles", "cuts" and "roles" from labels, or else "templates".

    Examples
    --------
    >>> page = "<h2>Hours</h2><p>Nine to five.</p><h2>Prices</h2><p>Entry is free.</p>"
    >>> (blocks,) = TitleBlockSegmenter().segment([page])
    >>> [(block.title, block.text) for block in blocks]
    [('Hours', 'Hours\\nNine to five.'), ('Prices', 'Prices\\nEntry is free.')]
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "classifier": Rule(
            lambda given: hasattr(given, "get_params") and is_classifier(given),
            "a scikit-learn classifier, such as DecisionTreeClassifier()",
        ).or_one_of(None)
    }

    def __init__(
        self, *, classifier: Any = None, encoding: str | None = None, n_jobs: int | None = None
    ) -> None:
        self.classifier = classifier
        self.encoding = encoding
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def segment(self, X: Any) -> list[list[Block]]:
        """The blocks of each page, in reading order. A page without text has none."""
        job = partial(blocks_of, corrections=getattr(self, "corrections_", {}))
        return list(map_pages(job, X, encoding=self.encoding, n_jobs=self.n_jobs))

    def outline(self, page: Any, *, remote: bool = False) -> Outline:
        """One page with its blocks outlined and named, as sanitised HTML that a notebook draws.

        It loads nothing from elsewhere, unless `remote` lets it load the page's images.
        """
        document, page = open_page(page, self.encoding)
        blocks = blocks_of(document, page, getattr(self, "corrections_", {}))
        return outline(document, blocks, base_url(document, page.url), remote=remote)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what the pages of a site share, or else titles, cuts and roles from labels.

        Parameters
        ----------
        X : iterable of pages
        y : path or iterable, optional
            A labels file, as `guidenb segment` writes, which names pages of `X` by file or URL.
            Or, for each page, a list of `Block` or of dicts with "text" and either or both of
            "title" and "role". On a labelled page, what is not listed counts as right.
            Without labels, each template with three pages or more is learned: what its pages
            share is not main content, a label that recurs is a title, and they are cut alike.
        """
        self._start_fit()
        if y is None:
            readings = map_pages(reading_of, X, encoding=self.encoding, n_jobs=self.n_jobs)
            first = list(islice(readings, 1))
            check_page_count(len(first))
            templates = site.learn(filter(None, chain(first, readings)))
            self.corrections_: dict[str, Any] = {"templates": templates} if templates else {}
            return self
        examples: dict[str, list[Example]] = {"titles": [], "cuts": [], "roles": []}
        for position, document, page, labels in self._labelled(X, y):
            try:
                for name, example in _examples(document, labels).items():
                    examples[name].append(example)
            except ValueError as error:
                raise PageError(getattr(error, "cause", str(error)), position, page.name) from None
        if not examples["titles"]:
            raise ValueError("y holds no labels. Give the corrected blocks of at least one page.")
        self.corrections_ = {
            name: learn(found, None if name == "cuts" else self.classifier)
            for name, found in examples.items()
            if found
        }
        return self

    @classmethod
    def _migrate(cls, state: dict[str, Any], version: int) -> None:
        if version == 1 and "corrections_" in state:
            state["corrections_"] = {k: from_format_1(v) for k, v in state["corrections_"].items()}

    def _labelled(self, X: Any, y: Any) -> Iterator[tuple[int, Document, Page, list[Any]]]:
        from_file = isinstance(y, str | os.PathLike)
        by_name = read_block_labels(y) if from_file else {}
        # A relative path starts from the working folder, or else from the labels file's folder.
        names = (
            {_key(n, base): n for base in (Path(y).parent, Path()) for n in by_name}
            if by_name
            else {}
        )
        by_position = None if from_file else list(y)
        count, unused = 0, dict.fromkeys(by_name)
        for position, item in enumerate(iter_items(X)):
            document, page = open_page(item, self.encoding, position)
            count += 1
            if by_position is None:
                name = names.get(_key(page.name or "", Path()))
                labels = None if name is None else by_name[name]
                unused.pop(name or "", None)
            else:
                labels = by_position[position] if position < len(by_position) else None
            if labels is not None and not isinstance(labels, list | tuple):
                cause = f"its label is {str(labels)[:40]!r}. Give a list of its blocks."
                raise PageError(cause, position, page.name)
            if labels:
                yield position, document, page, list(labels)
        check_page_count(count, by_position)
        if unused:
            raise ValueError(
                f"{y} has labels for {next(iter(unused))}, which is not among the pages. "
                "Pass that page as a Path or from read_pages, or remove its labels."
            )


def _key(name: str, base: Path) -> str:
    """The same text for two spellings of a file's path."""
    return name if not name or "://" in name else str((base / name.replace("\\", "/")).resolve())


def _examples(document: Document, labels: list[Any]) -> dict[str, Example]:
    layout = lay_out(document)
    located = list(find_labels(layout, map(as_label, labels)))
    scores, given = divide(layout, {})
    titles, cuts = given.titles.copy(), given.cuts.copy()
    leaf_roles: list[str | None] = [None] * len(cuts)
    covered = np.zeros(len(cuts), dtype=bool)
    for label, start, stop, title in located:
        covered[start:stop] = True
        cuts[start:stop] = titles[start + 1 : stop] = False
        cuts[start] = cuts[stop : stop + 1] = True
        if "title" in label:
            titles[start] = False
        if title is not None:
            titles[title] = cuts[title] = True
        if "role" in label:
            leaf_roles[start:stop] = [label["role"]] * (stop - start)
    starts = np.flatnonzero(cuts)
    roles = given._replace(cuts=cuts).roles()
    wanted = [leaf_roles[start] or role for start, role in zip(starts, roles, strict=True)]
    texts, leaves = layout.raw_texts, scores.leaves
    terms = leaf_terms(leaves)
    with_next = covered | earlier(covered)  # A label also sets the cut after its last leaf.
    return {
        "titles": Example(
            Rows(texts, terms, given.titles.tolist()), titles.tolist(), covered.tolist()
        ),
        "cuts": Example(Rows(texts, terms, given.cuts.tolist()), cuts.tolist(), with_next.tolist()),
        "roles": Example(
            Rows(texts, block_terms(leaves, starts), roles), wanted, covered[starts].tolist()
        ),
    }

"""`explain`."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from guidenb.classify.page_type import PageTypeClassifier
from guidenb.classify.unknown import with_unknown
from guidenb.inspection.bayes import Bayes
from guidenb.inspection.explanation import Evidence, Explanation, weigh_up
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import Document
from guidenb.pages.text import one_line
from guidenb.terms.counting import binary_matrix
from guidenb.terms.markup import CLASS_PREFIX, class_names, is_markup
from guidenb.terms.text import MAX_TERM_LENGTH, term_of
from guidenb.terms.vectorizer import GuideTermVectorizer

_ROUNDING = 1e-4  # Of a sum of scores in single precision.


def explain(model: Any, page: Any) -> Explanation:
    """The terms, present and absent, that decided one page's class.

    Parameters
    ----------
    model : PageTypeClassifier, PageGenreClassifier or Pipeline
        Fitted. A pipeline starts with `GuideTermVectorizer` and ends in `BernoulliNB` or another
        linear classifier, such as `LogisticRegression`, `LinearSVC` or `MultinomialNB`.
    page : page
        One page, of any kind that an item of `X` may be.

    Returns
    -------
    Explanation
        It prints as a table, in a terminal or a notebook.
    """
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "pretrained"):
        from guidenb.inspection.genre import explain_genre

        return explain_genre(model, page)
    if isinstance(model, Pipeline) and isinstance(model[0], GuideTermVectorizer):
        is_plain = len(model) == 2 and isinstance(model[-1], BernoulliNB)
        return _explain_bayes(model, page) if is_plain else _explain_linear(model, page)
    return _explain_bayes(model, page)


def _explain_bayes(model: Any, page: Any) -> Explanation:
    bayes = Bayes.of(model)
    document, _ = open_page(page, bayes.reader.encoding)
    present = np.zeros(len(bayes.terms), bool)
    present[bayes.reader._matcher(document)] = True
    printed = _printed(document)
    explanation = weigh_up(
        bayes.classes,
        bayes.scorer.class_log_prior_,
        bayes.log_likelihoods(present),
        _evidence(bayes.terms, present.tolist(), printed),
    )
    if isinstance(bayes.reader, PageTypeClassifier):
        _add_fit(explanation, bayes.reader, document, set(printed))
    return explanation


def _explain_linear(model: Any, page: Any) -> Explanation:
    """Each term's weight is found by scoring it alone, which suits any linear steps."""
    vectorizer, classifier = model[0], model[-1]
    check_is_fitted(classifier)
    is_bayes = hasattr(classifier, "feature_log_prob_")
    if not is_classifier(classifier) or not (is_bayes or hasattr(classifier, "coef_")):
        raise _not_linear(model)
    document, _ = open_page(page, vectorizer.encoding)
    columns, terms = vectorizer._matcher(document), vectorizer._terms
    rows = vectorizer._output(binary_matrix([[], columns, *zip(columns)], len(terms)), None)
    rows = model[1:-1].transform(rows) if len(model) > 2 else rows
    scores = (classifier.predict_joint_log_proba if is_bayes else classifier.decision_function)(
        rows
    )
    if scores.ndim == 1:  # With two classes, it is the second's lead over the first.
        scores = np.column_stack([np.zeros_like(scores), scores])
    blank, whole, weights = scores[0], scores[1], scores[2:] - scores[0]
    if not np.allclose(blank + weights.sum(axis=0), whole, atol=_ROUNDING):
        raise _not_linear(model)
    evidence = _evidence([terms[at] for at in columns], repeat(True), _printed(document))
    return weigh_up(classifier.classes_.tolist(), blank, weights.T, evidence)


def _not_linear(model: Any) -> ValueError:
    return ValueError(
        f"The scores of {' + '.join(type(step).__name__ for step in model[1:])} are not a sum over "
        "terms, so they cannot be explained. End the pipeline in a linear classifier."
    )


def _printed(document: Document) -> dict[str, str]:
    """Each text term's first spelling on the page."""
    return {term_of(text): text for text in reversed(list(document.stripped_strings))}


def _evidence(terms: list[str], present: Iterable[bool], printed: dict[str, str]) -> list[Evidence]:
    return [
        Evidence(term, shown, 0, one_line(printed.get(term, ""))[:MAX_TERM_LENGTH] or None)
        for term, shown in zip(terms, present, strict=False)
    ]


def _add_fit(
    explanation: Explanation, model: PageTypeClassifier, document: Document, text: set[str]
) -> None:
    verdict, names = model._judge(document), class_names(document)
    profile = model._judge.profiles[verdict.profile]
    if np.isinf(verdict.scores).any():  # The likeliest class was passed over for its rival.
        explanation.rival, explanation.nearest = explanation.nearest, explanation.rival
        explanation.label, explanation.prior = explanation.nearest, -explanation.prior
        explanation.evidence = [e._replace(weight=-e.weight) for e in explanation.evidence]
    explanation.missing = sorted(profile.missing(document, text, names), key=is_markup)
    explanation.new = [CLASS_PREFIX + name for name in sorted(profile.new_names(names))]
    if verdict.refused and model.refuse:
        explanation.label = with_unknown(model.classes_, [-1]).tolist()[0]
        explanation.reason = verdict.notice or (
            f"the nearest class is {explanation.nearest}, but the page fits it at "
            f"{1 - verdict.misfit:.2f} where {1 - verdict.threshold:.2f} is needed"
        )

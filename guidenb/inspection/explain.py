"""`explain`."""

from typing import Any

import numpy as np

from guidenb.classify.judge import Judge
from guidenb.classify.page_type import PageTypeClassifier
from guidenb.classify.unknown import with_unknown
from guidenb.inspection.bayes import Bayes
from guidenb.inspection.explanation import Evidence, Explanation
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import Document
from guidenb.terms.markup import CLASS_PREFIX, class_names, is_markup
from guidenb.terms.text import MAX_TERM_LENGTH, term_of


def explain(model: Any, page: Any) -> Explanation:
    """The terms, present and absent, that decided one page's class.

    Parameters
    ----------
    model : PageTypeClassifier, PageGenreClassifier or the two-step pipeline
        Fitted.
    page : page
        One page, of any kind that an item of `X` may be.

    Returns
    -------
    Explanation
        It prints as a table, in a terminal or a notebook.
    """
    if hasattr(model, "pretrained"):
        from guidenb.inspection.genre import explain_genre

        return explain_genre(model, page)
    bayes = Bayes.of(model)
    document, _ = open_page(page, bayes.reader.encoding)
    present = np.zeros(len(bayes.terms), bool)
    present[bayes.reader._matcher(document)] = True
    likelihoods, (best, *others) = bayes.weigh(present)
    prior = bayes.scorer.class_log_prior_
    rival = others[0] if others else best
    # Reversed, so that a term's first spelling on the page is the one kept.
    printed = {term_of(text): text for text in reversed(list(document.stripped_strings))}
    evidence = [
        Evidence(
            term, shown, weight, " ".join(printed.get(term, "").split())[:MAX_TERM_LENGTH] or None
        )
        for term, shown, weight in zip(
            bayes.terms,
            present.tolist(),
            (likelihoods[best] - likelihoods[rival]).tolist(),
            strict=True,
        )
    ]
    label, rival_label = bayes.classes[best], bayes.classes[rival] if others else None
    explanation = Explanation(
        label, label, rival_label, float(prior[best] - prior[rival]), evidence
    )
    if isinstance(bayes.reader, PageTypeClassifier):
        _add_fit(explanation, bayes.reader, document, set(printed))
    return explanation


def _add_fit(
    explanation: Explanation, model: PageTypeClassifier, document: Document, text: set[str]
) -> None:
    judge: Judge = model._judge
    verdict, names = judge(document), class_names(document)
    profile = judge.profiles[verdict.profile]
    missing = [term for part in profile.missing(document, text, names) for term in sorted(part)]
    explanation.missing = sorted(missing, key=is_markup)
    explanation.new = [CLASS_PREFIX + name for name in sorted(profile.new_names(names))]
    if verdict.refused and model.refuse:
        explanation.label = with_unknown(model.classes_, [-1]).tolist()[0]
        explanation.reason = (
            f"the nearest class is {explanation.nearest}, but the page fits it at "
            f"{1 - verdict.misfit:.2f} where {1 - profile.threshold:.2f} is needed"
        )

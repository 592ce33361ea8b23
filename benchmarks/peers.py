"""What people classify pages with today."""

from bs4 import BeautifulSoup
from scipy.cluster.hierarchy import fclusterdata
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

UNPRINTED = ["script", "style", "template"]


def selectolax_texts(pages: list[bytes]) -> list[str]:
    texts = []
    for page in pages:
        tree = LexborHTMLParser(page, encoding=True)
        tree.strip_tags(UNPRINTED)
        texts.append(tree.root.text(separator=" ") if tree.root else "")
    return texts


def soup_texts(pages: list[bytes], parser: str) -> list[str]:
    texts = []
    for page in pages:
        soup = BeautifulSoup(page, parser)
        for element in soup(UNPRINTED):
            element.decompose()
        texts.append(soup.get_text(" "))
    return texts


def word_bayes(parser: str | None = None) -> Pipeline:
    """Words and BernoulliNB, on selectolax or on BeautifulSoup with `parser`."""
    return make_pipeline(_texts(parser), CountVectorizer(binary=True, min_df=2), BernoulliNB())


def word_svm(parser: str | None = None) -> Pipeline:
    return make_pipeline(_texts(parser), TfidfVectorizer(sublinear_tf=True), LinearSVC())


def _texts(parser: str | None) -> FunctionTransformer:
    if parser is None:
        return FunctionTransformer(selectolax_texts)
    return FunctionTransformer(soup_texts, kw_args={"parser": parser})


def jaccard_groups(pages: list[bytes]) -> object:
    """Average linkage on the Jaccard distance between pages' sets of tags and classes."""

    def shapes(page: bytes) -> set[str]:
        nodes = LexborHTMLParser(page, encoding=True).css("*")
        return {f"{node.tag}.{node.attributes.get('class')}" for node in nodes}

    rows = CountVectorizer(analyzer=shapes).fit_transform(pages).toarray().astype(bool)
    return fclusterdata(rows, 0.4, "distance", "jaccard", method="average")

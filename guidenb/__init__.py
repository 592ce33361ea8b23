"""Classify, group, extract and segment web pages by the labels printed on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from guidenb.blocks.block import Block as Block
    from guidenb.blocks.reflow.reflowing import reflow as reflow
    from guidenb.blocks.segmenter import TitleBlockSegmenter as TitleBlockSegmenter
    from guidenb.blocks.store.block_store import BlockStore as BlockStore
    from guidenb.blocks.store.clip import Clip as Clip
    from guidenb.classify.genre.classifier import PageGenreClassifier as PageGenreClassifier
    from guidenb.classify.page_type import PageTypeClassifier as PageTypeClassifier
    from guidenb.collect.collector import Collector as Collector
    from guidenb.inspection.drift import drift as drift
    from guidenb.inspection.explain import explain as explain
    from guidenb.inspection.plot import plot_terms as plot_terms
    from guidenb.pages.page import Page as Page
    from guidenb.pages.page import PageError as PageError
    from guidenb.pages.sources import read_pages as read_pages
    from guidenb.persist import load as load
    from guidenb.persist import save as save
    from guidenb.templates.clusterer import TemplateClusterer as TemplateClusterer
    from guidenb.templates.extractor import TemplateExtractor as TemplateExtractor
    from guidenb.templates.tables import TemplateTables as TemplateTables
    from guidenb.terms.vectorizer import GuideTermVectorizer as GuideTermVectorizer

# Names load on first use: scikit-learn takes a second to import, and `guidenb --help` must not.
_HOMES = {
    "Block": "blocks.block",
    "BlockStore": "blocks.store.block_store",
    "Clip": "blocks.store.clip",
    "Collector": "collect.collector",
    "GuideTermVectorizer": "terms.vectorizer",
    "Page": "pages.page",
    "PageError": "pages.page",
    "PageGenreClassifier": "classify.genre.classifier",
    "PageTypeClassifier": "classify.page_type",
    "TemplateClusterer": "templates.clusterer",
    "TemplateExtractor": "templates.extractor",
    "TemplateTables": "templates.tables",
    "TitleBlockSegmenter": "blocks.segmenter",
    "drift": "inspection.drift",
    "explain": "inspection.explain",
    "load": "persist",
    "plot_terms": "inspection.plot",
    "read_pages": "pages.sources",
    "reflow": "blocks.reflow.reflowing",
    "save": "persist",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

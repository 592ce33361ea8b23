"""Classify, group, extract and segment web pages by the labels printed on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from guidenb.batch.batches import in_batches as in_batches
    from guidenb.batch.cluster import predict_on_cluster as predict_on_cluster
    from guidenb.batch.cluster import run_on_cluster as run_on_cluster
    from guidenb.batch.joining import join_rows as join_rows
    from guidenb.batch.tables import write_tables as write_tables
    from guidenb.blocks.block import Block as Block
    from guidenb.blocks.segmenter import TitleBlockSegmenter as TitleBlockSegmenter
    from guidenb.classify.genre.classifier import PageGenreClassifier as PageGenreClassifier
    from guidenb.classify.page_type import PageTypeClassifier as PageTypeClassifier
    from guidenb.clips.block_store import BlockStore as BlockStore
    from guidenb.clips.clip import Clip as Clip
    from guidenb.clips.index import BlockIndex as BlockIndex
    from guidenb.collect.collector import Collector as Collector
    from guidenb.extract.extractor import TemplateExtractor as TemplateExtractor
    from guidenb.extract.tables import TemplateTables as TemplateTables
    from guidenb.groups.clusterer import TemplateClusterer as TemplateClusterer
    from guidenb.inspection.drift import Drift as Drift
    from guidenb.inspection.drift import drift as drift
    from guidenb.inspection.explain import explain as explain
    from guidenb.inspection.explanation import Explanation as Explanation
    from guidenb.inspection.plot import plot_terms as plot_terms
    from guidenb.items.extractor import ItemExtractor as ItemExtractor
    from guidenb.pages.page import Page as Page
    from guidenb.pages.page import PageError as PageError
    from guidenb.pages.sources import read_pages as read_pages
    from guidenb.persist import load as load
    from guidenb.persist import save as save
    from guidenb.reflowing.reflow import reflow as reflow
    from guidenb.terms.vectorizer import GuideTermVectorizer as GuideTermVectorizer
    from guidenb.watch.running import collect_tables as collect_tables

# Names load on first use: scikit-learn takes a second to import, and `guidenb --help` must not.
_HOMES = {
    "Block": "blocks.block",
    "BlockIndex": "clips.index",
    "BlockStore": "clips.block_store",
    "Clip": "clips.clip",
    "Collector": "collect.collector",
    "Drift": "inspection.drift",
    "Explanation": "inspection.explanation",
    "GuideTermVectorizer": "terms.vectorizer",
    "ItemExtractor": "items.extractor",
    "Page": "pages.page",
    "PageError": "pages.page",
    "PageGenreClassifier": "classify.genre.classifier",
    "PageTypeClassifier": "classify.page_type",
    "TemplateClusterer": "groups.clusterer",
    "TemplateExtractor": "extract.extractor",
    "TemplateTables": "extract.tables",
    "TitleBlockSegmenter": "blocks.segmenter",
    "collect_tables": "watch.running",
    "drift": "inspection.drift",
    "explain": "inspection.explain",
    "in_batches": "batch.batches",
    "join_rows": "batch.joining",
    "load": "persist",
    "plot_terms": "inspection.plot",
    "predict_on_cluster": "batch.cluster",
    "read_pages": "pages.sources",
    "reflow": "reflowing.reflow",
    "run_on_cluster": "batch.cluster",
    "save": "persist",
    "write_tables": "batch.tables",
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


def _new(name: str) -> Any:
    """An empty instance of a public class. Pickles call it, so it keeps this name and place."""
    kind = __getattr__(name)
    return kind.__new__(kind)

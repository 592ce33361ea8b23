import pytest
from workbench.browsing import Site, chromium  # noqa: F401

from guidenb import TitleBlockSegmenter
from guidenb.datasets import make_auction_pages, write_pages
from guidenb.work.source import Source
from guidenb.work.work import Work

NEWS = """<!doctype html><meta charset="utf-8"><title>News</title>
<link rel="stylesheet" href="https://remote.example/a.css">
<style>@import "https://remote.example/b.css";
p { background: url(https://remote.example/c) }</style>
<script>parent.document.title = "taken"</script>
<img src="https://remote.example/d.png" name="querySelectorAll"
 onerror="parent.document.title='taken'">
<h2>Opening hours</h2><p>Nine to five on <a href="https://remote.example/days">weekdays</a>.</p>
<h2>入札について</h2><p>東京の会場で入札できます。</p><p>&lt;img src=x onerror=alert(1)&gt;</p>
<iframe src="https://remote.example/e"></iframe>"""


@pytest.fixture
def folder(tmp_path):
    """Unlabelled generated pages: page 0 is the news, then come 8 items and 4 listings."""
    pages = make_auction_pages("gavelpost", n_listings=4, n_details=8)
    for page in pages:
        page.label = None
    write_pages(pages, tmp_path / "pages")
    (tmp_path / "pages" / "a-news.html").write_text(NEWS, "utf-8")
    return tmp_path / "pages"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def open_work(output):
    def open_work(path, output=output, on_error=pytest.fail):
        return Work(Source(path, output, on_error), output, TitleBlockSegmenter())

    return open_work


@pytest.fixture
def site(chromium, open_work, folder):  # noqa: F811
    site = Site(chromium, lambda: open_work(folder))
    yield site
    site.browser.close()
    site.stop()
    assert [stray for stray in site.strays if not str(stray).startswith("data:")] == []


@pytest.fixture
def tab(site):
    return site.new_tab()

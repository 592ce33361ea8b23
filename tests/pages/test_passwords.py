import pytest

import guidenb
from guidenb import Page, PageError
from guidenb.pages.links import absolute, base_url
from guidenb.pages.mapping import open_page

URL = "https://ann:s3cret@shop.example/a"


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (URL, "https://shop.example/a"),
        ("HTTP://ann@home.example:p@ss@shop.example:81", "HTTP://shop.example:81"),
        ("//token@shop.example/", "//shop.example/"),
        ("ftp://ann:s3cret@shop.example/", "ftp://shop.example/"),
        ("https://shop.example/@ann", None),
        ("https://shop.example?to=ann@home.example", None),
        ("mailto:ann@home.example", None),
    ],
)
def test_only_the_user_and_password_are_removed(written, clean):
    assert Page("", written).url == absolute("", written) == (clean or written)


def test_no_link_output_store_or_message_holds_one(tmp_path):
    page = Page('<h2>Hours</h2><p>Nine to <a href="five">five</a>.</p>', URL)
    assert base_url(open_page(f"<base href={URL}>").document, None) == "https://shop.example/a"
    (block,) = guidenb.TitleBlockSegmenter().segment([page])[0]
    assert block.links == ["https://shop.example/five"]
    with guidenb.BlockStore(tmp_path / "clips.db") as store:
        store.clip(page, block)
        outputs = [store.export(), guidenb.reflow(page), str(PageError("failed", name=URL))]
    with pytest.raises(PageError) as error:
        open_page(URL)
    outputs += [str(error.value), (tmp_path / "clips.db").read_text("latin-1")]
    assert [("shop.example" in text, "s3cret" in text) for text in outputs] == [(True, False)] * 5

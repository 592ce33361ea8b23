from guidenb.pages.mapping import open_page
from guidenb.pages.structured import structured_items


def test_microdata_in_a_circle_does_not_hide_json_ld():
    page = """<script type="application/ld+json">{"name": "Lamp"}</script>
        <div itemscope itemref=a></div>
        <div id=a itemprop=x itemscope itemref=b></div>
        <div id=b itemprop=y itemscope itemref=a></div>"""
    assert ("JSON-LD", {"name": "Lamp"}) in structured_items(open_page(page).document)

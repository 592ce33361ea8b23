from playwright.sync_api import expect

from guidenb import Block, Page


def test_an_entity_with_its_clips_posts_and_neighbours_on_a_tablet(site, tab):
    store = site.work.store
    for number, text in enumerate(["Ann met Bo & Co in Leith", "Ann left", "Leith is wet"]):
        store.clip(Page(f"<p>{text}", f"https://news.example/{number}"), Block(text))
    store.link_names(
        {"Ann": "https://a.example/?a=1&b#c", "Bo & Co": "javascript:b", "Leith": "u:l"}
    )
    store.relate([{"text": f"<u>Gone https://news.example/1 {'w' * 300}", "author": "<i>cy"}])
    tab.set_viewport_size({"width": 768, "height": 1024})
    tab.goto("/clips")
    tab.get_by_role("link", name="entity").click()
    tab.get_by_role("link", name="Ann 2").click()
    expect(tab.locator("h1")).to_have_text("Ann")
    expect(tab.locator("article > .text")).to_have_text(["Ann left", "Ann met Bo & Co in Leith"])
    expect(tab.locator(".post")).to_contain_text("<u>Gone")
    expect(tab.locator(".chip")).to_have_text(["Bo & Co 1", "Leith 1"])
    assert tab.locator("main").evaluate("main => main.scrollWidth <= innerWidth")
    tab.get_by_role("link", name="Bo & Co").click()
    expect(tab.locator("h1")).to_have_text("Bo & Co")
    expect(tab.locator("a[href^=javascript]")).to_have_count(0)
    assert tab.goto("/entities?uri=u:none").status == 404

"""A small page and blocks of it, written out so that no test depends on the segmenter's cuts."""

from guidenb import Block, Page

URL = "https://museum.example/visit"
MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
HOURS = "<section><h2>Hours</h2><p>Open from nine to five on weekdays.</p></section>"
PRICES = (
    "<section><h2>Prices</h2><p>Adults pay twelve pounds.</p>"
    '<p>Children go <a href="free">free</a> on weekdays.</p></section>'
)
ACCESS = "<section><h2>交通案内</h2><p>東京駅から徒歩5分。入札会場は３階です。</p></section>"
FOOTER = "<footer>Run by the town</footer>"

hours = Block("Hours\nOpen from nine to five on weekdays.", "Hours", "main")
prices = Block("Prices\nAdults pay twelve pounds.\nChildren go free on weekdays.", "Prices", "main")
access = Block("交通案内\n東京駅から徒歩5分。入札会場は３階です。", "交通案内", "main")


def page(*sections, url=URL):
    body = "".join(sections or (HOURS, PRICES, ACCESS))
    return Page(f"<title>Visit</title>{MENU}<main>{body}</main>{FOOTER}", url)

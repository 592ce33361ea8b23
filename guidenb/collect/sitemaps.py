"""Reading sitemaps: XML, an index of others, a list of URLs, or the lines of a robots.txt."""

import re
from xml.sax.saxutils import unescape

from guidenb.collect.robots_txt import RobotsTxt
from guidenb.collect.urls import Address, resolve
from guidenb.pages.parsing import codec_and_text

# Patterns and not an XML parser: real sitemaps have stray "&" and white space before "<?xml".
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s+|<\?[^>]*>|<!--.*?-->)*+<(\w+:|)(urlset|sitemapindex)[\s>/]", re.DOTALL
)
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://\S+[ \t]*(?:[\r\n]|$)")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_QUOTES = {"&apos;": "'", "&quot;": '"', "&#38;": "&", "&#038;": "&", "&#x26;": "&"}


def is_sitemap(address: Address, body: bytes) -> bool:
    return bool(_ROOT.match(body) or _LIST.match(body)) or address.target == "/robots.txt"


def read_sitemap(address: Address, body: bytes) -> tuple[list[Address], bool]:
    """The addresses that a sitemap lists, and whether they are those of further sitemaps."""
    text = codec_and_text(body, "utf-8")[1]
    if root := _ROOT.match(body):
        # The root's own prefix leaves out <image:loc> and <video:loc>.
        place = rf"<{root[1].decode()}loc>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))"
        found = re.findall(place, _COMMENT.sub("", text))
        urls = [(raw or unescape(escaped, _QUOTES)).strip() for raw, escaped in found]
        is_index = root[2] == b"sitemapindex"
    elif is_index := address.target == "/robots.txt":
        urls = RobotsTxt(body, "").sitemaps
    else:
        urls = [line.strip() for line in text.splitlines()]
    return resolve(str(address), list(filter(None, urls))), is_index

"""The three sites' templates. Every value handed to them is already escaped."""

from abc import ABC, abstractmethod
from typing import ClassVar

from guidenb.datasets.items import ENGLISH, JAPANESE, Fields, Language

MENU_PATHS = ("/", "/sell", "/help")
_LABELLED = (
    *("price", "buy_now", "bids", "ends", "seller"),
    *("condition", "location", "shipping", "number"),
)


class Layout(ABC):
    """A site's wording and markup. A redesigned site has renamed its price label."""

    language: ClassVar[Language]
    encoding: ClassVar[str]
    menu: ClassVar[tuple[str, ...]]
    labels: ClassVar[tuple[str, ...]]  # Those of the fields in _LABELLED.
    new_price_label: ClassVar[str]
    listing_title: ClassVar[str]
    previous: ClassVar[str]
    next: ClassVar[str]
    no_such_item: ClassVar[tuple[str, str]]
    bot_check: ClassVar[tuple[str, str]]
    advice: ClassVar[str]

    def __init__(self, redesigned: bool = False) -> None:
        self.label = dict(zip(_LABELLED, self.labels, strict=True))
        if redesigned:
            self.label["price"] = self.new_price_label

    @abstractmethod
    def frame(self, title: str, content: str, advert: str) -> str:
        """A whole page: `content` inside the site's menus."""

    @abstractmethod
    def listing(self, rows: list[Fields], pager: str) -> str: ...

    @abstractmethod
    def detail(self, item: Fields, listing_path: str) -> str: ...

    def menu_links(self) -> list[str]:
        pairs = zip(MENU_PATHS, self.menu, strict=True)
        return [f'<a href="{path}">{name}</a>' for path, name in pairs]

    def facts(self, item: Fields, row: str) -> str:
        """`row`, filled with the label and value of each field that the item has."""
        present = (name for name in _LABELLED if item[name] is not None)
        return "\n".join(row.format(self.label[name], item[name]) for name in present)


class Tables(Layout):
    language = ENGLISH
    encoding = "utf-8"
    menu = ("Home", "Sell an item", "Help")
    labels = (
        *("Current bid", "Buy it now", "Bids", "End time", "Seller"),
        *("Condition", "Location", "Shipping", "Item number"),
    )
    new_price_label = "Price now"
    listing_title = "Open auctions"
    previous, next = "Previous", "Next"
    no_such_item = ("No such item", "This auction has ended or was withdrawn.")
    bot_check = ("Just a moment", "Please confirm that you are not a robot.")
    advice = "Write to us and we will answer within a day."

    def frame(self, title: str, content: str, advert: str) -> str:
        return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title} - Gavelpost</title>
<style>body{{font:15px Georgia,serif;margin:0}} #top{{background:#234;color:#fff;padding:12px}}
#top a{{color:#fff}} #main,#foot,.advert{{margin:16px}} table{{border-collapse:collapse}}
th,td{{border:1px solid #bbc;padding:4px 12px;text-align:left}} th{{background:#eef}}</style>
</head><body>
<div id="top"><strong>Gavelpost</strong> {" | ".join(self.menu_links())}</div>
<div class="advert">{advert}</div>
<div id="main">{content}</div>
<div id="foot">Gavelpost is a generated site. Nothing here is for sale.</div>
</body></html>"""

    def listing(self, rows: list[Fields], pager: str) -> str:
        heads = "".join(f"<th>{self.label[name]}</th>" for name in ("price", "bids", "ends"))
        body = "\n".join(
            f'<tr><td><a href="{row["url"]}">{row["title"]}</a></td><td>{row["price"]}</td>'
            f"<td>{row['bids']}</td><td>{row['ends']}</td></tr>"
            for row in rows
        )
        return f"""<h1>{self.listing_title}</h1>
<p class="order"><b>Sorted by</b> <i>Newest first</i></p>
<table class="results"><thead><tr><th>Item</th>{heads}</tr></thead>
<tbody>{body}</tbody></table>
<p class="pager"><b>More results</b> {pager}</p>"""

    def detail(self, item: Fields, listing_path: str) -> str:
        return f"""<h1>{item["title"]}</h1>
<table class="facts">{self.facts(item, "<tr><th>{}</th><td>{}</td></tr>")}</table>
<h2>Description</h2><p class="description">{item["description"]}</p>
<p class="actions"><a href="/bid/{item["number"]}">Place a bid</a>
<a href="{listing_path}">Back to the list</a></p>"""


class Cards(Layout):
    language = JAPANESE
    encoding = "euc-jp"
    menu = ("トップ", "出品する", "ヘルプ")
    labels = (
        *("現在の価格", "即決価格", "入札件数", "終了日時", "出品者"),
        *("商品の状態", "発送元", "配送方法", "商品番号"),
    )
    new_price_label = "ただいまの値段"
    listing_title = "開催中のオークション"
    previous, next = "前へ", "次へ"
    no_such_item = ("商品が見つかりません", "このオークションは終了したか、取り消されました。")
    bot_check = ("しばらくお待ちください", "ロボットでないことを確認しています。")
    advice = "お問い合わせには一日以内にお答えします。"

    def frame(self, title: str, content: str, advert: str) -> str:
        menu = "".join(f"<li>{link}</li>" for link in self.menu_links())
        return f"""<!DOCTYPE html>
<html lang="ja"><head><meta charset="euc-jp"><title>{title} | たから市</title>
<style>body{{font:14px sans-serif;margin:0 24px;background:#fdf6ec}} .logo{{font-size:24px}}
nav li{{display:inline;margin-right:1em}} .cards{{display:flex;flex-wrap:wrap;gap:12px}}
.card,.product{{background:#fff;border-radius:10px;padding:12px;box-shadow:0 1px 4px #0003}}
.card{{width:230px}} .key,dt{{color:#a52}} aside,footer,.pages{{margin:16px 0}}</style>
</head><body>
<header><span class="logo">たから市</span><nav><ul>{menu}</ul></nav></header>
<main>{content}</main>
<aside class="promotion">{advert}</aside>
<footer><small>たから市は自動生成された架空のサイトです。</small></footer>
</body></html>"""

    def listing(self, rows: list[Fields], pager: str) -> str:
        def card(row: Fields) -> str:
            facts = "".join(
                f'<p class="{name}"><span class="key">{self.label[name]}</span> '
                f'<span class="value">{row[name]}</span></p>'
                for name in ("price", "bids", "ends")
            )
            link = f'<a href="{row["url"]}">{row["title"]}</a>'
            return f'<div class="card"><h3>{link}</h3>{facts}</div>'

        cards = "\n".join(map(card, rows))
        return f"""<h1>{self.listing_title}</h1>
<p class="sort"><span>並び順</span> <em>新着順</em></p>
<section class="cards">{cards}</section>
<div class="pages"><span>ページ移動</span> {pager}</div>"""

    def detail(self, item: Fields, listing_path: str) -> str:
        return f"""<article class="product"><h1>{item["title"]}</h1>
<dl>{self.facts(item, "<dt>{}</dt><dd>{}</dd>")}</dl>
<section class="about"><h2>商品説明</h2><p>{item["description"]}</p></section>
<a class="button" href="/bid/{item["number"]}">入札する</a>
<a class="back" href="{listing_path}">一覧に戻る</a></article>"""


class Fonts(Layout):
    language = JAPANESE
    encoding = "shift_jis"
    menu = ("表紙", "売りたい方へ", "ご利用案内")
    labels = (
        *("最高入札価格", "希望落札価格", "入札数", "締切", "売り手"),
        *("程度", "所在地", "送付方法", "整理番号"),
    )
    new_price_label = "現在値"
    listing_title = "出品物一覧"
    previous, next = "前の頁", "次の頁"
    no_such_item = ("該当する品はありません", "番号をお確かめください。")
    bot_check = ("アクセスを確認中です", "画像の文字を入力してください。")
    advice = "ご不明な点は店主までお尋ねください。"

    def frame(self, title: str, content: str, advert: str) -> str:
        return f"""<HTML><HEAD>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=Shift_JIS">
<TITLE>骨董屋 {title}</TITLE></HEAD>
<BODY BGCOLOR="#FFFFCC">
<CENTER><FONT SIZE=6 COLOR="#990000">骨董屋</FONT><BR>
{" / ".join(self.menu_links())}<BR>
<FONT SIZE=2>{advert}</FONT></CENTER>
<HR>
{content}
<HR>
<ADDRESS>骨董屋は自動生成された架空の店です。</ADDRESS>
</BODY></HTML>"""

    def listing(self, rows: list[Fields], pager: str) -> str:
        def entry(row: Fields) -> str:
            facts = "".join(
                f'<FONT COLOR="#006600">{self.label[name]}：</FONT>{row[name]}<BR>\n'
                for name in ("price", "bids", "ends")
            )
            return f'<P><A HREF="{row["url"]}"><B>{row["title"]}</B></A><BR>\n{facts}'

        return f"""<FONT SIZE=5>{self.listing_title}</FONT><BR>
<FONT SIZE=2>品名を押すと詳しい内容が出ます</FONT>
{"".join(map(entry, rows))}
<CENTER><I>頁の選択</I> {pager}</CENTER>"""

    def detail(self, item: Fields, listing_path: str) -> str:
        return f"""<FONT SIZE=5><B>{item["title"]}</B></FONT><BR><BR>
{self.facts(item, '<FONT COLOR="#006600">{}：</FONT>{}<BR>')}
<BR><U>売り手より一言</U>
<BLOCKQUOTE>{item["description"]}</BLOCKQUOTE>
<A HREF="/bid/{item["number"]}">この品に入札</A> <A HREF="{listing_path}">一覧へ</A>"""


LAYOUTS: dict[str, type[Layout]] = {"gavelpost": Tables, "takaraichi": Cards, "kottoya": Fonts}

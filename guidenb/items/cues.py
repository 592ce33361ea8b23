"""Words that suggest what a value or a part of a page is, in class names, labels and addresses.

A cue is only evidence. How much it counts, and for what, is learned.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from ahocorasick_rs import AhoCorasick

# A stem matches anywhere in a word. "_" stands for a space or the edge of a word.
_CUES = {
    "old": """_old_ regular _was_ _before_ original compare strike crossed _rrp_ _uvp_ _msrp_
        list_price listprice previous _statt_ _antes_ _avant_ 定価 通常価格 原价 市场价""",
    "sale": "_sale_ special _final_ current _now_ _our_ actual _new_ 販売価格 特価 税込",
    "extra cost": """shipping deliver postage versand livraison _envío _envio spedizion dostaw
        доставк 送料 运费 instalment installment month _mo_ _rate_ _raten monat cuotas parcel _fee_
        _x_ payments _over_ _unit_ _per_""",
    "first bid": "_starting_ _start_price _opening_bid startpreis 開始価格 起拍",
    "tax": "_tax_ _vat_ _net_ _netto_ 税抜",
    "saving": "_save _saving discount _off_ rabatt _sparen _sparst ahorr coupon 割引 скидк",
    "price": """price preis _prix precio preço _preco prezzo prijs _pris _cena _ceny цена стоимост
        fiyat harga amount money _cost _bid_ 価格 値段 价格 售价 가격 מחיר قیمت""",
    "code": """_sku _art_n _artikelnummer _artikel_n _artikelnr _article_n _ref_ reference
        référence referencia _mpn_ _cod_ _code_ _código _codigo _codice _kod _kód item_# item_n
        product_id product_n productid productcode part_n part_# model_n model_# catalog_n stock_n
        style_n style_# item_id _id_produ bestellnummer bestell_n varenummer varenr
        tuotenumero cikkszám šifra indeks артикул _код
        品番 型番 商品番号 商品コード 商品编号 货号""",
    "barcode": "_ean_ _upc_ _isbn _gtin",
    "updated": "updat modifi _edited aktualis geändert mis_à_jour actualiz 更新 обновл _stand_",
    "joined": "_join regist member_since dabei_seit 登録 注册",
    "birth": "_born_ _birth _died_ _geboren geburt _gestorben naissance nacimiento 生年月日 出生",
    "last": "_last latest letzte derni _ultim _últim 最新 最後 最終 最后 послед",
    "published": """publi posted _creat veröffentl erstellt geschrieben written submitted
        投稿日 公開 发表 发布 опублик""",
    "date": "_date date_ _time datum fecha 日付 日時 日期 时间 дата",
    "author": """author _autor auteur byline writer _poster creator verfasser redakt
        _by_ starter 投稿者 著者 作者 執筆 автор""",
    "user": "_user member profil _nick people staff",
    "name": "_name name_ _nom_ nombre наименован назван bezeichnung 名前 名称 商品名",
    "title": "title titel titre título titulo headline heading subject タイトル 件名 标题 主题",
    "site": "_site logo brand masthead blog_name blogname blog_title",
    "text": """content body message _text text_ cooked descri excerpt summary teaser snippet
        abstract _intro _lead_""",
    "signature": "signature _sig_",
    "quote": "quote _cite",
    "details": "_meta _info info_ detail _stat_ _stats_ footer _tools_ action button control",
    "more": """_more_ readmore continue weiter _suite_ leer_m 続き 詳しく 阅读 далее подробн
        permalink bookmark パーマリンク""",
    "comment": "comment kommentar coment _reply _replies review コメント 评论 коммент",
    "forum": "forum topic thread _bbs discuss 掲示板 论坛 форум",
    "related": """related recommend similar _also_ popular recent upsell cross_sell crosssell
        carousel slider swiper slick _owl_ ähnlich relacionad 関連 おすすめ 人気 相关 推荐 похож""",
    "list": """categor kategor archiv search _suche result listing collection catalog _tag_ _tags_
        _page_ _paged_ カテゴリ タグ 一覧 検索 搜索 分类 каталог""",
    "single": "single _product_ _products_ article _item_ _pdp_",
    "cart": "_cart basket _bag_ _buy_ warenkorb panier carrito carrello корзин カート 购物车",
    "picture": "gallery _main_ featured _hero primary zoom cover photo _foto",
    "thumbnail": "thumb _small _mini",
    "icon": """_icon avatar sprite emoji smil badge _flag spacer blank pixel rating _star_ _stars_
        button _btn banner loading _svg_ _gif_""",
    "unseen": "_sr_ visually screen_reader",
    "label": "label _key_ _term_ caption",
    "value": "_val_ value _data_",
}
_STEMS = [(cue, stem.replace("_", " ")) for cue, stems in _CUES.items() for stem in stems.split()]
_FIND = AhoCorasick([stem for _, stem in _STEMS]).find_matches_as_indexes
_BUTTON = 16  # The length of "Add to basket".
_WORD = re.compile(r"[A-Z]*[^\W\d_A-Z]+|[A-Z]+|#")

# What stands right before an author's name.
BY = re.compile(
    r"(?:\b(?:by|von|par|por|di|door|av|af|przez|oleh|text|words|from|autor(?:in|a|en)?|authors?"
    r"|auteur|автор)\b|投稿者|著者|作者|執筆者?|文(?=[:：/／])|由|מאת)[\s:：/／»]*",
    re.IGNORECASE,
)
# Usual names of fields. A class name that ends in one names a value that has no label.
FIELD_WORDS = frozenset(
    """address age artist brand category categories city color colour company condition country
    cuisine director distance duration edition employer genre height language location manufacturer
    material mileage model neighborhood phone position publisher rating region role salary score
    seller series size status stock subtitle tags team type vendor venue version weight
    year""".split()  # noqa: SIM905
)
# A label whose value is the item's text.
DESCRIPTION = re.compile(
    r"(?:\w+ )?(?:descri\w+|beschreibung|summary|overview|abstract|описание)"
    r"|.{0,3}(?:説明|概要|描述|简介)",
    re.IGNORECASE,
)
CONSENT = re.compile(r"\b(?:uses?|accept|verwende\w+|utili[sz]\w+) (?:\w+ ){0,2}cookies\b", re.I)
ABOUT_PRIVACY = re.compile("cookie|priva|datenschutz|confidential", re.IGNORECASE)
# What a list says when it has no entries.
EMPTY_LIST = re.compile(
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|products?|items?|posts?|matches|jobs|topics|entries)\b"
    r"|nothing (?:was )?found|(?:did not|didn.t) match|can.t find products"
    r"|keine (?:\w+ )?(?:ergebnisse|treffer|produkte|artikel|beiträge)|aucun (?:résultat|produit)"
    r"|no se (?:han )?encontra|sin resultados|nessun (?:risultato|prodotto)"
    r"|nenhum (?:resultado|produto)"
    r"|ничего не найдено|нет товаров|товаров нет|見つかりません|(?:商品|記事|結果)[はが]ありません"
    r"|(?<!\d)0\s?件|没有找到|暂无",
    re.IGNORECASE,
)
# schema.org's word for each way of printing whether a product can be bought. The first match wins.
AVAILABILITY = {
    "OutOfStock": r"out ?of ?stock|sold ?out|unavailable|not (?:available|in stock)"
    r"|ausverkauft|\boos\b"
    r"|nicht (?:verfügbar|lieferbar|vorrätig)|épuisé|rupture|agotado|esaurito|нет в наличии"
    r"|在庫(?:なし|切れ)|売り?切れ|品切れ|缺货",
    "PreOrder": r"pre.?order|vorbestell|précommande|予約受付",
    "BackOrder": r"back.?order|под заказ|取り寄せ",
    "Discontinued": r"discontinued|販売終了",
    "LimitedAvailability": r"limited ?availability",
    "InStock": r"in ?stock|auf lager|vorrätig|sofort (?:lieferbar|verfügbar)|en stock|op voorraad"
    r"|в наличии|skladem|在庫あり|有货",
}


@lru_cache(maxsize=1 << 15)
def cues_in(text: str) -> tuple[str, ...]:
    """The cues in a few words, an address, or class names in any case style.

    >>> cues_in("oldPrice is_struck")
    ('old', 'price')
    """
    found = _FIND(f" {' '.join(_WORD.findall(text)).lower()} ", overlapping=True)
    return tuple(dict.fromkeys([_STEMS[stem][0] for stem, _, _ in found])) if found else ()


def is_cart_button(text: str) -> bool:
    return len(text) < _BUTTON and "cart" in cues_in(text)


def which_have(cue: str, lines: str) -> Iterator[int]:
    """The numbers of the lines with a cue. Each is words in lower case, with spaces all round."""
    number = at = 0
    for _, start, _ in _finder(cue).find_matches_as_indexes(lines):
        number, at = number + lines.count("\n", at, start), start
        yield number


@cache
def _finder(cue: str) -> AhoCorasick:
    return AhoCorasick([stem for own, stem in _STEMS if own == cue])

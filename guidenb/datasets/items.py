"""What the generated sites sell, with each value as it is printed."""

from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

Fields = dict[str, str | None]


class Language(NamedTuple):
    """The words to draw from, separated by "|", and the formats of numbers."""

    adjectives: str
    things: str
    conditions: str
    places: str
    carriers: str
    sentences: str
    adverts: str
    money: str
    bids: str
    date: str


ENGLISH = Language(
    adjectives="Antique|Brass|Boxed|Carved|Enamel|Folding|Hand-painted|Miniature|Oak|Pewter|"
    "Restored|Signed|Silver|Victorian|Walnut|Wind-up",
    things="barometer|camera|chess set|clock|compass|desk lamp|fountain pen|globe|gramophone|"
    "jewellery box|mirror|radio|salt & pepper set|teapot|telescope|toy train|typewriter|vase",
    conditions="New|Like new|Used|Well used|For parts",
    places="Bath|Belfast|Cardiff|Derby|Dundee|Exeter|Leeds|Norwich|Perth|Truro|Whitby|York",
    carriers="Royal post|Courier|Collection only|Free parcel",
    sentences="It has been in the family for years.|There is a small mark on the base.|"
    "Everything works as it should.|The photographs show it well.|It comes from a house clearance.|"
    "I pack with care and post within two days.|Ask if you want more pictures.|"
    "The original papers are included.|It was serviced last spring.|Colours are still bright.",
    adverts="Insure your collection today|Half-price packing tape|Learn French in ten weeks|"
    "Weekend breaks by the sea|Free valuations every Friday|Storage units near you|"
    "Switch your broadband|Fresh coffee, delivered",
    money="£{pounds:,.2f}",
    bids="{}",
    date="{0.day} {month} {0.year} {0:%H:%M}",
)
JAPANESE = Language(
    adjectives="昭和レトロ|未使用|限定版|手作り|美品|明治期|箱付き|真鍮製|木製|復刻版|希少|小型|"
    "銀製|漆塗り|輸入品|大正期",
    things="掛け時計|万年筆|茶碗|花瓶|カメラ|ラジオ|将棋盤|鉄瓶|掛け軸|双眼鏡|蓄音機|地球儀|"
    "鉄道模型|こけし|重箱|腕時計|硯|ランプ",
    conditions="新品|未使用に近い|中古|傷や汚れあり|ジャンク",
    places="北海道|青森県|宮城県|東京都|新潟県|長野県|愛知県|京都府|大阪府|広島県|高知県|福岡県",
    carriers="宅配便|定形外郵便|小包|手渡し",
    sentences="蔵の整理で出てきた品です。|底に小さな傷があります。|動作は確認済みです。|"
    "状態は写真でご確認ください。|長く自宅で保管していました。|二日以内に発送します。|"
    "気になる点はご質問ください。|説明書が付属します。|昨年手入れをしました。|色あせはありません。",
    adverts="引越しの見積もりは今すぐ|温泉旅行が半額|英会話の無料体験|骨董の出張査定|"
    "産地直送の新米|梱包資材の大特価|光回線に乗り換えよう|保険の見直し相談",
    money="{yen:,}円",
    bids="{}件",
    date="{0.year}年{0.month}月{0.day}日 {0:%H:%M}",
)
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"  # strftime's follow the locale.
_SELLERS = "amber|badger|comet|daruma|ember|fable|heron|kumo|maple|otter|sora|tanuki|willow"


def pick(random: Random, choices: str) -> str:
    return random.choice(choices.split("|"))


def make_item(random: Random, language: Language, number: int) -> Fields:
    """One item. `buy_now` and `shipping` are optional, and None where the page omits them."""

    def money(amount: int) -> str:
        return language.money.format(pounds=amount / 20, yen=amount * 10)

    amount = random.randint(10, 9000)
    ends = datetime(2002, 1, 1) + timedelta(minutes=random.randrange(500_000))
    model = f"{pick(random, 'A|K|M|R|T|X')}-{random.randint(10, 999)}"
    sentences = random.sample(language.sentences.split("|"), random.randint(2, 4))
    return {
        "title": f"{pick(random, language.adjectives)} {pick(random, language.things)} {model}",
        "price": money(amount),
        "buy_now": money(amount * 2) if random.random() < 0.4 else None,
        "bids": language.bids.format(random.randrange(40)),
        "ends": language.date.format(ends, month=_MONTHS.split("|")[ends.month - 1]),
        "seller": f"{pick(random, _SELLERS)}{random.randint(1, 99)}",
        "condition": pick(random, language.conditions),
        "location": pick(random, language.places),
        "shipping": pick(random, language.carriers) if random.random() < 0.7 else None,
        "number": str(number),
        "description": " ".join(sentences),
    }

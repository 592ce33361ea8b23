"""Pages that stand in for the one asked for: errors, bot checks, log-in walls and empty shells.

A notice is short, and says at its start what it is. Wording alone is not enough, since an article
can be about error 404 and a film can be called "Access Denied".
"""

import re
from collections.abc import Iterator

from guidenb.pages.names import FURNITURE
from guidenb.pages.parsing import UNPRINTED_TAGS, Document
from guidenb.pages.text import fold, width
from guidenb.pages.text_nodes import text_nodes

ERROR, BOT_CHECK = "it is an error page", "it is a bot check"
LOG_IN, SHELL = "it is a log-in wall", "it is an empty shell"

# Limits on the width of text, set by hand from the stock pages of servers and firewalls.
_LONGEST_NOTICE = 1200  # A firewall's block page explains itself in about 800 characters.
_OPENING = 200  # A notice has said what it is by here.
_LONGEST_SHELL = 60  # Room for the site's name and a "skip" link.

# A title or heading counts only if it is one of these and nothing more.
_HEADLINES = {
    BOT_CHECK: r"just a moment|one more step|attention required|pardon our interruption|captcha"
    r"|(security|robot|bot) check|(browser|human|bot|security) verification|robot or human"
    r"|access (to this page has been )?denied|too many requests|request (blocked|rejected)"
    r"|(人机|安全)验证|アクセスを確認中です",
    ERROR: r"40[0-4]|410|50[0-4]|(\w+ )?not found|no such \w+|forbidden"
    r"|unauthori[sz]ed|bad (request|gateway)"
    r"|(internal )?server error( in .+ application)?|(database|runtime|application) error"
    r"|gateway time-?out|service (temporarily )?unavailable|something went wrong"
    r"|(site )?(under|down for) maintenance|error establishing a database connection"
    r"|((this|that|the) )?(page|item|product) (can.?t be found|does(n.t| not) exist"
    r"|(is )?unavailable)"
    r"|(\w+ )?(nicht gefunden|introuvable|non trouvée|no encontrad[ao]|não encontrad[ao]"
    r"|non trovat[ao]|niet gevonden|не найден[ао]?|nie (została )?znaleziona|nenalezena|bulunamadı"
    r"|hittades inte|(blev |ble )?ikke fu[nd]{2}et|ei löytynyt|не знайден[оа]|tidak ditemukan"
    r"|(oldal )?nem található|(σελίδα )?δεν βρέθηκε|غير موجودة|לא נמצא)"
    r"|nie znaleziono strony|không tìm thấy trang|.{0,12}(見つかりません(でした)?|存在しません)"
    r"|該当する.{1,8}ありません|.{0,8}(不存在|未找到)|找不到.{0,4}|.{0,12}찾을 수 없습니다",
    LOG_IN: r"(please |user |member |customer |account )?(log|sign)[ -]?(in|on)( required| to .+)?"
    r"|anmeld(en|ung)|connexion|se connecter|iniciar sesión|accedi|inloggen|вход"
    r"|ログイン|登录|로그인",
}
# A sentence counts if it starts with one of these.
_SENTENCES = {
    BOT_CHECK: r"checking (your browser|if the site)|you have been blocked|press (&|and) hold to"
    r"|(we .{0,20})?(verify|verifying|confirm|prove|make sure)( that)? you(.re| are)( not)?( an?)? "
    r"(human|robot|bot)|are you (an? )?(human|robot|bot)\W*$|.{0,20}detected (unusual|suspicious"
    r"|automated) (traffic|activity|requests)|(complete|solve) (the|this) (captcha|security check)"
    r"|(enter|type) the characters you see|(your |the )?request(ed url)? (was |has been )?(blocked"
    r"|rejected|unsuccessful)|ddos protection by"
    r"|.{0,20}(ロボットで[はな]|人間であること).{0,12}確認"
    r"|アクセスが(拒否|制限)されて?い?ま|.{0,30}(kein roboter|ein mensch) sind"
    r"|.{0,30}êtes (pas un robot|(un )?humain)|.{0,30}no eres un robot|.{0,30}вы не робот",
    ERROR: r"(the|this) (requested )?(page|url|resource)( \S+| you.{0,30})? (was not|could not be"
    r"|cannot be|can.t be) found|we (could|can)(n?.t| ?not) find (the|that|this) page"
    r"|お探しのページ[はが].{0,20}(見つかりません|見つけることができません)",
    LOG_IN: r"(you (must|need to|have to) (be )?)?(log|sign)(ged|ed)? ?in to (continue\W*$"
    r"|(view|see|access) this (page|content|forum|topic))",
}
_POLITE = r"(?:(?:oops|whoops|(?:we.re )?sorry|please)\W+)*"
_STATUS = r"(?:(?:http |error |code |status |fehler |erreur )*[45][0-2]\d(?:\.\d+)?(?: error)?)"
_IS_HEADLINE = {
    reason: re.compile(rf"{_POLITE}(?:{_STATUS}\W*)?(?:{pattern})(?:\W*{_STATUS})?\W*").fullmatch
    for reason, pattern in _HEADLINES.items()
}
_IS_SENTENCE = {r: re.compile(f"{_POLITE}(?:{pattern})").match for r, pattern in _SENTENCES.items()}
_TITLE_BREAK = re.compile(r" [-–—·»:]+ |\|")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) |。")
_WAITS_FOR_SCRIPTS = re.compile(
    r"(enable|activate|turn on|requires?|needs?|without) javascript|^(loading|please wait)\W*$"
    r"|javascript\W{0,2}(is |must be |seems to be )?(required|disabled|enabled|not |を有効|が無効)"
)
# Items have a price or a date. A server's time stamp and a copyright line are not dates.
_PRICE_OR_DATE = re.compile(
    r"[$€£¥₹] ?\d|\d ?([€円元₽]|usd|eur)|^(?!.*(©|\(c\)|copyright|utc|gmt)).*\b(19|20)\d\d(\b|年)"
)
_ITEM_MARKUP = "article time, [itemprop=price], [itemprop=datePublished], [itemprop=articleBody]"
_CAPTCHA = "[id*=captcha i], [class*=captcha i], [id^=challenge-], .cf-turnstile"
_AROUND_CONTENT = f"{FURNITURE},a,select,dialog,[role=dialog],[hidden],.modal"


def why_notice(document: Document) -> str | None:
    """Why the page is a notice and not content, or None. The tree is not changed.

    Call it before `drop_unprinted`, since a script is one sign of a shell.

    >>> from guidenb.pages.mapping import open_page
    >>> why_notice(open_page("<h1>502 Bad Gateway</h1><hr>nginx").document)
    'it is an error page'
    """
    printed = _text(document)
    stated = _stated_in_headline(document)
    if printed is None and stated is None:
        return None  # Nearly every page ends here, after a few dozen strings.
    content = _text(document, outside=_AROUND_CONTENT)
    if content is None or any(map(_PRICE_OR_DATE.search, content)):
        return None
    if content and document.select_one(_ITEM_MARKUP):
        return None
    reason = stated or _stated_in_opening(content)
    if reason is None and printed is not None:
        return _shown_by_markup(document, printed)
    return reason


def _text(document: Document, outside: str | None = None) -> list[str] | None:
    """The body's strings, folded and in lower case, or None if they are too long for a notice."""
    strings, room = [], _LONGEST_NOTICE
    skipped = ",".join(filter(None, (*UNPRINTED_TAGS, "title", outside)))
    for node in text_nodes(document.select_one("body") or document):
        if (text := node.text.strip()) and node.parent and not node.parent.closest(skipped):
            strings.append(text)
            room -= width(text)
            if room < 0:
                return None
    return [text for string in strings if (text := fold(string).lower())]


def _headlines(document: Document) -> Iterator[str]:
    if title := document.select_one("head > title"):
        yield from _TITLE_BREAK.split(fold(title.text[:_OPENING]))
    headings = [h1 for h1 in document.select("h1")[:3] if not h1.closest(_AROUND_CONTENT)]
    if len(headings) == 1 and not headings[0].select_one("a"):
        yield fold(" ".join(headings[0].strings)[:_OPENING])


def _stated_in_headline(document: Document) -> str | None:
    for headline in _headlines(document):
        for reason, matches in _IS_HEADLINE.items():
            if matches(headline.strip().lower()):
                return reason
    return None


def _stated_in_opening(content: list[str]) -> str | None:
    for sentence in _SENTENCE_BREAK.split("。".join(content)[:_OPENING]):
        for reason, matches in _IS_SENTENCE.items():
            if matches(sentence):
                return reason
    return None


def _shown_by_markup(document: Document, printed: list[str]) -> str | None:
    """The signs that hold in any language, on a page with next to no text."""
    size = sum(map(width, printed))
    if not size:
        return SHELL
    if size > _OPENING or document.select_one("textarea:not([name*=captcha]), li a, td a"):
        return None
    if document.select_one("input[type=password i]"):
        return LOG_IN
    if document.select_one(_CAPTCHA):
        return BOT_CHECK
    other = sum(width(text) for text in printed if not _WAITS_FOR_SCRIPTS.search(text))
    if other >= _LONGEST_SHELL or document.select_one("h1, h2"):
        return None
    is_scripted = document.select_one("script") and not document.select_one("p")
    return SHELL if other < size or is_scripted else None

"""Stop lists: whole strings of menus and footers, which do not tell page types apart."""

from collections.abc import Iterable

from guidenb.pages.text import fold
from guidenb.terms.text import is_text, term_of

BUILT_IN = {
    "english": """
        home|menu|main menu|close|skip to content|skip to main content|back to top|top|help|faq
        about|about us|contact|contact us|sitemap|site map|careers|advertise|advertisement|ad|ads
        sponsored|sponsored links|privacy|privacy policy|terms|terms of use|terms of service
        terms and conditions|terms & conditions|cookie policy|cookie settings|cookies|accept
        accept all|accept cookies|reject all|all rights reserved|all rights reserved.|copyright
        log in|login|log out|logout|sign in|sign out|sign up|register|my account|subscribe
        newsletter|follow us|share|tweet|facebook|twitter|instagram|youtube|linkedin|rss|print
        loading|loading...|click here|toggle navigation
    """,
    "japanese": """
        ホーム|トップ|トップページ|トップへ|トップへ戻る|ページトップ|ページトップへ|ページの先頭へ
        このページの先頭へ|メニュー|閉じる|戻る|本文へ|ヘルプ|よくある質問|お問い合わせ|お問合せ
        会社概要|運営会社|採用情報|サイトマップ|利用規約|ご利用ガイド|プライバシー|免責事項
        プライバシーポリシー|個人情報保護方針|特定商取引法に基づく表記|広告|広告掲載|pr|スポンサーリンク
        ログイン|ログアウト|新規登録|会員登録|新規会員登録|マイページ|シェア|シェアする|ツイート|印刷
        読み込み中|同意する|無断転載禁止
    """,
}


def stop_keys(stop_words: str | Iterable[str] | None) -> frozenset[str]:
    """The case-folded terms for a built-in list's name, or for the user's own strings."""
    if isinstance(stop_words, str):
        stop_words = BUILT_IN[stop_words].replace("\n", "|").split("|")
    words = () if stop_words is None else stop_words
    return frozenset((term_of(word) if is_text(word) else fold(word)).casefold() for word in words)

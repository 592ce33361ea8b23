import random

import pytest

from guidenb.datasets import SITES, make_auction_pages, make_bot_check, make_no_such_item
from guidenb.pages.mapping import open_page
from guidenb.pages.notices import BOT_CHECK, ERROR, LOG_IN, SHELL, why_notice

MENU = "<nav>" + "".join(f"<a href=/{n}>Department number {n}</a>" for n in range(200)) + "</nav>"
PROSE = "<p>The server could not find what was asked for, and here is how to mend that.</p>" * 20
PASSWORD = "<form><label>Namn<input></label><label>Lösenord<input type=password></label></form>"

NOTICES = {
    ERROR: [
        "<title>502 Bad Gateway</title><center><h1>502 Bad Gateway</h1></center><hr>nginx/1.24",
        "<h1>Not Found</h1><p>The requested URL was not found on this server.<address>Apache",
        "<title>404 - File or directory not found.</title><h1>Server Error</h1><h2>404</h2>",
        "<title>shop.example | 502: Bad gateway</title><p>2024-05-01 10:00:00 UTC<p>Try again.",
        "<h1>HTTP Status 500 – Internal Server Error</h1><p>Type: Exception report",
        "<h1>Error 503 Service Unavailable</h1><p>Guru Meditation",
        f"<title>Shop</title>{MENU}<h1>Oops! That page can’t be found.</h1><p>© 2024 Shop",
        f"<title>Seite nicht gefunden - Laden</title>{MENU}<p>Zur Startseite",
        "<h2>Hmm.</h2><p>Sorry, we couldn't find that page.</p>",
        *map(make_no_such_item, SITES),
    ],
    BOT_CHECK: [
        *map(make_bot_check, SITES),
        "<title>Just a moment...</title><h1>shop.example</h1><p>This may take a few seconds.</p>",
        "<h1>Access Denied</h1><p>You don't have permission to access this page on this server.",
        "<h1>shop.example</h1><p>Verifying you are human. This may take a few seconds.",
        "<h1>Vänta</h1><form><div class=g-recaptcha></div><button>Skicka</button></form>",
    ],
    LOG_IN: [
        f"<title>Sign in | Shop</title>{MENU}{PASSWORD}",
        f"<h1>Logga in</h1>{PASSWORD}",
        "<h1>Forum</h1><p>You must be logged in to view this topic.</p>",
    ],
    SHELL: [
        "",
        "<title>App</title><div id=root></div><script src=app.js></script>",
        "<div id=app>Loading…</div>",
        "<div id=app></div><template><p>Add to cart</p></template>",
        "<noscript><p>We're sorry, but this shop doesn't work properly without JavaScript enabled. "
        "Please enable it to continue.</noscript><div id=app></div>",
    ],
}
CONTENT = [
    f"<title>404 Not Found</title><h1>404 Not Found</h1>{PROSE}",
    "<title>How to fix 502 Bad Gateway</title><h1>How to fix 502 Bad Gateway</h1><p>Restart it.",
    f"<title>403 Forbidden - Forum</title>{MENU}<p>ann, 3 May 2019<p>Why do I get this?",
    "<h1>Access Denied</h1><p>A thriller, in paperback.<p>$9.99",
    "<article><h1>Just a moment</h1><time>Monday</time><p>A short poem.</article>",
    "<h1>Why sites ask you to verify you are human</h1><p>It keeps costs down.",
    "<h1>Desk lamp</h1><p>In stock</p><script src=count.js></script>",
    "<div>Desk lamp</div><div>25 €</div><script src=count.js></script>",
    "<h1>Learning JavaScript</h1><p>A first course.",
    f"<h1>Lamp</h1><p>£25</p>{PASSWORD}<div class=g-recaptcha></div>",
    f"<ul><li><a href=/1>Page not found</a><li><a href=/2>Are you a robot?</a></ul>{PASSWORD}",
    "<title>News</title><h1><a href=/1>Access denied</a></h1><p>A teaser.",
    f"<title>Lamps</title>{MENU}<dialog><h1>Log in</h1>{PASSWORD}</dialog><p>Three lamps",
    "<h1>Lamp</h1><p>Made of brass.<p>You must be logged in to post a review.",
    "<h1>Write to us</h1><form><textarea></textarea><div class=g-recaptcha></div></form>",
    "<title>421 | Rooms</title><h1>421</h1><p>A double room.",
]


def why(page):
    return why_notice(open_page(page).document)


@pytest.mark.parametrize(("reason", "page"), [(r, p) for r in NOTICES for p in NOTICES[r]])
def test_notices(reason, page):
    assert why(page) == reason


@pytest.mark.parametrize("page", CONTENT)
def test_short_or_alarming_content_is_no_notice(page):
    assert why(page) is None


def test_generated_sites_have_no_notices():
    assert set(map(why, make_auction_pages())) == {None}


@pytest.mark.parametrize("seed", range(20))
def test_the_tree_is_not_changed(seed):
    parts = ["<h1>", "404", "<title>", "<frameset>", "<svg>", "<script>", "</script>", "<a>", "<p>"]
    document = open_page("".join(random.Random(seed).choices(parts, k=8))).document
    before = document.html
    why_notice(document)
    assert document.html == before


@pytest.mark.parametrize(
    "heading",
    [
        "Nie znaleziono strony", "Stránka nenalezena", "Sayfa bulunamadı", "Sidan hittades inte",
        "Siden blev ikke fundet", "Siden ble ikke funnet", "Sivua ei löytynyt",
        "Сторінку не знайдено", "Halaman tidak ditemukan", "Không tìm thấy trang",
        "Az oldal nem található", "Η σελίδα δεν βρέθηκε", "الصفحة غير موجودة", "הדף לא נמצא",
    ],
)  # fmt: skip
def test_page_not_found_is_known_in_other_languages(heading):
    assert why_notice(open_page(f"<h1>{heading}</h1><a href=/>Lumo</a>").document) == ERROR

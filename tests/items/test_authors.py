"""Who wrote a page or a post."""

import re

import made_up as made
import pytest

from guidenb import ItemExtractor

NAMES = made.NAMES[:5]
AUTHOR = re.compile(r"<div class=author><a href=/user/\d>(.*?)</a></div>")


def authors(html):
    return [row.get("author") for row in ItemExtractor().extract([html])[0]]


def profile(name):
    return f"<a href=/users/{name.lower().replace(' ', '-')}>{name}</a>"


def test_the_author_of_a_long_post_may_stand_between_its_text_and_its_comments():
    def post(k, name):
        return (
            f"<div class=answer><div class=message>{made.paragraphs(made.prose(k, 14))}</div>"
            f"<div class=date>answered 2024-03-1{k}</div>"
            f"<div class=user-details itemprop=author>{profile(name)}</div>"
            f"<ul class=comments>{''.join(f'<li>{text}' for text in made.prose(-k, 4))}</ul>"
            "<a href=# class=comments-link>Add a comment</a></div>"
        )

    html = made.page("Is it brass?", "".join(map(post, range(5), NAMES)))
    assert authors(html) == NAMES


@pytest.mark.parametrize(
    "before",
    [
        "<div class=author><a href=/user/1><span class=visually-hidden>Offline</span></a></div>",
        "<div class=author><time>1 yr</time></div>",
        "<div>last post by <a href=/users/zed>Zed</a></div>",
    ],
)
def test_what_stands_before_a_posts_author_is_not_taken_for_it(before):
    html = AUTHOR.sub(
        lambda m: f"{before}<div class=author>{profile(m[1])}</div>", made.thread(0, 5)
    )
    assert authors(html) == NAMES


def test_a_name_is_not_cut_at_a_word_between_hyphens():
    assert authors(made.thread(0, 5).replace(NAMES[2], "lamp-in-attic"))[2] == "lamp-in-attic"


@pytest.mark.parametrize(
    "line",
    ["This shows how to trim wicks, step by step.", "Powered by Lampware", "Trusted by top teams"],
)
def test_by_in_a_phrase_is_no_byline(line):
    assert authors(made.page("Wicks", f"<p>{line}</p>{made.paragraphs(made.prose(1, 6))}")) == [
        None
    ]

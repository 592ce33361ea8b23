"""Simulated browsers, with lost, repeated and late messages."""

from collections import Counter
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from guidenb.editing.merging import SharedText

FIRST = ["one", "twö", "三", "😀four"]
steps = st.tuples(
    st.integers(0, 2),
    st.sampled_from(["type", "type", "delete", "send", "send", "answer", "answer"]),
    st.integers(0, 99),
)


def spliced(text, splices):
    for start, removed, added in splices:
        text = text[:start] + added + text[start + removed :]
    return text


class Browser:
    """Does what editor.js does."""

    def __init__(self, number, shared):
        self.number, self.shared, self.text = number, shared, shared.text(0)
        self.version, self.edits, self.message, self.answer = 0, [], None, None

    def change(self, place, removed, added):
        start = sum(len(word) + 1 for word in self.text.split()[:place])
        self.edits.append((start, removed, added))
        self.text = spliced(self.text, self.edits[-1:])

    def send(self):
        """Sending again, before the answer is read, is what follows a lost answer."""
        if self.message is None:
            self.message, self.edits = self.edits, []
        own, shared = self.version, self.shared
        if self.message:
            own, shared.latest = shared.edit(own, self.number, self.message)
        self.answer = own, shared.latest, shared.catch_up(own)

    def read_answer(self):
        if self.answer:
            self.version, latest, splices = self.answer
            self.message = self.answer = None
            if not self.edits:
                self.version, self.text = latest, spliced(self.text, splices)


@settings(max_examples=300)
@given(st.lists(steps, min_size=10, max_size=50))
def test_all_end_with_the_same_text_which_has_every_word_not_deleted(steps):
    shared = SharedText("".join(f"{word} " for word in FIRST))
    browsers = [Browser(number, shared) for number in (1, 2, 3)]
    wanted, seen, numbers = set(FIRST), [], count()
    for who, action, place in steps:
        browser = browsers[who]
        words = browser.text.split()
        if action == "type":
            wanted.add(word := f"{FIRST[place % 4]}{next(numbers)}")
            browser.change(place % (len(words) + 1), 0, f"{word} ")
        elif action == "delete" and words:
            wanted.discard(word := words[place % len(words)])
            browser.change(place % len(words), len(word) + 1, "")
        elif action == "send":
            browser.send()
        else:
            browser.read_answer()
        seen.append(browser.text.split())
    for browser in browsers * 3:
        browser.send()
        browser.read_answer()
    assert {browser.text for browser in browsers} == {shared.text(shared.latest)}
    final = browsers[0].text.split()
    assert Counter(final) == Counter(wanted)
    for words in seen:  # No word has moved past another.
        assert [w for w in words if w in wanted] == [w for w in final if w in words]

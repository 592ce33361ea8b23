"""`BlockIndex`."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from guidenb.blocks.block import Block
from guidenb.clips.words import pairs_of, stemmer, terms_of, words_of
from guidenb.pickling import PickledByName

Texts = Iterable[Block | str]
Array = NDArray[Any]
Ranking = list[tuple[int, float]]

_K1, _B = 1.2, 0.75  # BM25's usual values.
# The rest were chosen on data that benchmarks/links.py reports apart.
_POWER = 0.6  # It flattens a reader's word weights, so that a few words do not decide.
_USUAL = 1.25  # How much of the mean block is taken off them.
_LENGTH_POWER = 0.2  # It offsets the cosine's bias towards short blocks.
_ALIKE, _ONE_TOPIC = 0.1, 0.03  # The least cosine of two texts; the least mean one in a topic.
_SURE_WORDS, _SURE_SHARE, _SURE_ALONE, _SURE_LEAD = 4, 0.3, 0.9, 1.5  # See `sure_match`.
_PRIOR_BLOCKS = 1000  # The mean block of a smaller index than this says little, and is shrunk.
_MOST_PROFILED = 3000  # Texts. Clustering takes the square of this in memory.
_CELLS = 10_000_000  # Scores that are held at one time.


class Interest(NamedTuple):
    """A topic: its words, the most telling first, and the positions of its liked texts."""

    words: list[str]
    members: list[int]


class BlockIndex(PickledByName, BaseEstimator):
    """Finds the blocks that a short post is about, and those that suit a reader.

    It compares words, and knows the grammar of English and Japanese. Every method takes `Block`s,
    `Clip`s or plain text, and gives positions among the blocks that it was fitted on.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term: a word, or a stem followed by "*".
    counts_ : sparse matrix
        How often each block has each term.

    Examples
    --------
    >>> index = BlockIndex().fit(["The harbour bridge closes for repairs", "東京で桜が満開に"])
    >>> [[at for at, _ in best] for best in index.match(["#HarbourBridge closed!", "桜が咲いた"])]
    [[0], [1]]
    """

    def fit(self, blocks: Texts, y: None = None) -> Self:
        """Index `blocks`. `y` is ignored."""
        texts, vocabulary = _texts(blocks, "blocks"), dict[str, int]()
        if not texts:
            raise ValueError("There are no blocks to index. Pass at least one.")
        self.__dict__.clear()
        self.counts_ = _count_terms(texts, vocabulary)
        self.vocabulary_ = vocabulary
        return self

    def match(self, posts: Texts, limit: int = 5) -> list[Ranking]:
        """For each post, (position, score) pairs of blocks that share words with it, best first.

        The score is BM25 over word stems, as a share of what a block of average length would get
        for having each of the post's words once.
        """
        return [_best(at, scores, limit) for at, scores in self._matches(_texts(posts, "posts"))]

    def sure_match(
        self, posts: Texts, groups: Iterable[Hashable] | None = None
    ) -> list[tuple[int, float] | None]:
        """For each post, the first pair that `match` gives if that is sure, or else None.

        The block must share four of the post's words. Weighted by rarity, they must be 30% of
        the post's, and of the geometric mean of the post's and the block's; or else 90% of the
        post's. It must also score half as much again as any other block, but for copies of it and
        those of its own group. `groups` has a label for each block, such as its page.
        """
        texts, (stems, counts, idf, _) = _texts(posts, "posts"), self._by_stem
        given = range(counts.shape[0]) if groups is None else groups
        numbers: dict[Hashable, int] = {}
        group, copy = (
            np.array([numbers.setdefault(key, len(numbers)) for key in keys])
            for keys in (
                given,
                (row.tobytes() for row in np.split(counts.indices, counts.indptr[1:-1])),
            )
        )
        if len(group) != len(copy):
            raise ValueError(f"There are {len(copy)} blocks but {len(group)} groups.")
        stem = stemmer()

        def sure(text: str, at: Array, scores: Array) -> tuple[int, float] | None:
            ((best, score),) = _best(at, scores, 1)
            rivals = at[scores * _SURE_LEAD > score]
            if ((group[rivals] != group[best]) & (copy[rivals] != copy[best])).any():
                return None
            held = set(counts.indices[counts.indptr[best] : counts.indptr[best + 1]])
            words = {tuple(stem(pairs_of(word))) for word in words_of(text, self.vocabulary_)}
            own = [stems.get(one, -1) for one in set().union(*words)]
            post, block, both = (idf[list(s)].sum() for s in (own, held, held.intersection(own)))
            shared = sum(any(stems.get(one) in held for one in word) for word in words)
            enough = both >= min(_SURE_ALONE * post, _SURE_SHARE * np.sqrt(post * max(post, block)))
            return (best, score) if enough and shared >= _SURE_WORDS else None

        found = zip(texts, self._matches(texts), strict=True)
        return [sure(text, at, scores) if len(at) else None for text, (at, scores) in found]

    def similar(self, texts: Texts, limit: int = 10) -> list[Ranking]:
        """For each text, (position, cosine) pairs of the blocks on its subject, best first."""
        found = _products(self._read(texts, "texts"), self._blocks.T.tocsr())
        return [_best(at, scores * (scores >= _ALIKE), limit) for at, scores in found]

    def recommend(self, liked: Texts, limit: int = 10) -> Ranking:
        """(position, score) pairs of the blocks that suit a reader of `liked`, best first.

        This is Rocchio's method: a word counts by how much more the liked texts use it than the
        blocks do. Liked texts that resemble each other share their weight, so that a small
        interest is heard beside a large one. A block that is itself liked is not left out.
        """
        vectors, blocks = self._read(liked, "liked"), self._blocks
        if not vectors.nnz:
            return _best(np.arange(0), np.zeros(0), limit)
        shares = 1 / np.maximum(vectors @ vectors.sum(0), 1)
        wanted = shares @ vectors / shares.sum()
        usual = blocks.sum(0) / (blocks.shape[0] + _PRIOR_BLOCKS)
        scores = (
            blocks
            @ (wanted**_POWER - _USUAL * usual**_POWER)
            * np.diff(blocks.indptr) ** _LENGTH_POWER
        )
        return _best(np.arange(len(scores)), scores, limit)

    def profile(self, liked: Texts, n_words: int = 8) -> list[Interest]:
        """The topics of `liked`, the largest first, each with its `words` and `members`.

        The fitted blocks tell which words are common. They may be the liked texts themselves.
        """
        texts = _texts(liked, "liked")
        first, vocabulary = max(0, len(texts) - _MOST_PROFILED), dict(self._fitted.vocabulary_)
        vectors = self._vectors(_count_terms(texts[first:], vocabulary))
        rows = np.flatnonzero(np.diff(vectors.indptr))
        labels = np.zeros(len(rows))
        if len(rows) > 1:
            labels = AgglomerativeClustering(
                None, metric="precomputed", linkage="average", distance_threshold=1 - _ONE_TOPIC
            ).fit_predict(1 - (vectors[rows] @ vectors[rows].T).toarray())
        interests = []
        for label, _ in Counter(labels).most_common():
            members = rows[labels == label]
            weights = vectors[members].sum(0)
            holders = Counter(
                word for at in members for word in dict.fromkeys(words_of(texts[first + at]))
            )
            ranked = sorted(
                (word for word in holders if len(word) > 1 and not word.isdigit()),
                key=lambda word: (
                    -holders[word] * min(weights[vocabulary[t]] for t in pairs_of(word))
                ),
            )
            interests.append(Interest(ranked[:n_words], (first + members).tolist()))
        return interests

    def _matches(self, texts: list[str]) -> Iterator[tuple[Array, Array]]:
        """For each text, the positions and scores of the blocks that have any of its stems."""
        (stems, _, idf, weights), stem = self._by_stem, stemmer()
        words = [sorted(set(stem(terms_of(text, self.vocabulary_)))) for text in texts]
        for own, (at, scores) in zip(words, _products(_counts(words, stems), weights), strict=True):
            yield at, scores / np.float32(idf[[stems.get(word, -1) for word in own]].sum())

    @cached_property
    def _by_stem(self) -> tuple[dict[str, int], Any, Array, Any]:
        """The stems' numbers, their counts by block, their IDF, and their BM25 weights.

        The IDF has a last entry for stems that no block has.
        """
        columns = {term[:-1]: at for term, at in self._fitted.vocabulary_.items() if "*" in term}
        stems = {stem: number for number, stem in enumerate(columns)}
        counts = self.counts_[:, list(columns.values())]
        weights = counts.T.tocsr()
        lengths, holders = counts.sum(1), np.diff(weights.indptr)
        idf = np.log((len(lengths) + 1) / (np.append(holders, [1]) + 0.5))
        damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))
        weights.data *= (_K1 + 1) / (weights.data + damping[weights.indices])
        weights.data *= idf[:-1].repeat(holders)
        return stems, counts, idf, weights

    @cached_property
    def _blocks(self) -> Any:
        return self._vectors(self._fitted.counts_)

    @cached_property
    def _holders(self) -> Array:
        return np.bincount(self.counts_.indices, minlength=len(self.vocabulary_))

    @property
    def _fitted(self) -> Self:
        check_is_fitted(self)
        return self

    def _read(self, texts: Texts, name: str) -> Any:
        """The texts' vectors. Terms that no block has count towards their length."""
        vocabulary = dict(self._fitted.vocabulary_)
        counts = _count_terms(_texts(texts, name), vocabulary)
        return self._vectors(counts)[:, : len(self.vocabulary_)]

    def _vectors(self, counts: Any) -> Any:
        """TF-IDF rows of length 1. The columns past the vocabulary are terms that no block has."""
        holders = np.pad(self._holders, (0, counts.shape[1] - len(self._holders)))
        # Near 0 for a word that every block has, which is the stop list of other languages.
        idf = np.log((self.counts_.shape[0] + 3) / (holders + 1))
        vectors = counts.copy()
        vectors.data[:] = (1 + np.log(counts.data)) * idf[counts.indices]
        return normalize(vectors, copy=False) if vectors.nnz else vectors

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name.endswith("_")}


def _texts(items: Texts, name: str) -> list[str]:
    if isinstance(items, str | bytes | Block | Mapping):
        raise ValueError(f"{name} is one {type(items).__name__}. Pass a list of texts or blocks.")
    texts = [item.text if isinstance(item, Block) else item for item in items]
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"Item {position} of {name} is {text!r:.40}. Pass text or a Block.")
    return texts


def _count_terms(texts: list[str], columns: dict[str, int]) -> Any:
    """The counts of the texts' words and of their stems, which are added to `columns` if new."""
    words: dict[str, int] = {}
    counts = _counts(map(terms_of, texts), words, grow=True)
    both = ([word, f"{stem}*"] for word, stem in zip(words, stemmer()(list(words)), strict=True))
    return counts @ _counts(both, columns, grow=True)


def _counts(rows: Iterable[list[str]], columns: dict[str, int], grow: bool = False) -> Any:
    """A sparse matrix of counts. A new term is added to `columns` if `grow`, or else left out."""
    indices, counts, ends = array("i"), array("f"), array("i", [0])
    for terms in rows:
        counted = Counter(terms if grow else filter(columns.__contains__, terms))
        indices.extend([columns.setdefault(term, len(columns)) for term in counted])
        counts.extend(counted.values())
        ends.append(len(indices))
    return sparse.csr_array((counts, indices, ends), shape=(len(ends) - 1, len(columns)))


def _products(rows: Any, columns: Any) -> Iterator[tuple[Array, Array]]:
    """The positions and values that are not 0 in each row of a matrix product."""
    step = max(1, _CELLS // columns.shape[1])
    for start in range(0, rows.shape[0], step):
        part = rows[start : start + step] @ columns
        for first, last in pairwise(part.indptr):
            yield part.indices[first:last], part.data[first:last]


def _best(positions: Array, scores: Array, limit: int) -> Ranking:
    """The highest scores above 0. Of equal ones, the earlier block comes first."""
    if limit < 1:
        raise ValueError(f"limit is {limit}. Ask for at least one block.")
    least = np.partition(scores, -limit)[-limit] if len(scores) > limit else 0
    kept = np.flatnonzero((scores >= least) & (scores > 0))
    kept = kept[np.lexsort((positions[kept], -scores[kept]))[:limit]]
    return list(zip(positions[kept].tolist(), scores[kept].tolist(), strict=True))

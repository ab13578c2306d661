"""One pass over the texts for what comparing terms needs: their counts, contexts and links."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from chronotopic.modeling.text import contexts, phrases
from chronotopic.modeling.text.contexts import Uses
from chronotopic.modeling.text.stream import BREAK, Batch, Ids, tally
from chronotopic.modeling.text.survey import Pass, Tallies

MIN_USES = 10
"""With fewer uses, a term's contexts are mostly chance."""

_MAX_USES = 600  # More add little to a term's vector, and a cap bounds the cost in any archive.
_CONJUNCTIONS = ("or", "and")
_TITLES = ("mr", "mrs", "dr", "sir", "prof", "professor", "monsieur", "mons", "captain", "lord")
_PERSON_SHARE = 0.12  # A term is a name if so many of its uses have a title before or "et" after.


@dataclass(frozen=True)
class Lexicon:
    """The terms to compare. Phrase i is term `len(fold) + i`, after all the words."""

    names: list[str]
    fold: Ids
    """The commonest form of each word."""
    is_content: NDArray[np.bool_]
    """For each word, if it is common enough to compare and no function word."""
    pairs: Ids
    """The two words of each phrase: first the model's, then loose ones."""
    first_loose: int
    """The number of the first term that is a loose phrase."""
    uses: Tallies
    """About how often each term is used."""


class Usage(NamedTuple):
    counts: csr_array
    """(articles, terms). A word inside a phrase counts for both."""
    sample: Uses
    stands_alone: NDArray[np.bool_]
    """False for a name, a Roman numeral, or a word that is mostly in one phrase: "carbonic"."""
    either: csr_array
    """(terms, terms): the articles that say "A or B", as writers do of two names for a thing."""
    both: csr_array
    """The same for "A and B", which they say of two things."""


def gather(lexicon: Lexicon, each_batch: Pass, wanted: NDArray[np.bool_]) -> Usage:
    """`wanted` says which articles to sample contexts from."""
    size, total = len(lexicon.fold), len(lexicon.names)
    matcher = phrases.Matcher(lexicon.pairs, size)
    code = _context_codes(lexicon.uses[:size])
    chance = np.float32(_MAX_USES * (lexicon.uses >= MIN_USES) / np.maximum(lexicon.uses, 1))
    number = {word: i for i, word in enumerate(lexicon.names[:size])}
    conjunction = np.zeros(size, np.int8)
    for kind, word in enumerate(_CONJUNCTIONS, 1):
        if word in number:
            conjunction[number[word]] = kind

    def read(batch: Batch) -> tuple[csr_array, Ids, Ids, contexts.Codes, Ids]:
        words, articles = lexicon.fold.take(batch.words), batch.texts >> 1
        is_content = lexicon.is_content.take(words)
        starts, found = matcher.find(words)
        singles = np.flatnonzero(is_content)
        terms, first = np.append(words[singles], found), np.append(singles, starts)
        rows = articles.take(first)
        counts = tally(rows, terms, (len(batch.lengths) // 2, total))
        draws = np.random.default_rng(batch.first).random(len(terms), np.float32)
        chosen = np.flatnonzero((draws < chance.take(terms)) & wanted.take(rows + batch.first))
        last = first[chosen] + (chosen >= len(singles))
        near = contexts.around(code.take(words), is_content, first[chosen], last)

        # The word, and the phrase, that start at each place.
        starting = np.zeros((2, len(words)), np.int32)
        starting[0, singles], starting[1, starts] = words[singles], found
        at = np.flatnonzero(conjunction.take(words[:-1]))
        before = at - 1 - (words[at - 1] == BREAK)  # A comma may come first.
        links = np.vstack(
            [
                np.column_stack([a, b, conjunction[words[at]], articles[at]])[(a > 0) & (b > 0)]
                for a in (starting[0, before], starting[1, before - 1])
                for b in starting[:, at + 1]
            ]
        )
        links[:, 3] += batch.first
        return counts, terms[chosen], rows[chosen] + batch.first, near, links

    counts, *parts = zip(*each_batch(read), strict=True)
    terms, documents, near, links = map(np.concatenate, parts)
    sample = Uses(terms, documents, near).where(np.argsort(terms, kind="stable"))

    def beside(column: int, words: tuple[str, ...]) -> NDArray[np.bool_]:
        listed = np.zeros(contexts.MAX_CODES, bool)
        listed[code[[number[word] for word in words if word in number]]] = True
        listed[0] = False
        return listed.take(sample.contexts[:, column])

    titled = beside(0, _TITLES) | beside(2, _TITLES) | beside(1, ("et",))
    named = np.bincount(sample.terms, titled, total)
    is_person = named > _PERSON_SHARE * np.bincount(sample.terms, minlength=total)
    is_numeral = pl.Series(lexicon.names).str.contains("^m?d?c{2,}[xlvi]*$").to_numpy()
    either, both = (_linked(links[links[:, 2] == kind], total) for kind in (1, 2))
    either = _without_echoes(either, lexicon)
    return Usage(
        vstack(counts, format="csr"),
        sample,
        ~(is_person | _is_fragment(lexicon) | is_numeral),
        either,
        both,
    )


def _is_fragment(lexicon: Lexicon) -> NDArray[np.bool_]:
    in_one_phrase = np.zeros(len(lexicon.uses), np.int64)
    for words in lexicon.pairs.T:
        np.maximum.at(in_one_phrase, words, lexicon.uses[len(lexicon.fold) :])
    return 2 * in_one_phrase > lexicon.uses


def _without_echoes(either: csr_array, lexicon: Lexicon) -> csr_array:
    """Drops "inflammable air or gas" where the texts far more often say just "air or gas"."""
    size, links = len(lexicon.fold), either.tocoo()
    phrase, word = np.maximum(links.row, links.col), np.minimum(links.row, links.col)
    mixed = np.flatnonzero((phrase >= size) & (word < size))
    if len(mixed):
        of_parts = [either[part, word[mixed]] for part in lexicon.pairs[phrase[mixed] - size].T]
        links.data = links.data.copy()
        links.data[mixed[np.maximum(*of_parts) > 2 * links.data[mixed]]] = 0
    return links.tocsr()


def _context_codes(uses: Tallies) -> contexts.Codes:
    """1 for punctuation, and from 2 for the commonest words."""
    commonest = np.argsort(-uses, kind="stable")[: contexts.MAX_CODES - 2]
    commonest = commonest[uses[commonest] >= MIN_USES]
    code = np.zeros(len(uses), np.uint16)
    code[commonest], code[BREAK] = np.arange(2, len(commonest) + 2), 1
    return code


def _linked(links: Ids, size: int) -> csr_array:
    """For each two terms, in either order, how many articles link them."""
    pairs = links[:, :2].min(axis=1) * np.int64(size) + links[:, :2].max(axis=1)
    distinct, which = np.unique(pairs, return_inverse=True)
    articles = np.diff(
        csr_array((np.ones(len(links)), (which, links[:, 3])), (len(distinct), 2**31 - 1)).indptr
    )
    upper = csr_array((articles, np.divmod(distinct, size)), (size, size))
    return csr_array(upper + upper.T)

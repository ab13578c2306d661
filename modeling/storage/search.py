"""Which articles satisfy a query, and in what order. Both databases give the same answer.

The score is BM25 (Robertson and Zaragoza 2009) on the counts of the text, with further weight for
a hit in the title or among the authors.
"""

import math
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.index import Mask, find
from chronotopic.modeling.storage.packing import Floats
from chronotopic.modeling.storage.query import Clause, Field, Query, parse, sought
from chronotopic.modeling.storage.spellings import inflections, respellings, term_of
from chronotopic.modeling.storage.terms import Phrase, terms
from chronotopic.modeling.storage.uses import Uses, uses_of

Numbers = NDArray[np.intp]
Authors = Callable[[str], Numbers]

_K1, _B = 1.2, 0.75  # BM25's usual values.
# The rest were chosen on one list of famous papers and checked on another. For scale, the most
# that a word's count in the text can add is _K1 + 1.
_TITLE = 2.0
_TITLE_B = 0.3  # As _B: a word says more in a short title.
_ADJACENT = 0.5  # Two neighbours in the query are neighbours in the title.
_AUTHOR = 5.0
_PRIORITY = 0.1  # The part of its score that the earliest of several near equals gains.
_NEAR, _RIVALS = 0.9, 50  # Near equals have this part of a score, and are among so many hits.
_QUOTATION = 4  # So many words in a row in a title find it, though one of them is "not".


def phrase_of(snapshot: Snapshot, clause: Clause) -> Phrase:
    """What a clause matches in a text. Quotes and a prefix ask for the form as typed."""
    if clause.prefix or (clause.quoted and clause.field != "word"):
        return Phrase(tuple((word,) for word in clause.terms), clause.prefix)
    return Phrase(tuple(inflections(snapshot, word) for word in clause.terms))


def phrases_of(snapshot: Snapshot, query: str) -> tuple[Phrase, ...]:
    """What to highlight in a hit."""
    clauses = sought(parse(query))
    return tuple(phrase_of(snapshot, clause) for clause in clauses if clause.field != "author")


def search(
    snapshot: Snapshot, query: str, *, field: Field = "any", authors: Authors | None = None
) -> Numbers:
    """The numbers of the articles that satisfy the query, best first, then oldest first.

    `authors` gives the articles by anyone whose name holds some words.
    """
    parsed = parse(query, field)
    if parsed is None:
        return np.zeros(0, np.intp)
    searcher = _Searcher(snapshot, authors)
    found, words = searcher.satisfying(parsed), terms(query)
    verbatim = find(snapshot, Phrase(tuple((word,) for word in words)), in_title=True)
    if len(words) >= _QUOTATION and "not" in words:
        found = found | verbatim
    numbers = np.flatnonzero(found)
    if len(numbers) < 2:
        return numbers
    scores = searcher.scores(list(sought(parsed)), numbers)
    if len(words) > 1:  # A title that is the query, give or take punctuation, comes first.
        whole = _title_lengths(snapshot)[numbers] <= len(" ".join(words)) + len(words)
        scores[verbatim[numbers] & whole] += scores.max()
    # Positive floats order as their bits do, and sorting one key is ten times a stable argsort.
    keys = (-scores.view(np.int32).astype(np.int64) << 32) | numbers
    return np.sort(keys) & 0xFFFFFFFF


class _Searcher:
    def __init__(self, snapshot: Snapshot, authors: Authors | None) -> None:
        self._snapshot, self._authors = snapshot, authors
        self._total = snapshot.archive.documents
        self._by_author: dict[Clause, Mask] = {}

    def satisfying(self, query: Query) -> Mask:
        if isinstance(query, Clause):
            return self._in_words(query) | self._in_names(query)
        operands = map(self.satisfying, query.operands)
        if query.operator == "not":
            return ~next(operands)
        return reduce(and_ if query.operator == "and" else or_, operands)

    def _mask(self, numbers: Numbers | list[int]) -> Mask:
        mask = np.zeros(self._total, bool)
        mask[numbers] = True
        return mask

    def _in_words(self, clause: Clause) -> Mask:
        if clause.field == "author":
            return self._mask([])
        if clause.field == "word" and len(counted := self._uses(clause).documents):
            return self._mask(counted)
        phrase = phrase_of(self._snapshot, clause)
        return find(self._snapshot, phrase, in_title=clause.field == "title")

    def _in_names(self, clause: Clause) -> Mask:
        if clause not in self._by_author:
            # A lone letter would match every author with that initial.
            may_name = clause.field == "any" and max(map(len, clause.terms)) > 1
            if self._authors and (may_name or clause.field == "author"):
                self._by_author[clause] = self._mask(self._authors(clause.typed))
            else:
                self._by_author[clause] = self._mask([])
        return self._by_author[clause]

    def _uses(self, clause: Clause) -> Uses:
        """The counts of the clause as a term, if it is one."""
        return uses_of(self._snapshot, term_of(self._snapshot, clause))

    def scores(self, clauses: list[Clause], numbers: Numbers) -> Floats:
        snapshot = self._snapshot
        penalty, title_weight = _length_penalty(snapshot)[numbers], _title_weight(snapshot)[numbers]
        scores, titled = np.zeros(len(numbers), np.float32), []
        for clause in clauses:
            in_words, in_names = self._in_words(clause), self._in_names(clause)
            holders = np.count_nonzero(in_words | in_names)
            idf = math.log1p((self._total - holders + 0.5) / (holders + 0.5))
            # A term outside the vocabulary counts once in each article that has it.
            counts, uses = in_words.astype(np.float32), self._uses(clause)
            counts[uses.documents] *= uses.counts
            counts = counts[numbers]
            phrase = _respelled(snapshot, clause)
            in_title = find(snapshot, phrase, in_title=True)
            score = counts * (_K1 + 1) / (counts + penalty) + title_weight * in_title[numbers]
            if written := np.count_nonzero(in_names):
                # "Faraday" is a name; "white" is one too, but more often a word of titles.
                as_name = written / (written + np.count_nonzero(in_title & ~in_names))
                as_author = _AUTHOR * math.sqrt(as_name) * in_names[numbers]
                score = np.where(as_author > 0, np.maximum(as_author, score * as_name), score)
            scores += idf * score
            titled.append((phrase, idf))
        for (first, idf), (second, next_idf) in pairwise(titled):
            if not first.prefix:
                both = Phrase(first.words + second.words, second.prefix)
                in_title = find(snapshot, both, in_title=True)[numbers]
                scores += _ADJACENT * min(idf, next_idf) * title_weight * in_title
        return _with_priority(scores) if len(clauses) > 1 else scores


def _respelled(snapshot: Snapshot, clause: Clause) -> Phrase:
    """Titles are often respelled by cataloguers, so "colours" is ranked by "colors" too."""
    phrase = phrase_of(snapshot, clause)
    if clause.quoted or clause.prefix or len(phrase.words) > 1:
        return phrase
    forms = phrase.words[0]
    return Phrase(((*forms, *(other for form in forms for other in respellings(form))),))


def _with_priority(scores: Floats) -> Floats:
    """Of the articles that match about equally well, favour the first to be published."""
    best = np.sort(np.argsort(-scores, kind="stable")[:_RIVALS])
    rivals = np.tril(scores[best] >= _NEAR * scores[best, None], -1).sum(axis=1)
    scores[best] *= 1 + _PRIORITY / (1 + rivals)
    return scores


def _length_penalty(snapshot: Snapshot) -> Floats:
    def compute() -> Floats:
        tokens = snapshot.array("tokens")
        # An article that was not modelled has no counted length: take the usual one.
        relative = np.where(tokens > 0, tokens / tokens[tokens > 0].mean(), 1)
        return np.asarray(_K1 * (1 - _B + _B * relative), np.float32)

    return snapshot.cached("length penalty", compute)


def _title_lengths(snapshot: Snapshot) -> Floats:
    query = select(func.length(tables.documents.c.title)).order_by(tables.documents.c.number)
    return snapshot.cached(
        "title lengths", lambda: np.fromiter(snapshot.connection.scalars(query), np.float32)
    )


def _title_weight(snapshot: Snapshot) -> Floats:
    def compute() -> Floats:
        lengths = _title_lengths(snapshot)
        relative = lengths / max(lengths.mean(), 1)
        return np.asarray(_TITLE / (1 - _TITLE_B + _TITLE_B * relative), np.float32)

    return snapshot.cached("title weight", compute)

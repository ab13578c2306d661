"""From a corpus to its count matrix, in passes over a stream of numbered words.

1. Remove the passages that many records repeat.
2. Survey the words: the texts' languages, which forms are one term, and how common each term is.
3. Find phrases among the words worth keeping.
4. Count words and phrases. A title counts with its text, but brings no word into the vocabulary.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from tempfile import TemporaryFile
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.garbage import young_collections_only
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.text import phrases
from chronotopic.modeling.text.analyzer import Analyzer
from chronotopic.modeling.text.lead import LEAD_TERMS, lead_weights
from chronotopic.modeling.text.options import TextOptions
from chronotopic.modeling.text.passages import remove_repeated
from chronotopic.modeling.text.renamings import find_renamings
from chronotopic.modeling.text.stops import function_words
from chronotopic.modeling.text.stream import BREAK, Batch, Ids, WordStream, tally
from chronotopic.modeling.text.survey import Pass, Survey, Tallies, survey
from chronotopic.modeling.text.usage import Lexicon, gather
from chronotopic.modeling.text.vocabulary import REASONS, Fate, limits, past_cap, prune, table_codes
from chronotopic.modeling.text.words import is_unspaced

R = TypeVar("R")

MAX_DROPPED = 200_000
"""Only so many of the words that were dropped are listed, the commonest first."""


@dataclass(frozen=True)
class Counts:
    """`X` has a row for every document. `unmodelled` says why, where that row is empty."""

    X: csr_array
    words: list[str]
    unmodelled: dict[int, str]
    dropped: list[tuple[str, int, str]]
    notes: list[str]
    analyzer: Analyzer
    languages: list[str | None]
    """Each article's language code, or None where it could not be told."""
    lead: csr_array
    """Like `X`, for the title and the opening alone, where each later term counts for less."""
    other_words: list[str]
    """Terms that are not modelled: the ubiquitous, those only in phrases, and renamed ones."""
    other_uses: csr_array
    """The uses that `X` leaves out, such as those inside a phrase: `words`, then `other_words`."""
    renamings: list[tuple[str, str, float]] = field(default_factory=list)
    """An earlier term, the later one that took its place, and how sure that is."""

    @property
    def uses(self) -> csr_array:
        """Every use of every term: "carbonic acid" is also a use of "carbonic" and of "acid"."""
        return self.X + self.other_uses[:, : len(self.words)]


@young_collections_only()
def count_words(
    corpus: Corpus,
    options: TextOptions | None = None,
    progress: Progress = silent,
    *,
    renamings: bool = False,
) -> Counts:
    """With `renamings`, also find the terms that took one another's place, in a further pass."""
    options = options or TextOptions()
    for language in options.languages:
        function_words(language)  # An unknown one is refused before the work starts.
    corpus.require_text()

    def batches() -> Iterator[list[tuple[str, str]]]:
        for first, batch in corpus.wording():
            progress("Finding words", first, len(corpus.documents))
            yield batch
        progress("Finding words", len(corpus.documents), len(corpus.documents))

    with TemporaryFile() as spool:
        stream = WordStream(batches(), spool)
        counter = _Counter(stream, corpus.documents["has_text"].to_numpy(), options, progress)
        counts, lexicon = counter.count()
        if not (renamings and corpus.dated):
            return counts
        times = corpus.documents["time"].to_numpy().astype(np.float64)
        return _with_renamings(
            counts, lexicon, times, partial(counter.each_batch, "Finding renamings")
        )


def _with_renamings(
    counts: Counts, lexicon: Lexicon, times: NDArray[np.float64], each_batch: Pass
) -> Counts:
    """Adds the renamings, and the uses of those of their terms that the counts lack."""
    # A change of language is no renaming, so only the main language's articles are compared.
    main = Counter(filter(None, counts.languages)).most_common(1)
    wanted = np.array([language is None or language == main[0][0] for language in counts.languages])
    usage = gather(lexicon, each_batch, wanted)
    found, names = find_renamings(lexicon, usage, times, wanted), lexicon.names
    stored = {*counts.words, *counts.other_words}
    added = sorted({term for pair in found for term in pair[:2] if names[term] not in stored})
    uses = usage.counts[:, np.array(added, np.intp)]
    held = np.bincount(uses.indices, minlength=len(added)).tolist()
    loose = [
        (names[t], n, REASONS[Fate.LOOSE])
        for t, n in zip(added, held, strict=True)
        if " " in names[t]
    ]
    return replace(
        counts,
        renamings=[(names[a], names[b], round(strength, 3)) for a, b, strength in found],
        other_words=counts.other_words + [names[term] for term in added],
        other_uses=hstack([counts.other_uses, uses], "csr"),
        dropped=counts.dropped + loose,
        analyzer=replace(counts.analyzer, loose_phrases=[name for name, _, _ in loose]),
    )


def _listed(terms: list[str], typed: tuple[str, ...], analyzer: Analyzer) -> NDArray[np.bool_]:
    """Which terms the user has listed, in any of their forms."""
    listed = set(map(analyzer.term, typed))
    return np.array([term in listed for term in terms], bool)


def _dropped(words: list[str], documents: Tallies, fates: Tallies) -> list[tuple[str, int, str]]:
    lost = np.flatnonzero((fates != Fate.KEPT) & (documents > 0))
    lost = lost[np.argsort(-documents[lost], kind="stable")[:MAX_DROPPED]]
    rows = np.column_stack([lost, documents[lost], fates[lost]]).tolist()
    return [(words[i], n, REASONS[fate]) for i, n, fate in rows]


class _Counter:
    def __init__(
        self,
        stream: WordStream,
        has_text: NDArray[np.bool_],
        options: TextOptions,
        progress: Progress,
    ) -> None:
        self.stream, self.has_text = stream, has_text
        self.options, self.progress = options, progress
        self.size = len(stream.words)
        self.notes: list[str] = []
        if stream.markup:
            kinds = ", ".join(f"{kind} in {n:,}" for kind, n in sorted(stream.markup.items()))
            self.notes.append(f"Articles cleaned for counting: {kinds}.")

    def each_batch(self, stage: str, work: Callable[[Batch], R]) -> Iterator[R]:
        for done, result in enumerate(self.stream.map(work), 1):
            self.progress(stage, done, len(self.stream))
            yield result

    def count(self) -> tuple[Counts, Lexicon]:
        words, texts = self.stream.words, int(self.has_text.sum())
        remove_repeated(self.stream, texts)
        if self.stream.blanked:
            self.notes.append(
                "A passage that many records repeat, such as a vendor's notice, was not counted in "
                f"{len(self.stream.blanked):,} articles."
            )
        seen = survey(words, partial(self.each_batch, "Choosing the vocabulary"), self.options)
        self._note_languages(seen)
        self.term, documents, uses = seen.term, seen.documents, seen.uses
        forms = {words[i]: words[seen.term[i]] for i in seen.forms}
        unused_forms = {form: words[i] for form, i in seen.unused_forms.items()}
        folding = Analyzer([], [], forms, unused_forms)
        stop = seen.stop | _listed(words, self.options.stop_words, folding)
        keep = _listed(words, self.options.keep_words, folding) & (documents > 0)
        least, most = limits(documents[~stop], texts, self.options)
        codes = table_codes(words, documents, uses, texts)
        fates = np.where(keep, Fate.KEPT, prune(documents, stop, codes, least, most))

        eligible = np.isin(fates, [Fate.KEPT, Fate.UBIQUITOUS]) & ~keep
        every_pair, joined, names = self._find_phrases(eligible, uses)
        pairs, found = every_pair[:joined, :2], names[:joined]
        terms = words + found
        stopped = _listed(found, self.options.stop_words, replace(folding, phrases=found))
        fates = np.append(fates, np.where(stopped, Fate.STOP, Fate.KEPT))
        self._note_unmatched(terms, replace(folding, phrases=found))
        # Phrases, which have a cap of their own, and the user's words come before all others.
        priority = np.append(np.where(keep, texts + 1, documents), np.full(len(found), texts + 1))
        fates[past_cap(priority, fates == Fate.KEPT, self.options.max_words)] = Fate.PAST_CAP
        columns = np.array(sorted(np.flatnonzero(fates == Fate.KEPT), key=terms.__getitem__))
        if not len(columns):
            raise InputError(
                "No word is left to model once stop words, rare words and ubiquitous words are "
                "set aside; check which column is the text, or relax --min-documents."
            )

        tallied = np.append(columns, np.flatnonzero(fates == Fate.UBIQUITOUS))
        (X, lead, other_uses), in_texts = self._tally(tallied, len(columns), pairs)
        unused = columns[in_texts[: len(columns)] == 0]
        fates[unused] = np.where(unused < self.size, Fate.IN_PHRASES, Fate.RARE)
        kept, others = np.flatnonzero(in_texts), np.flatnonzero(in_texts == 0)
        other_uses = hstack([other_uses[:, kept], other_uses[:, others] + X[:, others]], "csr")
        X, lead, columns = X[:, kept], lead[:, kept], tallied[kept]
        is_term = np.append(seen.term == np.arange(self.size), np.ones(len(found), bool))
        self._note_vocabulary(fates[is_term][1:], least, most, int((columns >= self.size).sum()))
        vocabulary = [terms[i] for i in columns]
        unmodelled = self._explain(np.diff(X.indptr) == 0, (stop & ~keep)[seen.term])
        dropped = _dropped(words, documents, fates[: self.size])
        modelled = set(vocabulary)
        unused_forms = {form: word for form, word in unused_forms.items() if word in modelled}
        analyzer = Analyzer(vocabulary, found, forms, unused_forms)
        lexicon = Lexicon(
            words + names,
            seen.term,
            (eligible | keep) & ~stop,
            every_pair[:, :2],
            self.size + joined,
            np.append(uses, every_pair[:, 2]),
        )
        counts = Counts(
            X,
            vocabulary,
            unmodelled,
            dropped,
            self.notes,
            analyzer,
            seen.languages,
            lead,
            [terms[i] for i in tallied[others]],
            other_uses,
        )
        return counts, lexicon

    def _note_unmatched(self, terms: list[str], analyzer: Analyzer) -> None:
        """A list whose entries match nothing is most likely in a layout that was misread."""
        for kind, listed in (("stop", self.options.stop_words), ("kept", self.options.keep_words)):
            present = set(terms) if listed else set()
            if absent := [word for word in listed if analyzer.term(word) not in present]:
                self.notes.append(
                    f"{len(absent):,} of the {len(listed):,} {kind} words given match no term, "
                    f"such as “{absent[0][:60]}”."
                )

    def _note_languages(self, seen: Survey) -> None:
        if seen.uses[list(map(is_unspaced, self.stream.words))].sum() > seen.uses.sum() / 10:
            self.notes.append(
                "Much of the text is Chinese, Japanese or Thai without spaces, so whole clauses "
                "count as words; put spaces between its words first."
            )
        languages = Counter(sorted(filter(None, seen.languages)))
        if languages.keys() - {"en"} and not self.options.languages:
            shares = ", ".join(f"{code} ({n:,})" for code, n in languages.most_common())
            self.notes.append(
                f"Function words were set aside for these articles' languages: {shares}."
            )

    def _find_phrases(
        self, eligible: NDArray[np.bool_], uses: Tallies
    ) -> tuple[Ids, int, list[str]]:
        """Rows of two words and their uses, how many of them the model counts, and their names."""
        if not self.options.phrases:
            return np.empty((0, 3), np.int32), 0, []
        stride = int(uses[eligible].sum() // phrases.SAMPLE_WORDS) + 1
        counted = self.each_batch(
            "Finding phrases",
            lambda batch: phrases.count_pairs(batch.renumbered(self.term), eligible, stride),
        )
        own, loose = phrases.choose(
            np.hstack(list(counted)), uses / stride, self.options.max_words // 10
        )
        pairs = np.vstack([own, loose]) * np.array([1, 1, stride], np.int32)
        matcher, words = phrases.Matcher(pairs[:, :2], self.size), self.stream.words

        def as_written(batch: Batch) -> Ids:
            sampled = batch.words[batch.sample(stride)]
            starts, found = matcher.find(self.term.take(sampled))
            return np.column_stack([found, sampled[starts], sampled[starts + 1]])

        written = phrases.commonest_forms(np.vstack(list(self.stream.map(as_written))))
        return pairs, len(own), [f"{words[a]} {words[b]}" for a, b in written]

    def _tally(
        self, columns: NDArray[np.intp], modelled: int, pairs: Ids
    ) -> tuple[list[csr_array], Tallies]:
        """`X`, `lead` and `other_uses` for these terms, and each one's count in `X` outside titles.

        Only the first `modelled` of the columns are counted in `X` and `lead`.
        """
        column = np.full(self.size + len(pairs), -1, np.int32)
        column[columns] = np.arange(len(columns))
        matcher = phrases.Matcher(pairs, self.size)

        def count(batch: Batch) -> tuple[list[csr_array], Tallies]:
            words, all_texts = self.term.take(batch.words), batch.texts
            starts, found = matcher.find(words)
            joined = matcher.join(words, starts, found)
            terms, shape = column.take(joined), (len(batch.lengths) // 2, len(columns))
            counted = (terms >= 0) & (terms < modelled)
            texts, every_text = (
                all_texts[counted],
                np.arange(len(batch.lengths) + 1, dtype=np.int32),
            )
            first = np.searchsorted(texts, every_text)
            # A title alone is too little to place an article by.
            in_title, in_text = np.diff(first).reshape(-1, 2).T
            if (title_only := (in_title > 0) & (in_text == 0)).any():
                counted &= ~np.repeat(title_only.repeat(2), batch.lengths)
                texts = all_texts[counted]
                first = np.searchsorted(texts, every_text)
            counted_terms = terms[counted]
            # A lead is all of a title and the first terms of a text.
            sizes = np.diff(first)
            sizes[1::2] = np.minimum(sizes[1::2], LEAD_TERMS)
            owners = np.repeat(every_text[:-1], sizes)
            position = np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
            cells = owners >> 1, counted_terms.take(first.take(owners) + position)

            passed_over = np.flatnonzero((terms >= 0) & ~counted)
            in_phrase, overlapped = np.flatnonzero(joined != words), joined[starts] != found
            places = np.concatenate([passed_over, in_phrase, starts[overlapped]])
            others = column.take(
                np.concatenate([joined[passed_over], words[in_phrase], found[overlapped]])
            )
            matrices = [
                tally(texts >> 1, counted_terms, shape),
                csr_array((lead_weights(position * (owners & 1)), cells), shape),
                tally(all_texts[places[others >= 0]] >> 1, others[others >= 0], shape),
            ]
            return matrices, np.bincount(counted_terms[texts & 1 > 0], minlength=len(columns))

        blocks, in_texts = [], np.zeros(len(columns), np.int64)
        for matrices, uses in self.each_batch("Counting words", count):
            blocks.append(matrices)
            in_texts += uses
        return [vstack(parts, format="csr") for parts in zip(*blocks, strict=True)], in_texts

    def _explain(self, empty: NDArray[np.bool_], stop: NDArray[np.bool_]) -> dict[int, str]:
        reasons = dict.fromkeys(np.flatnonzero(empty).tolist(), "no text")
        if not (empty & self.has_text).any():
            return reasons

        def explain(batch: Batch) -> dict[int, str]:
            ends = np.cumsum(batch.lengths)
            rows = slice(batch.first, batch.first + len(ends) // 2)
            found = {}
            for row in np.flatnonzero(empty[rows] & self.has_text[rows]).tolist():
                words = batch.words[ends[2 * row] : ends[2 * row + 1]]
                if (words == BREAK).all():
                    found[batch.first + row] = "no words in its text"
                elif stop[words].all():
                    found[batch.first + row] = "only stop words"
                else:
                    found[batch.first + row] = "only words that are too rare or too common"
            return found

        for found in self.stream.map(explain):
            reasons |= found
        return reasons

    def _note_vocabulary(self, fates: Tallies, least: int, most: int, joined: int) -> None:
        n = np.bincount(fates, minlength=len(Fate))
        causes = {
            Fate.STOP: "stop words",
            Fate.RARE: f"in fewer than {least:,} texts" if least > 1 else "in titles alone",
            Fate.UBIQUITOUS: f"in more than {most:,} texts",
            Fate.CODE: "abbreviations in tables",
            Fate.PAST_CAP: f"past the cap of {self.options.max_words:,}",
        }
        aside = ", ".join(f"{n[fate]:,} {cause}" for fate, cause in causes.items() if n[fate])
        self.notes.append(
            f"The vocabulary has {n[Fate.KEPT]:,} terms"
            + (f", {joined:,} of them phrases" if joined else "")
            + (f"; words set aside: {aside}." if aside else ".")
        )

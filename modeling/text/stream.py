"""An archive's texts as word numbers in a temporary file, for several quick passes.

Polars cuts the text at spaces and numbers the distinct chunks, outside Python's lock. Only those,
a small fraction of the text, go through the tokenizer.
"""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array, hstack, vstack

from chronotopic.modeling.text.markup import GLUE, TRIGGERS, mask
from chronotopic.modeling.text.words import SPACES, words_of

BREAK = 0
"""The number of whatever ends a phrase. Every text ends with one."""

Ids = NDArray[np.int32]
T = TypeVar("T")
R = TypeVar("R")

_THREADS = min(os.cpu_count() or 1, 8)


def _simplified(byte: int) -> int:
    """Map ASCII to lower case, one space and one punctuation mark, so that fewer chunks differ."""
    character = chr(byte)
    if byte > 127 or character == "'":
        return byte
    return ord(character.lower() if character.isalnum() else " " if character in SPACES else ".")


_SIMPLIFY = bytes(map(_simplified, range(256)))


def _spaced(masked: str) -> bytes:
    return f"{masked}.".encode().translate(_SIMPLIFY, GLUE.encode()).replace(b".", b" .")


def _in_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `Executor.map`, but taking only a few items ahead, so that memory stays level."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


class Batch(NamedTuple):
    """The words of consecutive documents. Document i is texts 2i (its title) and 2i + 1."""

    first: int
    words: Ids
    lengths: NDArray[np.int64]

    @property
    def texts(self) -> Ids:
        """The text, within the batch, that each word is in."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def sample(self, stride: int) -> NDArray[np.bool_]:
        """Which of the words are in every `stride`th text, titles aside."""
        texts = np.arange(len(self.lengths))
        return np.repeat((texts % 2 == 1) & ((self.first + texts // 2) % stride == 0), self.lengths)

    def renumbered(self, numbers: Ids) -> "Batch":
        """The same texts with word i replaced by word `numbers[i]`."""
        return self._replace(words=numbers.take(self.words))


def _stored(file: IO[bytes], sizes: list[NDArray[np.int64]]) -> Iterator[Batch]:
    file.seek(0)
    first = 0
    for lengths in sizes:
        yield Batch(first, np.frombuffer(file.read(4 * lengths.sum()), np.int32), lengths)
        first += len(lengths) // 2


def tally(rows: Ids, columns: Ids, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs. One vectorised sort, several times SciPy's speed."""
    kind: type[np.integer[Any]] = np.int32 if shape[0] * shape[1] < 2**31 else np.int64
    cells, counts = np.unique(rows.astype(kind) * shape[1] + columns, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1, dtype=kind) * shape[1])
    parts = counts, cells % shape[1], starts
    return csr_array(tuple(part.astype(np.int32) for part in parts), shape=shape)


def summed(matrices: list[csr_array]) -> csr_array:
    """Their sum. One product does it in linear time, where `sum` copies the total at every step."""
    identity = eye_array(matrices[0].shape[0], dtype=matrices[0].dtype, format="csr")
    return csr_array(hstack([identity] * len(matrices), "csr") @ vstack(matrices, "csr"))


class WordStream:
    """`words[i]` is the word numbered i, in alphabetical order. `markup` counts texts by kind."""

    def __init__(self, batches: Iterable[list[tuple[str, str]]], spool: IO[bytes]) -> None:
        self._spool = spool
        self._sizes: list[NDArray[np.int64]] = []
        self.markup: Counter[str] = Counter()
        self.blanked: set[int] = set()
        """The documents in which `blank` has removed words."""
        # Polars keeps the chunks' numbers only while some series has this type.
        self._chunks = pl.Series([], dtype=pl.Categorical(pl.Categories.random()))
        with TemporaryFile() as cut:
            sizes, distinct = [], 0
            for chunks, lengths, markup in _in_threads(self._cut, batches):
                cut.write(chunks.data)
                sizes.append(lengths)
                distinct = max(distinct, chunks.max() + 1)
                self.markup += markup
            numbers = pl.int_range(distinct, dtype=pl.UInt32, eager=True)
            self._tokenize(numbers.cat.to(self._chunks.dtype).cast(pl.String).to_list())
            for batch in _in_threads(self._expanded, _stored(cut, sizes)):
                spool.write(batch.words.data)
                self._sizes.append(batch.lengths)

    def _cut(self, batch: list[tuple[str, str]]) -> tuple[Ids, NDArray[np.int64], Counter[str]]:
        texts = [text for document in batch for text in document]
        kinds: dict[int, set[str]] = defaultdict(set)
        for i in pl.Series(texts, dtype=pl.String).str.contains_any(TRIGGERS).arg_true():
            texts[i], found = mask(texts[i])
            kinds[i // 2] |= found
        markup = Counter(kind for found in kinds.values() for kind in found)
        lists = pl.Series(list(map(_spaced, texts)), dtype=pl.Binary).cast(pl.String).str.split(" ")
        chunks = lists.explode().cast(self._chunks.dtype).to_physical().to_numpy()
        return chunks.view(np.int32), lists.list.len().to_numpy().astype(np.int64), markup

    def _tokenize(self, chunks: list[str]) -> None:
        found: list[str | None] = [None]
        widths = []
        for words in map(words_of, chunks):
            found += words
            widths.append(len(words))
        pieces = pl.Series(found, dtype=pl.String).fill_null("")
        self.words: list[str] = pieces.unique().sort().to_list()
        self._pieces = pieces.rank("dense").to_numpy()[1:].astype(np.int32) - 1
        self._widths = np.array(widths, np.int32)
        self._ends = np.cumsum(self._widths, dtype=np.int32)

    def _expanded(self, stored: Batch) -> Batch:
        widths = self._widths.take(stored.words)
        ends = np.cumsum(widths, dtype=np.int32)
        places = np.repeat(self._ends.take(stored.words) - ends, widths)
        places += np.arange(len(places), dtype=np.int32)
        lengths = np.diff(ends[np.cumsum(stored.lengths) - 1], prepend=0)
        return Batch(stored.first, self._pieces.take(places), lengths)

    def __len__(self) -> int:
        """The number of batches."""
        return len(self._sizes)

    @property
    def length(self) -> int:
        """The number of words and breaks."""
        return int(sum(lengths.sum() for lengths in self._sizes))

    def blank(self, places: list[NDArray[np.intp]]) -> None:
        """Put `BREAK` for good at these places, which are given for each batch."""
        start, first = 0, 0
        for lengths, blanked in zip(self._sizes, places, strict=True):
            if len(blanked):
                self._spool.seek(start)
                words = np.frombuffer(self._spool.read(4 * lengths.sum()), np.int32).copy()
                words[blanked] = BREAK
                self._spool.seek(start)
                self._spool.write(words.data)
                texts = np.searchsorted(np.cumsum(lengths), blanked, "right")
                self.blanked.update((first + np.unique(texts) // 2).tolist())
            start, first = start + 4 * int(lengths.sum()), first + len(lengths) // 2

    def map(self, work: Callable[[Batch], R]) -> Iterator[R]:
        """The result of `work` for each batch, in order."""
        return _in_threads(work, _stored(self._spool, self._sizes))

"""Files to records: whatever researchers have, recognised by its content."""

from chronotopic.modeling.readers.corpus.corpus import Corpus
from chronotopic.modeling.readers.corpus.reading import read_corpus
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import LeftOut

__all__ = ["Corpus", "LeftOut", "ReadOptions", "read_corpus"]

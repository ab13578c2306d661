"""Records that have words but are given no topics. They stay in the archive and in search."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.storage.tables import FRONT_MATTER
from chronotopic.modeling.text.counting import Counts
from chronotopic.modeling.text.languages import LANGUAGE_NAMES

# A heading that is the whole title; errata may also name their article after a stop or a colon.
_HEADING = re.compile(
    r"""\W*(?:the\s|an?\s)?(?:
        (?:errat(?:a|um)|corrigend(?:a|um))(?:\W*$|\s*[:.–—-]|\s(?:to|for|in)\b)
      | (?:(?:publisher|author)\s)?corrections?\s*(?::|\sto:|\W*$)
      | retraction(?:\snote)?\s*(?::|\W*$)
      | (?:(?:front|back)\s?matter | (?:volume|issue)\sinformation | editorial\sboard | masthead
         | (?:table\sof\s)?contents | (?:(?:author|subject|general|alphabetical)\s)?index
         | title\spage | (?:front\s|back\s)?cover | advertise?ments? | epistle\sdedicatory
         | dedication | preface | addend(?:a|um)
         | instructions\s(?:to|for)\sauthors | (?:list\sof\s)?(?:reviewers|referees)
        )(?:\s(?:to|of|for)\s(?:the\s)?(?:\w+\s)?vol(?:ume)?\b.*)?[\W\d]*$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# A language is hardly known if it has both fewer articles than this, and less than this share.
_LANGUAGE_ARTICLES, _LANGUAGE_SHARE = 100, 0.02


def is_front_matter(title: str) -> bool:
    return bool(_HEADING.match(title))


def _reasons(corpus: Corpus, counts: Counts) -> dict[int, str]:
    articles = Counter(counts.languages)
    bar = min(_LANGUAGE_ARTICLES, _LANGUAGE_SHARE * len(counts.languages))
    reasons = {}
    for number, article in enumerate(corpus.articles):
        language = counts.languages[number]
        if number in counts.unmodelled:
            continue
        if is_front_matter(article.title or ""):
            reasons[number] = FRONT_MATTER
        elif language and articles[language] < bar:
            name = LANGUAGE_NAMES.get(language, language)
            reasons[number] = f"in {name}, a language that the model hardly knows"
    return reasons


def set_aside(corpus: Corpus, counts: Counts) -> Counts:
    """Move those records' counts to the other uses, unless the model would have none left."""
    reasons = _reasons(corpus, counts)
    if not reasons or len(reasons) + len(counts.unmodelled) == counts.X.shape[0]:
        return counts
    kept = np.ones(counts.X.shape[0], counts.X.dtype)
    kept[list(reasons)] = 0

    def rows(matrix: csr_array, chosen: np.ndarray) -> csr_array:
        return csr_array(diags_array(chosen, dtype=chosen.dtype) @ matrix).sorted_indices()

    moved = rows(counts.X, 1 - kept)
    moved.resize(counts.other_uses.shape)
    tally = ", ".join(f"{n:,} {why}" for why, n in Counter(reasons.values()).most_common())
    return replace(
        counts,
        X=rows(counts.X, kept),
        lead=rows(counts.lead, kept.astype(counts.lead.dtype)),
        other_uses=counts.other_uses + moved,
        unmodelled=counts.unmodelled | reasons,
        notes=[*counts.notes, f"Records given no topics: {tally}."],
    )

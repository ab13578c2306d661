"""Does a word's page find what it was called at another time, and nothing where there is nothing?

    uv run python -m benchmarks.renamings ROYAL_SOCIETY_DB ABSTRACTS_DB

The lists are model-labelled. No word was asked about in setting the weights, though "inflammable
air", "calx" and "muriatic acid" were, in the other direction. The rule that marks down a term with
a better partner was added after a first run of this list, which scored 8.
"""

import typer

from chronotopic.app.queries.vocabulary import spelled
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.equivalents import equivalents

# A word, the years asked about, and the right answers.
RENAMED = {
    "royal": [
        ("nitrogen", 1770, 1789, "phlogisticated air|azote"),
        ("hydrochloric acid", 1795, 1825, "muriatic acid"),
        ("nitric acid", 1750, 1789, "nitrous acid|aqua fortis"),
        ("chlorine", 1795, 1810, "oxymuriatic acid|oxymuriatic|oxymuriatic gas"),
        ("platinum", 1750, 1810, "platina"),
        ("ammonia", 1750, 1789, "volatile alkali"),
        ("soda", 1765, 1789, "mineral alkali|fossil alkali"),
        ("differential", 1720, 1790, "fluxion|fluxional"),
        ("silica", 1780, 1815, "silex|siliceous earth"),
        ("magnet", 1665, 1720, "loadstone|load stone"),
        ("sulphuretted hydrogen", 1770, 1795, "hepatic air"),
        ("inflammable air", 1810, 1869, "hydrogen|hydrogen gas"),
        ("calx", 1800, 1869, "oxide"),
        ("muriatic acid", 1765, 1785, "marine acid"),
        ("quicksilver", 1830, 1869, "mercury"),
    ],
    "abstracts": [
        ("bayesian networks", 1985, 1996, "belief networks"),
        ("dataset", 1990, 2005, "database|data sets"),
        ("keypoints", 1995, 2010, "interest points|feature points"),
        ("mlp", 1985, 2000, "multilayer perceptron"),
        ("belief networks", 2003, 2015, "bayesian networks"),
    ],
}
# Things that were not yet known, or that kept their names.
NOT_RENAMED = {
    "royal": [
        ("rubidium", 1780, 1840),
        ("cadmium", 1720, 1790),
        ("plesiosaurus", 1700, 1780),
        ("electrolyte", 1700, 1780),
        ("stereoscope", 1750, 1820),
        ("aniline", 1750, 1820),
        ("kangaroo", 1665, 1760),
        ("caoutchouc", 1665, 1740),
        ("saturn", 1820, 1869),
        ("tides", 1700, 1760),
        ("pendulum", 1700, 1760),
        ("liver", 1700, 1760),
        ("rainbow", 1800, 1869),
        ("diamond", 1700, 1760),
    ],
    "abstracts": [
        ("wikipedia", 1985, 2000),
        ("smartphone", 1985, 2000),
        ("chatgpt", 1995, 2015),
        ("blockchain", 1985, 2010),
        ("camera", 1990, 2000),
        ("entropy", 1990, 2000),
    ],
}


def answers(archive: Snapshot, word: str, first: int, last: int) -> list[str]:
    term = spelled(archive, word)
    return [other.word for other in equivalents(archive, [term], None, (first, last)).get(term, [])]


def main(royal: str, abstracts: str) -> None:
    ranks, silent = [], []
    for name, place in (("royal", royal), ("abstracts", abstracts)):
        with open_archive(place) as archive:
            for word, first, last, right in RENAMED[name]:
                found = answers(archive, word, first, last)
                wanted = {spelled(archive, other) for other in right.split("|")}
                ranks.append(next((n for n, other in enumerate(found, 1) if other in wanted), None))
                print(f"{ranks[-1] or '-'} {word}, {first}-{last}: {', '.join(found)}")
            for word, first, last in NOT_RENAMED[name]:
                silent.append(not (found := answers(archive, word, first, last)))
                if found:
                    print(f"! {word}, {first}-{last}: {', '.join(found)}")
    print(f"Among the first three: {sum(rank in (1, 2, 3) for rank in ranks)} of {len(ranks)}")
    print(f"No answer where there is none: {sum(silent)} of {len(silent)}")


if __name__ == "__main__":
    typer.run(main)

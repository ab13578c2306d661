"""Does a word's page find what it was called at another time, and nothing where there is nothing?

    uv run python -m benchmarks.renamings ROYAL_SOCIETY_DB ABSTRACTS_DB

The lists are model-labelled. A pair was admitted by the corpus's counts alone: both terms occur,
and one gives way to the other. No word here was asked about in setting the weights; keep it so.
"""

import typer

from chronotopic.app.queries.vocabulary import spelled
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.equivalents import equivalents

# A word, the years asked about, and the right answers.
RENAMED = {
    "royal": [
        ("hydrocyanic acid", 1795, 1820, "prussic acid"),
        ("acetic acid", 1775, 1805, "acetous acid"),
        ("nitric oxide", 1800, 1825, "nitrous gas"),
        ("graphite", 1775, 1830, "plumbago"),
        ("womb", 1800, 1869, "uterus"),
        ("spinal cord", 1750, 1820, "spinal marrow"),
        ("pollen", 1700, 1775, "farina"),
        ("leyden jar", 1750, 1799, "leyden phial"),
        ("australia", 1775, 1820, "new holland"),
        ("oxidation", 1750, 1790, "calcination"),
        ("brimstone", 1800, 1869, "sulphur"),
        ("solvent", 1665, 1760, "menstruum"),
        ("eyepiece", 1665, 1800, "eye glass"),
        ("guts", 1800, 1869, "intestines"),
    ],
    "abstracts": [
        ("video", 1985, 1995, "image sequences"),
        ("depth map", 1985, 1995, "range images|range data"),
        ("continual learning", 2010, 2019, "lifelong learning|incremental learning"),
        ("semantic segmentation", 2005, 2015, "scene parsing|scene labeling"),
        ("anomaly detection", 1990, 2005, "novelty detection"),
        ("distribution shift", 2005, 2015, "covariate shift"),
    ],
}
# Things that were not yet known, or that kept their names.
NOT_RENAMED = {
    "royal": [
        ("lithium", 1700, 1790),
        ("ichthyosaurus", 1700, 1780),
        ("daguerreotype", 1750, 1820),
        ("chloroform", 1750, 1820),
        ("diamagnetic", 1750, 1820),
        ("selenium", 1720, 1790),
        ("gutta percha", 1720, 1800),
        ("rhodium", 1700, 1780),
        ("jupiter", 1820, 1869),
        ("copper", 1700, 1760),
        ("kidney", 1700, 1760),
        ("elephant", 1800, 1869),
        ("parallax", 1700, 1760),
        ("lightning", 1820, 1869),
    ],
    "abstracts": [
        ("instagram", 1985, 2005),
        ("deepfake", 1990, 2010),
        ("kinect", 1985, 2005),
        ("minecraft", 1985, 2005),
        ("chess", 2015, 2026),
        ("texture", 1990, 2000),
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

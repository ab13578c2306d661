"""Does a search of the Royal Society find the paper that a historian has in mind?

    uv run python -m benchmarks.famous_papers ROYAL_SOCIETY_DB

The list is model-labelled, and the ranking was tuned on other papers.
"""

import re
from functools import partial

import typer
from sqlalchemy import select

from chronotopic.app.queries.authors import by_namesakes
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.search import search

# A query, a pattern of the title, and the year to within two.
PAPERS = [
    ("Maxwell electromagnetic field", "Dynamical Theory of the Electromag", 1865),
    ("Bradley motion of the fixed stars", "New Discovered Motion", 1728),
    ("Rumford heat friction", "Source of the Heat", 1798),
    ("Stone willow bark", "Bark of the Willow", 1763),
    ("Michell earthquakes", "Conjectures concerning the Cause", 1760),
    ("Jenner cuckoo", "Natural History of the Cuckoo", 1788),
    ("Cavendish factitious air", "Factitious Air", 1766),
    ("Herschel invisible rays", "Refrangibility of the Invisible", 1800),
    ("Wheatstone binocular vision", "Physiology of Vision.*Part the First", 1838),
    ("Stokes fluorescence refrangibility", "Change of Refrangibility of Light$", 1852),
    ("Mantell Iguanodon", "Notice on the Iguanodon", 1825),
    ("Gompertz law of mortality", "Nature of the Function", 1825),
    ("Halley trade winds", "Historical Account of the Trade Winds", 1686),
    ("Hadley trade winds", "Cause of the General Trade", 1735),
    ("Maskelyne attraction of mountain", "Schehallien for Finding", 1775),
    ("Cayley matrices", "Memoir on the Theory of Matrices", 1858),
    ("Darwin Glen Roy", "Parallel Roads", 1839),
    ("Graham diffusion of liquids", "On the Diffusion of Liquids$", 1850),
    ("Leeuwenhoek little animals in water", "Little Animals by Him", 1677),
    ("Hamilton general method dynamics", "^On a General Method in Dynamics", 1834),
    ("Goodricke Algol", "Period of the Variation of the Light of the Bright", 1783),
    ("Dollond refrangibility", "Different Refrangibility of Light. By Mr. John Dollond", 1758),
    (
        "Gray electricity experiments",
        "Cromwell Mortimer.*Several Experiments concerning Elec",
        1731,
    ),
    ("Boole general method analysis", "General Method in Analysis", 1844),
]


def main(royal: str) -> None:
    ranks = []
    with open_archive(royal) as archive:
        columns = tables.documents.c
        listed = select(columns.title, columns.year).order_by(columns.number)
        articles = archive.connection.execute(listed).all()
        for query, title, year in PAPERS:
            hits = (
                articles[n] for n in search(archive, query, authors=partial(by_namesakes, archive))
            )
            right = (
                abs(hit.year - year) <= 2 and re.search(title, hit.title, re.IGNORECASE)
                for hit in hits
            )
            ranks.append(next((rank for rank, found in enumerate(right, 1) if found), None))
            print(ranks[-1] or "-", query)
    print(f"Among the first three: {sum(rank in (1, 2, 3) for rank in ranks)} of {len(ranks)}")


if __name__ == "__main__":
    typer.run(main)

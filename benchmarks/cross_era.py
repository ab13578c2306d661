"""Do early articles find late articles of their own field? Venues score the answer and no more.

    uv run python -m benchmarks.cross_era precision DB | perplexity

DB is a build of all the abstracts. `perplexity` checks that topics made to last still predict
held-out abstracts about as well as LDA's.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from benchmarks.datasets import Dataset, Part, cached, count, read
from benchmarks.scores import Fitted, score
from benchmarks.subjects import rankings
from chronotopic.modeling import DTM, LDA
from chronotopic.modeling.storage.database import open_archive

FIELDS = {
    "vision": ["cvpr", "iccv", "eccv"],
    "theory": ["colt", "alt"],
    "uncertainty": ["uai", "pgm", "isipta"],
    "general AI": ["jair"],
}
CUT_OFFS = [(2002, 2018), (1999, 2012), (2006, 2016), (2010, 2020)]
app = typer.Typer()
QUERIES, CANDIDATES, NEAREST, DRAWS = 200, 750, 10, 5


@cached
def abstracts() -> tuple[csr_array, NDArray[Any]]:
    """Counts and years of all the abstracts."""
    X, _, records = count(read("ml-abstracts"), 20_000)
    return X, np.array([r["year"] for r in records])


def precision(
    scores: Callable[[int], NDArray[Any]],
    years: NDArray[Any],
    fields: NDArray[Any],
    until: int,
    since: int,
) -> float:
    """The share of a query's best links that are in its own field; a mean of several draws."""
    rng = np.random.default_rng(0)

    def draw(era: NDArray[np.bool_], size: int) -> NDArray[Any]:
        pools = (np.flatnonzero(era & (fields == f)) for f in range(len(FIELDS)))
        return np.concatenate([rng.permutation(pool)[:size] for pool in pools])

    queries, shares = draw(years <= until, QUERIES), []
    draws = [draw(years >= since, CANDIDATES) for _ in range(DRAWS)]
    for query in queries:
        found = scores(query)
        for candidates in draws:
            nearest = candidates[np.argpartition(-found[candidates], NEAREST)[:NEAREST]]
            shares.append(np.mean(fields[nearest] == fields[query]))
    return float(np.mean(shares))


@app.command("precision")
def find_counterparts(db: str) -> None:
    field = {venue: i for i, venues in enumerate(FIELDS.values()) for venue in venues}
    with open_archive(db) as s:
        venues = s.connection.exec_driver_sql("SELECT venue FROM documents ORDER BY number")
        fields, years = np.array([field.get(v, -1) for v in venues.scalars()]), s.array("years")
        fields[s.array("tokens") < 20] = -1
        methods = rankings(s)
        print("| Method |", " | ".join(f"to {a}, from {b}" for a, b in CUT_OFFS), "|")
        for name, scores in methods.items():
            row = (precision(scores, years, fields, *pair) for pair in CUT_OFFS)
            print(f"| {name} |", " | ".join(f"{score:.3f}" for score in row), "|", flush=True)


@app.command("perplexity")
def predict_words(topics: int = 50, seed: int = 0) -> None:
    X, years = abstracts()
    held = np.random.default_rng(0).permutation(len(years)) < len(years) // 10
    data = Dataset([], Part(X[~held], years[~held]), Part(X[held], years[held]))
    dtm = DTM(topics, random_state=seed).fit(data.train.X, years=data.train.y)
    print("DTM", score(Fitted(dtm.components_, dtm.slices_.edges[:-1]), data), flush=True)
    lda = LDA(topics, random_state=seed).fit(data.train.X)
    print("LDA", score(Fitted(lda.components_[None]), data))


if __name__ == "__main__":
    app()

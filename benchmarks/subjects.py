"""Do subtopics and links find the subjects that titles name? No method sees a title.

    uv run python -m benchmarks.subjects royal abstracts [--patterns FILE] [--peers] [--keep]

A subject is a regular expression, matched against titles. Those of `subjects.json` are
model-written, and our constants were chosen on them; give other `--patterns` for a fair figure.
`--peers` adds MiniLM and BERTopic (see `subject_peers`), and `--keep` reuses the last builds.
"""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.datasets import SCRATCH, read
from chronotopic.app.queries.similar import subject_ranking
from chronotopic.modeling.pipeline import build_archive
from chronotopic.modeling.similarity.links import TopicRanking, strength
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.vectors import count_matrix

Scores = Callable[[int], NDArray[Any]]
GAPS = {"royal": 50, "abstracts": 12}
PATTERNS = Path(__file__).with_suffix(".json")
LINKS, MOST_QUERIES = 5, 25


class Subject(NamedTuple):
    members: NDArray[np.bool_]
    queries: NDArray[np.intp]


def records(name: str) -> list[dict[str, Any]]:
    """All of the Royal Society, or 16,692 abstracts in which the early years are not swamped."""
    if name == "royal":
        return read("royal-society")
    every = enumerate(read("ml-abstracts"))
    return [r for i, r in every if i % (2 if r["year"] < 2005 else 14) == 0]


def build(articles: list[dict[str, Any]], db: Path) -> float:
    """Build without titles, and give the CPU seconds from the counts to both grains of topics."""
    source, began = db.with_suffix(".jsonl"), {}
    rows = ({key: r[key] for key in ("id", "year", "text")} for r in articles)
    source.write_text("".join(json.dumps(r | {"title": i}) + "\n" for i, r in enumerate(rows)))

    def note(stage: str, *_: float) -> None:
        began.setdefault(stage, time.process_time())

    db.unlink(missing_ok=True)
    build_archive([source], db, progress=note)
    return began["Mapping topics"] - began["Finding keywords"]


def subjects(
    patterns: list[str], titles: list[str], years: NDArray[Any], gap: int
) -> list[Subject]:
    """A query has five articles on its subject at least `gap` away, and a subject three queries."""
    found = []
    for pattern in patterns:
        members = np.array([bool(re.search(pattern, title, re.IGNORECASE)) for title in titles])
        rows = np.flatnonzero(members)
        rows = rows[(np.abs(years[rows, None] - years[rows]) >= gap).sum(axis=1) >= LINKS]
        if len(rows) >= 3:
            some = np.linspace(0, len(rows) - 1, min(len(rows), MOST_QUERIES)).astype(int)
            found.append(Subject(members, rows[some]))
    return found


def links(scores: Scores, subject: Subject, years: NDArray[Any], gap: int) -> NDArray[Any]:
    """(queries, 5, 2): each link's score, and whether it is on the subject."""
    rows = []
    for query in subject.queries:
        found = np.where(np.abs(years - years[query]) >= gap, scores(query), -np.inf)
        best = np.argpartition(-found, LINKS)[:LINKS]
        rows.append(np.column_stack([found[best], subject.members[best]]))
    return np.array(rows)


def f1(labels: NDArray[Any], subject: Subject) -> float:
    """The best of any one group. Articles labelled -1 are in none."""
    sizes = np.bincount(labels + 1)
    hits = np.bincount(labels[subject.members] + 1, minlength=len(sizes))
    return float((2 * hits / (sizes + subject.members.sum()))[1:].max())


def rankings(s: Snapshot) -> dict[str, Scores]:
    """Ours, and TF-IDF on our own terms, with their phrases and folded inflections."""
    ours, postings = subject_ranking(s), "SELECT entries FROM postings ORDER BY word"
    X = count_matrix(s.connection.exec_driver_sql(postings).scalars(), s.archive.documents)
    tf_idf = TfidfTransformer(sublinear_tf=True).fit_transform(X)
    by_word = tf_idf.T.tocsr()
    return {
        "Chronotopic": lambda n: ours.scores(ours.profile(n)),
        "Its keywords alone": lambda n: ours.cosines(ours.profile(n)),
        "Its topics alone": lambda n: TopicRanking(ours.topics).scores(ours.profile(n)),
        "TF-IDF": lambda n: (tf_idf[[n]] @ by_word).toarray()[0],
    }


def measure(name: str, patterns: Path, peers: bool, keep: bool) -> None:
    articles, db, gap = records(name), SCRATCH / f"subjects-{name}.db", GAPS[name]
    seconds = float("nan") if keep else build(articles, db)
    with open_archive(db) as s:
        query = "SELECT id, coalesce(subtopic, -1) FROM documents ORDER BY number"
        ids, labels = zip(*s.connection.exec_driver_sql(query), strict=True)
        years, methods = s.array("years"), rankings(s)
    by_id = {r["id"]: r for r in articles}
    titles = [by_id[id]["title"] for id in ids]
    chosen = subjects(json.loads(patterns.read_text())[name].values(), titles, years, gap)
    groupings = {"Chronotopic": (np.array(labels), seconds)}
    if peers:
        from benchmarks.subject_peers import bertopic, embed

        texts = [by_id[id]["text"] for id in ids]
        vectors, encoding = embed(texts)
        groups, clustering = bertopic(texts, vectors)
        methods["MiniLM"], groupings["BERTopic"] = (
            lambda n: vectors @ vectors[n],
            (groups, encoding + clustering),
        )
    print(f"{name}: {len(chosen)} subjects")
    for method, (groups, spent) in groupings.items():
        score = np.mean([f1(groups, subject) for subject in chosen])
        print(
            f"| {method} | F1 {score:.3f} | {groups.max() + 1} groups | {spent:.0f} CPU seconds |"
        )
    for method, scores in methods.items():
        found = [links(scores, subject, years, gap) for subject in chosen]
        print(f"| {method} | link precision {np.mean([x[..., 1].mean() for x in found]):.3f} |")
        if method == "Chronotopic":
            score, hit = np.concatenate(found).reshape(-1, 2).T
            bins = np.minimum(strength(score) * 4, 3).astype(int)
            shares = (
                f"{hit[bins == b].mean():.2f} of {(bins == b).sum()}" for b in np.unique(bins)
            )
            print("  on the subject, by quarters of strength:", ", ".join(shares))


def main(
    names: Annotated[list[str], typer.Argument(help=", ".join(GAPS))],
    patterns: Path = PATTERNS,
    peers: bool = False,
    keep: bool = False,
) -> None:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for name in names:
        measure(name, patterns, peers, keep)


if __name__ == "__main__":
    typer.run(main)

"""The product's own evidence, on both science corpora as a build counts them.

uv run python -m benchmarks.evidence forecast | stability | influence | choice [--corpus NAME]
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.stats import rankdata, spearmanr

from benchmarks.datasets import CORPORA, cached
from chronotopic.modeling import DTM
from chronotopic.modeling.analysis.influence import influences
from chronotopic.modeling.evaluation.choice import choose_topics
from chronotopic.modeling.evaluation.forecast import affordable_periods, forecast
from chronotopic.modeling.evaluation.stability import agreement, random_half
from chronotopic.modeling.evaluation.verdicts import forecast_finding, stability_verdict
from chronotopic.modeling.progress import silent
from chronotopic.modeling.proportions import proportions
from chronotopic.modeling.readers import ReadOptions, read_corpus
from chronotopic.modeling.text.counting import count_words
from chronotopic.modeling.text.options import TextOptions

app = typer.Typer()
Corpora = Annotated[list[str], typer.Option("--corpus")]
BOTH = ["royal-society", "ml-abstracts"]


@cached
def counted(name: str) -> dict[str, Any]:
    with read_corpus([CORPORA / f"{name}.jsonl.xz"], ReadOptions(), silent) as corpus:
        counts, documents = count_words(corpus, TextOptions(), silent), corpus.documents
    rare = (n for _, n, reason in counts.dropped if reason in ("rare", "past the cap"))
    return {
        "X": counts.X,
        "words": counts.words,
        "times": documents["time"].to_numpy(),
        "titles": documents["title"].to_list(),
        "min_documents": 1 + max(rare),
    }


@dataclass
class Archive:
    X: csr_array
    words: list[str]
    times: NDArray[Any]
    titles: list[str]
    min_documents: int

    def fit(self, topics: int, seed: int = 0) -> DTM:
        return DTM(topics, slice_width="auto", random_state=seed).fit(self.X, years=self.times)

    def refit(self, topics: int, seed: int) -> NDArray[Any]:
        """Every article's proportions under a fit to a random half, as in `evaluate`."""
        model = replace(self, X=random_half(self.X, seed)).fit(topics, seed)
        return model.transform(self.X, years=self.times)

    def shuffled(self) -> "Archive":
        """The same tokens, dealt at random among articles of the same lengths."""
        entries = self.X.tocoo()
        rows, words = (np.repeat(index, entries.data.astype(int)) for index in entries.coords)
        words = np.random.default_rng(0).permutation(words)
        return replace(self, X=csr_array((np.ones(len(rows), "f4"), (rows, words)), self.X.shape))


def timed(job: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    start = perf_counter()
    return job(*args, **options), perf_counter() - start


@app.command("forecast")
def predict_the_future(corpora: Corpora = BOTH, topics: int = 20, seed: int = 0) -> None:
    """How the DTM predicts each period beside its rivals, and what the curve costs in fits."""
    for name in corpora:
        archive = Archive(**counted(name))
        model, one_fit = timed(archive.fit, topics)
        X, times, least = archive.X, archive.times, archive.min_documents
        periods = affordable_periods(X, times, model.slices_)
        curve, seconds = timed(forecast, X, times, periods, topics, min_documents=least, seed=seed)
        models = "dtm", "lda_recounted", "lda_all", "lda_last"
        print("| Period | Articles | DTM | LDA, recounted | LDA, all the past | LDA, last period |")
        for row in curve:
            print(f"| {row['period']} | {row['documents']} |", *(f"{row[m]:.0f} |" for m in models))
        print(f"{name}:", forecast_finding({"forecast": curve, "period_span": periods.span}))
        print(f"{seconds:.0f} s, or {seconds / one_fit:.1f} fits of {one_fit:.1f} s", flush=True)


@app.command("stability")
def refit_to_random_halves(corpora: Corpora = BOTH, topics: int = 20) -> None:
    """The stability of real topics, and of topics fitted to the same words shuffled."""
    for name in corpora:
        real = Archive(**counted(name))
        for kind, archive in (("real", real), ("shuffled", real.shuffled())):
            first = proportions(archive.fit(topics).gamma_)
            others = [archive.refit(topics, seed) for seed in (1, 2)]
            lengths = archive.X.sum(axis=1)
            scores = np.mean([agreement(first, other, lengths) for other in others], axis=0)
            print(f"{name}, {kind}: mean {scores.mean():.2f}, highest {scores.max():.2f};", end=" ")
            print(dict(Counter(map(stability_verdict, scores))), flush=True)


@app.command("influence")
def rank_articles(corpora: Corpora = BOTH, topics: int = 20, titles: int = 20) -> None:
    """Whether the ranking by influence is one of length or date, and the titles that lead it."""
    for name in corpora:
        archive = Archive(**counted(name))
        model = archive.fit(topics)
        slices, theta = model.slices_.locate(archive.times), proportions(model.gamma_)
        found, seconds = timed(influences, archive.X, slices, model.components_, theta)
        best = np.zeros(len(slices))
        np.maximum.at(best, [x.document for x in found], [x.score for x in found])
        judged = slices < slices.max()
        top = np.argsort(-best[judged])[: judged.sum() // 100]
        print(f"{name}: {np.count_nonzero(best):,} of {len(best):,} articles, in {seconds:.1f} s")
        for trait, values in (("length", archive.X.sum(axis=1)), ("date", archive.times)):
            rho = spearmanr(best[judged], values[judged]).statistic
            place = np.median(rankdata(values[judged])[top]) / judged.sum()
            print(f"  {trait}: Spearman {rho:.2f}; the top 1% has median percentile {place:.0%}")
        for d, _, score, words in sorted(found, key=lambda x: -x.score)[:titles]:
            brought = ", ".join(archive.words[w] for w in words[:4])
            print(f"  {score:4.1f} {archive.times[d]:.0f} {archive.titles[d][:80]!r}: {brought}")


@app.command("choice")
def count_topics(corpora: Corpora = BOTH) -> None:
    """What `--topics auto` chooses, and how long it takes."""
    for name in corpora:
        archive = Archive(**counted(name))
        choice, seconds = timed(choose_topics, archive.X, archive.times)
        print("| Topics | Perplexity | Coherence |")
        for row in choice["curve"]:
            print(f"| {row['topics']} | {row['perplexity']:.0f} | {row['coherence']:.3f} |")
        print(f"{name}: {choice['chosen']} topics, in {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    app()

"""An evaluation's results in plain words, the same for the command and the site."""

from collections.abc import Mapping, Sequence
from math import comb
from statistics import median
from typing import Any, Literal

Verdict = Literal["stable", "partly stable", "unstable"]

STABLE = 0.7  # From this correlation on, a topic and its match share half of their variance.
PARTLY_STABLE = 0.4  # Topics of shuffled words seldom reach this.
_SIGNIFICANCE = 0.05  # The usual level, for a two-sided sign test over the periods.


def stability_verdict(score: float) -> Verdict:
    shown = round(score, 2)  # So that the verdict agrees with the figure beside it.
    if shown >= STABLE:
        return "stable"
    return "partly stable" if shown >= PARTLY_STABLE else "unstable"


def stability_verdicts(evaluation: Mapping[str, Any]) -> list[Verdict]:
    """A verdict for each topic; none for version 0.1's cosines, which cannot support one."""
    if evaluation.get("stability_measure") != "correlation":
        return []
    return [stability_verdict(score) for score in evaluation["stability"]]


def _change(forecast: Sequence[Mapping[str, Any]], model: str) -> str:
    change = median(row[model] / row["lda_all"] for row in forecast) - 1
    return f"{abs(change):.1%} {'higher' if change > 0 else 'lower'}"


def _could_be_chance(wins: int, losses: int) -> bool:
    trials = wins + losses
    tail = sum(comb(trials, n) for n in range(min(wins, losses) + 1))
    return bool(2 * tail / 2**trials > _SIGNIFICANCE)


def forecast_finding(evaluation: Mapping[str, Any]) -> str:
    """What the forecast shows of the DTM beside its strongest rival, or why there is none."""
    forecast, span = evaluation["forecast"], evaluation["period_span"]
    if span is None:
        return "The archive has no dates, so there is no future to predict."
    if not forecast:
        return f"Nothing was predicted: that takes three periods of {span} with words in common."
    if "lda_recounted" not in forecast[0]:
        return (
            "This forecast is from an earlier version, in which only the dynamic model favoured "
            "recent periods. It does not show that the dynamic model predicts better; "
            "evaluating the archive again makes the fair comparison."
        )
    wins = sum(row["dtm"] < row["lda_recounted"] for row in forecast)
    losses = sum(row["dtm"] > row["lda_recounted"] for row in forecast)
    if _could_be_chance(wins, losses):
        conclusion = "which could be chance"
    else:
        conclusion = f"so it predicts this archive {'better' if wins > losses else 'worse'}"
    periods = f"{len(forecast)} period{'' if len(forecast) == 1 else 's'} of {span}"
    return (
        f"The dynamic model beats static topics recounted by period in {wins} of {periods}, "
        f"{conclusion}. Compared with LDA on all the past, its perplexity is a median "
        f"{_change(forecast, 'dtm')}, and theirs {_change(forecast, 'lda_recounted')}."
    )

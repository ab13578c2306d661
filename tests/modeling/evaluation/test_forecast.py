from math import exp, log

import numpy as np
import pytest
from drifting import draw_archive
from scipy.sparse import csr_array, hstack, vstack

from chronotopic.modeling import DTM, LDA
from chronotopic.modeling.evaluation.completion import halve
from chronotopic.modeling.evaluation.forecast import affordable_periods, forecast
from chronotopic.modeling.models.core.inference import infer_document
from chronotopic.modeling.slices import Slices, decimal_years


def yearly(X, years, topics=3, **options):
    return forecast(X, years, Slices.covering(years), topics, **options)


def test_one_topic_scores_as_smoothed_counts_do():
    X = csr_array([[6, 2, 0], [5, 1, 0], [1, 3, 0], [1, 5, 0], [1, 2, 0], [0, 1, 7]])
    [row] = yearly(X, np.repeat([1880.0, 1881.0, 1882.0], 2), topics=1)

    def by_hand(rows, first, second):
        """The third word is new in 1882, which leaves one of the first and three of the second."""
        eta = LDA(1, random_state=0).fit(X[rows, :2]).eta_
        p = (first + eta) / (first + second + 2 * eta)
        return exp(-(log(p) + 3 * log(1 - p)) / 4)

    assert (row["period"], row["start"], row["stop"], row["documents"]) == ("1882", 1882, 1883, 2)
    assert row["lda_all"] == pytest.approx(by_hand(slice(0, 4), 13, 11), rel=1e-5)
    assert row["lda_last"] == pytest.approx(by_hand(slice(2, 4), 2, 8), rel=1e-5)


def test_the_third_slice_is_scored_by_models_of_the_first_two():
    X, years, _ = draw_archive(3, 3, 60, words=12, drift=0.3)
    X = csr_array(X.toarray() + 1)
    past, last = years < 2002, years == 2001
    first, second = (half.toarray() for half in halve(X[~past], seed=0))
    assert (first + second == X[~past].toarray()).all()

    def by_hand(topics):
        total = 0
        for given, scored in [*zip(first, second, strict=True), *zip(second, first, strict=True)]:
            gamma = infer_document(topics.T[given > 0], given[given > 0], np.full(3, 0.2))
            total += scored @ np.log(gamma / gamma.sum() @ topics)
        return exp(-total / X[~past].sum())

    lda = LDA(3, random_state=0).fit(X[past])
    older, newer = DTM(3).fit(X[past], years=years[past], start=lda).components_
    decays = np.array([0, 0.25, 0.5, 0.75, 1])
    weight = np.mean(decays / (1 + decays))

    def recounted(rows):
        shares = lda.transform(X[rows])[:, :, None] * lda.components_
        shares *= X[rows].toarray()[:, None] / shares.sum(axis=1, keepdims=True)
        counts = shares.sum(axis=0) + 0.2 * X.shape[1] * lda.components_
        return counts / counts.sum(axis=1, keepdims=True)

    blended = weight * recounted(years == 2000) + (1 - weight) * recounted(last)
    expected = {
        "lda_recounted": by_hand(blended),
        "dtm": by_hand(weight * older + (1 - weight) * newer),
        "lda_all": by_hand(lda.components_),
        "lda_last": by_hand(LDA(3, random_state=0).fit(X[last]).components_),
    }
    [row] = yearly(X, years)
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_later_years_change_nothing_even_through_the_vocabulary():
    X, years, _ = draw_archive(3, 5, 40, drift=0.1)
    later, later_years, _ = draw_archive(5, 3, 70, words=430, drift=1.0, seed=1)

    def curve(X, years):
        """As a build would, keep the words that the whole archive has in five articles."""
        return yearly(X[:, (X > 0).sum(axis=0) >= 5], years, min_documents=5)

    widened = hstack([csr_array((len(years), 30), dtype=int), X])
    altered = curve(vstack([widened, later], "csr"), np.r_[years, later_years + 5])
    assert len(altered) == 6
    assert altered[:3] == curve(X, years)


def test_the_dtm_wins_where_topics_drift():
    X, years, _ = draw_archive(3, 12, 60, drift=0.05)
    curve = yearly(X, years)
    assert [row["period"] for row in curve] == [str(year) for year in range(2002, 2012)]
    ratios = [row["dtm"] / min(row["lda_all"], row["lda_last"]) for row in curve]
    assert max(ratios[:2]) < 1.02 and max(ratios[2:]) < 1, "it needs a few years of drift to win"
    assert sum(row["lda_recounted"] < row["lda_all"] for row in curve) > 5


def test_a_model_takes_the_blend_that_predicted_the_period_before_best():
    """A word gains steadily, so the last period alone is the better forecast."""
    uses = np.arange(1, 7) * 1000
    X, years = csr_array(np.c_[uses, 7000 - uses].repeat(16, axis=0)), np.arange(2000.0, 2006)
    first, *later = yearly(X, years.repeat(16), 1)
    assert first["lda_recounted"] > 1.01 * first["lda_last"]
    for row in later:
        assert row["lda_recounted"] == pytest.approx(row["lda_last"], rel=1e-3)
        assert row["dtm"] == pytest.approx(row["lda_last"], rel=0.02)


@pytest.mark.parametrize(
    ("unit", "dates", "labels"),
    [
        ("month", ["2020-01-31", "2020-02-01", "2020-06-15", "2021-01-01"], ["2020-06", "2021-01"]),
        ("day", ["2020-02-27", "2020-02-28", "2020-02-29", "2020-03-09"], None),
    ],
)
def test_periods_may_be_months_or_days_with_gaps_and_rows_in_any_order(unit, dates, labels):
    X, years, _ = draw_archive(3, 4, 30, drift=0.1)
    times = decimal_years(dates)[::-1][(years - 2000).astype(int)]
    curve = forecast(X, times, Slices.covering(times, 1, unit), 3)
    assert [row["period"] for row in curve] == (labels or dates[2:])
    assert all(1 < row[name] < 400 for row in curve for name in ("dtm", "lda_all", "lda_last"))


def test_a_period_with_no_known_word_is_passed_over():
    X = csr_array([[3, 1, 0], [1, 3, 0], [0, 0, 4], [1, 1, 1]])
    assert [row["period"] for row in yearly(X, np.arange(2000.0, 2004), 1)] == ["2003"]


@pytest.mark.parametrize(
    ("count", "unit", "step", "span"),
    [(15, "year", 1, "1 year"), (200, "year", 1, "20 years"), (36, "month", 1 / 12, "2 months")],
)
def test_periods_widen_until_the_curve_is_affordable(count, unit, step, span):
    times = 1800 + step * (np.arange(count) + 0.5)
    X = csr_array(np.ones((count, 3)))
    assert affordable_periods(X, times, Slices.covering(times, 1, unit)).span == span


def test_a_word_of_one_year_only_causes_no_spike():
    """Such words call for a large drift, under which an unbounded Newton step diverges."""
    rng = np.random.default_rng(0)
    years = np.arange(2000.0, 2010).repeat(15)
    X = np.zeros((len(years), 26), int)
    for row, year in enumerate(years):
        subject = 8 * rng.integers(2)
        X[row, subject : subject + 8] = rng.multinomial(24, np.full(8, 1 / 8))
        X[row, 16 + int(year) - 2000] = 6
    curve = yearly(csr_array(X), years, 2)
    assert max(row["dtm"] / row["lda_all"] for row in curve) < 1.15

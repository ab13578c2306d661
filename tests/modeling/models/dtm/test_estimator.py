import datetime
import os
import subprocess
import sys

import numpy as np
import pytest
from drifting import draw_archive, draw_sliding, draw_subjects
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, hstack, vstack
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from chronotopic.modeling import DTM, LDA
from chronotopic.modeling.errors import InputError


def toy(documents=24):
    """Twenty words each, drawn in turn from the first six and the last six."""
    rng = np.random.default_rng(0)
    return np.array(
        [np.roll([*rng.multinomial(20, [1 / 6] * 6), *[0] * 6], 6 * d) for d in range(documents)]
    )


@pytest.fixture(scope="module")
def planted():
    X, years, beta = draw_archive(5, 12, 100, words=400, length=100, drift=0.06, alpha=0.2)
    model = DTM(5, random_state=0).fit(X, years=years)
    overlap = np.einsum("tkw,tjw->kj", np.sqrt(beta), np.sqrt(model.components_))
    return X, years, beta, model, linear_sum_assignment(-overlap)[1]


def test_planted_topics_are_recovered_in_every_year(planted):
    _, _, beta, model, match = planted
    np.testing.assert_allclose(model.components_.sum(axis=2, dtype=float), 1, atol=1e-5)
    assert np.sqrt(beta * model.components_[:, match]).sum(axis=2).min() > 0.985
    assert np.sqrt(beta * beta.mean(axis=0)).sum(axis=2).min() < 0.98, "static topics would pass"


@pytest.mark.parametrize("drift", [0.02, 0.3])
def test_the_planted_drift_is_chosen(drift):
    X, years, _ = draw_archive(4, 12, 80, drift=drift)
    assert drift / 1.7 < DTM(4, random_state=0).fit(X, years=years).drift_ < drift * 1.7


def test_a_given_drift_is_kept_and_sets_how_far_topics_move(planted):
    X, years = planted[:2]
    stiff, loose = (DTM(5, drift=d, random_state=0).fit(X, years=years) for d in (1e-5, 0.1))
    assert (stiff.drift_, loose.drift_) == (1e-5, 0.1)
    assert np.ptp(stiff.components_, axis=0).sum() < 0.1 * np.ptp(loose.components_, axis=0).sum()


def test_95_percent_bands_cover_the_truth_about_that_often(planted):
    _, _, beta, model, match = planted
    fitted = model.components_[:, match]
    covered = np.abs(np.log(fitted / beta)) < 1.96 * model.spread_[:, match]
    for low, high in (0, 3e-4), (3e-4, 3e-3), (3e-3, 1):
        assert 0.9 < covered[(fitted > low) & (fitted <= high)].mean() < 0.99


def test_bands_hold_for_the_common_words_of_twenty_topics_in_short_texts():
    X, years, beta = draw_archive(20, 10, 200, length=100, drift=0.02, seed=3)
    model = DTM(20, random_state=0).fit(X, years=years)
    overlap = np.einsum("tkw,tjw->kj", np.sqrt(beta), np.sqrt(model.components_))
    match = linear_sum_assignment(-overlap)[1]
    covered = np.abs(np.log(model.components_[:, match] / beta)) < 1.96 * model.spread_[:, match]
    assert covered.mean() > 0.92 and covered[beta > 0.003].mean() > 0.92


@pytest.mark.parametrize(("K", "seed"), [(4, 10), (4, 11), (4, 12), (20, 10)])
def test_a_subject_stays_one_topic_while_all_its_words_change(K, seed):
    X, years = draw_sliding(K, seed=seed)
    model = DTM(K, random_state=seed).fit_topics(X, years=years)
    by_subject = (
        model.components_[model.slices_.locate(years[::20])].reshape(-1, K, K, 40).sum(axis=3)
    )
    least = np.quantile(by_subject, 0.1, axis=0)
    assert least[linear_sum_assignment(-least)].min() > 0.7


def test_a_hundred_topics_are_found_with_few_chains_and_transform_agrees():
    X, years, labels = draw_subjects(100, 15)
    model = DTM(100, random_state=0).fit(X, years=years)
    assert len(set(zip(labels, model.gamma_.argmax(axis=1), strict=True))) == 100
    assert len(model.curves_.support) < 100 * X.shape[1] / 5
    np.testing.assert_allclose(model.components_[::13].sum(axis=2, dtype=float), 1, atol=1e-4)
    np.testing.assert_allclose(model.posterior(X[:9], years=years[:9]), model.gamma_[:9], rtol=1e-3)


def test_max_iter_and_tol_end_the_fit(planted):
    X, years, _, model, _ = planted
    cut_short = DTM(5, max_iter=2, random_state=0).fit(X, years=years)
    assert (cut_short.n_iter_, cut_short.converged_) == (2, False)
    assert np.isfinite(model.bound_) and model.bound_ != cut_short.bound_
    assert (
        DTM(5, tol=0, random_state=0).fit(X, years=years).n_iter_
        > DTM(5, tol=1).fit(X, years=years).n_iter_
    )


def test_years_in_the_place_of_y_are_refused_with_the_remedy():
    for fit in (DTM(2).fit, DTM(2).fit_transform):
        with pytest.raises(InputError, match="years=years"):
            fit(toy(), [1880] * 12 + [1882] * 12)


def test_the_fit_stops_by_itself_and_reports_each_stage(planted):
    calls = []
    model = DTM(5, progress=lambda *call: calls.append(call)).fit(planted[0], years=planted[1])
    assert model.converged_ and len(model.history_) < model.n_iter_ < 20
    last = {stage: (done, total) for stage, done, total in calls}
    assert len(last) >= 2 and all(done == total for done, total in last.values())


def test_transform_gives_the_training_documents_their_own_proportions(planted):
    X, years, _, model, _ = planted
    expected = model.gamma_ / model.gamma_.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        model.transform(X[::-7], years=years[::-7]), expected[::-7], atol=1e-3
    )


def test_a_year_outside_the_range_takes_the_nearest_slice(planted):
    X, _, _, model, _ = planted
    first, last = (model.transform(X[:5], years=year) for year in (2000, 2011))
    np.testing.assert_array_equal(model.transform(X[:5], years=[1066] * 5), first)
    np.testing.assert_array_equal(model.transform(X[:5], years=[2500] * 5), last)
    assert not np.allclose(first, last)


def test_the_order_of_rows_and_the_number_of_threads_change_nothing(planted):
    X, years, _, model, _ = planted
    rows = np.random.default_rng(0).permutation(len(years))
    for n_jobs in (1, 3):
        other = DTM(5, random_state=0, n_jobs=n_jobs).fit(X[rows], years=years[rows])
        np.testing.assert_array_equal(other.components_, model.components_)
        np.testing.assert_array_equal(other.spread_, model.spread_)
        np.testing.assert_array_equal(other.gamma_, model.gamma_[rows])


def test_another_process_gives_the_same_bits(planted, tmp_path):
    X, years, _, model, _ = planted
    np.savez(tmp_path / "in.npz", X=X.toarray(), years=years)
    script = (
        "import numpy as np; from chronotopic.modeling import DTM; d = np.load('in.npz');"
        "np.save('out.npy', DTM(5, random_state=0, n_jobs=1).fit(d['X'], years=d['years']).gamma_)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), model.gamma_)


def test_a_fit_resumes_from_any_step_to_the_same_result(planted):
    X, years, _, model, _ = planted

    class Memory(list):
        def load(self):
            return self[-1] if self else None

        def save(self, state):
            self.append({name: value.copy() for name, value in state.items()})

    DTM(5, random_state=0, checkpoint=(states := Memory())).fit(X, years=years)
    for state in states:
        resumed = DTM(5, random_state=1, checkpoint=Memory([state])).fit(X, years=years)
        np.testing.assert_array_equal(resumed.components_, model.components_)


def test_it_can_start_from_an_lda_that_grew_with_the_years_and_words(planted):
    X, years, _, model, _ = planted
    lda = LDA(5, warm_start=True, random_state=0).fit(X[:600, :380])
    with pytest.raises(InputError, match="5 topics on the same words"):
        DTM(5).fit(X, years=years, start=lda)
    started = DTM(5).fit(X, years=years, start=lda.fit(X))
    overlap = np.sqrt(started.components_[-1]) @ np.sqrt(model.components_[-1]).T
    assert overlap.max(axis=1).min() > 0.995


def test_the_held_out_score_of_a_small_archive_is_not_flattered_by_the_start():
    X, years, _ = draw_archive(4, 3, 40, words=3000, length=150)
    history = DTM(4, random_state=0).fit(X, years=years).history_
    assert history[-1] > history[0] - 0.05


def test_an_empty_year_has_a_slice_with_wider_bands():
    model = DTM(2, random_state=0).fit(toy(), years=[1880] * 12 + [1882] * 12)
    assert model.slices_.labels == ["1880", "1881", "1882"]
    np.testing.assert_allclose(model.components_.sum(axis=2), 1, atol=1e-5)
    before, empty, after = model.spread_[:, model.components_[0] > 0.05]
    assert (empty > 1.05 * np.maximum(before, after)).all()


def test_thin_years_are_kept_with_wide_bands():
    model = DTM(2, random_state=0).fit(toy(203), years=[2009] * 2 + [2012] + [2020] * 200)
    spread = model.spread_[:, model.components_[-1] > 0.05]
    assert len(spread) == 12 and np.isfinite(model.components_).all()
    assert (spread[0] > 3 * spread[-1]).all()


def test_a_lead_word_gives_way_to_another():
    rng, years = np.random.default_rng(0), np.repeat(np.arange(1900, 1910), 8)
    X = np.c_[toy(80), np.zeros((80, 2), int)]
    X[::2, 13] = rng.binomial(10, (years[::2] - 1900) / 9)
    X[::2, 12] = 10 - X[::2, 13]
    topics = DTM(2, random_state=0).fit(X, years=years).components_
    assert topics[[0, -1], topics[0, :, 12].argmax()].argmax(axis=1).tolist() == [12, 13]


def test_dates_make_slices_of_months():
    dates = [datetime.date(2020, 1 + d // 6 * 2, 15) for d in range(24)]
    model = DTM(2, slice_unit="month", random_state=0).fit(toy(), years=dates)
    assert model.slices_.labels == [f"2020-0{month}" for month in range(1, 8)]
    assert model.transform(toy(2), years="2020-02-01").max(axis=1).min() > 0.9


@pytest.mark.parametrize(
    ("K", "years"), [(1, range(24)), (2, [1900] * 24), (2, None), (50, range(24))]
)
def test_degenerate_shapes_give_finite_distributions(K, years):
    X = vstack([hstack([csr_array(toy(23)), csr_array((23, 1000))]), csr_array((1, 1012))])
    model = DTM(K, random_state=0).fit(X, years=years)
    assert np.isfinite(model.spread_).all() and (model.gamma_ > 0).all()
    np.testing.assert_allclose(model.components_.sum(axis=2, dtype=float), 1, atol=1e-5)
    np.testing.assert_allclose(model.gamma_[-1], model.alpha_, err_msg="no words: the prior")


@pytest.mark.parametrize(
    ("settings", "years", "message"),
    [
        ({"n_components": 0}, 1900, "number of topics"),
        ({"drift": float("nan")}, 1900, "drift"),
        ({"max_iter": 0}, 1900, "max_iter"),
        ({"slice_width": 0}, 1900, "whole number"),
        ({}, [1900] * 3, "24 documents but 3 years"),
        ({}, [1900] * 23 + [None], "Row 23"),
        ({}, ["long ago"] * 24, "Years must be"),
        ({}, [1950] * 23 + [19999], "18,050 slices"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, years, message):
    with pytest.raises(InputError, match=message):
        DTM(**settings).fit(toy(), years=years)


def test_years_are_routed_through_a_pipeline():
    years = [1880] * 12 + [1882] * 12
    with config_context(enable_metadata_routing=True):
        model = DTM(2, random_state=0).set_fit_request(years=True).set_transform_request(years=True)
        pipeline = clone(make_pipeline(model, StandardScaler())).fit(toy(), years=years)
        scaled = pipeline.transform(toy(), years=years)
    np.testing.assert_allclose(np.abs(scaled), 1, atol=0.05)

"""Archives of counts drawn from known topics, which may drift."""

import numpy as np
from scipy.sparse import csr_array


def draw_archive(topics, years, per_year, *, words=400, length=60, drift=0.0, alpha=0.1, seed=0):
    """Counts, each row's year, and the (years, topics, words) probabilities behind them."""
    rng = np.random.default_rng(seed)
    steps = rng.normal(0, drift**0.5, (years, topics, words))
    weights = np.exp(rng.normal(0, 2, (topics, words)).clip(None, 4) + steps.cumsum(axis=0))
    beta = weights / weights.sum(axis=2, keepdims=True)
    theta = rng.dirichlet(np.full(topics, alpha), (years, per_year))
    X = rng.multinomial(length, (theta @ beta).reshape(-1, words))
    return csr_array(X), np.repeat(2000.0 + np.arange(years), per_year), beta


def draw_sliding(topics, *, own=40, alpha=0.1, seed=0):
    """Counts and uneven years, where topic k has only the words from `own * k` to `own * (k + 1)`,
    and its emphasis slides wholly from the first of them to the last."""
    rng = np.random.default_rng(seed)
    years = np.sort(rng.choice(60, 30, replace=False))
    years = np.sort(rng.choice(years, 150 * topics, p=rng.dirichlet(np.linspace(1, 3, 30))))
    centre = (years - years[0]) / np.ptp(years) * (own - 1)
    emphasis = np.exp(-(((np.arange(own) - centre[:, None]) / 4) ** 2) / 2)
    theta = rng.dirichlet(np.full(topics, alpha), len(years))
    p = (theta[:, :, None] * emphasis[:, None]).reshape(len(years), -1)
    return csr_array(rng.multinomial(60, p / p.sum(axis=1, keepdims=True))), 1900.0 + years


def draw_subjects(subjects, each, *, seed=0):
    """Counts, years and subjects. A text is half general words, and half its subject's twelve."""
    rng = np.random.default_rng(seed)
    labels, general = rng.permutation(np.repeat(np.arange(subjects), each)), 200
    X = np.zeros((len(labels), general + 12 * subjects), np.float32)
    X[:, :general] = rng.multinomial(30, np.full(general, 1 / general), len(labels))
    own = general + 12 * labels[:, None] + np.arange(12)
    np.put_along_axis(X, own, rng.multinomial(30, np.full(12, 1 / 12), len(labels)), axis=1)
    return csr_array(X), np.sort(rng.integers(1900, 1940, len(labels))).astype(float), labels

"""Joining services' margins through a copula, as a mixture of products."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from duckfuse.model import Floats, Integers, Margin, Model, Panel, Variable

_MAX_RHO = 0.99999


def normal_score_correlation(panel: Panel) -> tuple[float, float]:
    """The Gaussian copula's rho for a panel of two services, and the copula's log-likelihood there."""
    x, y = (_normal_scores(amounts, panel.counts) for amounts in panel.amounts.T)
    covariance = np.cov(x, y, fweights=panel.counts)
    rho = float(np.clip(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]), -_MAX_RHO, _MAX_RHO))
    spread = 1 - rho**2
    log_density = -np.log(spread) / 2 - (rho**2 * (x**2 + y**2) - 2 * rho * x * y) / (2 * spread)
    return rho, float(panel.counts @ log_density)


def independent_model(margins: Sequence[Margin], population: float) -> Model:
    variables = tuple(
        Variable(margin, margin.levels[:1], margin.people[:1, None] / population) for margin in margins
    )
    return Model(population, np.ones(1), variables)


def gaussian_model(first: Margin, second: Margin, rho: float, population: float) -> Model:
    """One class per bin of the first service. The model equals the copula at every pair of knots."""
    # Between knots the error grows with the bins' squared width times the copula's density.
    bins = min(800, round(96 / (1 - rho**2) ** 0.25))
    x_knots, y_knots = (_knots(margin.people / population, bins) for margin in (first, second))
    x_shares, y_shares = first.people[x_knots] / population, second.people[y_knots] / population

    edges = np.concatenate([[1], x_shares, [0]])
    weights = -np.diff(edges)
    joint = -np.diff(gaussian_overlap(edges, y_shares[:, None], rho), axis=1)  # (knots, classes)
    in_or_after = np.arange(len(weights)) > np.arange(len(x_knots))[:, None]
    filled = weights > 0
    y_at_least = np.minimum.accumulate((joint[:, filled] / weights[filled]).clip(0, 1), axis=0)
    return Model(
        population,
        weights[filled],
        (
            Variable(first, first.levels[x_knots], in_or_after[:, filled].astype(float)),
            Variable(second, second.levels[y_knots], y_at_least),
        ),
    )


def gaussian_overlap(x_share: Floats, y_share: Floats, rho: float) -> Floats:
    """The share of people in both the top `x_share` of one service and the top `y_share` of the other.

    This is the bivariate normal distribution function, in the closed form of Owen (1956).
    """
    x, y = (ndtri(np.clip(share, 1e-300, 1 - 1e-16)) for share in (x_share, y_share))
    x, y = (np.where(score == 0, 1e-100, score) for score in (x, y))  # The form divides by both.
    spread = np.sqrt(1 - rho**2)
    wedges = owens_t(x, (y / x - rho) / spread) + owens_t(y, (x / y - rho) / spread)
    overlap = (x_share + y_share) / 2 - wedges - (x * y < 0) / 2
    return np.clip(overlap, np.maximum(x_share + y_share - 1, 0), np.minimum(x_share, y_share))


def _normal_scores(amounts: Floats, counts: Integers) -> Floats:
    """Tied panellists share their mean rank."""
    _, group = np.unique(amounts, return_inverse=True)
    tied = np.bincount(group, counts)
    ranks = np.cumsum(tied) - (tied - 1) / 2
    return np.asarray(ndtri(ranks / (counts.sum() + 1))[group])


def _knots(shares: Floats, bins: int) -> Integers:
    """Which of a margin's levels to keep: all if they are few, else more of them in the tails."""
    if len(shares) <= bins:
        return np.arange(len(shares))
    # Relative to the service's own users, so that a small service is resolved as finely as a large one.
    targets = shares[0] * ndtr(np.sqrt(2) * ndtri(np.arange(1, bins) / bins))
    after = np.searchsorted(-shares, -targets).clip(1, len(shares) - 1)
    # Where many people tie, a target falls among them. Such a step gets a knot on each side.
    wide = shares[after - 1] - shares[after] > np.gradient(targets) / 2
    return np.unique(np.concatenate([[0], after, after[wide] - 1]))

"""The Gaussian and t copulas. They see only the panel's ranks, so its units do not matter."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtri, gammaln, ndtr, ndtri, owens_t, stdtr, stdtrit

from duckfuse.model import Floats, Panel

_MAX_RHO = 0.99999
_DEGREES = (2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 13, 17, 25, 50, 100)
_SCALES = 40  # nodes of the integral that turns the Gaussian copula into the t


class Elliptical(NamedTuple):
    rho: Floats  # (services, services)
    df: float | None = None  # None is the Gaussian copula.

    def overlap(self, x: int, y: int, x_share: Floats, y_share: Floats) -> Floats:
        if self.df is None:
            return gaussian_overlap(x_share, y_share, self.rho[x, y])
        return t_overlap(x_share, y_share, self.rho[x, y], self.df)

    def top_shares(self, people: int, rng: np.random.Generator) -> Floats:
        """(people, services): for simulated people, the share of everyone that uses more."""
        from scipy.stats import qmc  # Slow to import, and two services do not need it.

        uniform = qmc.Sobol(len(self.rho) + 1, seed=rng).random(people).clip(1e-12, 1 - 1e-12)
        # Correlations that were estimated pair by pair need not fit together.
        variances, axes = np.linalg.eigh(self.rho)
        loadings = axes[:, ::-1] * np.sqrt(variances[::-1].clip(0))
        scores = ndtri(uniform[:, 1:]) @ loadings.T / np.linalg.norm(loadings, axis=1)
        if self.df is None:
            return ndtr(scores)
        return stdtr(self.df, scores / np.sqrt(chdtri(self.df, uniform[:, :1]) / self.df))


def fit_gaussian(panel: Panel) -> Elliptical:
    """The published estimator: the correlation of normal scores."""
    scores = ndtri(ranks(panel))
    scores -= panel.shares @ scores
    covariance = (scores.T * panel.shares) @ scores
    spreads = np.sqrt(np.diag(covariance)).clip(min=1e-9)
    rho = (covariance / np.outer(spreads, spreads)).clip(-_MAX_RHO, _MAX_RHO)
    np.fill_diagonal(rho, 1)
    return Elliptical(rho)


def fit_t(panel: Panel) -> Elliptical:
    """By the likelihood of each pair's ranks. All pairs share their degrees of freedom."""
    uniform, fits = ranks(panel), []
    for df in _DEGREES:
        scores, rho, total = stdtrit(df, uniform).T, np.eye(uniform.shape[1]), 0.0
        for x, y in combinations(range(len(rho)), 2):
            best = minimize_scalar(
                _t_misfit, bounds=(-_MAX_RHO, _MAX_RHO), args=(scores[x], scores[y], df, panel.shares)
            )
            rho[x, y] = rho[y, x] = best.x
            total += best.fun
        fits.append((total, Elliptical(rho, float(df))))
    return min(fits, key=lambda fit: fit[0])[1]


def ranks(panel: Panel) -> Floats:
    """Between 0 and 1, as rank / (panellists + 1). Tied panellists share their mean rank."""
    columns = []
    for amounts in panel.amounts.T:
        _, group = np.unique(amounts, return_inverse=True)
        tied = np.bincount(group, panel.shares * panel.users)
        columns.append(((np.cumsum(tied) - (tied - 1) / 2) / (panel.users + 1))[group])
    return np.column_stack(columns)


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


def t_overlap(x_share: Floats, y_share: Floats, rho: float, df: float) -> Floats:
    """A t pair is a normal pair over a common random scale, so this averages the Gaussian over that scale."""
    x, y = (stdtrit(df, np.clip(share, 1e-16, 1 - 1e-16)) for share in (x_share, y_share))
    # The scale's log is bell-shaped, and the trapezoid rule converges very fast on such curves.
    squares = np.geomspace(chdtri(df, 1 - 1e-8), chdtri(df, 1e-10), _SCALES)
    weights = np.exp(df / 2 * np.log(squares / df) - squares / 2)
    overlaps = [gaussian_overlap(ndtr(x * scale), ndtr(y * scale), rho) for scale in np.sqrt(squares / df)]
    return np.average(overlaps, axis=0, weights=weights)


def _t_misfit(rho: float, x: Floats, y: Floats, df: float, shares: Floats) -> float:
    """Minus the mean log of the t copula's density."""
    constant = gammaln(df / 2 + 1) + gammaln(df / 2) - 2 * gammaln((df + 1) / 2) - np.log1p(-(rho**2)) / 2
    joint = (df + 2) / 2 * np.log1p((x**2 - 2 * rho * x * y + y**2) / (df * (1 - rho**2)))
    return float(shares @ (joint - (df + 1) / 2 * np.log((1 + x**2 / df) * (1 + y**2 / df))) - constant)

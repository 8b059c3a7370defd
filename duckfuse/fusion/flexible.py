"""A copula that follows the panel where it has evidence, and stays Gaussian where it has none.

The log of a table's cell is a row effect, a column effect and an interaction. The effects are free, so they
absorb a panel's bias toward either service's heavy users. Only the interaction is kept, and raked to the
logs' margins. It is a sum of products of curves, one over each service's bins.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import softmax

from duckfuse.fusion.bins import Bins, normal_scores, raked
from duckfuse.model import Floats

_BUMPS = np.arange(-2.4, 3.7, 1.2)  # centres, in normal scores among a service's users
_RAMPS = np.arange(-2, 3, 0.5)  # starts
_SIMPLE, _SMOOTH, _ROUGH = range(3)
_CURVE_KINDS = np.repeat([_SIMPLE, _SMOOTH, _ROUGH], [3, len(_BUMPS), len(_RAMPS)])

# Prior standard deviations of the smooth and the rough terms, from nearly Gaussian to nearly free.
_PRIORS = ((0.02, 0.0), (0.04, 0.0), (0.09, 0.05), (0.25, 0.1), (0.5, 0.3), (1.0, 1.0))
_ODDS = 3  # of each prior over the next, so that thin evidence does not buy a rough shape
_ASYMMETRY = 0.5  # the prior's spread for lopsided shapes, as a part of its spread for symmetric ones
_DRAWS = 48  # from the posterior


class Flexible(NamedTuple):
    """One interaction for each prior, and the weight that its evidence gives it."""

    coefficients: Floats  # (priors, curves, curves)
    weights: Floats  # (priors,)
    variance_kept: float
    """The posterior variance of overlaps, as a part of the variance that the raked panel has."""

    def table(self, x: Bins, y: Bins) -> Floats:
        """These bins can be finer than the ones that were fitted."""
        tables = [
            weight * _table(_interaction(x, y, coefficients), x.shares, y.shares)
            for coefficients, weight in zip(self.coefficients, self.weights, strict=True)
            if weight > 1e-3
        ]
        return np.sum(tables, axis=0) / self.weights[self.weights > 1e-3].sum()


def fit(x: Bins, y: Bins, counts: Floats, rho: float, rng: np.random.Generator) -> Flexible:
    """`counts` is the panel's table, and `rho` the correlation of its ranks' normal scores."""
    rows, columns = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
    terms = np.einsum("ia,jb->ijab", _curves(x)[rows], _curves(y)[columns])
    terms[:, :, 0, 0] -= np.sign(rho) * _bowl(x, y)[rows][:, columns]
    terms = _mostly_symmetric(terms)
    coefficients, evidence = np.zeros((len(_PRIORS), *terms.shape[2:])), []
    draws = np.zeros((len(_PRIORS), _DRAWS, *terms.shape[2:]))
    # The Gaussian term is rho / (1 - rho^2). A handful of panellists can line up by chance.
    gaussian = min(max(5, 2 * abs(rho) / (1 - rho**2)), (counts.sum() / 5) ** 2, 1_000)
    for number, prior in enumerate(_PRIORS):
        spreads = _spreads(gaussian, *prior)
        used = spreads > 0
        start = coefficients[number - 1][used] / spreads[used]
        mode, root, log_evidence = _laplace(
            counts[rows][:, columns], terms[:, :, used] * spreads[used], start
        )
        coefficients[number][used] = mode * spreads[used]
        noise = solve_triangular(root, rng.standard_normal((len(mode), _DRAWS))).T
        draws[number][:, used] = (mode + noise) * spreads[used]
        evidence.append(log_evidence)
    weights = softmax(evidence - np.log(_ODDS) * np.arange(len(_PRIORS)))
    drawn = draws[rng.choice(len(_PRIORS), _DRAWS, p=weights), np.arange(_DRAWS)]
    kept = _variance_kept(x, y, _mostly_symmetric(drawn), counts.sum())
    return Flexible(_mostly_symmetric(coefficients), weights, kept)


def _mostly_symmetric(squares: Floats) -> Floats:
    """Dependence tends to look alike from either service, so both sides of the diagonal share evidence."""
    return ((1 + _ASYMMETRY) * squares + (1 - _ASYMMETRY) * squares.swapaxes(-1, -2)) / 2


def _variance_kept(x: Bins, y: Bins, draws: Floats, panellists: float) -> float:
    """Both variances are summed over all pairs of knots."""
    tables = np.array([_table(each, x.shares, y.shares, sweeps=150) for each in _interaction(x, y, draws)])
    overlaps = tables[:, :0:-1, :0:-1].cumsum(axis=1).cumsum(axis=2)[:, ::-1, ::-1]
    both, of_x, of_y = overlaps.mean(axis=0), x.edges[1:-1, None], y.edges[1:-1]
    quadrants = np.array([both, of_x - both, of_y - both, 1 - of_x - of_y + both])
    of_raking = (1 / (1 / quadrants.clip(min=1e-30)).sum(axis=0)).sum() / panellists
    return min(1.0, float(overlaps.var(axis=0, ddof=1).sum() / of_raking))


def _interaction(x: Bins, y: Bins, coefficients: Floats) -> Floats:
    return _curves(x) @ coefficients @ _curves(y).T - np.abs(coefficients[..., :1, :1]) * _bowl(x, y)


def _bowl(x: Bins, y: Bins) -> Floats:
    """Row and column effects that level the Gaussian term along its ridge, so that it cannot overflow."""
    return (normal_scores(x.edges)[:, None] ** 2 + normal_scores(y.edges) ** 2) / 2


def _curves(bins: Bins) -> Floats:
    """(bins, curves): the normal score among everyone, not using the service, and shapes among its users."""
    scores = normal_scores(bins.edges[1:] / max(bins.edges[1], 1e-300))[:, None]
    bumps = 2 * np.exp(-(((scores - _BUMPS) / 1.6) ** 2) / 2)
    ramps = ((scores - _RAMPS) / 0.5).clip(0, 1) - (_RAMPS < 0)
    among_users = np.pad(np.hstack([scores / 2, bumps, ramps * np.sqrt(0.5)]), [(1, 0), (0, 0)])
    return np.column_stack([normal_scores(bins.edges), np.arange(len(bins.shares)) == 0, among_users])


def _spreads(gaussian: float, smooth: float, rough: float) -> Floats:
    """A product of two curves is as rough as the rougher. The first two alone make the Gaussian copula."""
    spreads = np.array([0.7, smooth, rough])[np.maximum.outer(_CURVE_KINDS, _CURVE_KINDS)]
    spreads[0, :] = spreads[:, 0] = 0
    spreads[0, 0] = gaussian
    return spreads


def _laplace(counts: Floats, terms: Floats, point: Floats) -> tuple[Floats, Floats, float]:
    """Newton's method under a standard normal prior: the mode, its precision's root, and the log evidence."""
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)

    def posterior(point: Floats) -> tuple[Floats, float]:
        expected = _table(terms @ point, rows, columns, sweeps=150)
        return expected, float((counts * np.log(expected + 1e-300)).sum() - point @ point / 2)

    expected, value = posterior(point)
    for _ in range(40):
        gradient = np.tensordot(counts - expected, terms) - point
        root = cholesky(_information(expected, terms) + np.eye(len(point)))
        step = cho_solve((root, False), gradient)
        if gradient @ step < 0.01:
            break
        trials = (
            (point + step / 2**halvings, *posterior(point + step / 2**halvings)) for halvings in range(12)
        )
        if (better := next((trial for trial in trials if trial[2] > value), None)) is None:
            break
        point, expected, value = better
    return point, root, value - float(np.log(np.diag(root)).sum())


def _information(expected: Floats, terms: Floats) -> Floats:
    """Fisher's information on the coefficients, in what the row and column effects leave of the terms."""
    weighted = terms * expected[..., None]
    normal = np.block(
        [[np.diag(expected.sum(axis=1)), expected], [expected.T, np.diag(expected.sum(axis=0))]]
    )
    totals = np.vstack([weighted.sum(axis=1), weighted.sum(axis=0)])
    of_rows, of_columns = np.split(
        np.linalg.solve(normal + 1e-7 * np.eye(len(normal)), totals), [len(expected)]
    )
    left = ((terms - of_rows[:, None] - of_columns) * np.sqrt(expected)[..., None]).reshape(expected.size, -1)
    return left.T @ left


def _table(interaction: Floats, rows: Floats, columns: Floats, sweeps: int = 2_000) -> Floats:
    interaction = interaction - interaction.max(axis=1, keepdims=True)
    return raked(np.exp((interaction - interaction.max(axis=0)).clip(min=-200)), rows, columns, sweeps)

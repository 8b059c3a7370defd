"""Latent class analysis of yes/no patterns, by EM."""

from dataclasses import dataclass

import numpy as np

from duckfuse.model import Booleans, Floats, Patterns

_MAX_CYCLES = 2_000
_SMALL_PROBLEM = 20_000  # cells
_SAME_CLASS = 1e-3  # the largest difference in any probability
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class LatentClasses:
    weights: Floats  # (classes,)
    probabilities: Floats  # (classes, genres)
    log_likelihood: float  # total

    def reach(self, unions: Booleans) -> Floats:
        """The share of people in each union. `unions` is (questions, genres)."""
        log_of_none = np.log1p(-self.probabilities.clip(max=1 - _TINY)) @ unions.T
        return 1 - self.weights @ np.exp(log_of_none)


def default_starts(patterns: Patterns) -> int:
    """Small tables have many local optima, and their restarts cost next to nothing."""
    return 40 if patterns.watched.size <= _SMALL_PROBLEM else 10


def fit_once(patterns: Patterns, classes: int, rng: np.random.Generator) -> LatentClasses:
    """The optimum that EM reaches from one random start."""
    if classes >= len(patterns.counts):
        return _finish(patterns, _with_ones(patterns.watched) * (patterns.counts / patterns.users)[:, None])
    return _finish(patterns, _converge(patterns, _random_start(patterns, classes, rng)))


def without_small_classes(fit: LatentClasses, patterns: Patterns, min_users: int) -> LatentClasses:
    """Drop the smallest class and fit on, until each stands for enough users or only one is left."""
    while len(fit.weights) > 1 and fit.weights.min() * patterns.users < min_users - 1e-9:
        moments = _with_ones(fit.probabilities) * fit.weights[:, None]
        fit = _finish(patterns, _converge(patterns, np.delete(moments, fit.weights.argmin(), axis=0)))
    return fit


# The state of EM is `moments`, (classes, genres + 1): the share of all users who are in the class and watch
# the genre, and last the share who are in the class. An M step yields just that, as one matrix product.


class _Steps:
    """EM steps on one set of patterns, at one precision."""

    def __init__(self, patterns: Patterns, precision: type[np.floating]) -> None:
        self.design = _with_ones(patterns.watched).T.astype(precision, order="C")  # (genres + 1, patterns)
        self.shares = (patterns.counts / patterns.users).astype(precision)

    def __call__(self, moments: Floats) -> tuple[Floats, float]:
        """The next moments, and the log-likelihood per user of the given ones."""
        weights = moments[:, -1].clip(min=_TINY)
        yes = (moments[:, :-1] / weights[:, None]).clip(_TINY, 1 - _TINY)
        log_no = np.log1p(-yes)
        intercepts = np.log(weights / weights.sum()) + log_no.sum(axis=1)
        coefficients = np.column_stack([np.log(yes) - log_no, intercepts]).astype(self.design.dtype)

        posterior = coefficients @ self.design  # (classes, patterns), in logs until scaled
        peak = posterior.max(axis=0)
        posterior -= peak
        # The floor keeps the arithmetic clear of subnormal numbers, which are very slow.
        np.exp(np.maximum(posterior, -50, out=posterior), out=posterior)
        total = posterior.sum(axis=0)
        posterior *= self.shares / total

        log_likelihood = (self.shares * (peak + np.log(total))).sum(dtype=np.float64)
        return (self.design @ posterior.T).T.astype(np.float64), float(log_likelihood)


def _converge(patterns: Patterns, moments: Floats) -> Floats:
    """EM with the SQUAREM extrapolation of Varadhan and Roland (2008), which falls back on the plain step."""
    small = patterns.watched.size <= _SMALL_PROBLEM
    step = _Steps(patterns, np.float64 if small else np.float32)
    tolerance = 1e-9 if small else 2e-5
    previous, longest = -np.inf, 1.0
    for _ in range(_MAX_CYCLES):
        once, current = step(moments)
        if current - previous < tolerance:
            break
        previous = current
        twice, plain = step(once)
        leap, extrapolated = step(_extrapolate(moments, once, twice, longest))
        moments, longest = (leap, longest * 2) if extrapolated >= plain else (twice, max(1, longest / 4))
    return once


def _extrapolate(start: Floats, once: Floats, twice: Floats, longest: float) -> Floats:
    velocity, acceleration = once - start, twice - 2 * once + start
    length = np.clip(np.linalg.norm(velocity) / (np.linalg.norm(acceleration) + _TINY), 1, longest)
    leap = start + 2 * length * velocity + length**2 * acceleration
    # A probability that reached 0 or 1 would stay there, so go at most nine tenths of the way.
    yes = np.maximum(leap[:, :-1], twice[:, :-1] / 10)
    no = np.maximum(leap[:, -1:] - leap[:, :-1], (twice[:, -1:] - twice[:, :-1]) / 10)
    weights = np.maximum(leap[:, -1:], twice[:, -1:] / 10)
    return _with_ones(yes / (yes + no + _TINY)) * weights


def _random_start(patterns: Patterns, classes: int, rng: np.random.Generator) -> Floats:
    """Each class begins between the average user and one real pattern."""
    shares = patterns.counts / patterns.users
    seeds = patterns.watched[rng.choice(len(shares), classes, replace=False, p=shares)]
    pull = rng.uniform(0.1, 0.6, seeds.shape)
    return _with_ones(pull * seeds + (1 - pull) * patterns.viewers / patterns.users) / classes


def _finish(patterns: Patterns, moments: Floats) -> LatentClasses:
    """A last step in double precision makes every margin exact."""
    step = _Steps(patterns, np.float64)
    moments = _merge_duplicates(step(moments)[0])
    moments = moments[np.argsort(-moments[:, -1], kind="stable")]
    weights = moments[:, -1]
    probabilities = (moments[:, :-1] / weights[:, None]).clip(0, 1)
    return LatentClasses(weights / weights.sum(), probabilities, step(moments)[1] * patterns.users)


def _merge_duplicates(moments: Floats) -> Floats:
    moments = moments[moments[:, -1] > _TINY]
    probabilities = moments / moments[:, -1:]
    first_alike = [np.argmax(np.abs(probabilities - row).max(axis=1) < _SAME_CLASS) for row in probabilities]
    merged = np.zeros_like(moments)
    np.add.at(merged, first_alike, moments)
    return merged[merged[:, -1] > 0]


def _with_ones(matrix: Floats | Booleans) -> Floats:
    return np.column_stack([matrix, np.ones(len(matrix), matrix.dtype)])

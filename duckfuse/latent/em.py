"""Maximum likelihood by EM.

The state of EM is `moments`, (classes, genres + 1): the share of all people who are in the class and watch
the genre, and last the share who are in the class. An M step yields just that, as one matrix product.
"""

import numpy as np

from duckfuse.model import Booleans, Classes, Floats, Patterns

_MAX_CYCLES = 2_000
_SMALL_PROBLEM = 20_000  # cells
_CHUNK = 16_384  # patterns
_SAME_CLASS = 1e-3  # the largest difference in any probability
_TINY = 1e-12


def default_starts(patterns: Patterns) -> int:
    """Small tables have many local optima, and their restarts cost next to nothing."""
    return 40 if patterns.watched.size <= _SMALL_PROBLEM else 10


def fit(patterns: Patterns, classes: int, rng: np.random.Generator) -> Classes:
    """The optimum that EM reaches from one random start. Its margins are exact."""
    if classes >= len(patterns.counts):
        return merged(Classes(patterns.shares, patterns.watched.astype(float)))
    moments = _converge(patterns, _random_start(patterns, classes, rng))
    return merged(_classes(Step(patterns, np.float64)(moments)[0]))


def softened(start: Classes, patterns: Patterns, steps: int) -> Classes:
    """A few EM steps, far short of the optimum."""
    step, moments = Step(patterns, np.float32), _moments(start)
    for _ in range(steps):
        moments, _ = step(moments)
    return _classes(moments)


def log_likelihood(classes: Classes, patterns: Patterns) -> float:
    """The total, with weights scaled to a mean of 1."""
    coefficients = _coefficients(_moments(classes))
    per_pattern = [
        _exponentiate(coefficients @ with_ones(patterns.watched[start : start + _CHUNK]).T)[1]
        for start in range(0, len(patterns.counts), _CHUNK)
    ]
    return float(patterns.users * patterns.shares @ np.concatenate(per_pattern))


def merged(classes: Classes) -> Classes:
    """Without duplicates, and the largest first."""
    rows = classes.probabilities
    first_alike = [np.argmax(np.abs(rows - row).max(axis=1) < _SAME_CLASS) for row in rows]
    moments = np.zeros((len(rows), rows.shape[1] + 1))
    np.add.at(moments, first_alike, _moments(classes))
    return _classes(moments[np.argsort(-moments[:, -1], kind="stable")])


def with_ones(matrix: Floats | Booleans) -> Floats:
    return np.column_stack([matrix, np.ones(len(matrix), matrix.dtype)])


class Step:
    """An EM step on one set of patterns, at one precision."""

    def __init__(self, patterns: Patterns, precision: type[np.floating]) -> None:
        self.design = with_ones(patterns.watched).T.astype(precision, order="C")  # (genres + 1, patterns)
        self.shares = patterns.shares.astype(precision)

    def __call__(self, moments: Floats) -> tuple[Floats, float]:
        """The next moments, and the log-likelihood per user of the given ones."""
        posterior = _coefficients(moments).astype(self.design.dtype) @ self.design  # (classes, patterns)
        totals, log_likelihoods = _exponentiate(posterior)
        posterior *= self.shares / totals
        mean = (self.shares * log_likelihoods).sum(dtype=np.float64)
        return (self.design @ posterior.T).T.astype(np.float64), float(mean)


def _coefficients(moments: Floats) -> Floats:
    """The log-probability of a class and a pattern is linear in the pattern."""
    weights = moments[:, -1].clip(min=_TINY)
    yes = (moments[:, :-1] / weights[:, None]).clip(_TINY, 1 - _TINY)
    log_no = np.log1p(-yes)
    return np.column_stack([np.log(yes) - log_no, np.log(weights / weights.sum()) + log_no.sum(axis=1)])


def _exponentiate(logs: Floats) -> tuple[Floats, Floats]:
    """Overwrites each column with its scaled exponentials. Returns their sums, and the true sums' logs."""
    peaks = logs.max(axis=0)
    logs -= peaks
    # The floor keeps the arithmetic clear of subnormal numbers, which are very slow.
    totals = np.exp(np.maximum(logs, -50, out=logs), out=logs).sum(axis=0)
    return totals, peaks + np.log(totals)


def _converge(patterns: Patterns, moments: Floats) -> Floats:
    """EM with the SQUAREM extrapolation of Varadhan and Roland (2008), which falls back on the plain step."""
    small = patterns.watched.size <= _SMALL_PROBLEM
    step = Step(patterns, np.float64 if small else np.float32)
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
    return with_ones(yes / (yes + no + _TINY)) * weights


def _random_start(patterns: Patterns, classes: int, rng: np.random.Generator) -> Floats:
    """Each class begins between the average user and one real pattern."""
    seeds = patterns.watched[rng.choice(len(patterns.shares), classes, replace=False, p=patterns.shares)]
    pull = rng.uniform(0.1, 0.6, seeds.shape)
    return with_ones(pull * seeds + (1 - pull) * patterns.margins) / classes


def _moments(classes: Classes) -> Floats:
    return with_ones(classes.probabilities) * classes.weights[:, None]


def _classes(moments: Floats) -> Classes:
    moments = moments[moments[:, -1] > _TINY]
    weights = moments[:, -1]
    return Classes(weights / weights.sum(), (moments[:, :-1] / weights[:, None]).clip(0, 1))

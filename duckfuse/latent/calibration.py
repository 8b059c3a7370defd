"""Making margins exact."""

import numpy as np
from scipy.special import expit, logit

from duckfuse.model import Classes, Floats, Patterns

_RIDGE = 1e-4


def shifted(classes: Classes, margins: Floats) -> Classes:
    """Each genre's odds times one factor in all classes, so that its margin is the given one."""
    logits = logit(classes.probabilities.clip(1e-13, 1 - 1e-13))
    low, high = np.full((2, len(margins)), [[-80.0], [80.0]])
    for _ in range(56):
        shift = (low + high) / 2
        too_many = classes.weights @ expit(logits + shift) > margins
        low, high = np.where(too_many, low, shift), np.where(too_many, shift, high)
    extreme = (margins <= 0) | (margins >= 1)
    return Classes(classes.weights, np.where(extreme, margins.round(), expit(logits + shift)))


def raked(patterns: Patterns, margins: Floats) -> Patterns:
    """The sample reweighted, as little as possible, to the margins that are not NaN.

    A slight ridge keeps the weights finite where the sample cannot meet a margin, as when nobody in it
    watched the genre.
    """
    known = ~np.isnan(margins)
    watched, wanted = patterns.watched[:, known].astype(np.float32), margins[known]
    ridge = _RIDGE * (wanted * (1 - wanted) + 1 / patterns.users)
    log_factors, current = np.zeros(len(wanted)), patterns
    for _ in range(100):
        have = current.margins[known]
        covariance = (watched.T * current.shares.astype(np.float32)) @ watched - np.outer(have, have)
        step = np.linalg.solve(covariance + np.diag(ridge + 1e-6 * have), wanted - have - ridge * log_factors)
        log_factors = (log_factors + step.clip(-0.5, 0.5)).clip(-7, 7)
        logs = watched @ log_factors
        current = patterns.reweighted(np.exp((logs - logs.max()).clip(min=-200)))
        if np.abs(step).max() < 1e-6:
            break
    return current

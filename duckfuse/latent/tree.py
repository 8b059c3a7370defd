"""Starting classes, from splitting the users in two again and again."""

import heapq
from typing import NamedTuple

import numpy as np

from duckfuse.model import Classes, Floats, Integers, Patterns

MIN_USERS = 5
"""No class stands for fewer users than this, so that none is one person's record."""

_CANDIDATES = 128  # genres that a split is chosen from


class _Leaf(NamedTuple):
    priority: float  # the heap puts the lowest first
    first_row: int  # settles ties
    rows: Integers
    pivot: int
    weight: float
    probabilities: Floats


def grow(patterns: Patterns, classes: int) -> Classes:
    """Up to so many classes. Each split is on the genre that others depend on most, within its class.

    Since every class keeps its users' own averages, margins are exact, and so is everything once each class
    is a single pattern.
    """
    # Errors in rare genres matter more than their size, but less than in proportion.
    scale = (patterns.margins + 0.001) ** -0.6
    leaves = [_leaf(patterns, np.arange(len(patterns.counts)), scale)]
    while len(leaves) < classes and leaves[0].priority < 0:
        leaf = heapq.heappop(leaves)
        side = patterns.watched[leaf.rows, leaf.pivot]
        for rows in (leaf.rows[side], leaf.rows[~side]):
            heapq.heappush(leaves, _leaf(patterns, rows, scale))
    return Classes(
        np.array([leaf.weight for leaf in leaves]), np.array([leaf.probabilities for leaf in leaves])
    )


def _leaf(patterns: Patterns, rows: Integers, scale: Floats) -> _Leaf:
    watched, shares, counts = patterns.watched[rows], patterns.shares[rows], patterns.counts[rows]
    weight = shares.sum()
    chances = (np.einsum("p,pg->g", shares, watched) / weight).clip(0, 1)
    viewers = np.einsum("p,pg->g", counts, watched)
    variances = weight * chances * (1 - chances) * (np.minimum(viewers, counts.sum() - viewers) >= MIN_USERS)
    pivots = np.argsort(-variances, kind="stable")[:_CANDIDATES]

    together = (watched[:, pivots].T * shares.astype(np.float32)) @ watched.astype(np.float32)
    covariances = together - weight * np.outer(chances[pivots], chances)
    covariances[np.arange(len(pivots)), pivots] = 0
    # The second term lets a split find dependence that no pair shows.
    gains = (covariances**2 @ scale * scale[pivots] + 1e-12 * variances[pivots]) * (variances[pivots] > 0)
    return _Leaf(-gains.max(), rows[0], rows, pivots[gains.argmax()], weight, chances)

"""Judging a genre model by its answers: draw questions, count exactly, score."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

import numpy as np

from duckfuse import latent_classes
from duckfuse.model import Booleans, Floats, Patterns, Progress

_FOLDS = 5
_UNION_SIZES = (2, 3, 4)
_MAX_UNIONS = 2_500


def held_out_errors(
    patterns: Patterns, candidates: Sequence[int], rng: np.random.Generator, progress: Progress
) -> dict[int, float]:
    """For each number of classes, the RMSE in percentage points of unions among unseen users.

    Every user is held out once, which steadies the choice on small panels.
    """
    unions = draw_unions(patterns.watched.shape[1], rng)
    squared_errors = dict.fromkeys(candidates, 0.0)
    for fold, (seen, unseen) in enumerate(_folds(patterns, rng), 1):
        truth = exact_reach(unseen, unions)
        for classes in candidates:
            progress(f"Trying {classes} classes on held-out users, round {fold} of {_FOLDS}")
            estimate = latent_classes.fit_once(seen, classes, rng).reach(unions)
            squared_errors[classes] += np.mean((estimate - truth) ** 2) * unseen.users / patterns.users
    # Rounded, so that models which differ only by floating-point noise tie.
    return {classes: round(100 * float(np.sqrt(error)), 6) for classes, error in squared_errors.items()}


def draw_unions(genres: int, rng: np.random.Generator) -> Booleans:
    """All unions of two to four genres, or a sample where they are too many: (questions, genres)."""
    sizes = [size for size in _UNION_SIZES if size <= genres] or [1]
    members: list[Sequence[int]]
    if sum(comb(genres, size) for size in sizes) <= _MAX_UNIONS:
        members = [chosen for size in sizes for chosen in combinations(range(genres), size)]
    else:
        members = [rng.permutation(genres)[:size].tolist() for size in rng.choice(sizes, _MAX_UNIONS)]
    unions = np.zeros((len(members), genres), dtype=bool)
    for union, chosen in zip(unions, members, strict=True):
        union[list(chosen)] = True
    return unions


def exact_reach(patterns: Patterns, unions: Booleans) -> Floats:
    """The share of users in each union."""
    by_genre = np.ascontiguousarray(patterns.watched.T)
    return np.array([patterns.counts @ by_genre[union].any(axis=0) for union in unions]) / patterns.users


def _folds(patterns: Patterns, rng: np.random.Generator) -> Iterator[tuple[Patterns, Patterns]]:
    """Splits of the users, not of the patterns, into seen and unseen."""
    for unseen in rng.multinomial(patterns.counts, np.full(_FOLDS, 1 / _FOLDS)).T:
        seen = patterns.counts - unseen
        if seen.any() and unseen.any():
            yield (
                Patterns(patterns.watched[seen > 0], seen[seen > 0]),
                Patterns(patterns.watched[unseen > 0], unseen[unseen > 0]),
            )

"""Choices that are made on held-out users."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from duckfuse.latent import calibration, em, questions, targets
from duckfuse.latent.questions import Contexts, Oracle
from duckfuse.model import Classes, Floats, Patterns, Progress

_FOLDS = 5
_SMOOTHING_CLASSES = (1, 3, 8, 24)
_SMOOTHING_CELLS = 2_000_000  # of the patterns that each of those fits sees


def union_rmse(
    patterns: Patterns, sizes: Sequence[int], rng: np.random.Generator, progress: Progress
) -> dict[int, float]:
    """For each number of classes, in points, on unions of two to four genres."""
    genres = patterns.genres
    contexts = [genres + questions.subsets(np.ones(genres), size, 560, rng) for size in (1, 2, 3)]
    # A union of m genres is in the table m times.
    weights = (
        questions.new_genres(contexts, genres)
        / (1 + questions.membership(contexts, genres).sum(axis=1))[:, None]
    )
    squared_errors = dict.fromkeys(sizes, 0.0)
    for fold, (seen, unseen) in enumerate(_folds(patterns, rng), 1):
        truth = questions.unions(questions.count(unseen, contexts))
        for size in sizes:
            progress(f"Trying {size} classes on held-out users, round {fold} of {_FOLDS}")
            errors = questions.unions(questions.predict(em.fit(seen, size, rng), contexts)) - truth
            squared_errors[size] += (
                (weights * errors**2).sum() / max(weights.sum(), 1) * unseen.users / patterns.users
            )
    # Rounded, so that models which differ only by floating-point noise tie.
    return {size: round(100 * float(np.sqrt(error)), 4) for size, error in squared_errors.items()}


def smoothed(patterns: Patterns, rng: np.random.Generator, progress: Progress) -> Oracle:
    """A sample's best guess at its population: part counts, and part an average of EM fits.

    Held-out users decide the size of those fits and the blend, so that the tuning does not chase noise.
    """
    sizeable = questions.sizeable_share(patterns.users)
    asked = next(targets.draws(partial(questions.count, patterns), patterns.genres, sizeable, rng))
    precision = questions.new_genres(asked.contexts, patterns.genres) / (
        asked.table[:, :-1] + 5 / patterns.users
    )
    fits: dict[int, list[Classes]] = {size: [] for size in _SMOOTHING_CLASSES}
    products = {size: np.zeros(2) for size in fits}
    for fold, (seen, unseen) in enumerate(_folds(patterns, rng), 1):
        counted, truth = (questions.count(part, asked.contexts)[:, :-1] for part in (seen, unseen))
        for size in fits:
            progress(f"Trying {size} classes on held-out users, round {fold} of {_FOLDS}")
            fits[size].append(em.fit(seen.at_most(_SMOOTHING_CELLS, rng), size, rng))
            change = questions.predict(fits[size][-1], asked.contexts)[:, :-1] - counted
            products[size] += (precision * change * (truth - counted)).sum(), (precision * change**2).sum()

    # Moving a part t of the way from counts to a fit lowers the squared error by 2 t gain - t^2 distance.
    parts = {size: np.clip(gain / (distance + 1e-30), 0, 1) for size, (gain, distance) in products.items()}
    size = max(parts, key=lambda size: products[size] @ [2 * parts[size], -(parts[size] ** 2)])

    def oracle(contexts: Sequence[Contexts]) -> Floats:
        table = (1 - parts[size]) * questions.count(patterns, contexts)
        for fit in fits[size]:
            table += parts[size] / len(fits[size]) * questions.predict(fit, contexts)
        return table

    fits[size] = [calibration.shifted(fit, patterns.margins) for fit in fits[size]]
    return oracle


def _folds(patterns: Patterns, rng: np.random.Generator) -> Iterator[tuple[Patterns, Patterns]]:
    """Splits of the users, not of the patterns, into seen and unseen. Each user is unseen once."""
    for unseen in rng.multinomial(patterns.counts, np.full(_FOLDS, 1 / _FOLDS)).T:
        if 0 < unseen.sum() < patterns.users:
            yield patterns.some(patterns.counts - unseen), patterns.some(unseen)

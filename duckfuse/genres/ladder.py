"""The default fit: more and more classes, tuned to planners' questions, until more would not help."""

from collections.abc import Iterator, Sequence

import numpy as np

from duckfuse.genres.validation import Exam, Sampling
from duckfuse.latent import calibration, em, questions, targets, tree
from duckfuse.latent.questions import Oracle
from duckfuse.latent.targets import Targets
from duckfuse.latent.tuning import tune
from duckfuse.model import Classes, Floats, Patterns, Progress

# Each number of classes, and the typical relative error that makes more of them needless. Up to 128 classes
# cost a query next to nothing, so smaller models have to be exact.
_EXACT = 1e-6
_LADDER = {1: _EXACT, 8: _EXACT, 128: 1e-3, 512: _EXACT}
_MAX_PARAMETERS = 160_000
_ROUNDS, _ITERATIONS = 8, 150
_WORK = 3e11  # multiplications, which bounds the time that one size takes on wide data
_START_CELLS = 10_000_000  # of the patterns that starting classes are made from


def most_accurate(
    patterns: Patterns,
    oracle: Oracle,
    margins: Floats,
    sizes: Sequence[int] | None,
    sampling: Sampling,
    rng: np.random.Generator,
    progress: Progress,
) -> Classes:
    """Classes tuned to the oracle's answers. They are added while errors on unseen questions fall."""
    ladder = dict.fromkeys(sizes, _EXACT) if sizes else _ladder(patterns.genres)
    sizeable = questions.sizeable_share(patterns.users)
    exam = Exam(oracle, margins, rng)
    draws = targets.draws(oracle, patterns.genres, sizeable, rng)
    users = patterns.at_most(_START_CELLS, rng)
    good_enough = 0.1 * np.sqrt(sampling.variance)  # Finer detail would be lost in the sampling error.
    best, least = Classes(np.ones(1), margins[None]), np.inf
    for size, goal in ladder.items():
        progress(f"Splitting users into {size} classes")
        start = tree.grow(users, size)
        is_last = size == max(ladder) or len(start.weights) < size
        for number, classes in enumerate(_rounds(start, users, patterns.users, draws, progress)):
            error = exam.typical_error(calibration.shifted(classes, margins), sizeable)
            # More classes have to be clearly better. A later round is better unless it is clearly worse.
            if error < least * (0.9 if len(classes.weights) > len(best.weights) else 1.1):
                best, least = classes, error
            out_of_reach = number >= 2 and error > 2 * max(goal, good_enough)
            if error <= _EXACT or (out_of_reach and not is_last):
                break
        if least <= max(goal, good_enough) or is_last:
            break
    return em.merged(best)


def _ladder(genres: int) -> dict[int, float]:
    return {min(size, _MAX_PARAMETERS // genres): goal for size, goal in _LADDER.items()}


def _rounds(
    start: Classes, sample: Patterns, users: int, draws: Iterator[Targets], progress: Progress
) -> Iterator[Classes]:
    """Better and better classes. Each round has fresh questions, so that none are learnt by heart."""
    size, genres = start.probabilities.shape
    min_weight = tree.MIN_USERS / users
    if size == 1 or start.weights.min() >= min_weight * (1 - 1e-9):
        yield start
    if size == 1:
        return
    contexts = 2 * genres + 4 * targets.context_budget(genres)
    iterations = min(_ROUNDS * _ITERATIONS, _WORK / (contexts * genres * (size + 100)))
    rounds = max(2, int(iterations // _ITERATIONS))
    classes = em.softened(start, sample, steps=5)
    for number in range(1, rounds + 1):
        progress(f"Tuning {size} classes, round {number} of {rounds}")
        classes = tune(classes, next(draws), min_weight, min(_ITERATIONS, int(iterations / rounds)))
        yield classes

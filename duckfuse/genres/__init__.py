"""From patterns to a genre model: which classes to keep, and how wrong their answers are."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from duckfuse.genres import held_out
from duckfuse.genres.ladder import most_accurate
from duckfuse.genres.validation import Exam, Sampling
from duckfuse.latent import calibration, em, questions
from duckfuse.latent.questions import Oracle
from duckfuse.model import Booleans, Classes, Floats, MeasuredError, Patterns, Progress

_EM_CLASSES = (1, 2, 3, 4, 6, 8, 12, 16)


class Recipe(NamedTuple):
    method: str
    classes: Sequence[int] | None
    starts: int | None
    seed: int


class Fitted(NamedTuple):
    classes: Classes
    margins: Floats
    exact: Booleans  # (genres,) whose margins were counted, not estimated
    log_likelihood: float
    held_out_rmse: Mapping[int, float]
    errors: tuple[MeasuredError, ...]


def fit(data: Patterns, population: float, known: Floats, recipe: Recipe, progress: Progress) -> Fitted:
    """`known` has the population's share for each genre, or NaN where only the data can tell."""
    rng = np.random.default_rng(recipe.seed)
    patterns = data if np.isnan(known).all() else calibration.raked(data, known)
    margins = np.where(np.isnan(known), patterns.margins.clip(0, 1), known)
    sampling = Sampling.of(patterns, population, ~np.isnan(known))
    oracle: Oracle = partial(questions.count, patterns)

    rmse: Mapping[int, float] = {}
    if recipe.method == "em":
        sizes = recipe.classes or _EM_CLASSES
        rmse = held_out.union_rmse(patterns, sizes, rng, progress) if len(sizes) > 1 else {}
        classes = _most_likely(
            patterns, min(sizes, key=lambda size: rmse.get(size, 0)), recipe, rng, progress
        )
    else:
        if sampling.variance:
            oracle = held_out.smoothed(patterns, rng, progress)
        classes = most_accurate(patterns, oracle, margins, recipe.classes, sampling, rng, progress)
    if recipe.method != "em" or sampling.known.any():
        classes = calibration.shifted(classes, margins)

    progress("Measuring errors")
    # A fit by EM takes a moment, and its errors are too large to need many questions.
    exam = Exam(oracle, margins, rng, contexts=12 if recipe.method == "em" else 300)
    errors = tuple(exam.errors(classes, sampling, tuned=recipe.method != "em"))
    exact = sampling.known | (not sampling.variance)
    return Fitted(classes, margins, exact, em.log_likelihood(classes, data), rmse, errors)


def _most_likely(
    patterns: Patterns, size: int, recipe: Recipe, rng: np.random.Generator, progress: Progress
) -> Classes:
    starts, fits = recipe.starts or em.default_starts(patterns), []
    for start in range(1, starts + 1):
        progress(f"Fitting {size} classes, start {start} of {starts}")
        fits.append(em.fit(patterns, size, rng))
    return max(fits, key=partial(em.log_likelihood, patterns=patterns)) if starts > 1 else fits[0]

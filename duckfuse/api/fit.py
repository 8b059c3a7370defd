"""The genre model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from duckfuse import latent_classes, store, validation
from duckfuse.api.options import checked_choice, checked_count, checked_population
from duckfuse.database import Database, writing
from duckfuse.descriptions import Events, described
from duckfuse.errors import OptionError
from duckfuse.latent_classes import LatentClasses
from duckfuse.model import Margin, Model, Patterns, Progress, Provenance, Variable, silent
from duckfuse.sources.patterns import Viewing, read_viewing

_CANDIDATES = (1, 2, 3, 4, 6, 8, 12, 16)
_MAX_CLASSES = 1_024
_MIN_USERS_PER_CLASS = 5


@dataclass(frozen=True)
class FitSummary:
    genres: tuple[str, ...]
    users: int
    population: float
    method: str
    classes: int
    log_likelihood: float
    held_out_rmse: Mapping[int, float]
    """For each number of classes tried, the error in percentage points on unions of two to four genres."""


def fit(
    database: Database,
    data: object,
    *,
    population: float | None = None,
    classes: int | Iterable[int] | None = None,
    method: str = "auto",
    starts: int | None = None,
    seed: int = 0,
    schema: str | None = None,
    unit: str | None = None,
    progress: Progress = silent,
) -> FitSummary:
    """Fit a latent class model to who watched what, and store it with `uu_union` and its siblings.

    Args:
        database: A path, or an open DuckDB connection.
        data: `Events`, `Users`, or a bare source, which means `Users(source)`.
        population: How many people the data is a sample of. Without it, the data is everyone.
        classes: A number, or several to choose from by their error on held-out users.
        method: "em" is plain maximum likelihood. "auto" also keeps no class of fewer than five users.
        starts: Random starts, of which the most likely is kept: by default 10, or 40 for a small table.
        seed: The same data and seed give the same model.
        schema: Where to store the model; by default the current schema.
        unit: A label for amounts.
        progress: Called with a few words on each step.
    """
    data = described(data)
    candidates = _checked_candidates(classes)
    checked_choice("method", method, ("auto", "em"))
    starts = None if starts is None else checked_count("starts", starts)
    seed = checked_count("seed", seed, least=0)
    population = None if population is None else checked_population(population)
    if population is not None and isinstance(data, Events):
        raise OptionError(
            "--population needs a table with one row per user. A log leaves out the panellists who watched "
            "nothing, so without a roster of them every share would be too high."
        )
    options = {
        **data.options(),
        "population": population,
        "classes": candidates,
        "starts": starts,
        "seed": seed,
    }
    rng = np.random.default_rng(seed)

    with writing(database) as connection:
        place = store.claim_place(connection, schema, fused=False)
        progress("Reading the data")
        viewing = read_viewing(connection, data)
        patterns = viewing.patterns
        if population is not None and population < patterns.users:
            raise OptionError(
                f"--population is {population:,.0f}, but the sample has {patterns.users:,} users."
            )

        if method == "auto" and population is None and len(patterns.counts) <= candidates[-1]:
            candidates = candidates[-1:]  # A class for each pattern reproduces everyone exactly.
        errors = (
            validation.held_out_errors(patterns, candidates, rng, progress) if len(candidates) > 1 else {}
        )
        chosen = min(candidates, key=lambda candidate: errors.get(candidate, 0))
        fitted = _most_likely(
            patterns, chosen, starts or latent_classes.default_starts(patterns), rng, progress
        )
        if method == "auto":
            fitted = latent_classes.without_small_classes(fitted, patterns, _MIN_USERS_PER_CLASS)

        progress("Storing the model")
        model = _as_model(viewing, fitted, population or float(patterns.users))
        store.save(
            connection, place, model, Provenance(patterns.users, method, fitted.log_likelihood, options, unit)
        )
    return FitSummary(
        tuple(model.names),
        patterns.users,
        model.population,
        method,
        len(model.weights),
        fitted.log_likelihood,
        errors,
    )


def _checked_candidates(classes: int | Iterable[int] | None) -> list[int]:
    given = _CANDIDATES if classes is None else classes if isinstance(classes, Iterable) else [classes]
    candidates = sorted({checked_count("classes", candidate) for candidate in given})
    if not candidates or candidates[-1] > _MAX_CLASSES:
        raise OptionError(f"--classes needs one or more numbers from 1 to {_MAX_CLASSES:,}.")
    return candidates


def _most_likely(
    patterns: Patterns, classes: int, starts: int, rng: np.random.Generator, progress: Progress
) -> LatentClasses:
    fits = []
    for start in range(1, starts + 1):
        progress(f"Fitting {classes} classes, start {start} of {starts}")
        fits.append(latent_classes.fit_once(patterns, classes, rng))
    return max(fits, key=lambda fitted: fitted.log_likelihood)


def _as_model(viewing: Viewing, fitted: LatentClasses, population: float) -> Model:
    patterns = viewing.patterns
    people = patterns.viewers * (population / patterns.users)
    variables = tuple(
        Variable(Margin(genre, levels, np.zeros(1), reach), knots=levels, at_least=probabilities[None])
        for genre, levels, reach, probabilities in zip(
            viewing.genres,
            np.array(viewing.first_levels)[:, None],
            people[:, None],
            fitted.probabilities.T,
            strict=True,
        )
    )
    return Model(population, fitted.weights, variables)

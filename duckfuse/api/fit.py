"""The genre model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from duckfuse import genres, store
from duckfuse.api.options import checked_choice, checked_count, checked_population, checked_sources
from duckfuse.database import Database, writing
from duckfuse.descriptions import Events, Users, described
from duckfuse.errors import OptionError
from duckfuse.model import Floats, Margin, MeasuredError, Model, Progress, Provenance, Variable, silent
from duckfuse.sources.patterns import Viewing, read_viewing
from duckfuse.sources.totals import read_totals

_MAX_CLASSES = 1_024


@dataclass(frozen=True)
class FitSummary:
    genres: tuple[str, ...]
    users: int
    effective_users: float
    """The size of an unweighted sample that is as precise."""
    population: float
    method: str
    classes: int
    log_likelihood: float
    held_out_rmse: Mapping[int, float]
    """For each number of classes that "em" tried, the error in points on unions of two to four genres."""
    errors: tuple[MeasuredError, ...] = field(repr=False)
    """The rows of `uu_validation`."""


def fit(
    database: Database,
    data: object,
    *,
    population: float | None = None,
    margins: object = None,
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
        margins: Exact totals for a sample: a source with columns `name` and `users`, or a list of sources.
        classes: A number, or several to choose from. By default the data decides.
        method: "auto" tunes the classes to planners' questions. "em" is plain maximum likelihood.
        starts: Random starts of "em", which keeps the most likely: by default 10, or 40 on small data.
        seed: The same data and seed give the same model.
        schema: Where to store the model; by default the current schema.
        unit: A label for amounts.
        progress: Called with a few words on each step.
    """
    data, known = described(data), checked_sources(margins)
    recipe = genres.Recipe(
        checked_choice("method", method, ("auto", "em")),
        None if classes is None else _checked_sizes(classes),
        None if starts is None else checked_count("starts", starts),
        checked_count("seed", seed, least=0),
    )
    population = None if population is None else checked_population(population)
    _refuse_half_a_sample(data, population, has_margins=bool(known))
    options = {**data.options(), "population": population, "margins": bool(known), **recipe._asdict()}

    with writing(database) as connection:
        place = store.claim_place(connection, schema, fused=False)
        progress("Reading the data")
        viewing = read_viewing(connection, data)
        patterns = viewing.patterns
        if population is None:
            population = float(patterns.users)
        elif population < patterns.users:
            raise OptionError(
                f"--population is {population:,.0f}, but the sample has {patterns.users:,} users."
            )
        totals = read_totals(connection, known, viewing, population)
        fitted = genres.fit(patterns, population, totals / population, recipe, progress)

        progress("Storing the model")
        model = _as_model(viewing, fitted, population)
        provenance = Provenance(
            patterns.users, patterns.effective_users, method, fitted.log_likelihood, options, unit
        )
        store.save(connection, place, model, provenance)
    return FitSummary(
        tuple(model.names),
        patterns.users,
        patterns.effective_users,
        population,
        method,
        len(model.weights),
        fitted.log_likelihood,
        fitted.held_out_rmse,
        model.errors,
    )


def _checked_sizes(classes: int | Iterable[int]) -> list[int]:
    given = classes if isinstance(classes, Iterable) else [classes]
    sizes = sorted({checked_count("classes", size) for size in given})
    if not sizes or sizes[-1] > _MAX_CLASSES:
        raise OptionError(f"--classes needs one or more numbers from 1 to {_MAX_CLASSES:,}.")
    return sizes


def _refuse_half_a_sample(data: Events | Users, population: float | None, *, has_margins: bool) -> None:
    people = data.roster if isinstance(data, Events) else data
    if population is not None and people is None:
        raise OptionError(
            "--population needs --roster beside a log. A log leaves out the panellists who watched nothing, "
            "so every share would be too high."
        )
    if population is None and (has_margins or (isinstance(people, Users) and people.weight is not None)):
        option = "--margins" if has_margins else "--weight"
        raise OptionError(f"{option} needs --population: how many people the data is a sample of.")


def _as_model(viewing: Viewing, fitted: genres.Fitted, population: float) -> Model:
    people = _whole_if_near(fitted.margins * population)
    variables = tuple(
        Variable(
            Margin(genre, levels, np.zeros(1), reach, exact, in_bands=True),
            knots=levels,
            at_least=probabilities[None],
        )
        for genre, levels, reach, exact, probabilities in zip(
            viewing.genres,
            np.array(viewing.first_levels)[:, None],
            people[:, None],
            fitted.exact.tolist(),
            fitted.classes.probabilities.T,
            strict=True,
        )
    )
    return Model(population, fitted.classes.weights, variables, fitted.errors)


def _whole_if_near(people: Floats) -> Floats:
    return np.where(np.isclose(people, people.round(), rtol=1e-11, atol=0), people.round(), people)

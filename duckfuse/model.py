"""The one form that every model takes, and the reduced data that models are fitted to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

Progress = Callable[[str], None]
"""Told in a few words what a long job is doing now."""


def silent(step: str) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct sets of genres that users watched."""

    watched: Booleans  # (patterns, genres)
    counts: Integers  # (patterns,) users with each

    @property
    def users(self) -> int:
        return int(self.counts.sum())

    @property
    def viewers(self) -> Integers:
        """Users per genre."""
        return np.asarray(np.einsum("p,pg->g", self.counts, self.watched))


@dataclass(frozen=True, eq=False)
class Panel:
    """The distinct combinations of amounts that panellists used."""

    amounts: Floats  # (combinations, services)
    counts: Integers  # (combinations,) panellists with each


@dataclass(frozen=True, eq=False)
class Margin:
    """How many people reach each level of one genre or service. The first level is any use at all.

    Nobody's amount lies between `more_than[i]` and `levels[i]`, so all thresholds there mean the same.
    """

    name: str
    levels: Floats  # (levels,) rising
    more_than: Floats  # (levels,)
    people: Floats  # (levels,) at or above each level


@dataclass(frozen=True, eq=False)
class Variable:
    """A genre or service within a model: its margin, and how each class uses it."""

    margin: Margin
    knots: Floats  # (knots,) the first of the margin's levels, and any others
    at_least: Floats  # (knots, classes) the probability of being at or above each knot


@dataclass(frozen=True, eq=False)
class Model:
    """A mixture of products: within a class, the variables are independent."""

    population: float
    weights: Floats  # (classes,)
    variables: tuple[Variable, ...]

    @property
    def names(self) -> list[str]:
        return [variable.margin.name for variable in self.variables]


@dataclass(frozen=True)
class Dependence:
    """The copula of one pair of services."""

    family: str
    service_x: str
    service_y: str
    rho: float


@dataclass(frozen=True)
class Provenance:
    """How a model came about. It names no source, since a path or a query can hold a secret."""

    users: int
    method: str
    log_likelihood: float
    options: Mapping[str, object]
    unit: str | None = None
    dependences: tuple[Dependence, ...] = ()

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
    shares: Floats  # (patterns,) those users' weights, as a share of all weight
    squares: Floats  # (patterns,) the sum of their squared shares

    @property
    def genres(self) -> int:
        return int(self.watched.shape[1])

    @property
    def users(self) -> int:
        return int(self.counts.sum())

    @property
    def effective_users(self) -> float:
        """Kish's size of an unweighted sample that is as precise."""
        return float(1 / self.squares.sum())

    @property
    def margins(self) -> Floats:
        """The share of people who watched each genre."""
        return np.einsum("p,pg->g", self.shares, self.watched)

    def reweighted(self, factors: Floats) -> "Patterns":
        factors = factors / (factors @ self.shares)
        return Patterns(self.watched, self.counts, self.shares * factors, self.squares * factors**2)

    def some(self, counts: Integers) -> "Patterns":
        """These many of each pattern's users."""
        kept, part = counts > 0, counts / self.counts
        total = self.shares @ part
        shares, squares = self.shares * part / total, self.squares * part / total**2
        return Patterns(self.watched[kept], counts[kept], shares[kept], squares[kept])

    def at_most(self, cells: int, rng: np.random.Generator) -> "Patterns":
        """A random part of the users, where `watched` is larger than this."""
        part = cells / self.watched.size
        return self if part >= 1 else self.some(rng.binomial(self.counts, part))


@dataclass(frozen=True, eq=False)
class Classes:
    """A latent class model: within a class, people choose each genre independently."""

    weights: Floats  # (classes,)
    probabilities: Floats  # (classes, genres)

    @property
    def margins(self) -> Floats:
        return self.weights @ self.probabilities


@dataclass(frozen=True, eq=False)
class Panel:
    """The distinct combinations of amounts that panellists used."""

    amounts: Floats  # (combinations, services)
    counts: Integers  # (combinations,) panellists with each
    shares: Floats  # (combinations,) their weights, as a share of all weight
    effective_users: float

    @property
    def users(self) -> int:
        return int(self.counts.sum())


@dataclass(frozen=True, eq=False)
class Margin:
    """How many people reach each level of one genre or service. The first level is any use at all.

    Nobody's amount lies between `more_than[i]` and `levels[i]`, so all thresholds there mean the same.
    """

    name: str
    levels: Floats  # (levels,) rising
    more_than: Floats  # (levels,)
    people: Floats  # (levels,) at or above each level
    exact: bool = True  # counted, not estimated from a sample
    in_bands: bool = False  # Nothing is known of other thresholds. Otherwise they are interpolated.


@dataclass(frozen=True, eq=False)
class Variable:
    """A genre or service within a model: its margin, and how each class uses it."""

    margin: Margin
    knots: Floats  # (knots,) the first of the margin's levels, and any others
    at_least: Floats  # (knots, classes) the probability of being at or above each knot

    @property
    def people_at_knots(self) -> Floats:
        return self.margin.people[np.isin(self.margin.levels, self.knots)]

    def chances_of_top(self, people: Floats) -> Floats:
        """(people, classes): the probability of being among so many of the heaviest users."""
        edges = np.append(self.people_at_knots, 0)
        rows = np.pad(self.at_least, [(0, 2), (0, 0)])
        position = np.interp(-people, -edges, np.arange(len(edges)))
        row, part = position.astype(int), position[:, None] % 1
        return (1 - part) * rows[row] + part * rows[row + 1]


@dataclass(frozen=True)
class MeasuredError:
    """How far off the answers to one kind of question are, for one size of audience."""

    kind: str
    min_conditions: int
    min_share: float
    questions: int
    seen: bool  # whether the fit saw every such question
    mean_relative_error: float
    p95_relative_error: float
    spread: float  # 95% of errors are smaller, on the scale of sql/kernel/interval.sql

    @classmethod
    def of(
        cls, sort: tuple[str, int, float, int, bool], estimates: Floats, truths: Floats, deviations: Floats
    ) -> "MeasuredError":
        """`sort` is the first five fields, and `deviations` the errors on the scale of the spread."""
        misses = np.abs(estimates - truths)
        wrong = misses > ROUNDING
        relative = wrong * misses / np.maximum(np.maximum(truths, sort[2]), misses + ROUNDING)
        # The rank that a further question stays under with a chance of 95%.
        rank = min(misses.size, int(np.ceil(0.95 * (misses.size + 1)))) - 1
        p95, spread = (float(np.sort(each, axis=None)[rank]) for each in (relative, wrong * deviations))
        return cls(*sort, float(relative.mean()), p95, spread)


ROUNDING = 1e-10
"""Shares that differ by less are the same."""

KINDS = ("union", "intersection", "mixed")
MIN_CONDITIONS = (1, 2, 3, 4, 5, 8, 16, 64)
MIN_SHARES = (0.0, 0.0001, 0.001, 0.01, 0.1)


@dataclass(frozen=True, eq=False)
class Model:
    """A mixture of products: within a class, the variables are independent."""

    population: float
    weights: Floats  # (classes,)
    variables: tuple[Variable, ...]
    errors: tuple[MeasuredError, ...] = ()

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
    df: float | None = None


@dataclass(frozen=True)
class Provenance:
    """How a model came about. It names no source, since a path or a query can hold a secret."""

    users: int
    effective_users: float
    method: str
    log_likelihood: float
    options: Mapping[str, object]
    unit: str | None = None
    dependences: tuple[Dependence, ...] = ()

"""A service's margin, cut into bins. Two services' bins make a table, and a copula fills it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from duckfuse.model import Floats, Integers, Margin, Variable

_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Bins:
    """Bin 0 is the people below the first level, and bin i starts at knot i. A bin can be empty."""

    margin: Margin
    population: float
    knots: Integers  # places among the margin's levels

    @classmethod
    def of(cls, margin: Margin, population: float, about: int) -> "Bins":
        """A bin for each level if they are few, or else narrower ones in the tails."""
        people = margin.people
        if len(people) <= about:
            return cls(margin, population, np.arange(len(people)))
        # Relative to the service's own users, so that a small service is resolved as finely as a large one.
        targets = people[0] * ndtr(np.sqrt(2) * ndtri(np.arange(1, about) / about))
        after = np.searchsorted(-people, -targets).clip(1, len(people) - 1)
        # Where many people tie, a target falls among them. Such a step gets a knot on each side.
        wide = people[after - 1] - people[after] > np.gradient(targets) / 2
        return cls(margin, population, np.unique(np.concatenate([[0], after, after[wide] - 1])))

    @cached_property
    def edges(self) -> Floats:
        """The share of people in or above each bin, and last a 0."""
        return np.concatenate([[1], self.margin.people[self.knots] / self.population, [0]])

    @cached_property
    def shares(self) -> Floats:
        return -np.diff(self.edges)

    def holding(self, amounts: Floats) -> Integers:
        """The bin of each amount. One that nobody in the log has goes to the nearest bin that has people."""
        starts = self.margin.levels[self.knots].copy()
        starts[0] = np.nextafter(self.margin.more_than[0], np.inf)
        filled = np.flatnonzero(self.shares > 0)
        return np.searchsorted(starts, amounts, side="right").clip(filled[0], filled[-1])

    def variable(self, chances: Floats) -> Variable:
        """`chances` is (classes, bins)."""
        at_least = chances[:, ::-1].cumsum(axis=1)[:, ::-1] / chances.sum(axis=1, keepdims=True)
        return Variable(self.margin, self.margin.levels[self.knots], at_least[:, 1:].T.clip(0, 1))


def normal_scores(edges: Floats) -> Floats:
    """The mean of a standard normal variable within each bin."""
    densities = np.exp(-(ndtri(edges) ** 2) / 2) / np.sqrt(2 * np.pi)
    return np.diff(densities) / np.diff(edges).clip(max=-_TINY)


def raked(table: Floats, rows: Floats, columns: Floats, sweeps: int = 2_000) -> Floats:
    """The table with its rows and columns scaled to these totals, which it then meets exactly."""
    of_columns = np.ones(len(columns))
    for _ in range(sweeps):
        of_rows = rows / (table @ of_columns + _TINY)
        previous, of_columns = of_columns, columns / (of_rows @ table + _TINY)
        if (np.abs(of_columns - previous) <= 1e-9 * previous).all():
            break
    # Scaling only approaches the totals. Take what is too much, and spread it where there is too little.
    table = table * of_rows[:, None] * of_columns
    table *= np.minimum(1, rows / (table.sum(axis=1) + _TINY))[:, None]
    short_rows, short_columns = (rows - table.sum(axis=1)).clip(0), (columns - table.sum(axis=0)).clip(0)
    return table + np.outer(short_rows / (short_rows.sum() + _TINY), short_columns)

"""Shortening a service's margin, where it has too many levels to store."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duckfuse.model import Booleans, Floats, Margin, Model

EXACT_LEVELS = 2_000
"""A service with up to this many distinct amounts keeps them all."""

_TOLERANCE = 5e-5  # of the service's users


def with_short_margins(model: Model, round_levels: Sequence[Booleans]) -> Model:
    """Every margin stays exact at its knots and at round numbers."""
    variables = (
        replace(
            variable,
            margin=_thinned(variable.margin, is_round | np.isin(variable.margin.levels, variable.knots)),
        )
        for variable, is_round in zip(model.variables, round_levels, strict=True)
    )
    return replace(model, variables=tuple(variables))


def _thinned(margin: Margin, keep: Booleans) -> Margin:
    """The levels in `keep`, and as many more as interpolating between them needs to stay within tolerance."""
    if len(margin.levels) <= EXACT_LEVELS or margin.in_bands:
        return margin
    keep[[0, -1]] = True
    while True:
        errors = np.maximum(*(_errors(margin, keep, at) for at in (margin.more_than, margin.levels)))
        gap = np.cumsum(keep)
        worst_in_gap = np.maximum.reduceat(errors, np.flatnonzero(keep))[gap - 1]
        needed = (errors == worst_in_gap) & (errors > _TOLERANCE * margin.people[0])
        if not needed.any():
            return replace(
                margin,
                levels=margin.levels[keep],
                more_than=margin.more_than[keep],
                people=margin.people[keep],
            )
        keep |= needed


def _errors(margin: Margin, keep: Booleans, amounts: Floats) -> Floats:
    """How far a dropped level's people lie from the line between the kept levels around it."""
    corners = np.column_stack([margin.more_than[keep], margin.levels[keep]]).ravel()
    line = np.interp(amounts, corners, np.repeat(margin.people[keep], 2))
    return np.where(keep, 0, np.abs(line - margin.people))

"""How far off a fused model's answers are likely to be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from duckfuse.model import KINDS, MIN_CONDITIONS, MIN_SHARES, Booleans, Floats, Integers, MeasuredError, Model

_QUESTIONS = 1_500  # of each kind and length
_NOISE_DRAWS = 8  # for each


class _Boxes(NamedTuple):
    """Each is (questions, conditions)."""

    services: Integers
    people: Floats  # at or above the condition's threshold
    denied: Booleans


def errors(
    model: Model, reference: Model, panellists: float, variance_kept: float, rng: np.random.Generator
) -> Iterator[MeasuredError]:
    """The truth is taken to be the reference's answer, give or take the error of a panel with known margins.

    A spread is that of an answer's place between its hard bounds, on the scale arcsin(sqrt(place)), times the
    root of the distance between the bounds. So measured, a panel's error is much the same at all thresholds.
    """
    for conditions in (length for length in MIN_CONDITIONS[1:] if length <= len(model.variables)):
        for kind in KINDS:
            boxes = _draw(model, kind, conditions, rng)
            ours, theirs = _chances(model, boxes), _chances(reference, boxes)
            margins = ours @ model.weights
            low = (1 - (1 - margins).sum(axis=1)).clip(min=0)
            width = (margins.min(axis=1) - low).clip(min=1e-12)
            estimate, truth = (
                np.arcsin(np.sqrt(((shares - low) / width).clip(1e-9, 1 - 1e-9)))
                for shares in (ours.prod(axis=1) @ model.weights, theirs.prod(axis=1) @ reference.weights)
            )
            # No credit for a small population: even a panel of everyone leaves the error of smoothing.
            variance = _variance(theirs, reference.weights) / panellists
            # Smoothing gets half the credit that it claims for pairs, since its prior can be wrong.
            variance *= np.sqrt(variance_kept) if conditions == 2 else 1
            noise = np.sqrt(variance) / (width * np.sin(2 * truth))
            truth = (truth + noise * rng.standard_normal((_NOISE_DRAWS, _QUESTIONS))).clip(0, np.pi / 2)
            deviations = np.abs(estimate - truth) * np.sqrt(width)
            estimate, truth = (low + width * np.sin(angle) ** 2 for angle in (estimate, truth))
            if kind == "union":
                estimate, truth = 1 - estimate, 1 - truth
            size_classes = np.searchsorted(MIN_SHARES, estimate, side="right") - 1
            for size_class in np.unique(size_classes[width > 1e-12]):
                chosen = (size_classes == size_class) & (width > 1e-12)
                yield MeasuredError.of(
                    (kind, conditions, MIN_SHARES[size_class], int(chosen.sum()), False),
                    estimate[chosen],
                    truth[:, chosen],
                    deviations[:, chosen],
                )


def _draw(model: Model, kind: str, conditions: int, rng: np.random.Generator) -> _Boxes:
    """A union is drawn as the box of people outside it. A third of the conditions are any use."""
    tops = []
    for variable in model.variables:
        people = variable.margin.people
        wanted = people[0] * np.minimum(1, np.exp(rng.uniform(-3.5, 1.75, _QUESTIONS)))
        tops.append(people[np.searchsorted(-people, -wanted, side="right") - 1])
    services = rng.random((_QUESTIONS, len(tops))).argsort(axis=1)[:, :conditions]
    denied = np.full(services.shape, kind == "union")
    if kind == "mixed":
        denied[:, 1:] = True
    return _Boxes(services, np.take_along_axis(np.transpose(tops), services, axis=1), denied)


def _chances(model: Model, boxes: _Boxes) -> Floats:
    """(questions, conditions, classes)"""
    chances = np.zeros((*boxes.services.shape, len(model.weights)))
    for place, variable in enumerate(model.variables):
        chances[boxes.services == place] = variable.chances_of_top(boxes.people[boxes.services == place])
    return np.abs(boxes.denied[..., None] - chances)


def _variance(chances: Floats, weights: Floats) -> Floats:
    """Of being in each box, less what a regression on its own conditions explains."""
    margins, share = chances @ weights, chances.prod(axis=1) @ weights
    among = (chances * weights) @ chances.transpose(0, 2, 1) - margins[:, :, None] * margins[:, None]
    diagonal = np.arange(margins.shape[1])
    among[:, diagonal, diagonal] = margins * (1 - margins) + 1e-12
    with_box = share[:, None] * (1 - margins)
    explained = (with_box * np.linalg.solve(among, with_box[..., None])[..., 0]).sum(axis=1)
    return (share * (1 - share) - explained).clip(min=0)

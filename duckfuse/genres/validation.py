"""Measuring a genre model's errors on freshly drawn questions."""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from duckfuse.latent import questions, targets
from duckfuse.latent.questions import Contexts, Oracle
from duckfuse.model import (
    KINDS,
    MIN_CONDITIONS,
    MIN_SHARES,
    ROUNDING,
    Booleans,
    Classes,
    Floats,
    MeasuredError,
    Patterns,
)

_TYPICAL_CONDITIONS = (1, 2, 3, 4, 6, 10, 24, 128)  # one for each of MIN_CONDITIONS
_MOST_WITH_NOISE = 300  # questions in a row
_NORMAL_DRAWS = ndtri(np.linspace(0, 1, 2_001)[1:-1])


class Sampling(NamedTuple):
    """How the data was sampled from its population."""

    variance: float  # of a share's estimate, on the scale arcsin(sqrt(share)), without known margins
    known: Booleans  # (genres,) whose margins are exact

    @classmethod
    def of(cls, patterns: Patterns, population: float, known: Booleans) -> "Sampling":
        unsampled = 1 - patterns.effective_users / population
        return cls(0.0 if unsampled < ROUNDING else unsampled / patterns.effective_users / 4, known)


class _Shape(NamedTuple):
    kind: str
    min_conditions: int
    contexts: Contexts


class Exam:
    """Random questions of every kind and length, with their right answers."""

    def __init__(
        self, oracle: Oracle, margins: Floats, rng: np.random.Generator, contexts: int = 300
    ) -> None:
        self.genres, self.rng = len(margins), rng
        self.shapes = list(_shapes(margins, min(contexts, targets.context_budget(self.genres)), rng))
        self.contexts = [shape.contexts for shape in self.shapes]
        self.joinable = questions.new_genres(self.contexts, self.genres)
        self.truth = oracle(self.contexts)

    def typical_error(self, classes: Classes, sizeable: float) -> float:
        """The geometric mean, over the kinds of question, of the mean error relative to the audience.

        Smaller audiences count as if they were sizeable.
        """
        errors = [
            np.mean(np.abs(estimates - truths) / np.maximum(truths, sizeable))
            for shape, _, estimates, truths in self._answers(classes)
            if shape.min_conditions > 1 or self.genres == 1
        ]
        # The floor keeps an exact kind from hiding the others.
        return float(np.exp(np.mean(np.log(np.add(errors, max(errors) / 100 + ROUNDING)))))

    def errors(self, classes: Classes, sampling: Sampling, *, tuned: bool) -> Iterator[MeasuredError]:
        """By kind, length and audience. For a sample, they include its sampling error."""
        for shape, cells, estimates, truths in self._answers(classes):
            size_classes = np.searchsorted(MIN_SHARES, estimates, side="right") - 1
            for size_class in np.unique(size_classes):
                chosen = np.flatnonzero(size_classes == size_class)
                estimate, truth, asked = estimates[chosen], truths[chosen], len(chosen)
                if sampling.variance:
                    chosen = self.rng.permutation(chosen)[:_MOST_WITH_NOISE]
                    left = self._variance_left(classes, shape, cells[chosen], sampling.known)
                    # What known margins settle has no interval, and must not narrow that of the rest.
                    again = np.resize(np.flatnonzero(left), len(_NORMAL_DRAWS))
                    noise = np.sqrt(sampling.variance * left[again]) * self.rng.permutation(_NORMAL_DRAWS)
                    estimate, truth = (
                        estimates[chosen[again]],
                        np.sin(_angle(truths[chosen[again]]) + noise) ** 2,
                    )
                seen = tuned and self._seen_whole(shape)
                sort = shape.kind, shape.min_conditions, MIN_SHARES[size_class], asked, seen
                yield MeasuredError.of(sort, estimate, truth, np.abs(_angle(estimate) - _angle(truth)))

    def _answers(self, classes: Classes) -> Iterator[tuple[_Shape, Contexts, Floats, Floats]]:
        """For each shape, its questions as (context, genre), the model's answers and the right ones."""
        tables = questions.predict(classes, self.contexts), self.truth
        for shape, rows in zip(self.shapes, questions.row_ranges(self.contexts), strict=True):
            estimates, truths = (
                (questions.unions(table[rows]) if shape.kind == "union" else table[rows, :-1])[
                    self.joinable[rows]
                ]
                for table in tables
            )
            yield shape, np.argwhere(self.joinable[rows]), estimates.clip(0, 1), truths.clip(0, 1)

    def _variance_left(self, classes: Classes, shape: _Shape, cells: Contexts, known: Booleans) -> Floats:
        """The part of each question's sampling variance that a regression on the known margins leaves."""
        if not known.any():
            return np.ones(len(cells))
        # A union varies just as its complement does.
        last = cells[:, 1] + (self.genres if shape.kind == "union" else 0)
        boxes = np.column_stack([shape.contexts[cells[:, 0]], last])
        table = questions.predict(classes, [boxes, np.flatnonzero(known)[:, None]])
        covariances = (table[:, :-1] - table[:, -1:] * classes.margins)[:, known]
        of_boxes, of_margins = np.split(covariances, [len(boxes)])
        explained = np.einsum("qg,qg->q", of_boxes @ np.linalg.pinv(of_margins, hermitian=True), of_boxes)
        shares = table[: len(boxes), -1]
        left = 1 - explained / (shares * (1 - shares) + 1e-300)
        return left.clip(0, 1).round(9)

    def _seen_whole(self, shape: _Shape) -> bool:
        conditions = shape.contexts.shape[1] + 1
        if shape.kind == "union" and conditions <= 4:
            return (
                conditions <= 2
                or comb(self.genres, conditions - 1) <= targets.context_budget(self.genres) // 2
            )
        return conditions <= 2


def _shapes(margins: Floats, many: int, rng: np.random.Generator) -> Iterator[_Shape]:
    genres = len(margins)
    for least, typical in zip(MIN_CONDITIONS, _TYPICAL_CONDITIONS, strict=True):
        if least > genres:
            return
        size = min(typical, genres) - 1
        for kind in KINDS if size else KINDS[:2]:
            # Drawn evenly, the intersections of wide data would all be empty.
            popularity = np.sqrt(margins) if kind == "intersection" else np.ones(genres)
            contexts = questions.subsets(popularity, size, many, rng)
            denied = np.full(contexts.shape, kind != "intersection")
            if kind == "mixed":
                denied[:, 1:] = rng.random(denied[:, 1:].shape) < 0.8
            yield _Shape(kind, least, contexts + genres * denied)


def _angle(shares: Floats) -> Floats:
    """On this scale sampling error is the same for every audience, and model error nearly so."""
    return np.arcsin(np.sqrt(shares))

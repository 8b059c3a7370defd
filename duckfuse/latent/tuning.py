"""Tuning classes to give the right answers, by weighted least squares.

Likelihood spends classes on common patterns. Planners ask about a few genres at a time, so this fits those
questions directly. A probability is sin(angle)^2, which can reach 0 and 1 and moves as freely near them as
between. A weight is the least that a class may have, plus a softmax share of the rest.
"""

from typing import Any

import numpy as np
from scipy import sparse

from duckfuse.latent import questions
from duckfuse.latent.descent import minimise
from duckfuse.latent.em import with_ones
from duckfuse.latent.targets import Targets
from duckfuse.model import Classes, Floats

_DENSE_UP_TO = 40  # genres
_NEAR_ZERO = 1e-5  # At 0 itself an angle has no gradient.


def tune(start: Classes, targets: Targets, min_weight: float, iterations: int) -> Classes:
    loss = _Loss(start, targets, min_weight)
    weights, sines, _, _ = loss.unpack(minimise(loss, np.zeros_like(loss.origin), iterations))
    spare = (weights.astype(float) - min_weight).clip(min=1e-30)
    return Classes(min_weight + spare * loss.spare / spare.sum(), (sines.astype(float) ** 2).clip(0, 1))


class _Loss:
    """The loss and its gradient, for steps from `start` in units of about equal curvature."""

    def __init__(self, start: Classes, targets: Targets, min_weight: float) -> None:
        self.classes, genres = start.probabilities.shape
        self.table = targets.table
        self.min_weight, self.spare = min_weight, max(0.0, 1 - self.classes * min_weight)
        has = questions.membership(targets.contexts, genres).astype(np.float32)
        self.has: Any = has if genres <= _DENSE_UP_TO else sparse.csr_array(has)

        weights = np.maximum(start.weights, 1.05 * min_weight).astype(np.float32)
        yes = start.probabilities.clip(_NEAR_ZERO, 1 - _NEAR_ZERO).astype(np.float32)
        self.origin = np.append(np.arcsin(np.sqrt(yes)), np.log(weights - np.float32(min_weight)))
        in_context, _, errors = self._errors(weights, yes, 1 - yes)
        self.of_cells, self.of_unions = targets.weights(errors)
        self.units = self._curvatures(weights, yes, in_context) ** -0.5

    def unpack(self, step: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Weights, the angles' sines and cosines, and the softmax."""
        point = self.origin + step * self.units
        angles, logits = point[: -self.classes].reshape(self.classes, -1), point[-self.classes :]
        softmax = np.exp(logits - logits.max())
        softmax /= softmax.sum()
        return self.min_weight + self.spare * softmax, np.sin(angles), np.cos(angles), softmax

    def __call__(self, step: Floats) -> tuple[float, Floats]:
        weights, sines, cosines, softmax = self.unpack(step)
        yes, no = sines * sines + 1e-12, cosines * cosines + 1e-12
        in_context, moments, errors = self._errors(weights, yes, no)
        cell_errors = errors[:, :-1]
        union_errors = cell_errors - errors[:, -1:]
        on_cells, on_unions = self.of_cells * cell_errors, self.of_unions * union_errors
        value = np.einsum("cg,cg", on_cells, cell_errors) + np.einsum("cg,cg", on_unions, union_errors)

        # Back through the table, which depends on a probability both directly and through the contexts.
        by_table = np.column_stack([on_cells + on_unions, -on_unions.sum(axis=1)])
        by_moments = in_context.T @ by_table
        by_log_yes, by_log_no = np.vsplit(self.has.T @ (in_context * (by_table @ moments.T)), 2)
        by_yes = by_moments[:, :-1] * weights[:, None] + by_log_yes.T / yes - by_log_no.T / no
        by_weights = np.einsum("kg,kg->k", by_moments[:, :-1], yes) + by_moments[:, -1]
        by_logits = self.spare * softmax * (by_weights - softmax @ by_weights)
        return float(value) / 2, np.append(2 * by_yes * sines * cosines, by_logits) * self.units

    def _errors(self, weights: Floats, yes: Floats, no: Floats) -> tuple[Floats, Floats, Floats]:
        """Each context's probability in each class, the classes' moments, and the table's errors."""
        in_context = self.has @ np.log(np.vstack([yes.T, no.T]))
        np.exp(np.maximum(in_context, -25, out=in_context), out=in_context)
        moments = with_ones(yes) * weights[:, None]
        return in_context, moments, in_context @ moments - self.table

    def _curvatures(self, weights: Floats, yes: Floats, in_context: Floats) -> Floats:
        """The diagonal of the Gauss-Newton matrix."""
        no, squared = 1 - yes, in_context**2
        per_context = squared * (self.of_cells @ (yes**2).T + self.of_unions @ (no**2).T)
        through_yes, through_no = np.vsplit(self.has.T @ per_context, 2)
        of_yes = squared.T @ (self.of_cells + self.of_unions) + through_yes.T / yes**2 + through_no.T / no**2
        # Near 0 an angle seems to have no effect, and would be thrown too far. Its genre's margin damps that.
        margins = self.table[0, :-1]
        of_angles = 4 * of_yes * (yes * no + margins * (1 - margins)) * weights[:, None] ** 2
        return np.append(of_angles, per_context.sum(axis=0) * weights**2) + np.float32(1e-3)

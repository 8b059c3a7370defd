"""L-BFGS in single precision. At 100,000 parameters SciPy's takes longer than the loss that it minimises."""

from collections import deque
from collections.abc import Callable

import numpy as np

from duckfuse.model import Floats

_MEMORY = 10
_FIRST_STEP = 0.01


def minimise(loss: Callable[[Floats], tuple[float, Floats]], start: Floats, iterations: int) -> Floats:
    """`loss` returns its value and its gradient."""
    point, (value, gradient) = start, loss(start)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(iterations):
        step = _newton_step(gradient, history)
        for _ in range(12):
            next_value, next_gradient = loss(point - step)
            if next_value < value - 1e-4 * float(gradient @ step):
                break
            step *= 0.3
        else:
            break  # Rounding now hides any progress.
        change = gradient - next_gradient
        if (curvature := float(step @ change)) > 1e-20:
            history.append((step, change, curvature))
        point, value, gradient = point - step, next_value, next_gradient
    return point


def _newton_step(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion of Nocedal (1980)."""
    if not history:
        return gradient * np.float32(_FIRST_STEP)
    direction, projections = gradient.copy(), []
    for step, change, curvature in reversed(history):
        projections.append(float(step @ direction) / curvature)
        direction -= projections[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (step, change, curvature), projection in zip(history, reversed(projections), strict=True):
        direction += (projection - float(change @ direction) / curvature) * step
    return direction

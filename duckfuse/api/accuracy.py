"""A model's measured errors, in a few plain lines."""

from collections.abc import Sequence

import numpy as np

from duckfuse.model import KINDS, MIN_SHARES, MeasuredError, Model

_KIND_NAMES = dict(zip(KINDS, ("unions", "overlaps", '"this but not that"'), strict=True))
_FEW_PEOPLE = 100


def in_plain_words(model: Model, *, sampled: bool) -> list[str]:
    rows = [row for row in model.errors if min(2, len(model.variables)) <= row.min_conditions <= 4]
    if not any(row.spread for row in model.errors):
        return ["Accuracy: every question that was tried came out exact."] if model.errors else []
    # The smallest audience that is worth a figure: 0.1% and 100 people, where the data has such.
    wanted = next((share for share in (0.001, 0.01) if share * model.population >= _FEW_PEOPLE), 0.1)
    least = min(wanted, max(row.min_share for row in rows))
    large = [row for row in rows if row.min_share >= least]
    small = [row for row in rows if 0 < row.min_share == MIN_SHARES[MIN_SHARES.index(least) - 1] < least]
    by_kind = (
        f"{_mean_error(of_kind)} for {name}"
        for kind, name in _KIND_NAMES.items()
        if (of_kind := [row for row in large if row.kind == kind])
    )
    lines = [
        f"Accuracy for audiences of {least * model.population:,.0f} people or more and up to four conditions"
        + (", if the sample is representative:" if sampled else " (each one alone is exact):"),
        f"  the average error is {', '.join(by_kind)}.",
    ]
    if small:
        lines.append(f"  For smaller audiences, down to a tenth of that size, it is {_mean_error(small)}.")
    return lines


def _mean_error(rows: Sequence[MeasuredError]) -> str:
    percent = 100 * np.average(
        [row.mean_relative_error for row in rows], weights=[row.questions for row in rows]
    )
    if percent < 0.001:
        return "under 0.001%"
    return f"{np.format_float_positional(percent, 2, fractional=False, trim='-')}%"

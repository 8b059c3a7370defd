"""The fusion article: heavy and light users of two services, estimated from biased panels of 1,000."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import duckfuse
from benchmarks.tools import answers, rmse, show
from duckfuse import simulate
from duckfuse.fusion import elliptical

PEOPLE, PANEL = 500_000, 1_000
OUTCOMES = {
    (hours, outcome): [condition.format(hours) for condition in conditions]
    for hours in (3, 5, 10)
    for outcome, conditions in {
        "both heavy": ["A>={}", "B>={}"],
        "A heavy, B light": ["A>={}", "B<1"],
        "A light, B heavy": ["A<1", "B>={}"],
    }.items()
}
PUBLISHED = {(5, "both heavy"): 0.329, (5, "A heavy, B light"): 0.199, (5, "A light, B heavy"): 0.076}


def everyone() -> pd.DataFrame:
    return simulate.usage(PEOPLE, np.random.default_rng(2026))


def study(panels: int = 100) -> pd.DataFrame:
    """The RMSE of each method on each outcome, in points."""
    people, rng = everyone(), np.random.default_rng(1)
    drawn = [simulate.biased_panel(people, PANEL, rng) for _ in range(panels)]
    truth = _counted(people)
    estimates = {
        "Gaussian copula": [_fused(people, panel, "gaussian") for panel in drawn],
        "Default": [_fused(people, panel, "auto") for panel in drawn],
        "With everyone's rho": [_fused(people, people, "gaussian")],
        "Panel alone": [_counted(panel) for panel in drawn],
        "Independence": [_fused(people, drawn[0], "independence")],
    }
    errors = {method: map(rmse, (np.array(shares) - truth).T) for method, shares in estimates.items()}
    index = pd.MultiIndex.from_tuples(OUTCOMES, names=["Heavy (hours)", "Outcome"])
    return pd.DataFrame(
        {"Truth (%)": truth, **{method: list(each) for method, each in errors.items()}}, index
    )


def report(data: Path | None) -> None:
    show("RMSE in points over 100 biased panels", study())
    gaps = pd.DataFrame(_gaps_to_the_closed_form(), columns=["rho", "Largest gap (points)"]).set_index("rho")
    show("overlap against the closed-form Gaussian copula, on 2,000 pairs of thresholds", gaps)


def _counted(people: pd.DataFrame) -> np.ndarray:
    return np.array([100 * people.eval(" and ".join(conditions)).mean() for conditions in OUTCOMES.values()])


def _fused(people: pd.DataFrame, panel: pd.DataFrame, family: str) -> np.ndarray:
    with duckdb.connect() as con:
        duckfuse.fuse(con, panel, {"A": people["A"], "B": people["B"]}, population=PEOPLE, family=family)
        return (
            100 * answers(con, "fused_uu_intersect(conditions)", conditions=list(OUTCOMES.values())) / PEOPLE
        )


def _gaps_to_the_closed_form() -> Iterator[tuple[float, float]]:
    people, rng = everyone(), np.random.default_rng(2)
    a, b = (np.sort(people[service])[::-1] for service in "AB")
    for rho in (-0.9, 0.0, 0.5, 0.9, 0.99, 0.999):
        panel = pd.DataFrame(
            np.exp(rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 5_000)), columns=["A", "B"]
        )
        # Half of the pairs lie on the copula's ridge, where the gap is widest.
        x, y = rng.integers(PEOPLE, size=(2, 2_000))
        y[::2] = x[::2] if rho > 0 else PEOPLE - 1 - x[::2]
        with duckdb.connect() as con:
            fitted = duckfuse.fuse(con, panel, {"A": a, "B": b}, population=PEOPLE, family="gaussian").rho
            stored = answers(con, "overlap(x, y)", x=a[x], y=b[y]) / PEOPLE
        yield (
            rho,
            100
            * np.abs(stored - elliptical.gaussian_overlap((x + 1) / PEOPLE, (y + 1) / PEOPLE, fitted)).max(),
        )

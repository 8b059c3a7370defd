"""From each service's margin and a panel to one model of them all. Arrays in, arrays out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from duckfuse.fusion import elliptical, flexible, mixture, panels, validation
from duckfuse.fusion.bins import Bins
from duckfuse.fusion.elliptical import Elliptical
from duckfuse.fusion.panels import Comparison, Crowd
from duckfuse.model import Dependence, Margin, Model, Panel, Progress

FAMILIES = ("flexible", "gaussian", "t", "independence")

_COARSE_BINS = 28
_SIMULATED_PEOPLE = 2**16


class Fused(NamedTuple):
    model: Model
    dependences: tuple[Dependence, ...]
    comparisons: tuple[Comparison, ...]
    log_likelihood: float


def fuse(
    panel: Panel, margins: Sequence[Margin], population: float, family: str, seed: int, progress: Progress
) -> Fused:
    rng = np.random.default_rng(seed)
    comparisons = tuple(panels.compare(panel, place, each, population) for place, each in enumerate(margins))
    if family == "flexible":
        panels.refuse_mismatches(comparisons)
    services = [Bins.of(margin, population, _COARSE_BINS) for margin in margins]
    crowd = Crowd.of_panel(panels.on_the_logs_scale(panel, margins, comparisons), services)
    copula = elliptical.fit_t(panel) if family == "t" else elliptical.fit_gaussian(panel)

    # Any other family's errors are measured against the flexible one, so that its intervals show its misfit.
    reference, variance_kept = _flexible(crowd, copula, panel.effective_users, rng, progress)
    model = reference
    if family == "independence":
        model, copula = mixture.of_one_class(services), Elliptical(np.eye(len(services)))
    elif family != "flexible":
        progress(f"Fitting the {family} copula")
        model = _elliptical(services, copula, rng)

    progress("Measuring errors")
    dependences = tuple(
        Dependence(family, margins[x].name, margins[y].name, float(copula.rho[x, y]), copula.df)
        for x, y in combinations(range(len(margins)), 2)
    )
    errors = tuple(validation.errors(model, reference, panel.effective_users, variance_kept, rng))
    return Fused(replace(model, errors=errors), dependences, comparisons, _log_likelihood(model, crowd))


def _flexible(
    crowd: Crowd, copula: Elliptical, panellists: float, rng: np.random.Generator, progress: Progress
) -> tuple[Model, float]:
    """The model, and the part of a raked panel's variance that its pairs keep."""
    services, fits = crowd.services, {}
    crowd = crowd.weighted_to_the_logs() if len(services) > 2 else crowd
    for x, y in combinations(range(len(services)), 2):
        progress(f"Fitting {services[x].margin.name} with {services[y].margin.name}")
        counts = panellists * crowd.table(x, y)
        fits[x, y] = flexible.fit(services[x], services[y], counts, copula.rho[x, y], rng)
    variance_kept = float(np.mean([fitted.variance_kept for fitted in fits.values()]))
    if len(services) == 2:
        first, second = _finer(services, copula)
        return mixture.of_two(first, second, fits[0, 1].table(first, second)), variance_kept
    progress("Joining the pairs")
    tables = {(x, y): fitted.table(services[x], services[y]) for (x, y), fitted in fits.items()}
    return mixture.of_many(services, tables, crowd, rng), variance_kept


def _elliptical(services: Sequence[Bins], copula: Elliptical, rng: np.random.Generator) -> Model:
    services = _finer(services, copula) if len(services) == 2 else services
    tables = {
        (x, y): np.diff(np.diff(copula.overlap(x, y, services[x].edges[:, None], services[y].edges), axis=0))
        for x, y in combinations(range(len(services)), 2)
    }
    if len(services) == 2:
        return mixture.of_two(services[0], services[1], tables[0, 1])
    return mixture.of_many(
        services, tables, Crowd.simulated(copula.top_shares(_SIMULATED_PEOPLE, rng), services), rng
    )


def _finer(pair: Sequence[Bins], copula: Elliptical) -> list[Bins]:
    """Between knots, the error grows with the bins' squared width times the copula's density."""
    about = min(800, round(96 / (1 - copula.rho[0, 1] ** 2) ** 0.25))
    return [Bins.of(bins.margin, bins.population, about) for bins in pair]


def _log_likelihood(model: Model, crowd: Crowd) -> float:
    """Of the panel's bins, above what they have under independence."""
    ratios = np.ones((len(crowd.bins), len(model.weights)))
    for variable, bins, held in zip(model.variables, crowd.services, crowd.bins.T, strict=True):
        edges = np.vstack(
            [np.ones(len(model.weights)), variable.chances_of_top(bins.edges[1:] * bins.population)]
        )
        ratios *= -np.diff(edges, axis=0)[held] / bins.shares[held, None]
    return float(crowd.counts.sum() * crowd.shares @ np.log((ratios @ model.weights).clip(min=1e-300)))

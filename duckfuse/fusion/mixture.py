"""From the table of each pair of services to one mixture of products."""

from collections.abc import Mapping, Sequence

import numpy as np

from duckfuse.fusion.bins import Bins, raked
from duckfuse.fusion.panels import Crowd
from duckfuse.latent import em, tree
from duckfuse.model import Floats, Model

_CLASSES = 256
_STEPS = 1_200
_OVERSHOOT = 1.7  # EM's steps are timid. Up to twice as long, they still converge.


def of_one_class(services: Sequence[Bins]) -> Model:
    return Model(
        services[0].population, np.ones(1), tuple(bins.variable(bins.shares[None]) for bins in services)
    )


def of_two(x: Bins, y: Bins, table: Floats) -> Model:
    """A class for each bin of the first service, which reproduces the table exactly."""
    filled = x.shares > 0
    table = raked(table.clip(min=0), x.shares, y.shares)[filled]
    return Model(x.population, x.shares[filled], (x.variable(np.eye(len(filled))[filled]), y.variable(table)))


def of_many(
    services: Sequence[Bins], tables: Mapping[tuple[int, int], Floats], crowd: Crowd, rng: np.random.Generator
) -> Model:
    """EM on the sum of two log-likelihoods: of every pair's table, and of who in the crowd uses what.

    Pairs alone would leave open how three or more services overlap, which is what reach depends on.
    """
    sizes = [len(bins.shares) for bins in services]
    firsts = np.cumsum(sizes) - sizes
    pairs = np.zeros((sum(sizes), sum(sizes)))
    for (x, y), table in tables.items():
        pairs[firsts[x] : firsts[x] + sizes[x], firsts[y] : firsts[y] + sizes[y]] = table.clip(min=0)
    pairs = (pairs + pairs.T).astype(np.float32)
    any_use, emphasis = em.Step(crowd.any_use(), np.float32), (len(services) - 1) / 2

    def per_service(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, firsts, axis=1), sizes, axis=1)

    weights, chances = _start(services, crowd, rng)
    for _ in range(_STEPS):
        # The floors keep the arithmetic clear of subnormal numbers, which are very slow.
        chances = (chances / per_service(chances)).clip(min=1e-9).astype(np.float32)
        weights = (weights / weights.sum()).clip(min=1e-7).astype(np.float32)
        gains = chances @ (pairs / ((chances.T * weights) @ chances))  # (classes, bins)

        using = (1 - chances[:, firsts].astype(float)).clip(1e-9, 1 - 1e-9)
        moments = any_use(em.with_ones(using) * weights[:, None])[0] / weights[:, None]
        by_use = np.repeat(moments[:, :-1] / using, sizes, axis=1)
        by_use[:, firsts] = (moments[:, -1:] - moments[:, :-1]).clip(min=0) / (1 - using)
        gains += emphasis * by_use

        totals = per_service(chances * gains) + 1e-20
        weights = weights * totals[:, firsts].mean(axis=1) ** _OVERSHOOT
        chances = chances * (gains / totals + 1e-6) ** _OVERSHOOT

    weights = weights.astype(float) / weights.sum(dtype=float)
    joint = np.split((chances / per_service(chances) + 1e-12) * weights[:, None], firsts[1:], axis=1)
    variables = (
        bins.variable(raked(part, weights, bins.shares)) for bins, part in zip(services, joint, strict=True)
    )
    return Model(services[0].population, weights, tuple(variables))


def _start(services: Sequence[Bins], crowd: Crowd, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Groups of like people in the crowd, blurred. Large groups become several classes."""
    patterns, cuts = crowd.coarse()
    groups = tree.grow(patterns, _CLASSES // 2)
    spare = rng.choice(len(groups.weights), _CLASSES - len(groups.weights), p=groups.weights)
    origins = np.concatenate([np.arange(len(groups.weights)), spare])
    at_least = np.split(groups.probabilities[origins], np.cumsum([len(each) for each in cuts])[:-1], axis=1)
    chances = []
    for bins, at_cuts, above in zip(services, cuts, at_least, strict=True):
        part_of = np.searchsorted(at_cuts, np.arange(len(bins.shares)), side="right")
        in_part = -np.diff(above, axis=1, prepend=1, append=0).clip(max=0)
        within = bins.shares / np.bincount(part_of, bins.shares + 1e-300)[part_of]
        chances.append(0.9 * in_part[:, part_of] * within + 0.1 * bins.shares)
    start = np.hstack(chances)
    return groups.weights[origins] / np.bincount(origins)[origins], start * rng.uniform(0.7, 1.3, start.shape)

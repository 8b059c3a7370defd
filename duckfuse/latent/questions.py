"""Questions by the million.

A context is a few conditions that all hold. Joined to each genre in turn, it makes a row of questions, and
one matrix product answers a whole table of such rows. An answer table is (contexts, genres + 1): the share of
people in the context who watched each genre, and last the share in the context.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb

import numpy as np

from duckfuse.latent.em import with_ones
from duckfuse.model import Booleans, Classes, Floats, Integers, Patterns

Contexts = Integers
"""(contexts, conditions). Genre j is j where it must be watched, and `genres + j` where it must not.

A condition may be repeated.
"""

Oracle = Callable[[Sequence[Contexts]], Floats]
"""Gives the answer table for several arrays of contexts, one below the other."""

_CHUNK = 2_048  # patterns


def count(patterns: Patterns, contexts: Sequence[Contexts]) -> Floats:
    # In users, not shares: single precision adds whole numbers exactly.
    users = (patterns.shares * patterns.users).astype(np.float32)
    table = np.zeros((sum(map(len, contexts)), patterns.genres + 1))
    for start in range(0, len(users), _CHUNK):
        watched = patterns.watched[start : start + _CHUNK]
        bits = np.packbits(np.vstack([watched.T, ~watched.T]), axis=1)
        members = np.vstack([np.bitwise_and.reduce(bits[each], axis=1) for each in contexts])
        members = np.unpackbits(members, axis=1, count=len(watched)).astype(np.float32)
        table += members @ (with_ones(watched) * users[start : start + _CHUNK, None])
    return table / patterns.users


def predict(classes: Classes, contexts: Sequence[Contexts]) -> Floats:
    genres = classes.probabilities.shape[1]
    chances = np.vstack([classes.probabilities.T, 1 - classes.probabilities.T])
    has = membership(contexts, genres)
    in_context = np.exp((has @ np.log(chances.clip(min=1e-300))).clip(min=-200))
    table = (in_context * classes.weights) @ with_ones(classes.probabilities)
    required, denied = np.hsplit(has, 2)
    table[:, :-1] = np.where(required, table[:, -1:], table[:, :-1] * ~denied)
    return table


def membership(contexts: Sequence[Contexts], genres: int) -> Booleans:
    """(contexts, 2 * genres): which conditions each context has."""
    has = np.zeros((sum(map(len, contexts)), 2 * genres), dtype=bool)
    for rows, each in zip(row_ranges(contexts), contexts, strict=True):
        np.put_along_axis(has[rows], each, True, axis=1)
    return has


def new_genres(contexts: Sequence[Contexts], genres: int) -> Booleans:
    """(contexts, genres): the genres that a context does not mention, and so can be joined to."""
    return ~np.logical_or(*np.hsplit(membership(contexts, genres), 2))


def unions(table: Floats) -> Floats:
    """For contexts of genres that are not watched: the reach of those genres with each other one."""
    return 1 - table[:, -1:] + table[:, :-1]


def row_ranges(contexts: Sequence[Contexts]) -> list[slice]:
    ends = np.cumsum([len(each) for each in contexts])
    return [slice(end - len(each), end) for each, end in zip(contexts, ends, strict=True)]


def subsets(popularity: Floats, size: int, most: int, rng: np.random.Generator) -> Contexts:
    """Every set of `size` genres if there are at most `most`, or else that many, drawn by popularity."""
    genres = len(popularity)
    if comb(genres, size) <= most:
        return np.array(list(combinations(range(genres), size)), dtype=np.int64).reshape(
            comb(genres, size), size
        )
    waiting_times = rng.exponential(size=(most, genres)) / (popularity + 1e-12)
    return waiting_times.argpartition(size - 1, axis=1)[:, :size]


def sizeable_share(users: float) -> float:
    """Audiences from this share up are the ones to get right in relative terms: 0.1%, and 100 users.

    For very few users, a tenth of them.
    """
    return min(0.1, max(0.001, 100 / users))

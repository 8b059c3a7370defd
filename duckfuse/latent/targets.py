"""The questions that classes are tuned to, and how much an error in each counts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from duckfuse.latent import questions
from duckfuse.latent.questions import Contexts, Oracle
from duckfuse.model import Floats

_LONGER = ((4, 18), (18, 2_000))  # genres in a context
_GOOD_ENOUGH = 3e-5  # a relative error below which a kind of question stops gaining weight


class Kind(NamedTuple):
    """Questions of one kind: some rows of the answer table, and a weight that makes each error relative."""

    rows: slice
    is_union: bool
    weights: Floats  # (rows, genres)


class Targets(NamedTuple):
    contexts: list[Contexts]  # The first is the empty one, whose row holds the margins.
    table: Floats
    kinds: list[Kind]

    def weights(self, errors: Floats) -> tuple[Floats, Floats]:
        """For each cell, the weights of its error and of its union's error.

        Each kind is divided by its current mean squared error, so that halving the error of any kind is worth
        the same. Otherwise the hard kinds would drown those that can be made exact.
        """
        of_cells, of_unions = np.zeros((2, *errors[:, :-1].shape), np.float32)
        for rows, is_union, weights in self.kinds:
            misses = errors[rows, :-1] - is_union * errors[rows, -1:]
            sizes = questions.unions(self.table[rows]) if is_union else self.table[rows, :-1]
            squared_error = (weights * (misses**2 + (_GOOD_ENOUGH * sizes) ** 2)).sum()
            (of_unions if is_union else of_cells)[rows] += weights / (squared_error + 1e-20)
        # Margins are made exact afterwards. Holding them close keeps that from disturbing the rest.
        on_margins = of_unions.sum(axis=0) + (of_cells * self.table[:, :-1] ** 2).sum(axis=0) / (
            self.table[0, :-1] ** 2 + 1e-18
        )
        of_cells[0] = on_margins
        return of_cells, of_unions


def context_budget(genres: int) -> int:
    """A context costs in proportion to the genres."""
    return int(np.clip(60_000 // genres, 100, 600))


def draws(oracle: Oracle, genres: int, sizeable: float, rng: np.random.Generator) -> Iterator[Targets]:
    """Every pair and the largest triples, each time with fresh draws of larger questions."""
    most, singles = context_budget(genres), np.arange(genres)[:, None]
    standing = [np.zeros((1, 0), np.int64), singles, genres + singles]
    answers = oracle(standing)
    pairs = np.triu(answers[1 : genres + 1, :-1], 1)
    largest = np.argsort(-pairs, axis=None)[: min(2 * most, np.count_nonzero(pairs >= sizeable / 4))]
    standing.append(np.column_stack(np.unravel_index(largest, pairs.shape)))
    answers = np.vstack([answers, oracle(standing[-1:])])
    while True:
        sets = [
            questions.subsets(np.ones(genres), size, many, rng) for size, many in [(2, most), (3, most // 2)]
        ]
        # Left free, long unions would take up the errors that the short ones shed.
        sets += [
            _of_many_sizes(genres, low, min(high, genres), most // 2, rng)
            for low, high in _LONGER
            if low < genres
        ]
        fresh = [genres + each for each in sets]
        yield _weighted(standing + fresh, np.vstack([answers, oracle(fresh)]), sizeable)


def _of_many_sizes(genres: int, low: int, high: int, many: int, rng: np.random.Generator) -> Contexts:
    """Sets of genres whose sizes rise by an even factor. The smaller ones repeat their last genre."""
    sizes = np.geomspace(low, high, many, endpoint=False).astype(int)
    shuffled = rng.random((many, genres)).argsort(axis=1)
    return np.take_along_axis(shuffled, np.minimum(np.arange(sizes[-1]), sizes[:, None] - 1), axis=1)


def _weighted(contexts: list[Contexts], table: Floats, sizeable: float) -> Targets:
    """Watched genres lead to overlaps and unwatched ones to unions. Two unwatched ones lead to both."""
    genres = table.shape[1] - 1
    joinable, kinds = questions.new_genres(contexts, genres), []
    for rows, each in zip(questions.row_ranges(contexts), contexts, strict=True):
        if not each.size:
            continue
        denied = each.min() >= genres
        if not denied or each.shape[1] == 2:
            shares = table[rows, :-1]
            fading = np.minimum(1, shares / sizeable + 0.03) ** 2
            kinds.append(Kind(rows, False, joinable[rows] * fading / (shares + sizeable) ** 2))
        if denied:
            kinds.append(Kind(rows, True, joinable[rows] / (questions.unions(table[rows]) + sizeable) ** 2))
    return Targets(contexts, table.astype(np.float32), kinds)

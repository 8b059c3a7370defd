"""Other ways to answer the same briefs. Each gives its answers, and the bytes that it has to keep."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.briefs import Counter

LG_K = 14


def theta(watched: pd.DataFrame, briefs: pd.DataFrame) -> tuple[np.ndarray, int]:
    import datasketches

    sketches = {
        genre: _filled(datasketches.update_theta_sketch(LG_K), watched[genre]).compact() for genre in watched
    }

    def answer(any_of: list[str], all_of: list[str], none_of: list[str]) -> float:
        union, intersection = datasketches.theta_union(LG_K), datasketches.theta_intersection()
        for genre in any_of:
            union.update(sketches[genre])
        first = union.get_result() if len(any_of) > 1 else sketches[any_of[0]]
        for sketch in (first, *map(sketches.get, all_of)):
            intersection.update(sketch)
        result = intersection.get_result()
        for genre in none_of:
            result = datasketches.theta_a_not_b().compute(result, sketches[genre])
        return result.get_estimate()

    answers = map(answer, briefs["any_of"], briefs["all_of"], briefs["none_of"])
    return np.array(list(answers)), sum(len(sketch.serialize()) for sketch in sketches.values())


def hyperloglog(watched: pd.DataFrame, briefs: pd.DataFrame) -> tuple[np.ndarray, int]:
    """It has only unions, so the rest comes by inclusion and exclusion."""
    import datasketches

    sketches = {genre: _filled(datasketches.hll_sketch(LG_K), watched[genre]) for genre in watched}

    @cache
    def reach(*genres: str) -> float:
        union = datasketches.hll_union(LG_K)
        for genre in genres:
            union.update(sketches[genre])
        return union.get_estimate()

    def answer(any_of: list[str], all_of: list[str], none_of: list[str]) -> float:
        barred = [(*none_of, *some) for size in range(3) for some in combinations(all_of, size)]
        signed = (
            (-1) ** (len(each) - len(none_of)) * (reach(*any_of, *each) - reach(*each)) for each in barred
        )
        return max(0, sum(signed))

    answers = map(answer, briefs["any_of"], briefs["all_of"], briefs["none_of"])
    return np.array(list(answers)), sum(len(sketch.serialize_compact()) for sketch in sketches.values())


def one_percent(watched: pd.DataFrame, briefs: pd.DataFrame) -> tuple[np.ndarray, int]:
    sample = watched.sample(frac=0.01, random_state=0)
    return Counter(sample).answers(briefs) * len(watched) / len(sample), np.packbits(sample, axis=1).nbytes


def pattern_table(watched: pd.DataFrame, briefs: pd.DataFrame) -> tuple[np.ndarray, int]:
    """Each distinct set of genres as bits, with a count of four bytes."""
    patterns, counts = np.unique(np.packbits(watched, axis=1), axis=0, return_counts=True)
    has = pd.DataFrame(np.unpackbits(patterns, axis=1, count=watched.shape[1]) > 0, columns=watched.columns)
    answers = [
        counts @ (has[any_of].any(axis=1) & has[all_of].all(axis=1) & ~has[none_of].any(axis=1))
        for any_of, all_of, none_of in briefs[["any_of", "all_of", "none_of"]].to_numpy()
    ]
    return np.array(answers), patterns.nbytes + 4 * len(counts)


def _filled(sketch, watched: pd.Series):
    for user in np.flatnonzero(watched).tolist():
        sketch.update(user)
    return sketch

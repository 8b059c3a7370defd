"""Questions to score on. They are drawn here, apart from the fit's own."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pandas as pd

PER_KIND = 600
KINDS = ("Unions", "Both of two", "All of three", "One, not two others")
_MOST_DRAWS = 300_000


class Counter:
    """Exact answers."""

    def __init__(self, watched: pd.DataFrame) -> None:
        self.users = len(watched)
        self.bits = {genre: np.packbits(watched[genre] > 0) for genre in watched}

    def __call__(self, any_of: list[str], all_of: list[str], none_of: list[str]) -> int:
        sets = [self.bits[genre] for genre in all_of] + [~self.bits[genre] for genre in none_of]
        anyone = np.bitwise_or.reduce([self.bits[genre] for genre in any_of])
        return int(np.bitwise_count(np.bitwise_and.reduce([anyone, *sets])).sum())

    def answers(self, briefs: pd.DataFrame) -> np.ndarray:
        return np.array(list(map(self, briefs["any_of"], briefs["all_of"], briefs["none_of"])))


def draw(watched: pd.DataFrame, seed: int = 2027) -> pd.DataFrame:
    """Genres drawn evenly, keeping audiences of at least 0.1% of the users and 100 people."""
    rng, count, names = np.random.default_rng(seed), Counter(watched), np.array(watched.columns)
    least = max(100, len(watched) / 1_000)

    def of_kind(kind: str) -> Iterator[tuple]:
        found = 0
        for _ in range(_MOST_DRAWS):
            size = (2, 3, 4, 10)[found % 4] if kind == "Unions" else 2 if kind == "Both of two" else 3
            first, *others = rng.choice(names, size, replace=False).tolist()
            brief = {"Unions": ([first, *others], [], []), KINDS[3]: ([first], [], others)}.get(
                kind, ([first], others, [])
            )
            if (exact := count(*brief)) >= least:
                yield kind, *brief, exact
                if (found := found + 1) == PER_KIND:
                    return

    rows = [row for kind in KINDS for row in of_kind(kind)]
    return pd.DataFrame(rows, columns=["kind", "any_of", "all_of", "none_of", "exact"])


def ask(con: duckdb.DuckDBPyConnection, briefs: pd.DataFrame, function: str = "uu") -> pd.Series:
    lists = ", ".join(f"{name} := {name}::VARCHAR[]" for name in ("any_of", "all_of", "none_of"))
    return con.from_df(briefs).select(f"{function}({lists}) AS answer").df()["answer"]


def relative_errors(briefs: pd.DataFrame, answers: np.ndarray) -> pd.DataFrame:
    """In percent, by kind."""
    errors = (100 * (answers / briefs["exact"] - 1).abs()).groupby(briefs["kind"], sort=False)
    return pd.DataFrame(
        {"mean": errors.mean(), "95th percentile": errors.quantile(0.95), "largest": errors.max()}
    )


def coverage(intervals: pd.Series, exact: pd.Series) -> pd.DataFrame:
    """For each question, whether its interval and its bounds hold the truth."""
    found = pd.DataFrame(intervals.tolist(), index=exact.index)
    in_order = (np.diff(found[["min", "low", "uu", "high", "max"]]) >= 0).all(axis=1)
    return pd.DataFrame(
        {
            "covered": exact.between(found["low"], found["high"]),
            "in bounds": exact.between(found["min"], found["max"]) & in_order,
            "has width": found["high"] > found["low"],
        }
    )

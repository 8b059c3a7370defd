"""Audiences to score on, each as a row per user and a column of amounts per genre."""

from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit, logit

NARROW = ("msnbc", "movietweetings", "atus", "nltcs", "plants")
WIDE = ("300 films", "long tail")


def load(name: str, data: Path | None) -> pd.DataFrame:
    return long_tail(50_000, 300, seed=0) if name == "long tail" else _PUBLIC[name](data)


def available(names: tuple[str, ...], data: Path | None) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((name, load(name, data)) for name in names if data or name not in _PUBLIC)


def long_tail(users: int, genres: int, seed: int) -> pd.DataFrame:
    """Popularity falls as a power of rank. People differ in how much they watch, and in eight tastes."""
    rng = np.random.default_rng(seed)
    popularity = 0.25 * np.arange(1, genres + 1) ** -0.9
    loadings = rng.normal(0, 1, (8, genres)) * (rng.random((8, genres)) < 0.25)
    odds = logit(popularity) + rng.normal(0, 0.8, (users, 1)) + rng.standard_normal((users, 8)) @ loadings
    return pd.DataFrame(rng.random(odds.shape) < expit(odds - 0.5)).add_prefix("genre ")


def _views(query: str, file: Path) -> pd.DataFrame:
    """The query gives `user_id` and `genre`. A user whose only genre is NULL watched nothing."""
    with duckdb.connect() as con:
        views = con.execute(f"SELECT *, count(*) AS views FROM ({query}) GROUP BY ALL", [str(file)]).df()
    table = views.dropna().pivot(index="user_id", columns="genre", values="views")
    return table.reindex(np.unique(views["user_id"])).fillna(0).astype(np.int32).reset_index(drop=True)


def _columns(file: Path, *others: str) -> pd.DataFrame:
    with duckdb.connect() as con:
        return con.read_parquet(str(file)).df().drop(columns=list(others))


_BY_GENRE = "SELECT user_id, nullif(unnest(string_split(genres, '|')), '') AS genre FROM read_parquet($1)"
_MOST_RATED = """
    SELECT user_id, movie_id AS genre FROM read_parquet($1)
    WHERE movie_id IN (SELECT movie_id FROM read_parquet($1) GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 300)
"""
_PUBLIC: dict[str, Callable[[Path], pd.DataFrame]] = {
    "msnbc": lambda data: _views(
        "SELECT user_id, section AS genre FROM read_parquet($1)", data / "msnbc" / "events.parquet"
    ),
    "movietweetings": lambda data: _views(_BY_GENRE, data / "movietweetings" / "events.parquet"),
    "300 films": lambda data: _views(_MOST_RATED, data / "movietweetings" / "events.parquet"),
    "atus": lambda data: _columns(
        data / "atus" / "minutes.parquet", "person_id", "weight", "sex", "age", "region", "tv_minutes"
    ),
    **{
        name: lambda data, name=name: _columns(data / "debd" / f"{name}.parquet", "split")
        for name in ("nltcs", "plants", "nips")
    },
}

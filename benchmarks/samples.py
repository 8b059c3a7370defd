"""Samples: the default model beside counting in the panel, with and without exact margins."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import duckfuse
from benchmarks import briefs, data_sets, genre_article
from benchmarks.tools import answers, rmse, show
from duckfuse import simulate


def study(everyone: pd.DataFrame, size: int, panels: int = 20) -> pd.Series:
    """Means over the panels of the RMSE in points on unions of two to four genres, and of coverage."""
    rng = np.random.default_rng(size)
    unions, asked = genre_article.all_unions(everyone), briefs.draw(everyone)
    exact = genre_article.counted(everyone, unions)
    totals = everyone.sum().rename_axis("name").reset_index(name="users")

    def one_panel() -> dict[str, float]:
        panel = everyone.sample(size, random_state=rng)
        row = {"Counting": rmse(genre_article.counted(panel, unions) - exact)}
        for method, margins in (("Model", None), ("With margins", totals)):
            with duckdb.connect() as con:
                duckfuse.fit(con, panel, population=len(everyone), margins=margins)
                row[method] = rmse(
                    answers(con, "100 * uu_union(genres) / uu_population()", genres=unions) - exact
                )
                intervals = briefs.coverage(briefs.ask(con, asked, "uu_interval"), asked["exact"])
            assert intervals["in bounds"].all()
            row[f"{method}: covered (%)"] = 100 * intervals["covered"].mean()
        return row

    return pd.DataFrame(one_panel() for _ in range(panels)).mean()


def article_viewers() -> pd.DataFrame:
    return simulate.viewers(genre_article.EVERYONE, np.random.default_rng(2026))


def report(data: Path | None) -> None:
    audiences = {"article": article_viewers(), **dict(data_sets.available(("msnbc",), data))}
    rows = {
        (name, size): study(everyone > 0, size)
        for name, everyone in audiences.items()
        for size in (1_000, 10_000, 50_000)
    }
    show("RMSE on unions in points, over 20 panels", pd.DataFrame(rows).T.rename_axis(["Data", "Panel"]))

"""The genre article: unions among 2,000,000 viewers, estimated from panels of 50,000 others."""

from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import duckfuse
from benchmarks.tools import answers, rmse, show
from duckfuse import simulate

EVERYONE, PANEL = 2_000_000, 50_000
PLOT = Path(__file__).parent.parent / "docs" / "unions.png"


def all_unions(viewers: pd.DataFrame) -> list[list[str]]:
    return [list(union) for size in (2, 3, 4) for union in combinations(viewers.columns, size)]


def counted(viewers: pd.DataFrame, unions: list[list[str]]) -> np.ndarray:
    """Each union's share, in percent."""
    bits = {genre: np.packbits(viewers[genre]) for genre in viewers}
    users = [
        np.bitwise_count(np.bitwise_or.reduce([bits[genre] for genre in union])).sum() for union in unions
    ]
    return 100 * np.array(users) / len(viewers)


def estimated(viewers: pd.DataFrame, unions: list[list[str]], **options: object) -> np.ndarray:
    with duckdb.connect() as con:
        duckfuse.fit(con, viewers, **options)
        return answers(con, "100 * uu_union(genres) / uu_population()", genres=unions)


def study(panels: int = 10) -> pd.DataFrame:
    """A row per panel and union, with shares in percent."""
    rng = np.random.default_rng(2026)
    everyone = simulate.viewers(EVERYONE, rng)
    unions = all_unions(everyone)
    shared = {"genres": list(map(len, unions)), "exact": counted(everyone, unions)}

    def one_panel(number: int) -> pd.DataFrame:
        panel = simulate.viewers(PANEL, rng)
        methods = {
            "8 classes": estimated(panel, unions, classes=8, method="em", population=EVERYONE),
            "independence": estimated(panel, unions, classes=1, method="em", population=EVERYONE),
            "panel alone": counted(panel, unions),
        }
        return pd.DataFrame({"panel": number, **shared, **methods})

    return pd.concat(map(one_panel, range(panels)))


def rmse_by_panel(results: pd.DataFrame) -> pd.DataFrame:
    errors = results.drop(columns=["panel", "genres", "exact"]).sub(results["exact"], axis=0)
    return errors.groupby(results["panel"]).agg(rmse)


def report(data: Path | None) -> None:
    results = study()
    summary = rmse_by_panel(results).agg(["mean", "min", "max"]).T.rename_axis("Method")
    show("RMSE over 2,500 unions, in points, on ten panels", summary)
    by_size = (
        results.groupby(["genres", "panel"])[["exact", "8 classes"]].apply(_errors).groupby("genres").mean()
    )
    show("8 classes by union size, averaged over the panels", by_size)
    _plot(results[results["panel"] == 0])


def _errors(unions: pd.DataFrame) -> pd.Series:
    errors = unions["8 classes"] - unions["exact"]
    relative = 100 * errors.abs() / unions["exact"]
    return pd.Series(
        {
            "Unions": len(unions),
            "RMSE (points)": rmse(errors),
            "Mean relative error (%)": relative.mean(),
            "95th percentile": relative.quantile(0.95),
            "Largest": relative.max(),
        }
    )


def _plot(unions: pd.DataFrame) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    axes = figure.subplots()
    axes.axline((50, 50), slope=1, color="black", linewidth=0.5, label="exact")
    for method, colour in (("independence", "#d9a066"), ("8 classes", "#1f5f99")):
        axes.scatter(unions["exact"], unions[method], s=4, color=colour, linewidths=0, label=method)
    axes.set(xlabel="Exact reach (%)", ylabel="Estimated reach (%)", aspect="equal")
    axes.set_title("2,500 unions of two to four genres, from one panel")
    axes.legend(frameon=False, markerscale=3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, dpi=110)

"""EM against the log-likelihoods that the poLCA package publishes for its yes/no examples."""

from pathlib import Path

import duckdb
import pandas as pd

import duckfuse
from benchmarks.tools import show


def study(data: Path) -> pd.DataFrame:
    published = pd.read_csv(data / "lca" / "published_loglik.csv")
    published = published[published["dataset"].isin(["carcinoma", "values", "cheating"])]

    def ours(row: pd.Series) -> float:
        table = duckfuse.Users(data / "lca" / f"{row['dataset']}.csv", genres=row["items"].split("|"), yes=2)
        return duckfuse.fit(duckdb.connect(), table, classes=row["classes"], method="em").log_likelihood

    fits = published.assign(duckfuse=published.apply(ours, axis=1)).rename(columns={"loglik": "poLCA"})
    return fits.set_index(["dataset", "classes"])[["poLCA", "duckfuse"]]


def report(data: Path | None) -> None:
    if data:
        show("Maximised log-likelihood", study(data).map("{:.4f}".format))

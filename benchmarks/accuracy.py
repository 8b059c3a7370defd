"""Whole logs: the default model beside the published recipe, sketches, a sample and the exact table."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

import duckfuse
from benchmarks import briefs, data_sets, genre_article, peers
from benchmarks.tools import rmse, seconds, show
from duckfuse import simulate

MODELS = {
    "duckfuse": {},
    "8 classes": {"classes": 8, "method": "em"},
    "Independence": {"classes": 1, "method": "em"},
}
PEERS = {
    "Theta": peers.theta,
    "HLL": peers.hyperloglog,
    "1% sample": peers.one_percent,
    "Pattern table": peers.pattern_table,
}


def modelled(watched: pd.DataFrame, asked: pd.DataFrame, **options: object) -> tuple[pd.DataFrame, dict]:
    """A model's errors by kind, and other facts about it."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "model.duckdb")
        time = seconds(lambda: duckfuse.fit(file, watched, **options))
        with duckdb.connect(file, read_only=True) as con:
            intervals = briefs.coverage(briefs.ask(con, asked, "uu_interval"), asked["exact"])
            [(classes,)] = con.execute("SELECT classes FROM uu_model").fetchall()
            facts = {
                "Classes": classes,
                "Fit (s)": time,
                "Parameters (kB)": 8 * classes * (watched.shape[1] + 1) / 1e3,
                "File (kB)": file.stat().st_size / 1e3,
                "Covered (%)": 100 * intervals["covered"].mean(),
                "In bounds (%)": 100 * intervals["in bounds"].mean(),
            }
            return briefs.relative_errors(asked, briefs.ask(con, asked)), facts


def times_better(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    """The geometric mean over the kinds. An error of ours counts as at least 0.001%."""
    return float(np.exp(np.log(theirs["mean"] / ours["mean"].clip(lower=0.001)).mean()))


def article_rmse() -> float:
    """In points, over the article's 2,500 unions, fitted on the 2,000,000 viewers that it is scored on."""
    everyone = simulate.viewers(genre_article.EVERYONE, np.random.default_rng(7))
    unions = genre_article.all_unions(everyone)
    return rmse(genre_article.estimated(everyone, unions) - genre_article.counted(everyone, unions))


def report(data: Path | None) -> None:
    means, tails, summary = {}, {}, {}
    for name, amounts in data_sets.available(data_sets.NARROW + data_sets.WIDE, data):
        watched = amounts > 0
        asked = briefs.draw(watched)
        models = {method: modelled(watched, asked, **options) for method, options in MODELS.items()}
        for method, (errors, facts) in models.items():
            means[name, method] = {**errors["mean"], "Size (kB)": facts["Parameters (kB)"]}
        for method, peer in PEERS.items():
            answers, size = peer(watched, asked)
            means[name, method] = {**briefs.relative_errors(asked, answers)["mean"], "Size (kB)": size / 1e3}
        (ours, facts), (published, _) = models["duckfuse"], models["8 classes"]
        tails |= {(name, figure): ours[figure] for figure in ("95th percentile", "largest")}
        shape = dict(zip(("Users", "Genres"), watched.shape, strict=True))
        summary[name] = {**shape, "Times better than 8 classes": times_better(ours, published), **facts}
    show("The default model", pd.DataFrame(summary).T.rename_axis("Data"))
    show("Mean relative error (%)", pd.DataFrame(means).T.rename_axis(["Data", "Method"]))
    show(
        "The default model's worst relative errors (%)", pd.DataFrame(tails).T.rename_axis(["Data", "Figure"])
    )
    print(f"\nThe article's 2,500 unions, fitted on everyone: RMSE {article_rmse():.4f} points")

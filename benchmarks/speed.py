"""Fitting beside StepMix, and asking beside count(DISTINCT user_id)."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from stepmix import StepMix

import duckfuse
from benchmarks.tools import seconds, show
from duckfuse import simulate

UNIONS = [
    ["K-Drama", "Romance"],
    ["Anime", "Sci-Fi", "Fantasy"],
    ["Crime Thriller", "True Crime", "Documentary", "Action"],
]


def report(data: Path | None) -> None:
    show("One EM start: 50,000 viewers, 16 genres, 8 classes", _fitting())
    show("One union among 2,000,000 viewers", _asking())
    if data:
        show("A real log: msnbc, 4.7 million page views", _real_log(data / "msnbc" / "events.parquet"))


def _fitting() -> pd.DataFrame:
    viewers = simulate.viewers(50_000, np.random.default_rng(0))
    rows = viewers.to_numpy(dtype=int)

    def one_seed(seed: int) -> dict[str, float]:
        peer = StepMix(n_components=8, measurement="binary", random_state=seed, verbose=0, progress_bar=0)
        theirs = seconds(lambda: peer.fit(rows))

        def fit() -> duckfuse.FitSummary:
            return duckfuse.fit(duckdb.connect(), viewers, classes=8, method="em", starts=1, seed=seed)

        ours = seconds(fit, repeats=3)
        return {
            "StepMix (s)": theirs,
            "duckfuse.fit (s)": ours,
            "Times faster": theirs / ours,
            "Log-likelihood per row, ours less theirs": fit().log_likelihood / len(rows) - peer.score(rows),
        }

    return pd.DataFrame(map(one_seed, range(3))).rename_axis("Seed")


def _asking() -> pd.DataFrame:
    con = duckdb.connect()
    con.register(
        "viewers", simulate.viewers(2_000_000, np.random.default_rng(0)).rename_axis("user_id").reset_index()
    )
    # A row for each genre that a viewer watched, in memory. Repeated views would only slow the exact count.
    con.execute("""
        CREATE TABLE events AS
        SELECT user_id, genre FROM (UNPIVOT viewers ON * EXCLUDE (user_id) INTO NAME genre VALUE watched)
        WHERE watched
        ORDER BY hash(user_id, genre);  -- Users come and go, as in a log.
        CREATE TABLE sorted_events AS FROM events ORDER BY user_id;
    """)
    duckfuse.fit(con, duckfuse.Events("events", user="user_id", genre="genre"), classes=8, method="em")

    def one_union(genres: list[str]) -> dict[str, object]:
        def milliseconds(query: str, repeats: int) -> float:
            return 1e3 * seconds(lambda: con.execute(query).fetchall(), repeats)

        ours = milliseconds(f"SELECT uu_union({genres})", repeats=300)
        exact, exact_if_sorted = (
            milliseconds(
                f"SELECT count(DISTINCT user_id) FROM {log} WHERE genre IN {tuple(genres)}", repeats=15
            )
            for log in ("events", "sorted_events")
        )
        return {
            "Genres": len(genres),
            "count(DISTINCT) (ms)": exact,
            "uu_union (ms)": ours,
            "Times faster": exact / ours,
            "Times faster, log sorted by user": exact_if_sorted / ours,
        }

    return pd.DataFrame(map(one_union, UNIONS)).set_index("Genres")


def _real_log(log: Path) -> pd.DataFrame:
    sections = ["news", "tech", "weather"]
    with TemporaryDirectory() as folder:
        file = Path(folder, "news.duckdb")
        fitting = seconds(lambda: duckfuse.fit(file, duckfuse.Events(log, user="user_id", genre="section")))
        with duckdb.connect(file, read_only=True) as con:
            [(estimate, exact)] = con.execute(
                "SELECT uu_union($1), count(DISTINCT user_id) FROM read_parquet($2) WHERE section IN $1",
                [sections, str(log)],
            ).fetchall()
        row = {
            "Estimate": estimate,
            "Exact": exact,
            "Fit (s)": fitting,
            "File (kB)": file.stat().st_size / 1e3,
        }
    return pd.DataFrame([row], index=pd.Index([", ".join(sections)], name="Union"))

"""Fitting beside StepMix, fusing beside DuckDB's quantiles, and asking beside count(DISTINCT user_id)."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from stepmix import StepMix

import duckfuse
from benchmarks import data_sets
from benchmarks.genre_article import all_unions
from benchmarks.tools import seconds, show
from duckfuse import simulate


def report(data: Path | None) -> None:
    show("One EM start: 50,000 viewers, 16 genres, 8 classes", _fitting())
    show("One union among 2,000,000 viewers: the mean of 100 drawn from the article's 2,500", _asking())
    show("Fusing two Parquet logs of 10,000,000 distinct amounts, with a panel of 5,000", _fusing())
    show("Many genres and many services", _large_models())
    if data:
        show("A real log: msnbc, 4.7 million page views", _real_log(data))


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
    rng = np.random.default_rng(0)
    viewers = simulate.viewers(2_000_000, rng)
    con.register("viewers", viewers.rename_axis("user_id").reset_index())
    # A row for each genre that a viewer watched, in memory. Repeated views would only slow the exact count.
    con.execute("""
        CREATE TABLE events AS
        SELECT user_id, genre FROM (UNPIVOT viewers ON * EXCLUDE (user_id) INTO NAME genre VALUE watched)
        WHERE watched
        ORDER BY hash(user_id, genre);  -- Users come and go, as in a log.
        CREATE TABLE sorted_events AS FROM events ORDER BY user_id;
    """)
    log = duckfuse.Events("events", user="user_id", genre="genre")
    duckfuse.fit(con, log, classes=8, method="em", schema="published")
    duckfuse.fit(con, log)

    def milliseconds(query: str, repeats: int) -> float:
        return 1e3 * seconds(lambda: con.execute(query).fetchall(), repeats)

    def one_union(genres: list[str]) -> dict[str, float]:
        count = f"SELECT count(DISTINCT user_id) FROM {{}} WHERE genre IN {tuple(genres)}"
        return {
            "Genres": len(genres),
            "8 classes (ms)": milliseconds(f"SELECT published.uu_union({genres})", repeats=30),
            "Default model (ms)": milliseconds(f"SELECT uu_union({genres})", repeats=30),
            "count(DISTINCT) (ms)": milliseconds(count.format("events"), repeats=3),
            "On a log sorted by user (ms)": milliseconds(count.format("sorted_events"), repeats=3),
        }

    unions = all_unions(viewers)
    times = pd.DataFrame(one_union(unions[drawn]) for drawn in rng.choice(len(unions), 100, replace=False))
    means = pd.concat([times.assign(Genres="2 to 4"), times]).groupby("Genres", sort=False).mean()
    published, default, exact, _ = (means[column] for column in means)
    return means.assign(**{"Times faster: 8 classes": exact / published, "default": exact / default})


def _fusing() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    people = simulate.usage(10_000_000, rng)
    panel = simulate.biased_panel(people, 5_000, rng)
    with TemporaryDirectory() as folder, duckdb.connect() as con:
        logs = {service: f"{folder}/{service}.parquet" for service in "AB"}
        for service, file in logs.items():
            con.from_df(people[[service]]).to_parquet(file)
        quantiles = "SELECT quantile_cont(COLUMNS(*), [0.5, 0.8, 0.95]) FROM read_parquet(?)"
        row = {
            "fuse (s)": seconds(lambda: duckfuse.fuse(con, panel, logs, population=len(people)), 3),
            "Three quantiles of each (s)": seconds(
                lambda: [con.execute(quantiles, [file]).fetchall() for file in logs.values()], 3
            ),
            "overlap (ms)": 1e3 * seconds(lambda: con.execute("SELECT overlap(2, 3)").fetchall(), 200),
        }
    return pd.DataFrame([row], index=pd.Index(["A, B"], name="Services"))


def _large_models() -> pd.DataFrame:
    rng, con = np.random.default_rng(0), duckdb.connect()
    watched = data_sets.long_tail(200_000, 500, seed=1)
    visits = rng.poisson(rng.lognormal(-0.5, 1, (500_000, 1)) * rng.gamma(0.5, 2, (500_000, 12)))
    used = pd.DataFrame(visits).add_prefix("s")
    jobs = {
        "500 genres, 200,000 users": (lambda: duckfuse.fit(con, watched), "uu_union('genre 1, genre 2')"),
        "12 services, 500,000 people": (
            lambda: duckfuse.fuse(con, used.head(5_000), dict(used.items()), population=len(used)),
            "overlap('s1', 2, 's2', 3)",
        ),
    }
    rows = {
        name: {
            "Fit (s)": seconds(job),
            "One call (ms)": 1e3 * seconds(lambda call=call: con.execute(f"SELECT {call}").fetchall(), 30),
        }
        for name, (job, call) in jobs.items()
    }
    return pd.DataFrame(rows).T.rename_axis("Model")


def _real_log(data: Path) -> pd.DataFrame:
    log, sections = data / "msnbc" / "events.parquet", ["news", "tech", "weather"]
    patterns = (data_sets.load("msnbc", data) > 0).value_counts()
    peer = StepMix(n_components=8, measurement="binary", random_state=0, verbose=0, progress_bar=0)
    rows = patterns.index.to_frame().to_numpy(dtype=int)
    peer_fitting = seconds(lambda: peer.fit(rows, sample_weight=patterns.to_numpy()))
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
            "One StepMix start on the weighted patterns (s)": peer_fitting,
            "File (kB)": file.stat().st_size / 1e3,
        }
    return pd.DataFrame([row], index=pd.Index([", ".join(sections)], name="Union"))

"""Fusion on real usage. A data set's columns play the services, and its users the population."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import duckfuse
from benchmarks import briefs, data_sets
from benchmarks.tools import answers, rmse, show
from duckfuse import simulate

DATA = ("msnbc", "atus", "movietweetings")


class Population:
    def __init__(self, amounts: pd.DataFrame) -> None:
        self.amounts, self.size = amounts, len(amounts)
        heaviness = stats.norm.ppf(amounts.sum(axis=1).rank() / (self.size + 1))
        self.keenness = 0.5 + 0.4 * expit(1.5 * heaviness)
        self.histograms = {
            name: column.value_counts().rename_axis("amount").reset_index(name="users").assign(name=name)
            for name, column in amounts.items()
        }
        # Any use, and the 50th, 80th and 95th percentile among the service's users.
        self.thresholds = {
            name: column[column > 0].quantile([0, 0.5, 0.8, 0.95]).to_numpy()
            for name, column in amounts.items()
        }

    def panel(self, size: int, rng: np.random.Generator) -> pd.DataFrame:
        """Drawn without replacement, and biased toward heavy users."""
        return self.amounts.iloc[
            np.argpartition(rng.exponential(size=self.size) / self.keenness, size)[:size]
        ]

    @contextmanager
    def fused(self, panel: pd.DataFrame, services: Sequence[str], family: str = "auto") -> Iterator:
        margins = pd.concat(self.histograms[name] for name in services)
        with duckdb.connect() as con:
            duckfuse.fuse(con, panel, margins=margins, population=self.size, family=family)
            yield con

    def table(self, people: pd.DataFrame, pair: Sequence[str]) -> np.ndarray:
        """The people between each two thresholds of both services."""
        x, y = (np.searchsorted(self.thresholds[name], people[name], side="right") for name in pair)
        return np.bincount(5 * x + y, minlength=25).reshape(5, 5)

    def conditions(self, pair: Sequence[str]) -> list[list[str]]:
        return list(
            map(list, product(*([f"{name}>={each}" for each in self.thresholds[name]] for name in pair)))
        )

    def asked(self, con: duckdb.DuckDBPyConnection, pair: Sequence[str]) -> np.ndarray:
        return 100 * answers(con, "fused_uu_intersect(both_of)", both_of=self.conditions(pair)) / self.size


def at_least(table: np.ndarray) -> np.ndarray:
    """The 16 shares at or above a threshold of each service, in percent."""
    return 100 * table[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1][1:, 1:].ravel() / table.sum()


def raked(counts: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A panel's table with one pseudo-person, scaled to the true table's margins."""
    table = counts + 1 / counts.size
    for _, axis in product(range(200), range(table.ndim)):
        others = tuple(set(range(table.ndim)) - {axis})
        table *= truth.sum(others, keepdims=True) / table.sum(others, keepdims=True).clip(min=1e-300)
    return table


def covered(con: duckdb.DuckDBPyConnection, argument: str, lists: list, exact: np.ndarray) -> float:
    intervals = answers(con, f"fused_uu_interval({argument} := conditions)", conditions=lists)
    found = briefs.coverage(intervals, pd.Series(exact.round()))
    assert found["in bounds"].all()
    return 100 * found["covered"].mean()


def pairs(everyone: Population, size: int, draws: int = 60) -> pd.Series:
    """RMSE in points. Each draw is a new panel, and a pair of services that at least 5% use."""
    rng = np.random.default_rng(size)
    eligible = list(combinations(everyone.amounts.columns[(everyone.amounts > 0).mean() >= 0.05], 2))
    errors, coverage = [], []
    for pair in np.resize(rng.permutation(eligible), (draws, 2)).tolist():
        panel, truth = everyone.panel(size, rng), everyone.table(everyone.amounts, pair)
        counts = everyone.table(panel, pair)
        estimates = {
            "Independence": at_least(np.outer(truth.sum(1), truth.sum(0))),
            "Panel alone": at_least(counts),
            "Raked panel": at_least(raked(counts, truth)),
        }
        with everyone.fused(panel, pair, "gaussian") as con:
            estimates["As published"] = everyone.asked(con, pair)
        with everyone.fused(panel, pair) as con:
            estimates["duckfuse"] = everyone.asked(con, pair)
            exact = at_least(truth) * everyone.size / 100
            coverage.append(covered(con, "all_of", everyone.conditions(pair), exact))
        errors.append(pd.DataFrame(estimates).sub(at_least(truth), axis=0))
    return pd.Series({**pd.concat(errors).agg(rmse), "Covered (%)": np.mean(coverage)})


def six_services(everyone: Population, panels: int = 20, size: int = 5_000) -> pd.Series:
    """RMSE in points, on the six most used services among those that at most 95% use."""
    rng = np.random.default_rng(6)
    used = (everyone.amounts > 0).mean()
    names = list(used[used <= 0.95].nlargest(6).index)
    unions = [list(union) for count in range(3, 7) for union in combinations(names, count)]

    def any_use(people: pd.DataFrame) -> np.ndarray:
        return np.bincount((people[names] > 0) @ 2 ** np.arange(5, -1, -1), minlength=64).reshape((2,) * 6)

    def reach(table: np.ndarray) -> np.ndarray:
        outside = [
            table[tuple(0 if name in union else slice(None) for name in names)].sum() for union in unions
        ]
        return 100 * (1 - np.array(outside) / table.sum())

    truth = any_use(everyone.amounts)
    true_pairs = {pair: at_least(everyone.table(everyone.amounts, pair)) for pair in combinations(names, 2)}

    def one_panel(number: int) -> dict[str, float]:
        panel, pair = everyone.panel(size, rng), list(true_pairs)[number % 15]
        with everyone.fused(panel, names) as con, everyone.fused(panel, pair) as alone:
            ours = 100 * answers(con, "fused_uu_union(services)", services=unions) / everyone.size
            return {
                "Unions: raked panel": rmse(reach(raked(any_use(panel), truth)) - reach(truth)),
                "Unions: duckfuse": rmse(ours - reach(truth)),
                "A pair fused alone": rmse(everyone.asked(alone, pair) - true_pairs[pair]),
                "The pair among six": rmse(everyone.asked(con, pair) - true_pairs[pair]),
                "Covered (%)": covered(con, "any_of", unions, reach(truth) * everyone.size / 100),
            }

    results = pd.DataFrame(map(one_panel, range(panels)))
    return pd.Series({**results.iloc[:, :-1].agg(rmse), **results.iloc[:, -1:].mean()})


def heavy_tails(panels: int = 20) -> pd.Series:
    """RMSE in points of the overlap of the two top 1%, under a t copula with 4 degrees of freedom."""
    rng = np.random.default_rng(4)
    scores = stats.multivariate_t(shape=[[1, 0.5], [0.5, 1]], df=4).rvs(500_000, random_state=rng)
    people = pd.DataFrame(np.exp(stats.norm.ppf(stats.t.cdf(scores, 4))), columns=["A", "B"])
    tops = people.quantile(0.99)
    exact = (people >= tops).all(axis=1).sum()

    def error(panel: pd.DataFrame, family: str) -> float:
        with duckdb.connect() as con:
            duckfuse.fuse(con, panel, dict(people.items()), population=len(people), family=family)
            return (
                100 * (answers(con, "overlap(x, y)", x=[tops["A"]], y=[tops["B"]])[0] - exact) / len(people)
            )

    drawn = [people.sample(5_000, random_state=rng) for _ in range(panels)]
    return pd.Series(
        {family: rmse([error(each, family) for each in drawn]) for family in ("gaussian", "t", "auto")}
    )


def article_coverage(panels: int = 40) -> float:
    """Of the overlaps of the article's simulated services, from its biased panels."""
    rng = np.random.default_rng(5)
    people = simulate.usage(500_000, rng)
    everyone, pair = Population(people[["A", "B"]]), ["A", "B"]
    exact = at_least(everyone.table(people, pair)) * everyone.size / 100
    # Everyone uses both, so the lowest thresholds have exact answers. They are left out.
    uncertain = [place for place in range(4, 16) if place % 4]
    lists = [everyone.conditions(pair)[place] for place in uncertain]

    def one_panel() -> float:
        with everyone.fused(simulate.biased_panel(people, 1_000, rng), pair) as con:
            return covered(con, "all_of", lists, exact[uncertain])

    return float(np.mean([one_panel() for _ in range(panels)]))


def report(data: Path | None) -> None:
    show("The top 1% under a t copula, RMSE in points", heavy_tails().rename_axis("Family").to_frame("RMSE"))
    print(f"\nOn the article's simulation, intervals cover {article_coverage():.1f}%")
    populations = {name: Population(amounts) for name, amounts in data_sets.available(DATA, data)}
    if not populations:
        return
    rows = {(name, size): pairs(each, size) for name, each in populations.items() for size in (1_000, 5_000)}
    table = pd.DataFrame(rows).T.rename_axis(["Data", "Panel"])
    show("Pairs of services, RMSE in points", table)
    gains = (table["As published"] / table["duckfuse"]).groupby("Panel").agg(stats.gmean)
    show("The published estimator's RMSE over ours", gains.to_frame("Geometric mean"))
    rows = {name: six_services(populations[name]) for name in ("msnbc", "atus")}
    show("Six services, RMSE in points", pd.DataFrame(rows).T.rename_axis("Data"))

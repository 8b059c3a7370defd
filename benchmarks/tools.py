"""What the studies share."""

from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def show(title: str, table: pd.DataFrame) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float) and abs(value) < 1_000:
            return np.format_float_positional(value, 3, fractional=False, trim="-")
        return f"{value:,.0f}" if isinstance(value, int | float) else str(value)

    flat = table.reset_index()
    print(f"\n### {title}\n")
    for row in [flat.columns, ["---"] * flat.shape[1], *flat.itertuples(index=False)]:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The median of several runs."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    return median(times)


def answers(con: duckdb.DuckDBPyConnection, call: str, **columns: Sequence[object]) -> np.ndarray:
    """A SQL call for each row of the columns."""
    return con.from_df(pd.DataFrame(columns)).select(f"{call} AS answer").df()["answer"].to_numpy()


def rmse(errors: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))

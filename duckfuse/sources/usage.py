"""What a fused model is fitted to: each service's own margin, and a panel that covers them all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duckfuse.database import Connection
from duckfuse.descriptions import Events, Users
from duckfuse.errors import OptionError
from duckfuse.fusion.margins import EXACT_LEVELS
from duckfuse.linker import Sql, identifier
from duckfuse.model import Booleans, Margin, Panel
from duckfuse.sources.amounts import is_numeric
from duckfuse.sources.events import read_log
from duckfuse.sources.opening import opened
from duckfuse.sources.table import Table, listed
from duckfuse.sources.users import looks_like_an_id, user_amounts

_STEPS = 40_000  # Between two levels that leave SQL lie fewer than this fraction of a service's users.


class Usage(NamedTuple):
    margin: Margin
    is_round: Booleans
    """Which of its levels answer for round numbers."""


def read_panel(connection: Connection, data: Users, services: Sequence[str], *, must_vary: bool) -> Panel:
    with opened(connection, data, "The panel") as table:
        amounts, _ = user_amounts(table, data, [table.column(service) for service in services])
        rows = np.array(table.rows("panel", amounts=amounts), dtype=float).reshape(-1, len(services) + 3)
        for service, column in zip(services, rows.T, strict=False):
            if len(np.unique(column)) < 1 + must_vary:
                raise table.error(
                    f"panellists do not differ in {service!r}, so no dependence can be measured."
                )
    counts, weights, squares = rows[:, -3:].T
    return Panel(
        rows[:, :-3],
        counts.astype(np.int64),
        weights / weights.sum(),
        float(weights.sum() ** 2 / squares.sum()),
    )


def read_usage(connection: Connection, service: str, data: Events | Users, population: float) -> Usage:
    if (data.roster if isinstance(data, Events) else data.weight) is not None:
        raise OptionError(f"The log of {service} has all its users, so it takes no weights and no roster.")
    with opened(connection, data, f"The log of {service}") as table:
        amounts = (
            _event_totals(table, data) if isinstance(data, Events) else _one_column(table, data, service)
        )
        return margin_of(table, service, amounts, population)


def margin_of(table: Table, service: str, amounts: Sql, population: float) -> Usage:
    """From a query of amounts and their `users`. People who are missing from it used the service for 0."""
    query = table.link("margin", amounts=amounts, steps=_STEPS, exact_levels=EXACT_LEVELS)
    levels, more_than, people, is_round = map(
        np.asarray, table.connection.execute(query).fetchnumpy().values()
    )
    refuse_too_many(table, service, people.max(initial=0), population)
    used = levels > 0
    if not used.any():
        return Usage(Margin(service, np.ones(1), np.zeros(1), people=np.zeros(1)), np.ones(1, bool))
    return Usage(Margin(service, levels[used], more_than[used], people[used]), is_round[used])


def refuse_too_many(table: Table, service: str, users: float, population: float) -> None:
    if users > population:
        raise table.error(
            f"{service!r} has {users:,.0f} users, more than the --population of {population:,.0f}."
        )


def _event_totals(table: Table, data: Events) -> Sql:
    log = read_log(table, data)
    others = [
        name for name in table.columns if name != table.column(data.user) and not looks_like_an_id(name)
    ]
    if data.amount is None and (numeric := _numeric_columns(log.table, others)):
        raise table.error(
            f"rows would be counted, although there are numbers in {listed(numeric)}. "
            "Name the column to sum with --amount, or count rows with --amount none."
        )
    return log.table.link("event_totals", user=log.user, amount=log.amount)


def _numeric_columns(table: Table, columns: list[str]) -> list[str]:
    def is_numbers(column: str) -> bool:
        if table.columns[column] != "VARCHAR":
            return is_numeric(table.columns[column])
        return bool(table.rows("is_numbers", cell=identifier(column))[0][0])

    return list(filter(is_numbers, columns))


def _one_column(table: Table, data: Users, service: str) -> Sql:
    """The column that was asked for, the one named after the service, or the only one of numbers."""
    ids = [table.column(data.user)] if data.user else list(filter(looks_like_an_id, table.columns))
    if data.genres is not None:
        columns = list(map(table.column, data.genres))
    elif named := table.find(service):
        columns = [named]
    else:
        columns = [
            column
            for column in table.columns
            if column not in (*ids, data.count and table.column(data.count))
        ]
        columns = _numeric_columns(table, columns) if len(columns) > 1 else columns
    if len(columns) != 1:
        raise table.error(
            f"it is not clear which of {listed(table.columns)} is the usage. Name it with --amount. "
            "A log with a row per view needs --user too."
        )
    # An id column shows whether this really is one row per user.
    user = next((column for column in ids if column != columns[0]), None)
    amounts, _ = user_amounts(table, replace(data, user=user, blank="no"), columns)
    return amounts

"""What a genre model is fitted to: the distinct sets of genres that users watched."""

from typing import NamedTuple

import numpy as np

from duckfuse.database import Connection
from duckfuse.descriptions import Events, Users
from duckfuse.errors import OptionError
from duckfuse.linker import Sql, list_literal
from duckfuse.model import Patterns
from duckfuse.sources.events import read_genres, read_log
from duckfuse.sources.opening import opened
from duckfuse.sources.table import Table
from duckfuse.sources.users import genre_amounts


class Viewing(NamedTuple):
    genres: list[str]
    first_levels: list[float]
    patterns: Patterns


def read_viewing(connection: Connection, data: Events | Users) -> Viewing:
    with opened(connection, data) as table:
        return _of_events(table, data) if isinstance(data, Events) else _of_users(table, data)


def _of_users(table: Table, data: Users) -> Viewing:
    amounts, columns = genre_amounts(table, data)
    return Viewing(
        [column.column.strip() for column in columns],
        [column.first_level for column in columns],
        _patterns(table, table.link("user_patterns", amounts=amounts)),
    )


def _of_events(table: Table, data: Events) -> Viewing:
    if data.genre is None:
        raise OptionError("A log needs --genre: the column that says what was watched.")
    log = read_log(table, data)
    genres = read_genres(log.table, table.column(data.genre), data)
    query = log.table.link(
        "event_patterns",
        user=log.user,
        amount=log.amount,
        genre=genres.sql,
        spellings=list_literal(genres.places),
        places=list_literal(genres.places.values()),
        last_place=len(genres.names) - 1,
    )
    return Viewing(genres.names, [log.first_level] * len(genres.names), _patterns(table, query))


def _patterns(table: Table, query: Sql) -> Patterns:
    columns = table.connection.execute(query).fetchnumpy()
    texts, counts = columns["pattern"], np.asarray(columns["users"], dtype=np.int64)
    if not len(counts):
        raise table.error("no rows are left once those with blanks are dropped.")
    digits = np.frombuffer("".join(texts).encode(), dtype=np.uint8).reshape(len(counts), -1)
    return Patterns(digits == ord("1"), counts)

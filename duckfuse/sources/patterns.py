"""What a genre model is fitted to: the distinct sets of genres that users watched."""

from math import ceil
from typing import NamedTuple

import numpy as np

from duckfuse.database import Connection
from duckfuse.descriptions import Events, Users
from duckfuse.errors import OptionError
from duckfuse.linker import Sql, joined, literal
from duckfuse.model import Patterns
from duckfuse.sources.amounts import numbered_column
from duckfuse.sources.events import read_genres, read_log
from duckfuse.sources.opening import opened
from duckfuse.sources.table import Table
from duckfuse.sources.users import genre_amounts

_WORD = 63  # genres, in a signed 64-bit integer


class Viewing(NamedTuple):
    genres: list[str]
    first_levels: list[float]
    patterns: Patterns


def read_viewing(connection: Connection, data: Events | Users) -> Viewing:
    with opened(connection, data) as table:
        return _of_events(table, data) if isinstance(data, Events) else _of_users(table, data)


def _of_users(table: Table, data: Users) -> Viewing:
    amounts, columns = genre_amounts(table, data)
    bits = [
        f"CASE WHEN {numbered_column(place)} > 0 THEN {_mask(place)} ELSE 0 END"
        for place in range(len(columns))
    ]
    words = (" | ".join(bits[start : start + _WORD]) for start in range(0, len(bits), _WORD))
    query = table.link("user_patterns", amounts=amounts, words=joined(words))
    return Viewing(
        [column.column.strip() for column in columns],
        [column.first_level for column in columns],
        _patterns(table, query, len(columns)),
    )


def _of_events(table: Table, data: Events) -> Viewing:
    if data.genre is None:
        raise OptionError("A log needs --genre: the column that says what was watched.")
    log = read_log(table, data)
    genres = read_genres(log.table, table.column(data.genre), data)
    count = len(genres.names)
    bits = (
        f"({literal(spelling)}, {place // _WORD}, {_mask(place)})"
        for spelling, place in genres.places.items()
    )
    words = (
        f"bit_or(CASE WHEN word = {word} AND amount > 0 THEN mask ELSE 0 END) AS word_{word}"
        for word in range(ceil(count / _WORD))
    )
    query = log.table.link(
        "event_patterns",
        user=log.user,
        amount=log.amount,
        genre=genres.sql,
        genres=joined(bits),
        words=joined(words),
    )
    return Viewing(genres.names, [log.first_level] * count, _patterns(table, query, count))


def _mask(place: int) -> int:
    return 1 << place % _WORD


def _patterns(table: Table, query: Sql, genres: int) -> Patterns:
    *words, counts = (
        np.asarray(column, "<i8") for column in table.connection.execute(query).fetchnumpy().values()
    )
    if not len(counts):
        raise table.error("no rows are left once those with blanks are dropped.")
    octets = np.column_stack(words).view(np.uint8).reshape(len(counts), len(words), 8)
    bits = np.unpackbits(octets, axis=2, count=_WORD, bitorder="little").reshape(len(counts), -1)
    return Patterns(bits[:, :genres].astype(bool), counts)

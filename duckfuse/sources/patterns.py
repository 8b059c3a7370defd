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
from duckfuse.sources.roster import read_roster
from duckfuse.sources.table import Table
from duckfuse.sources.users import genre_amounts
from duckfuse.sources.weights import ONE_EACH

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
    viewers = Sql(f"(SELECT {joined(words)}, users, weight FROM {amounts})")
    return Viewing(
        [column.column.strip() for column in columns],
        [column.first_level for column in columns],
        _patterns(table, viewers, len(columns)),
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
    values = {"amount": log.amount, "genre": genres.sql, "genres": joined(bits), "words": joined(words)}
    if isinstance(data.roster, Users):
        with opened(table.connection, data.roster, "The roster") as listed:
            roster, user = read_roster(listed, data.roster, log)
            viewers = log.table.link("log_viewers", user=user, **values)
            patterns = _patterns(table, table.link("roster_viewers", roster=roster, viewers=viewers), count)
    else:
        viewers = log.table.link("log_viewers", user=log.user, **values)
        patterns = _patterns(table, Sql(f"(SELECT * EXCLUDE (id), {ONE_EACH} FROM {viewers})"), count)
    return Viewing(genres.names, [log.first_level] * count, patterns)


def _mask(place: int) -> int:
    return 1 << place % _WORD


def _patterns(table: Table, viewers: Sql, genres: int) -> Patterns:
    columns = table.connection.execute(table.link("patterns", viewers=viewers)).fetchnumpy()
    *words, counts, weights, squares = map(np.asarray, columns.values())
    if not len(counts):
        raise table.error("no users are left once rows with blanks, or a count or weight of 0, are dropped.")
    octets = np.column_stack(words).astype("<i8").view(np.uint8).reshape(len(counts), len(words), 8)
    bits = np.unpackbits(octets, axis=2, count=_WORD, bitorder="little").reshape(len(counts), -1)
    return Patterns(
        bits[:, :genres].astype(bool), counts, weights / weights.sum(), squares / weights.sum() ** 2
    )

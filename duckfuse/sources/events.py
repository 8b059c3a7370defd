"""Logs with one row per view."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from duckfuse.descriptions import Events
from duckfuse.linker import Sql, identifier, list_literal
from duckfuse.sources.amounts import read_filled
from duckfuse.sources.table import Table, refuse_genre_count

_USUAL_SEPARATORS = "|;,/"


class Log(NamedTuple):
    table: Table
    user_column: str
    user: Sql
    amount: Sql
    first_level: float


class Genres(NamedTuple):
    sql: Sql
    """An expression that gives each event's genres as rows."""
    names: list[str]
    places: dict[str, int]
    """For each spelling in the log, its place among the names."""


def read_log(table: Table, data: Events) -> Log:
    counted = data.amount is None or (data.amount.lower() == "none" and not table.find("none"))
    roles = (data.user, data.genre, None if counted else data.amount)
    columns = [table.column(name) for name in roles if name is not None]
    table = table.without_empty_rows(columns)
    user = table.user_id(columns[0])
    if counted:
        if not table.has_rows():
            raise table.error("there are no rows.")
        return Log(table, columns[0], user, Sql("1"), 1.0)
    amounts = read_filled(table, columns[-1])
    return Log(table, columns[0], user, amounts.sql, amounts.first_level)


def read_genres(table: Table, column: str, data: Events) -> Genres:
    """Spellings that differ in letter case or outer spaces are one genre, named by the most common."""
    cell = identifier(column)
    if table.columns[column].endswith("]"):
        sql = table.link("each_genre", genres=Sql(f"{cell}::VARCHAR[]"))
    elif data.split not in (None, "none"):
        sql = table.link("each_genre", genres=table.link("split", cell=cell, separator=data.split))
    else:
        sql = Sql(f"{cell}::VARCHAR")
    spellings = table.rows("spellings", genre=sql)

    if data.split is None and not table.columns[column].endswith("]"):
        keys = {key for _, _, key in spellings}
        if _are_lists(keys):
            sql = table.link("each_genre", genres=Sql(f"{cell}::VARCHAR[]"))
            spellings = table.rows("spellings", genre=sql)
        else:
            _refuse_joined_genres(table, keys)

    if data.genres is None:
        names = dict(sorted({key: name for _, name, key in reversed(spellings)}.items()))
    else:
        wanted = table.rows("keys", names=list_literal(data.genres))
        names = {key: name for (key,), name in zip(wanted, data.genres, strict=True)}
    refuse_genre_count(table, len(names))
    if broken := [name for name in names.values() if "\0" in name]:
        raise table.error(f"the genre {broken[0]!r} holds a NUL character. The file may be damaged.")
    place_of = {key: place for place, key in enumerate(names)}
    places = {spelling: place_of[key] for spelling, _, key in spellings if key in place_of}
    if not places:
        raise table.error(f"none of the names in --genres occurs in column {column!r}.")
    return Genres(sql, list(names.values()), places)


def _are_lists(keys: Collection[str]) -> bool:
    """A list column that was saved as CSV reads ['Crime', 'Drama']."""
    return all(key[0] + key[-1] == "[]" for key in keys) and any("," in key for key in keys)


def _refuse_joined_genres(table: Table, keys: Collection[str]) -> None:
    for separator in _USUAL_SEPARATORS:
        parts = {key: {part.strip() for part in key.split(separator)} for key in keys}
        occurrences = Counter(part for each in parts.values() for part in each)
        for key, each in sorted(parts.items()):
            if len(each) > 1 and all(occurrences[part] > 1 for part in each):
                raise table.error(
                    f"{key!r} looks like several genres. Separate them with --split '{separator}', "
                    "or keep such names whole with --split none."
                )

"""The list of everyone, beside a log that has only those who watched."""

from duckfuse.descriptions import Users
from duckfuse.linker import Sql
from duckfuse.sources.amounts import is_numeric
from duckfuse.sources.events import Log
from duckfuse.sources.table import Table
from duckfuse.sources.users import looks_like_an_id, refuse_repeats
from duckfuse.sources.weights import users_and_weight


def read_roster(table: Table, data: Users, log: Log) -> tuple[Sql, Sql]:
    """A query of everyone's id, users and weight; and the log's user id, in a type that joins to it."""
    table = table.without_empty_rows(table.columns)
    column = _id_column(table, data, log)
    refuse_repeats(table, column, "A roster lists everyone once.")
    kinds = table.columns[column], log.table.columns[log.user_column]
    # A text such as 007 is not the number 7.
    cast = "" if kinds[0] == kinds[1] or all(map(is_numeric, kinds)) else "::VARCHAR"
    roster = Sql(
        f"(SELECT {table.cell(column)}{cast} AS id, {users_and_weight(table, data)} FROM {table.sql})"
    )
    user = Sql(f"{log.user}{cast}")
    [(missing, example)] = log.table.rows("not_on_roster", user=user, roster=roster)
    if missing:
        raise log.table.error(
            f"users who are not in column {column!r} of the roster: {missing:,}, such as {example!r}. "
            "Add them to --roster, or leave their rows out."
        )
    return roster, user


def _id_column(table: Table, data: Users, log: Log) -> str:
    """A wrong guess is safe: the log's users would be missing from it."""
    ids = [column for column in table.columns if looks_like_an_id(column) or len(table.columns) == 1]
    if data.user is None and table.find(log.user_column) is None and len(ids) == 1:
        return ids[0]
    return table.column(data.user or log.user_column)

"""Tables with one row per user."""

import re
from collections.abc import Sequence

from duckfuse.descriptions import Users
from duckfuse.linker import Sql
from duckfuse.sources.amounts import Amounts, NotAmountsError, numbered, read_amounts
from duckfuse.sources.table import Table, refuse_genre_count
from duckfuse.sources.text_files import UNNAMED
from duckfuse.sources.weights import users_and_weight

_ID = re.compile(rf"(?i:(.*[_ .])?(id|uid|uuid)|user(id)?|{UNNAMED}\d+)|.*[a-z]I[Dd]")
_ABOUT_THE_USER = re.compile(r"age|(.*_)?(weight|wt|wgt)", re.IGNORECASE)
_OTHER_ROLES = (
    "If it is not a genre, name it with --user, --weight or --count, or list the genres with --genres. "
    "A log with a row per view needs --user and --genre."
)
_NOT_A_LOG = "A log with a row per view needs --genre, or for a service --user and --amount."


def looks_like_an_id(column: str) -> bool:
    return bool(_ID.fullmatch(column.strip()))


def genre_amounts(table: Table, data: Users) -> tuple[Sql, list[Amounts]]:
    """As `user_amounts`, for the columns that are genres. Refuses to guess where they may not be."""
    roles = [table.column(name) for name in (data.user, data.weight, data.count) if name is not None]
    if data.genres is not None:
        columns = list(dict.fromkeys(map(table.column, data.genres)))
    else:
        columns = [column for column in table.columns if column not in roles]
        for column in columns:
            if looks_like_an_id(column) or _ABOUT_THE_USER.fullmatch(column.strip()):
                raise table.error(f"column {column!r} does not look like a genre. {_OTHER_ROLES}")
    refuse_genre_count(table, len(columns))
    try:
        sql, found = user_amounts(table, data, columns)
    except NotAmountsError as error:
        if data.genres is not None or error.column in roles:
            raise
        raise NotAmountsError(f"{error} {_OTHER_ROLES}") from error

    used = [amounts for amounts in found if amounts.filled]
    if data.yes is not None and not any(amounts.most for amounts in used):
        raise table.error(f"no cell holds {data.yes!r}, the value of --yes.")
    if {figure for amounts in used for figure in (amounts.least, amounts.most)} == {1, 2}:
        raise table.error(
            "every cell is 1 or 2, which look like codes. Say which means yes: --yes 1 or --yes 2."
        )
    for amounts in used:
        if data.genres is None and _is_watched_by_everyone(amounts):
            raise table.error(f"everyone would count as watching {amounts.column!r}. {_OTHER_ROLES}")
    return sql, found


def user_amounts(table: Table, data: Users, columns: Sequence[str]) -> tuple[Sql, list[Amounts]]:
    """A query of these columns as amounts (NULL is 0), then `users` and `weight`; and what each holds."""
    people = table.without_empty_rows(table.columns)
    found = read_amounts(people, columns, data.yes)
    if data.user is not None:
        refuse_repeats(people, table.column(data.user), _NOT_A_LOG)

    with_blanks = [amounts for amounts in found if amounts.blanks]
    unclear = next((amounts for amounts in with_blanks if amounts.least == 0), None)
    if data.blank == "drop":
        people = people.where(" AND ".join(f"{amounts.sql} IS NOT NULL" for amounts in found))
    elif unclear and data.blank is None:
        raise table.error(
            f"column {unclear.column!r} has both no and blank ({unclear.blanks:,} blank). "
            "A blank could mean no, or not asked. Say which with --blank no or --blank drop."
        )
    elif len(columns) == len(table.columns) and (data.blank or with_blanks or _is_ticks_alone(found)):
        people = table  # Here a blank is a no, so an empty row is someone who used nothing.
    selected = numbered([amounts.sql for amounts in found])
    return Sql(f"(SELECT {selected}, {users_and_weight(people, data)} FROM {people.sql})"), found


def refuse_repeats(table: Table, column: str, advice: str) -> None:
    [(count, example)] = table.rows("repeated_users", user=table.user_id(column))
    if count:
        raise table.error(
            f"users with more than one row in column {column!r}: {count:,}, such as {example!r}. {advice}"
        )


def _is_ticks_alone(found: list[Amounts]) -> bool:
    return len(found) == 1 and found[0].least == found[0].most == 1


def _is_watched_by_everyone(amounts: Amounts) -> bool:
    """As an id, an age or a weight would be. A column of yes alone is taken at its word."""
    counts_rows = amounts.least == 0 and amounts.most == amounts.filled - 1 >= 20
    return not amounts.blanks and (
        counts_rows or (amounts.least != 0 and (amounts.least, amounts.most) != (1, 1))
    )

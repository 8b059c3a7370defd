"""How many users a row stands for, and how much each of them counts."""

from duckfuse.descriptions import Users
from duckfuse.linker import Sql
from duckfuse.sources.amounts import read_filled
from duckfuse.sources.table import Table

ONE_EACH = Sql("1 AS users, 1 AS weight")


def users_and_weight(table: Table, data: Users) -> Sql:
    """The two columns, for a SELECT from the table."""
    users = weight = "1"
    if data.count is not None:
        users = f"({whole_numbers(table, data.count)})::BIGINT"
    if data.weight is not None:
        weights = read_filled(table, data.weight)
        if not weights.most:
            raise table.error(f"every weight in column {weights.column!r} is 0.")
        weight = table.link("whole_weight", weight=weights.sql, largest=weights.most)
    return Sql(f"{users} AS users, {weight} AS weight")


def whole_numbers(table: Table, name: str) -> Sql:
    counts = read_filled(table, name)
    [(others, example)] = table.rows("fractions", amount=counts.sql)
    if others:
        raise table.error(
            f"column {counts.column!r} must hold whole numbers of users. Cells that do not: {others:,}, "
            f"such as {example:g}. Survey weights go in --weight."
        )
    return counts.sql

"""Columns as amounts: numbers of 0 or more, where yes is 1 and no is 0."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from sys import float_info

from duckfuse.errors import DataError
from duckfuse.linker import Sql, identifier, joined
from duckfuse.sources.table import Table

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE|FLOAT|DECIMAL\([\d, ]+\)")


class NotAmountsError(DataError):
    """A column holds something else, so it may have been meant for another role."""

    column: str | None = None


@dataclass(frozen=True)
class Amounts:
    """One column, and what is in it. The figures are None where there is no such cell."""

    column: str
    sql: Sql
    filled: int
    blanks: int
    least: float | None
    least_used: float | None
    most: float | None

    @property
    def first_level(self) -> float:
        """The threshold that means "any use": 1, unless someone has less."""
        return min(1.0, self.least_used or 1.0)


def is_numeric(kind: str) -> bool:
    return bool(_NUMERIC.fullmatch(kind))


def read_amounts(
    table: Table, columns: Sequence[str], yes: str | float | None = None, *, infinite: bool = False
) -> list[Amounts]:
    """Refuses a column with anything that is not an amount."""
    expressions = _coded(table, columns, yes) if yes is not None else _uncoded(table, columns)
    [(rows, *figures)] = table.rows("profile", amounts=numbered(expressions))
    if not rows:
        raise table.error("there are no rows.")
    found, largest = [], inf if infinite else float_info.max
    for number, (column, sql) in enumerate(zip(columns, expressions, strict=True)):
        filled, least, least_used, most = figures[number :: len(columns)]
        if filled and (least < 0 or not most <= largest):
            [(count, example)] = table.rows(
                "bad_amounts", cell=identifier(column), amount=sql, largest=largest
            )
            error = NotAmountsError(
                f"{table.label}: column {column!r} must hold amounts of 0 or more, or yes and no. "
                f"Cells that do not: {count:,}, such as {example!r}."
            )
            error.column = column
            raise error
        found.append(Amounts(column, sql, filled, rows - filled, least, least_used, most))
    return found


def read_filled(table: Table, name: str) -> Amounts:
    """A column that needs a number in every row."""
    [amounts] = read_amounts(table, [table.column(name)])
    if amounts.blanks:
        raise table.error(f"rows with no amount in column {amounts.column!r}: {amounts.blanks:,}.")
    return amounts


def numbered(expressions: Sequence[Sql]) -> Sql:
    return joined(f"{sql} AS {numbered_column(place)}" for place, sql in enumerate(expressions))


def numbered_column(place: int) -> str:
    """A name that cannot be taken for one of the source's own."""
    return f"duckfuse_{place}"


def _coded(table: Table, columns: Sequence[str], yes: str | float) -> list[Sql]:
    return [table.link("coded_amount", cell=identifier(column), yes=str(yes)) for column in columns]


def _uncoded(table: Table, columns: Sequence[str]) -> list[Sql]:
    kinds = {column: table.columns[column] for column in columns}
    texts = {
        column: Sql(f"{identifier(column)}::VARCHAR")
        for column, kind in kinds.items()
        if not is_numeric(kind) and kind != "BOOLEAN"
    }
    commas = bool(texts) and (table.decimal or _decimal_mark(table, list(texts.values()))) == ","

    def amount(column: str) -> Sql:
        if column in texts:
            cell = Sql(f"translate({texts[column]}, ',.', '.,')") if commas else texts[column]
            return table.link("text_amount", cell=cell)
        # Widened directly, the FLOAT 0.7 would fall below the threshold 0.7.
        return Sql(f"{identifier(column)}{'::VARCHAR' if kinds[column] == 'FLOAT' else ''}::DOUBLE")

    return [amount(column) for column in columns]


def _decimal_mark(table: Table, cells: list[Sql]) -> str:
    [(point, comma, unclear)] = table.rows("decimal_mark", cells=joined(cells), semicolons=table.semicolons)
    if unclear and not point and not comma:
        raise table.error(
            f"{unclear!r} could be a decimal or over a thousand. Say which: --decimal . or --decimal ,"
        )
    return "," if comma and not point else "."

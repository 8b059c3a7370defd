"""Any source as a table that SQL can read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal
from unicodedata import normalize

from duckfuse.database import Connection
from duckfuse.errors import DataError
from duckfuse.linker import Sql, identifier, joined, link

MAX_GENRES = 2_000

_HELPERS = ("fold", "sources/cells", "kernel/names", "kernel/conditions")


@dataclass(frozen=True)
class Table:
    connection: Connection
    sql: Sql
    columns: Mapping[str, str]  # name: type
    label: str
    """What messages call it."""
    decimal: Literal[".", ","] | None = None
    semicolons: bool = False
    """Files with semicolons come from places where 1.234 may be a thousand and more."""

    def rows(self, query: str, /, **values: str | float | None) -> list[tuple[Any, ...]]:
        """Run a file of `sql/sources`, with this table as its `$source`."""
        return self.connection.execute(self.link(query, **values)).fetchall()

    def link(self, query: str, /, **values: str | float | None) -> Sql:
        return link(f"sources/{query}", _HELPERS, **{"source": self.sql, **values})

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its letter case and outer spaces."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if _loosely(column) == _loosely(name)), None)

    def column(self, name: str) -> str:
        if (column := self.find(name)) is not None:
            return column
        closest = get_close_matches(name, list(self.columns), n=1)
        hint = f"Did you mean {closest[0]!r}?" if closest else f"It has {listed(self.columns)}."
        raise self.error(f"there is no column {name!r}. {hint}")

    def has_rows(self) -> bool:
        return bool(self.connection.execute(f"SELECT 1 FROM {self.sql} LIMIT 1").fetchall())

    def where(self, condition: str) -> "Table":
        return replace(self, sql=Sql(f"(FROM {self.sql} WHERE {condition})"))

    def without_empty_rows(self, columns: Iterable[str]) -> "Table":
        """Spreadsheets save rows that have separators and nothing else."""
        return self.where(" OR ".join(f"{self.cell(column)} IS NOT NULL" for column in columns))

    def cell(self, column: str) -> Sql:
        """A column's value. Text loses its outer spaces, and is NULL if that leaves nothing."""
        name = identifier(column)
        return self.link("tidy", cell=name) if self.columns[column] == "VARCHAR" else name

    def user_id(self, column: str) -> Sql:
        """Refuses a table in which some rows belong to nobody."""
        cells = joined(f"{identifier(name)}::VARCHAR" for name in list(self.columns)[:6])
        [(count, example)] = self.rows("rows_without_user", user=self.cell(column), cells=cells)
        if count:
            raise self.error(f"rows with no user in column {column!r}: {count:,}, such as {example}.")
        if self.columns[column] == "VARCHAR" and (totals := self.rows("total_row", user=self.cell(column))):
            raise self.error(
                f"the row {totals[0][0]!r} looks like a sum of the others, not a user. Remove it."
            )
        return self.cell(column)

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.label}: {problem}")


def listed(names: Iterable[object], most: int = 12) -> str:
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def refuse_twins(names: Iterable[object], label: str) -> None:
    """SQL would take these for one name, and DuckDB would rename the second without a word."""
    seen = set()
    for name in map(str, names):
        if _loosely(name) in seen:
            raise DataError(
                f"{label}: the name {name!r} occurs twice. Letter case and outer spaces do not count."
            )
        seen.add(_loosely(name))


def refuse_genre_count(table: Table, genres: int) -> None:
    if not genres:
        raise table.error("there are no genres.")
    if genres > MAX_GENRES:
        raise table.error(
            f"there are {genres:,} genres, and the limit is {MAX_GENRES:,}. Choose with --genres."
        )


def _loosely(name: str) -> str:
    return normalize("NFC", name).strip().lower()

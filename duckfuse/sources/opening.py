"""Telling what kind of source we were given, and opening it."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from duckfuse.database import Connection, duckdb_errors_as, registered
from duckfuse.descriptions import Description
from duckfuse.errors import DataError
from duckfuse.linker import Sql, identifier, link, list_literal
from duckfuse.sources import text_files
from duckfuse.sources.table import Table, refuse_twins

_QUERY = re.compile(r"\s*(--|/\*|[(\s]*(select|with|from|values|pivot|unpivot)\b[\s(*\"'])", re.IGNORECASE)
_READERS = {
    **dict.fromkeys((".parquet", ".pq"), "sources/read_parquet"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "sources/read_json"),
}
_NOT_READ = (".xlsx", ".xls", ".ods", ".sav", ".zip", ".duckdb", ".db", ".feather", ".arrow")


@contextmanager
def opened(connection: Connection, data: Description, role: str = "The data") -> Iterator[Table]:
    """The source as a table. Nothing of it is left on the connection afterwards."""
    source = data.source
    text = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    label = role if text is None or _QUERY.match(text) else text
    with ExitStack() as cleanup, duckdb_errors_as(DataError, label), text_files.explained_errors(label):
        semicolons = False
        if text is None:
            sql = _object(connection, source, label, cleanup)
        elif tables := connection.execute(link("sources/find_table", name=text)).fetchall():
            sql = identifier(*tables[0])
        elif _QUERY.match(text) and not os.path.isfile(text):  # noqa: PTH113 - Path raises on a long query
            sql = _query(connection, text, cleanup)
        elif reader := _reader(files := _files(connection, text)):
            sql = link(reader, files=list_literal(files))
        else:
            sql, semicolons = text_files.as_table(connection, files, data, cleanup)
        columns = {name: kind for name, kind, *_ in connection.execute(f"DESCRIBE FROM {sql}").fetchall()}
        refuse_twins(columns, label)
        yield _without_padding(Table(connection, sql, columns, label, data.decimal, semicolons))


def _without_padding(table: Table) -> Table:
    """A separator at the end of each line makes a column with no heading and no cells."""
    columns = {
        name: kind
        for name, kind in table.columns.items()
        if not name.startswith(text_files.UNNAMED) or table.without_empty_rows([name]).has_rows()
    }
    return replace(table, columns=columns)


def _query(connection: Connection, text: str, cleanup: ExitStack) -> Sql:
    statements = connection.extract_statements(text)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise DataError("A query as a source must be one SELECT, and nothing else.")
    return Sql(cleanup.enter_context(registered(connection, connection.sql(text))))


def _files(connection: Connection, pattern: str) -> list[str]:
    if Path(pattern).is_dir():
        raise DataError(
            f"{pattern} is a folder. Name its files with a glob, such as '{pattern}/**/*.parquet'."
        )
    files = [file for (file,) in connection.execute(link("sources/find_files", pattern=pattern)).fetchall()]
    if not files:
        raise DataError(f"There is no file, table or view named {pattern}.")
    return files


def _reader(files: list[str]) -> str | None:
    """None for delimited text, which goes by many suffixes."""
    suffix = Path(files[0].lower().removesuffix(".gz").removesuffix(".zst")).suffix
    if suffix in _NOT_READ:
        raise DataError(f"{files[0]}: duckfuse does not read {suffix} files. Save it as CSV or Parquet.")
    return _READERS.get(suffix)


def _object(connection: Connection, source: Any, label: str, cleanup: ExitStack) -> Sql:
    if isinstance(source, pd.Series | np.ndarray | list | tuple | dict):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        refuse_twins(source.columns, label)
        # Copied, since DuckDB 1.4 cannot read a reversed view of a frame.
        return Sql(cleanup.enter_context(registered(connection, source.rename(columns=str).copy())))
    for conversion in ("collect", "to_frame"):  # Polars' lazy frames and series
        if type(source).__module__.startswith("polars") and hasattr(type(source), conversion):
            source = getattr(source, conversion)()
    # A stream can be read only once, and a relation only by its own connection. Those are copied.
    if not hasattr(type(source), "read_next_batch"):
        with suppress(duckdb.InvalidInputException, ImportError):
            return Sql(cleanup.enter_context(registered(connection, source)))
    if not hasattr(source, "__arrow_c_stream__"):
        raise DataError(f"{label}: a {type(source).__name__} is not a file, table, query or data frame.")
    return cleanup.enter_context(_copied(connection, source.__arrow_c_stream__()))


@contextmanager
def _copied(connection: Connection, stream: object) -> Iterator[Sql]:
    with registered(connection, stream) as view:
        connection.execute(f"CREATE TEMPORARY TABLE {view}_copy AS FROM {view}")
    try:
        yield Sql(f"{view}_copy")
    finally:
        with suppress(duckdb.Error):
            connection.execute(f"DROP TABLE {view}_copy")

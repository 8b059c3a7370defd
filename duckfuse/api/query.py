"""Running SQL on a model file, for people and for scripts."""

import csv
from contextlib import redirect_stdout
from typing import TextIO

import duckdb

from duckfuse.database import Database, duckdb_errors_as, reading
from duckfuse.errors import DatabaseError

_MAX_TABLE_ROWS = 1_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_query(database: Database, sql: str, form: str, out: TextIO) -> None:
    """Run `sql` read-only, and write its result as a "table", as "csv" or as "json"."""
    with reading(database) as connection, duckdb_errors_as(DatabaseError):
        result = connection.sql(sql)
        if result is not None:
            {"table": _write_table, "csv": _write_csv, "json": _write_json}[form](result, out)


def _write_table(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    with redirect_stdout(out):
        result.show(max_rows=_MAX_TABLE_ROWS)


def _write_csv(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    is_text = [kind.id in ("varchar", "enum") for kind in result.types]
    rows = result.select("COLUMNS(*)::VARCHAR").fetchall()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_not_a_formula, result.columns))
    for row in rows:
        writer.writerow(
            _not_a_formula(cell) if text else cell for cell, text in zip(row, is_text, strict=True)
        )


def _write_json(result: duckdb.DuckDBPyRelation, out: TextIO) -> None:
    rows = result.set_alias("duckfuse_row").select("to_json(duckfuse_row)").fetchall()
    out.write("[" + ",\n ".join(row for (row,) in rows) + "]\n")


def _not_a_formula(text: str | None) -> str | None:
    """A spreadsheet would run such a cell. The apostrophe is its own mark for text."""
    return f"'{text}" if text and text.startswith(_FORMULA_STARTS) else text

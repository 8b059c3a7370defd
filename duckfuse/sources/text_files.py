"""Delimited text: where the header is, and what separates the cells. Every cell is read as text."""

import csv
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

from duckfuse.database import Connection
from duckfuse.descriptions import Description
from duckfuse.errors import DataError, OptionError
from duckfuse.linker import Sql, joined, link, list_literal, literal
from duckfuse.sources.table import listed, refuse_twins

UNNAMED = "Unnamed: "
"""A column without a heading is called this and its number, as in pandas."""

_DELIMITERS = ("\t", ";", ",", "|")
_LINES_SEEN = 200
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d(e[-+]?\d+)?\s*", re.IGNORECASE)
_CELL = re.compile(r"\d|^\W*(n/?a|nan|null|none|inf|y|n|x|yes|no|true|false)?\W*$", re.IGNORECASE)
_MOST_TITLE_LINES = 8


class _Layout(NamedTuple):
    delimiter: str
    skip: int
    header: tuple[str, ...]


def as_table(
    connection: Connection, files: list[str], data: Description, cleanup: ExitStack
) -> tuple[Sql, bool]:
    """SQL that reads the files, and whether they use semicolons. Each has a header, in any order."""
    by_layout = defaultdict(list)
    for file in files:
        readable = cleanup.enter_context(_as_utf8(file, data.encoding)) if data.encoding else file
        query = link(
            "sources/first_lines",
            file=readable,
            unused_character="\x01",
            lines=_LINES_SEEN + (data.skip or 0),
        )
        lines = [line for (line,) in connection.execute(query).fetchall()]
        by_layout[_layout(lines, data.skip, file)].append(readable)
    first, *others = by_layout
    for other in others:
        if odd := {name.lower() for name in first.header} ^ {name.lower() for name in other.header}:
            raise DataError(
                f"{by_layout[other][0]} and {files[0]} differ in the columns {listed(sorted(odd))}."
            )
    readers = " UNION ALL BY NAME ".join(_reader(layout, group) for layout, group in by_layout.items())
    return Sql(f"({readers})"), first.delimiter == ";"


@contextmanager
def explained_errors(label: str) -> Iterator[None]:
    """The reader's two most cryptic complaints, in terms of their cause."""
    try:
        yield
    except (UnicodeError, duckdb.InvalidInputException) as error:
        if isinstance(error, UnicodeError) or "Invalid unicode" in str(error):
            raise DataError(
                f"{label}: the text is not in UTF-8 or the encoding given. "
                "Name its encoding with --encoding, such as cp1252, utf-16 or shift_jis."
            ) from error
        if "reached an invalid state" in str(error):
            raise DataError(
                f"{label}: a quote is out of place, or the line endings are mixed. "
                "Mixed line endings are read with --encoding utf-8."
            ) from error
        raise


@contextmanager
def _as_utf8(file: str, encoding: str) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        copy = Path(folder, Path(file).name)
        try:
            with Path(file).open(encoding=encoding) as text, copy.open("w", encoding="utf-8") as target:
                shutil.copyfileobj(text, target)
        except LookupError as error:
            raise OptionError(f"--encoding {encoding} is not a known encoding.") from error
        yield str(copy)


def _reader(layout: _Layout, files: list[str]) -> Sql:
    columns = joined(f"{literal(name)}: 'VARCHAR'" for name in layout.header)
    return link(
        "sources/read_csv",
        files=list_literal(files),
        columns=Sql(f"{{{columns}}}"),
        delimiter=layout.delimiter,
        skip=layout.skip,
    )


def _layout(lines: list[str], skip: int | None, file: str) -> _Layout:
    tables = [_layout_with(delimiter, lines, skip) for delimiter in _DELIMITERS]
    # Rows that fit the header count first, then columns. On a tie, a comma is more likely part of a cell.
    layout, _ = max(tables, key=lambda table: (len(table[0].header) > 1, table[1], len(table[0].header)))
    if not layout.header:
        raise DataError(f"{file}: there are no rows.")
    if len(layout.header) == 1 and _NUMBER.fullmatch(layout.header[0]) and skip is None:
        raise DataError(
            f"{file}: the first line is a number. Add a header, or confirm this one with --skip 0."
        )
    refuse_twins(layout.header, file)
    return layout


def _layout_with(delimiter: str, lines: list[str], skip: int | None) -> tuple[_Layout, float]:
    """The layout if this is the delimiter, and the share of all rows that then belong to the table."""
    rows = dict(_rows(lines, delimiter, skip or 0))
    if not rows:
        return _Layout(delimiter, 0, ()), 0
    start = min(rows) if skip is not None else _header_line(rows)
    header = tuple(name.strip() or f"{UNNAMED}{number}" for number, name in enumerate(rows[start]))
    fitting = [len(row) == len(header) for line, row in rows.items() if line >= start]
    if len(header) > 1 and len(fitting) == 1 < len(rows):
        return _Layout(delimiter, 0, ()), 0  # The delimiter only happens to be in the last line.
    return _Layout(delimiter, start, header), sum(fitting) / len(rows)


def _header_line(rows: dict[int, list[str]]) -> int:
    """The first row that is no title. A title is narrower than the table, or padded with empty cells."""
    [(width, _)] = Counter(len(row) for row in reversed(rows.values())).most_common(1)
    if width == 1:
        return _header_of_one_column(rows)
    filled = {line: sum(bool(cell.strip()) for cell in row) for line, row in rows.items()}
    fullest = max(filled[line] for line, row in rows.items() if len(row) == width)
    for line, row in rows.items():
        if line != min(rows) and all(_NUMBER.fullmatch(cell) for cell in row if cell.strip()):
            break  # The data has begun, so what seemed a title was the header.
        if len(row) >= width and filled[line] >= fullest - (not row[0].strip()):
            return line
    return max((earlier for earlier in rows if earlier < line), default=line)


def _header_of_one_column(rows: dict[int, list[str]]) -> int:
    """With one column, only the numbers beneath it tell a header from a title."""
    words = list(takewhile(lambda line: not _NUMBER.fullmatch(rows[line][0]), rows))
    if 1 < len(words) < min(len(rows), _MOST_TITLE_LINES) and not _CELL.search(rows[words[-1]][0]):
        return words[-1]
    return min(rows)


def _rows(lines: list[str], delimiter: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, by the line on which each starts."""
    reader = csv.reader(lines[skip:], delimiter=delimiter)
    start = skip
    for row in reader:
        if any(cell.strip() for cell in row):
            yield start, row
        start = skip + reader.line_num

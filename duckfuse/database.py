"""Connections and transactions: a job changes a database wholly or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb

from duckfuse.errors import DatabaseError, DuckfuseError

Connection = duckdb.DuckDBPyConnection
Database = str | os.PathLike[str] | Connection

# Every client from 1.4 on opens this format, and small blocks keep the file small.
_NEW_FILE = {"storage_compatibility_version": "v1.4.0", "default_block_size": "16384"}


@contextmanager
def duckdb_errors_as(kind: type[DuckfuseError], context: str = "") -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except duckdb.Error as error:
        # What follows these is generated SQL, or advice on options that our users do not have.
        cause = str(error).split("\n\nLINE ")[0].split("\nPossible ")[0].strip()
        raise kind(f"{context}: {cause}" if context else cause) from error


@contextmanager
def reading(database: Database) -> Iterator[Connection]:
    if isinstance(database, Connection):
        yield database
        return
    path = Path(database).expanduser()
    if not path.is_file():
        raise DatabaseError(f"There is no file {path}.")
    with _connect(path, read_only=True) as connection:
        yield connection


@contextmanager
def writing(database: Database) -> Iterator[Connection]:
    """A new file gets its name only once the job has succeeded."""
    if isinstance(database, Connection):
        yield database
        return
    path = Path(database).expanduser()
    if str(path) == ":memory:":
        raise DatabaseError("The model would vanish with the database. Give a file or an open connection.")
    if path.exists():
        with _connect(path) as connection:
            yield connection
            _checkpoint(connection)
        return
    try:
        folder = TemporaryDirectory(prefix=".duckfuse-", dir=path.parent)
    except OSError as error:
        raise DatabaseError(f"Cannot create {path}: {error.strerror}.") from error
    with folder:
        draft = Path(folder.name, path.name)
        with _connect(draft, config=_NEW_FILE) as connection:
            yield connection
            _checkpoint(connection)
        # A log left by a deleted file of this name would be replayed into ours.
        Path(f"{path}.wal").unlink(missing_ok=True)
        draft.rename(path)


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """Join the caller's transaction if one is open: a nested BEGIN would abort it."""
    first, second = (connection.execute("SELECT txid_current()").fetchall() for _ in range(2))
    if first == second:
        yield
        return
    connection.begin()
    try:
        yield
    except BaseException:
        connection.rollback()
        raise
    connection.commit()


@contextmanager
def registered(connection: Connection, data: object) -> Iterator[str]:
    """A Python object as a temporary view, under a name that needs no quotes."""
    name = f"duckfuse_{uuid4().hex}"
    connection.register(name, data)
    try:
        yield name
    finally:
        # An aborted transaction refuses this, and takes the view with it.
        with suppress(duckdb.Error):
            connection.unregister(name)


def _connect(path: Path, *, read_only: bool = False, config: dict[str, str] | None = None) -> Connection:
    if path.exists() and not _is_duckdb_file(path):
        # DuckDB would open a CSV or Parquet file as a view in memory, and the model would be lost.
        raise DatabaseError(f"{path} is not a DuckDB database. The model's file comes first, then the data.")
    with duckdb_errors_as(DatabaseError, f"Cannot open {path.name}"):
        try:
            connection = duckdb.connect(path.absolute(), read_only=read_only, config={**(config or {})})
        except duckdb.IOException as error:
            if "lock" not in str(error):
                raise
            raise DatabaseError(
                f"Another program has {path} open. Close it there, or fit into a new file and rename that."
            ) from error
        connection.execute("SET enable_progress_bar = false")
        return connection


def _is_duckdb_file(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(12)[8:] == b"DUCK"
    except OSError as error:
        raise DatabaseError(f"Cannot open {path}: {error.strerror}.") from error


def _checkpoint(connection: Connection) -> None:
    with duckdb_errors_as(DatabaseError, "Cannot save the model"):
        connection.execute("CHECKPOINT")

"""The two shapes that data comes in.

A source is a file or glob (CSV, Parquet, JSON), a table or view in the database, a SELECT, a pandas, Polars
or Arrow data frame, or a DuckDB relation.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Literal

from duckfuse.errors import OptionError


@dataclass(frozen=True, eq=False)
class Description:
    """A source, and what settles how to read it if it is an ambiguous text file."""

    source: object
    _: KW_ONLY
    encoding: str | None = None
    """The file's encoding, where it is not UTF-8."""
    decimal: Literal[".", ","] | None = None
    skip: int | None = None
    """How many lines come before the header."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.skip is not None and self.skip < 0:
            raise OptionError(f"--skip must be 0 or more, not {self.skip}.")

    def options(self) -> dict[str, object]:
        """The options that were given. The source is not one: a path or a query can hold a secret."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "source"}
        given = {
            name: value.options() if isinstance(value, Description) else value
            for name, value in values.items()
            if value is not None
        }
        return {"shape": type(self).__name__.lower(), **given}


@dataclass(frozen=True, eq=False)
class Events(Description):
    """A log with one row per view."""

    user: str
    genre: str | None = None
    """A column of names or of lists. A service's log has none."""
    _: KW_ONLY
    split: str | None = None
    """What separates several genres in one cell, or "none" to confirm that nothing does."""
    genres: Sequence[str] | None = None
    """Keep these genres, whether or not they occur."""
    amount: str | None = None
    """A column to sum per user. Without it, or with "none", rows are counted."""
    roster: object = None
    """`Users` or a bare source that lists everyone, also those who watched nothing. It can hold weights."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _settle_genres(self)
        if self.roster is not None:
            roster = described(self.roster)
            if isinstance(roster, Events) or roster.count is not None:
                raise OptionError("--roster needs a table with one row per user, so it takes no --count.")
            object.__setattr__(self, "roster", roster)
        if self.split == "":
            raise OptionError("--split needs a separator, or 'none'.")


@dataclass(frozen=True, eq=False)
class Users(Description):
    """A table with one row per user and one column per genre or service."""

    user: str | None = None
    """An id column."""
    _: KW_ONLY
    genres: Sequence[str] | None = None
    """Which columns to use; by default all that have no other role."""
    yes: str | float | None = None
    """The code that means yes. Otherwise booleans, yes/no and amounts above 0 do."""
    blank: Literal["no", "drop"] | None = None
    """Whether an empty cell beside zeros means no, or drops its row."""
    weight: str | None = None
    """A column of survey weights, on any scale."""
    count: str | None = None
    """A column that says how many identical users the row stands for."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _settle_genres(self)
        if self.blank not in (None, "no", "drop"):
            raise OptionError(f"--blank must be 'no' or 'drop', not {self.blank!r}.")


def described(data: object) -> Events | Users:
    return data if isinstance(data, Events | Users) else Users(data)


def _settle_genres(data: Events | Users) -> None:
    """Accept any iterable, such as a frame's columns, and one text with commas."""
    if data.genres is None:
        return
    given = data.genres.split(",") if isinstance(data.genres, str) else data.genres
    genres = [name for genre in given if (name := str(genre).strip())]
    if not genres:
        raise OptionError("--genres needs at least one name.")
    object.__setattr__(data, "genres", genres)

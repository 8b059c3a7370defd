"""Errors that a user can act on. The command prints them without a traceback."""


class DuckfuseError(Exception):
    """The root of every error that duckfuse raises."""


class OptionError(DuckfuseError):
    """An option is impossible, alone or with the others."""


class DataError(DuckfuseError):
    """A source is missing, unreadable or ambiguous."""


class DatabaseError(DuckfuseError):
    """The model's database cannot be opened, read or written."""

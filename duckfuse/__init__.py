"""Unique users and audience overlap in plain SQL, from a small DuckDB file."""

from importlib import import_module
from typing import TYPE_CHECKING

from duckfuse.descriptions import Events, Users
from duckfuse.errors import DatabaseError, DataError, DuckfuseError, OptionError

if TYPE_CHECKING:
    from duckfuse.api.fit import FitSummary, fit
    from duckfuse.api.fuse import FuseSummary, fuse

__all__ = [
    "DataError",
    "DatabaseError",
    "DuckfuseError",
    "Events",
    "FitSummary",
    "FuseSummary",
    "OptionError",
    "Users",
    "fit",
    "fuse",
]

# Imported on first use, so that `duckfuse --help` and `duckfuse query` do not wait for pandas and SciPy.
_HOMES = {
    "FitSummary": "api.fit",
    "fit": "api.fit",
    "FuseSummary": "api.fuse",
    "fuse": "api.fuse",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

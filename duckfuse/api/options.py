"""Checks on the options that `fit` and `fuse` share."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real

from duckfuse.descriptions import Description, described
from duckfuse.errors import OptionError


def checked_choice(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise OptionError(f"--{option} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def checked_count(option: str, value: object, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"--{option} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


def checked_sources(value: object) -> list[Description]:
    """None, one source or a list of them."""
    sources = [] if value is None else value if isinstance(value, list | tuple) else [value]
    return [described(source) for source in sources]


def checked_population(value: object) -> float:
    if not isinstance(value, Real) or not isfinite(value) or float(value) < 1:
        raise OptionError(f"--population must be a number of people, not {value!r}.")
    return float(value)

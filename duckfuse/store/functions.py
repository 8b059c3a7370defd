"""A stored model's functions: the files in `sql/functions`, with the tables' contents as literals."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from duckfuse.database import Connection
from duckfuse.linker import link, name_lists
from duckfuse.model import KINDS, MIN_CONDITIONS, MIN_SHARES, Floats, Margin, MeasuredError, Model, Variable
from duckfuse.store.place import Place
from duckfuse.store.tables import read_model

_Values = dict[str, str | float]
_Piece = tuple[float, float, float | None]

_KERNEL = ("fold", "kernel/box", "kernel/names", "kernel/brief", "kernel/interval")
_PIECES_PER_PAGE = 48


def drop_functions(connection: Connection, place: Place) -> None:
    connection.execute(";".join(f"DROP MACRO IF EXISTS {function}" for function in place.functions.values()))


def create_functions(connection: Connection, place: Place) -> None:
    model = read_model(connection, place)
    keys = [
        key for (key,) in connection.execute(link("store/read_keys", ("fold",), **place.tables)).fetchall()
    ]
    helpers: tuple[str, ...]
    if not place.fused and all(map(_is_yes_or_no, model.variables)):
        helpers, values = (*_KERNEL, "kernel/yes_no"), _yes_no_values(model)
        keys = ["", *(key + suffix for key in keys for suffix in ("", "<"))]
    else:
        helpers = (*_KERNEL, "kernel/conditions", "kernel/levels", "kernel/pair")
        if not any(variable.margin.in_bands for variable in model.variables):
            helpers += ("kernel/any_threshold",)
        values = _level_values(model, keys, fused=place.fused)
    values |= {
        "population": model.population,
        "weights": ",".join(map(str, _summing_to_one(model.weights).tolist())),
        **name_lists(model.names, keys),
        **_interval_values(model.errors),
        "within_bounds": int(place.fused),
    }
    for name, function in place.functions.items():
        connection.execute(link(f"functions/{name}", helpers, function=function, **values))


def _is_yes_or_no(variable: Variable) -> bool:
    return variable.margin.levels.tolist() == [1] and not re.search(r"[,<>[]", variable.margin.name)


def _yes_no_values(model: Model) -> _Values:
    """The literals of kernel/yes_no.sql."""
    yes = np.vstack([_stored_rows(variable, model.population) for variable in model.variables])
    return {
        "rows": _rows_text(np.vstack([np.zeros_like(yes[0]), yes])),
        "opposite_rows": _rows_text(np.vstack([np.zeros_like(yes[0]), 1 - yes])),
        "unknown": "Unknown genre or level '%s'. Did you mean '%s'? This model's only level is 1: any use.",
    }


def _level_values(model: Model, keys: list[str], *, fused: bool) -> _Values:
    """The literals of kernel/conditions.sql and kernel/levels.sql."""
    ones, zeros = np.ones(len(model.weights) + 1), np.zeros(len(model.weights) + 1)
    runs = [np.vstack([ones, _stored_rows(each, model.population), zeros]) for each in model.variables]
    tops = list(accumulate(map(len, runs), initial=1))
    books = [_pages(_pieces(variable, top)) for variable, top in zip(model.variables, tops, strict=False)]
    with_commas = "|".join(_loose_pattern(key) for key in keys if "," in key)
    return {
        "rows": _rows_text(np.vstack(runs)),
        "ones": _rows_text(ones[None]),
        "name_count": len(keys),
        "tops": str(tops),
        "first_pages": str(list(accumulate(map(len, books), initial=1))),
        "pages": "|".join(_list_text(page) for pages in books for page in pages),
        "page_ends": "|".join(_list_text([page[-1][0] for page in pages]) for pages in books),
        "levels": "|".join(_edges(variable.margin, fused=fused) for variable in model.variables),
        "undetermined": "The model cannot tell who reaches %g of '%s'. "
        + ("That lies inside a band. The edges are: %s." if fused else "Its levels are: %s."),
        "name_with_comma": rf"(^|,)\s*({with_commas})\s*(,|[<>]|$)" if with_commas else r"\b\B",
        "unknown": f"Unknown {'service' if fused else 'genre'} '%s'. Did you mean '%s'?",
    }


def _edges(margin: Margin, *, fused: bool) -> str:
    """The thresholds to name when another is asked for. A service's band can end before the next begins."""
    edges = np.union1d(margin.levels, margin.more_than) if fused else margin.levels
    return ", ".join(dict.fromkeys(map("{:g}".format, edges))) if margin.in_bands else ""


def _stored_rows(variable: Variable, population: float) -> Floats:
    """For each knot, its probability in each class, and last its exact share for kernel/interval.sql."""
    margin, shares = variable.margin, variable.people_at_knots / population
    return np.column_stack([variable.at_least, shares if margin.exact else np.full_like(shares, np.nan)])


def _interval_values(errors: Sequence[MeasuredError]) -> _Values:
    """The literals of kernel/interval.sql. Where a sort of question was not met, the nearest stands in."""
    grid = np.full((len(KINDS), len(MIN_CONDITIONS), len(MIN_SHARES)), np.nan)
    for row in errors:
        cell = (
            KINDS.index(row.kind),
            MIN_CONDITIONS.index(row.min_conditions),
            MIN_SHARES.index(row.min_share),
        )
        grid[cell] = row.spread
    met = np.argwhere(~np.isnan(grid))
    # The length of a question matters most, then the size of its audience.
    distances = np.abs(np.indices(grid.shape).transpose(1, 2, 3, 0)[..., None, :] - met) @ [1, 20, 3]
    spreads = grid[~np.isnan(grid)][distances.argmin(axis=-1)] if errors else np.full(grid.shape, np.pi / 2)
    lists = {"spreads": spreads.tolist(), "min_conditions": MIN_CONDITIONS, "min_shares": MIN_SHARES}
    return {name: _list_text(values) for name, values in lists.items()}


def _pieces(variable: Variable, top: int) -> list[_Piece]:
    """The map from amounts to positions, as (last amount, its position, slope)."""
    margin = variable.margin
    pieces: list[_Piece] = [(0, top, 0)]
    positions = (top + _positions(variable)).round(9).tolist()
    for more_than, level, position in zip(
        margin.more_than.tolist(), margin.levels.tolist(), positions, strict=True
    ):
        last_level, last_position, _ = pieces[-1]
        if more_than > last_level:
            slope = (position - last_position) / (more_than - last_level)
            pieces.append((more_than, position, None if margin.in_bands else float(f"{slope:.7g}")))
        pieces.append((level, position, 0))
    # A log's last level is its largest amount, while a last band is open.
    is_open = margin.in_bands and margin.people[-1] > 0
    return [*pieces, (np.inf, top + len(variable.knots) + 1, None if is_open else 0)]


def _positions(variable: Variable) -> Floats:
    """Each level's place among the knots, counted from 1 and in proportion to people."""
    margin = variable.margin
    knot = np.searchsorted(variable.knots, margin.levels, side="right")
    people_at_knots = np.append(variable.people_at_knots, 0)
    before, after = people_at_knots[knot - 1], people_at_knots[knot]
    return knot + (before - margin.people) / np.where(before > after, before - after, 1)


def _pages(pieces: list[_Piece]) -> list[list[_Piece]]:
    return [pieces[start : start + _PIECES_PER_PAGE] for start in range(0, len(pieces), _PIECES_PER_PAGE)]


def _summing_to_one(weights: Floats) -> Floats:
    """Multiples of a power of two add up without rounding, in any order."""
    steps = 2.0**52
    return np.diff(np.round(np.cumsum(weights) / np.cumsum(weights)[-1] * steps), prepend=0) / steps


def _rows_text(rows: Floats) -> str:
    return "|".join(_list_text(row)[1:-1] for row in rows.round(12).tolist())


def _list_text(values: object) -> str:
    """Nested lists of numbers as compact text that DuckDB casts back."""
    text = str(values).replace(" ", "").replace(".0,", ",").replace("None", "NULL")
    return text.replace("(", "[").replace(")", "]")


def _loose_pattern(key: str) -> str:
    """A regular expression for a name, with any spaces around its commas."""
    parts = (re.sub(r"[!-/:-@[-`{-~]", r"\\\g<0>", part.strip()) for part in key.split(","))
    return r"\s*,\s*".join(parts)

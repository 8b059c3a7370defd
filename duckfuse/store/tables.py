"""A model to its tables, and back."""

import json
from collections.abc import Mapping
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from duckfuse.database import Connection, registered
from duckfuse.linker import joined, link, literal
from duckfuse.model import Dependence, Margin, MeasuredError, Model, Provenance, Variable
from duckfuse.store.place import FORMAT_VERSION, Place

_Columns = Mapping[str, NDArray[Any]]


def write_tables(connection: Connection, place: Place, model: Model, provenance: Provenance) -> None:
    tables = place.tables
    connection.execute(link("store/tables", **tables))
    connection.execute(
        link(
            "store/write_model",
            **tables,
            format_version=FORMAT_VERSION,
            population=model.population,
            users=provenance.users,
            effective_users=round(provenance.effective_users, 2),
            method=provenance.method,
            classes=len(model.weights),
            log_likelihood=provenance.log_likelihood,
            fitted_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S"),
            unit=provenance.unit,
            options=json.dumps(provenance.options, ensure_ascii=False),
        )
    )
    classes = np.arange(1, len(model.weights) + 1)
    margins = [_margin_rows(variable.margin, number) for number, variable in enumerate(model.variables, 1)]
    parameters = [_parameter_rows(variable, classes) for variable in model.variables]
    _insert(connection, tables["uu_classes"], [{"class": classes, "weight": model.weights}])
    _insert(connection, tables["uu_margins"], margins)
    _insert(connection, tables["uu_parameters"], parameters)
    if model.errors:
        _insert_frame(connection, tables["uu_validation"], pd.DataFrame(map(vars, model.errors)))
    if place.fused:
        connection.execute(link("store/copula", **tables))
        pairs = joined(f"({joined(map(literal, astuple(pair)))})" for pair in provenance.dependences)
        connection.execute(f"INSERT INTO {tables['uu_copula']} VALUES {pairs}")


def read_model(connection: Connection, place: Place) -> Model:
    tables = place.tables
    [(population,)] = connection.execute(f"SELECT population FROM {tables['uu_model']}").fetchall()
    weights = connection.execute(f"SELECT weight FROM {tables['uu_classes']} ORDER BY class").fetchall()
    classes = len(weights)
    variables = tuple(
        Variable(
            Margin(
                margin["name"][0],
                margin["level"],
                margin["more_than"],
                margin["uu"],
                bool(margin["exact"][0]),
                bool(margin["in_bands"][0]),
            ),
            knots=parameters["level"][::classes],
            at_least=parameters["probability"].reshape(-1, classes),
        )
        for margin, parameters in zip(
            _rows_by_place(connection, link("store/read_margins", **tables)),
            _rows_by_place(connection, link("store/read_parameters", **tables)),
            strict=True,
        )
    )
    errors = connection.execute(link("store/read_validation", **tables)).fetchall()
    return Model(population, np.ravel(weights), variables, tuple(MeasuredError(*row) for row in errors))


def read_provenance(connection: Connection, place: Place) -> tuple[Provenance, datetime]:
    """How the model was fitted, and when, in UTC."""
    tables = place.tables
    [(users, effective_users, method, log_likelihood, options, unit, fitted_at)] = connection.execute(
        link("store/read_model", **tables)
    ).fetchall()
    pairs = []
    if place.fused:
        pairs = connection.execute(f"FROM {tables['uu_copula']}").fetchall()
    dependences = tuple(Dependence(*pair) for pair in pairs)
    return Provenance(
        users, effective_users, method, log_likelihood, json.loads(options), unit, dependences
    ), fitted_at


def _margin_rows(margin: Margin, place: int) -> _Columns:
    return {
        "name": np.full(len(margin.levels), margin.name, dtype=object),
        "level": margin.levels,
        "uu": margin.people,
        "more_than": margin.more_than,
        "place": np.full(len(margin.levels), place),
        "exact": np.full(len(margin.levels), margin.exact),
        "in_bands": np.full(len(margin.levels), margin.in_bands),
    }


def _parameter_rows(variable: Variable, classes: NDArray[Any]) -> _Columns:
    return {
        "class": np.tile(classes, len(variable.knots)),
        "name": np.full(variable.at_least.size, variable.margin.name, dtype=object),
        "level": np.repeat(variable.knots, len(classes)),
        "probability": variable.at_least.ravel(),
    }


def _insert(connection: Connection, table: str, batches: list[_Columns]) -> None:
    columns = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    _insert_frame(connection, table, pd.DataFrame(columns))


def _insert_frame(connection: Connection, table: str, rows: pd.DataFrame) -> None:
    with registered(connection, rows) as view:
        connection.execute(f"INSERT INTO {table} BY NAME FROM {view}")


def _rows_by_place(connection: Connection, query: str) -> list[_Columns]:
    columns = {name: np.asarray(values) for name, values in connection.execute(query).fetchnumpy().items()}
    starts = np.flatnonzero(np.diff(columns["place"])) + 1
    groups = zip(*(np.split(values, starts) for values in columns.values()), strict=True)
    return [dict(zip(columns, group, strict=True)) for group in groups]

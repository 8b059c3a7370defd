"""Where in a database a model lives."""

from dataclasses import dataclass
from typing import NamedTuple

from duckfuse.database import Connection
from duckfuse.errors import DatabaseError, OptionError
from duckfuse.linker import Sql, identifier, link

FORMAT_VERSION = 1

_TABLES = ("uu_model", "uu_margins", "uu_classes", "uu_parameters", "uu_validation")
_FUNCTIONS = ("uu_union", "uu_intersect", "uu", "uu_interval", "uu_population")


@dataclass(frozen=True)
class Place:
    """A schema holds at most one genre model and one fused model, whose names begin with `fused_`."""

    catalog: str
    schema: str
    fused: bool

    @property
    def tables(self) -> dict[str, Sql]:
        return self._qualified((*_TABLES, "uu_copula") if self.fused else _TABLES)

    @property
    def functions(self) -> dict[str, Sql]:
        return self._qualified((*_FUNCTIONS, "overlap") if self.fused else _FUNCTIONS)

    def name_of(self, name: str) -> str:
        return f"fused_{name}" if self.fused and name != "overlap" else name

    def _qualified(self, names: tuple[str, ...]) -> dict[str, Sql]:
        return {name: identifier(self.catalog, self.schema, self.name_of(name)) for name in names}


def claim_place(connection: Connection, schema: str | None, *, fused: bool) -> Place:
    """The place for a new model, once it is clear that storing it replaces only an older model."""
    if schema is not None and not schema.strip():
        raise OptionError("--schema needs a name.")
    [(catalog, current)] = connection.execute("SELECT current_database(), current_schema()").fetchall()
    place = Place(catalog, schema or current, fused)
    wanted = {place.name_of(table) for table in place.tables}
    taken = [
        table.name
        for table in _tables_in_database(connection)
        if table.schema.lower() == place.schema.lower() and table.name in wanted and not table.ours
    ]
    if taken:
        raise DatabaseError(
            f"The database has its own {', '.join(taken)}, which the model would replace. "
            "Rename that, or store the model elsewhere with --schema."
        )
    places_of_models(connection)  # Refuses a newer format before any work is done.
    return place


def holds_model(connection: Connection, place: Place) -> bool:
    return any(
        (found.schema.lower(), found.fused) == (place.schema.lower(), place.fused)
        for found in places_of_models(connection)
    )


def places_of_models(connection: Connection) -> list[Place]:
    places = [
        Place(table.catalog, table.schema, fused=table.name.startswith("fused_"))
        for table in _tables_in_database(connection)
        if table.ours and table.name in ("uu_model", "fused_uu_model")
    ]
    for place in places:
        query = f"SELECT max(format_version) FROM {place.tables['uu_model']}"
        [(version,)] = connection.execute(query).fetchall()
        if version is not None and version > FORMAT_VERSION:
            raise DatabaseError(
                f"The database holds a model in format {version}. Upgrade duckfuse to use it."
            )
    return sorted(places, key=lambda place: (place.schema, place.fused))


class _Table(NamedTuple):
    catalog: str
    schema: str
    name: str
    ours: bool


def _tables_in_database(connection: Connection) -> list[_Table]:
    return [_Table(*row) for row in connection.execute(link("store/list_tables")).fetchall()]

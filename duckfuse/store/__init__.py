"""Models out to DuckDB: first as tables, then as functions generated from those tables."""

from duckfuse.database import Connection, duckdb_errors_as, transaction
from duckfuse.errors import DatabaseError
from duckfuse.linker import identifier
from duckfuse.model import Model, Provenance
from duckfuse.store.functions import create_functions, drop_functions
from duckfuse.store.place import Place, claim_place, holds_model, places_of_models
from duckfuse.store.tables import read_model, read_provenance, write_tables

__all__ = ["Place", "claim_place", "places_of_models", "read_model", "read_provenance", "save"]


def save(connection: Connection, place: Place, model: Model, provenance: Provenance) -> None:
    """Replace the model at this place in one transaction."""
    with duckdb_errors_as(DatabaseError, "Cannot store the model"), transaction(connection):
        # Without an older model, a function of one of our names is the user's, and creating ours fails.
        if holds_model(connection, place):
            drop_functions(connection, place)
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(place.catalog, place.schema)}")
        write_tables(connection, place, model, provenance)
        create_functions(connection, place)

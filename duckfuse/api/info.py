"""What a database holds."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from duckfuse import store
from duckfuse.database import Database, duckdb_errors_as, reading
from duckfuse.errors import DatabaseError
from duckfuse.linker import list_literal, plain_identifier
from duckfuse.model import Margin, Model, Provenance


@dataclass(frozen=True)
class StoredModel:
    schema: str
    fused: bool
    model: Model
    provenance: Provenance
    fitted_at: datetime

    @property
    def examples(self) -> list[str]:
        """Queries that this model answers."""
        prefix = "" if self.schema == "main" else f"{plain_identifier(self.schema)}."
        largest = sorted(self.model.variables, key=lambda variable: -variable.margin.people[0])
        margins = [variable.margin for variable in largest[:3]]
        # A first band that starts at 0 leaves open who uses the service at all.
        names = [
            f"{each.name}>={_middle_level(each)}" if each.more_than[0] else each.name for each in margins
        ]
        uu = f"{prefix}fused_uu" if self.fused else f"{prefix}uu"
        calls = [
            f"{uu}_union({list_literal(names)})",
            f"{uu}(any_of := {list_literal(names[-1:])}, none_of := {list_literal(names[:-1])})",
        ]
        if self.fused and len(names) == 2:
            x, y = (_middle_level(variable.margin) for variable in self.model.variables)
            calls.insert(0, f"{prefix}overlap({x}, {y})")
        return [f"SELECT {call}" for call in calls]


def _middle_level(margin: Margin) -> str:
    level = margin.levels[margin.people >= margin.people[0] / 2][-1]
    digits = None if margin.in_bands else 2
    return np.format_float_positional(level, digits, fractional=False, trim="-")


def stored_models(database: Database) -> list[StoredModel]:
    with reading(database) as connection, duckdb_errors_as(DatabaseError, "Cannot read the model"):
        return [
            StoredModel(
                place.schema,
                place.fused,
                store.read_model(connection, place),
                *store.read_provenance(connection, place),
            )
            for place in store.places_of_models(connection)
        ]

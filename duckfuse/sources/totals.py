"""Exact totals from big logs, which a sample's model is made to agree with."""

from collections.abc import Sequence

import numpy as np

from duckfuse.database import Connection
from duckfuse.descriptions import Description
from duckfuse.linker import list_literal, name_lists
from duckfuse.model import Floats
from duckfuse.sources.amounts import read_filled
from duckfuse.sources.opening import opened
from duckfuse.sources.patterns import Viewing


def read_totals(
    connection: Connection, sources: Sequence[Description], viewing: Viewing, population: float
) -> Floats:
    """The people who watched each genre, or NaN where no source says."""
    totals = np.full(len(viewing.genres), np.nan)
    for source in sources:
        with opened(connection, source, "The margins") as table:
            name, users = table.column("name"), table.column("users")
            table = table.without_empty_rows([name, users])
            keys = [key for (key,) in table.rows("keys", names=list_literal(viewing.genres))]
            for condition, place, amount, holds, people in table.rows(
                "totals",
                name=table.cell(name),
                users=read_filled(table, users).sql,
                unknown="the data has no genre '%s'. Did you mean '%s'?",
                **name_lists(viewing.genres, keys),
            ):
                if condition is None:
                    raise table.error(f"the row with {people:,.0f} users has no name.")
                if not 0 < amount <= viewing.first_levels[place - 1]:
                    raise table.error(f"the model cannot hold {condition!r}. Its only level is any use.")
                if people > population:
                    raise table.error(
                        f"{condition!r} has {people:,.0f} users, and --population is {population:,.0f}."
                    )
                if 0 < people < 1:
                    raise table.error(f"{condition!r} has {people:g} users. Give people, not shares.")
                viewers = people if holds else population - people
                if abs(totals[place - 1] - viewers) > 0:
                    raise table.error(f"{viewing.genres[place - 1]!r} is given twice, with different totals.")
                totals[place - 1] = viewers
    return totals

"""What a service can hand over in place of its log: how many users have each amount, or each band of them."""

import numpy as np

from duckfuse.database import Connection
from duckfuse.descriptions import Description
from duckfuse.linker import Sql
from duckfuse.model import Floats, Margin
from duckfuse.sources.amounts import read_amounts, read_filled
from duckfuse.sources.opening import opened
from duckfuse.sources.table import Table
from duckfuse.sources.usage import Usage, margin_of, refuse_too_many


def read_histograms(connection: Connection, data: Description, population: float) -> list[Usage]:
    with opened(connection, data, "The margins") as table:
        name, amount, users = map(table.column, ("name", "amount", "users"))
        table = table.without_empty_rows([name, amount, users])
        below = table.find("below")
        cells = {
            "name": table.cell(name),
            "amount": read_filled(table, amount).sql,
            "users": read_filled(table, users).sql,
            "below": read_amounts(table, [below], infinite=True)[0].sql if below else Sql("NULL::DOUBLE"),
        }
        found = []
        for service, key, repeated, has_bands, total in table.rows("histogram_services", **cells):
            if service is None:
                raise table.error("some rows have no name.")
            if repeated:
                raise table.error(f"{service!r} has several rows for one amount. Give one row for each.")
            if 0 < total < 1 + 1e-9 and total != population:
                raise table.error(f"{service!r} has {total:g} users in all. Give people, not shares.")
            rows = table.link("histogram", key=key, **cells)
            if has_bands:
                refuse_too_many(table, service, total, population)
                bands = np.array(connection.execute(f"FROM {rows} ORDER BY amount").fetchall(), dtype=float)
                margin = _of_bands(table, service, *bands.T)
                found.append(Usage(margin, np.ones(len(margin.levels), bool)))
            else:
                found.append(margin_of(table, service, rows, population))
    return found


def _of_bands(table: Table, service: str, starts: Floats, users: Floats, below: Floats) -> Margin:
    """A row with no `below` is one exact amount, unless it is the last, which then has no upper end."""
    below[-1] = np.inf if np.isnan(below[-1]) else below[-1]
    largest = np.where(below > starts, np.nextafter(below, 0), starts)
    clashes = (below < starts) | (largest >= np.append(starts[1:], np.inf))
    if clashes.any():
        start, end = starts[clashes][0], below[clashes][0]
        raise table.error(
            f"the band of {service!r} from {start:g} to below {end:g} runs backward or into the next."
        )
    # An empty band is a range that nobody is in, just as a gap between bands is.
    starts, largest, users = (each[users > 0] for each in (starts, largest, users))
    with np.errstate(over="ignore"):  # Nothing lies above a band without an end.
        levels = np.append(starts, np.nextafter(largest.max(initial=0), np.inf))
    more_than, people = np.append(0, largest), np.append(users[::-1].cumsum()[::-1], 0)
    kept = (levels > 0) & np.isfinite(levels)
    if not kept.any():
        raise table.error(f"{service!r} has one band for all amounts, which tells nothing.")
    return Margin(service, levels[kept], more_than[kept], people[kept], in_bands=True)

"""Both articles from start to finish: simulate, fit, and ask."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from duckfuse import simulate
from duckfuse.api.fit import fit
from duckfuse.api.fuse import fuse
from duckfuse.api.info import stored_models
from duckfuse.database import Connection, writing
from duckfuse.errors import DatabaseError
from duckfuse.model import Progress

VIEWERS, GENRE_PANEL = 2_000_000, 50_000
PEOPLE, FUSION_PANEL = 500_000, 1_000

_GENRE_UNIT, _SERVICE_UNIT = "simulated views", "simulated hours a week"


class Answer(NamedTuple):
    call: str
    estimate: float
    exact: int
    independent: float
    """What multiplying the exact margins gives."""


def demo(path: Path, progress: Progress) -> tuple[list[Answer], list[Answer]]:
    """Write both models to `path`, and return their answers on genres and on services."""
    if path.exists() and any(
        stored.provenance.unit not in (_GENRE_UNIT, _SERVICE_UNIT) for stored in stored_models(path)
    ):
        raise DatabaseError(
            f"{path} holds a model of your own, which the demo would replace. Name another file."
        )
    rng = np.random.default_rng(0)
    with writing(path) as connection:
        return _genres(connection, rng, progress), _services(connection, rng, progress)


def _genres(connection: Connection, rng: np.random.Generator, progress: Progress) -> list[Answer]:
    progress("Simulating viewers")
    everyone = simulate.viewers(VIEWERS, rng)
    panel = everyone.sample(GENRE_PANEL, random_state=rng)
    fit(connection, panel, population=VIEWERS, unit=_GENRE_UNIT, progress=progress)

    def union(*genres: str) -> Answer:
        exact, independent = _all_of(*(~everyone[genre] for genre in genres))
        return _answer(connection, f"uu_union({list(genres)})", VIEWERS - exact, VIEWERS - independent)

    return [
        union("K-Drama", "Romance"),
        union("Anime", "Sci-Fi", "Fantasy"),
        union("Crime Thriller", "True Crime", "Documentary"),
        _answer(
            connection,
            "uu_intersect(['K-Drama', 'Romance'])",
            *_all_of(everyone["K-Drama"], everyone["Romance"]),
        ),
        _answer(
            connection,
            "uu(any_of := ['Fantasy'], none_of := ['Anime'])",
            *_all_of(everyone["Fantasy"], ~everyone["Anime"]),
        ),
    ]


def _services(connection: Connection, rng: np.random.Generator, progress: Progress) -> list[Answer]:
    progress("Simulating two services")
    everyone = simulate.usage(PEOPLE, rng)
    a, b = everyone["A"], everyone["B"]
    panel = simulate.biased_panel(everyone, FUSION_PANEL, rng)
    fuse(connection, panel, {"A": a, "B": b}, population=PEOPLE, unit=_SERVICE_UNIT, progress=progress)
    return [
        *(
            _answer(connection, f"overlap({hours}, {hours})", *_all_of(a >= hours, b >= hours))
            for hours in (3, 5, 10)
        ),
        _answer(connection, "fused_uu(all_of := ['A>=5', 'B<1'])", *_all_of(a >= 5, b < 1)),
    ]


def _all_of(*conditions: "pd.Series[bool]") -> tuple[int, float]:
    """The people who meet every condition: counted, and if the conditions were independent."""
    met = np.array(conditions)
    return int(met.all(axis=0).sum()), float(met.shape[1] * met.mean(axis=1).prod())


def _answer(connection: Connection, call: str, exact: int, independent: float) -> Answer:
    [(estimate,)] = connection.execute(f"SELECT {call}").fetchall()
    return Answer(call, estimate, exact, independent)

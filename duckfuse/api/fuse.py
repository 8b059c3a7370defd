"""The cross-service model."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from duckfuse import copulas, store
from duckfuse.api.options import checked_choice, checked_population
from duckfuse.database import Database, writing
from duckfuse.descriptions import Events, described
from duckfuse.errors import OptionError
from duckfuse.margins import with_short_margins
from duckfuse.model import Dependence, Progress, Provenance, silent
from duckfuse.sources.table import refuse_twins
from duckfuse.sources.usage import read_margin, read_panel

_MAX_SERVICES = {"gaussian": 2, "independence": 12}


@dataclass(frozen=True)
class FuseSummary:
    services: tuple[str, ...]
    panellists: int
    population: float
    family: str
    rho: float
    """The normal-score correlation; 0 under independence."""


def fuse(
    database: Database,
    panel: object,
    logs: Mapping[str, object] | None = None,
    *,
    population: float | None = None,
    family: str = "auto",
    seed: int = 0,
    schema: str | None = None,
    unit: str | None = None,
    progress: Progress = silent,
) -> FuseSummary:
    """Join services that share no id, and store the model with `overlap` and the `fused_uu` functions.

    Args:
        database: A path, or an open DuckDB connection.
        panel: `Users` or a bare source, with a column of amounts for each service.
        logs: Each service's usage, by name: a column with a row per user, or `Events` without a genre.
        population: Everyone. Those who are missing from a service's log used it for 0.
        family: The copula: "gaussian", which "auto" stands for, or "independence" to compare with.
        seed: The random seed. Neither family draws on it.
        schema: Where to store the model; by default the current schema.
        unit: A label for amounts, such as "hours a week".
        progress: Called with a few words on each step.
    """
    panel = described(panel)
    if isinstance(panel, Events):
        raise OptionError("The panel needs one row per panellist, with a column for each service.")
    if population is None:
        raise OptionError(
            "--population is required: the logs do not show how many people use neither service."
        )
    population = checked_population(population)
    family = "gaussian" if checked_choice("family", family, ("auto", *_MAX_SERVICES)) == "auto" else family
    services = _checked_services(logs or {}, family)
    usage = dict(zip(services, map(described, (logs or {}).values()), strict=True))

    with writing(database) as connection:
        place = store.claim_place(connection, schema, fused=True)
        progress("Reading the panel")
        answers = read_panel(connection, panel, services, must_vary=family == "gaussian")
        read = []
        for service, log in usage.items():
            progress(f"Reading the log of {service}")
            read.append(read_margin(connection, service, log, population))
        margins, round_levels = zip(*read, strict=True)

        if family == "gaussian":
            rho, log_likelihood = copulas.normal_score_correlation(answers)
            model = copulas.gaussian_model(margins[0], margins[1], rho, population)
        else:
            rho, log_likelihood = 0.0, 0.0
            model = copulas.independent_model(margins, population)

        progress("Storing the model")
        model = with_short_margins(model, round_levels)
        panellists = int(answers.counts.sum())
        options = {
            "panel": panel.options(),
            "logs": {service: log.options() for service, log in usage.items()},
        }
        pairs = tuple(Dependence(family, *pair, rho) for pair in combinations(services, 2))
        store.save(
            connection, place, model, Provenance(panellists, family, log_likelihood, options, unit, pairs)
        )
    return FuseSummary(tuple(services), panellists, population, family, rho)


def _checked_services(logs: Mapping[str, object], family: str) -> list[str]:
    services = [str(service).strip() for service in logs]
    if len(services) < 2 or not all(services):
        raise OptionError("Fusing needs the logs of two services, each as --log NAME=SOURCE.")
    if len(services) > _MAX_SERVICES[family]:
        raise OptionError(
            f"The {family} family joins at most {_MAX_SERVICES[family]} services, not {len(services)}."
        )
    refuse_twins(services, "The logs")
    return services

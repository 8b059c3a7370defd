"""The cross-service model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from duckfuse import fusion, store
from duckfuse.api.options import checked_choice, checked_count, checked_population, checked_sources
from duckfuse.database import Database, writing
from duckfuse.descriptions import Events, described
from duckfuse.errors import OptionError
from duckfuse.fusion.margins import with_short_margins
from duckfuse.fusion.panels import Comparison
from duckfuse.model import Dependence, Progress, Provenance, silent
from duckfuse.sources.histograms import read_histograms
from duckfuse.sources.table import refuse_twins
from duckfuse.sources.usage import read_panel, read_usage

_MAX_SERVICES = 12


@dataclass(frozen=True)
class FuseSummary:
    services: tuple[str, ...]
    panellists: int
    effective_panellists: float
    """The size of an unweighted panel that is as precise."""
    population: float
    family: str
    dependences: tuple[Dependence, ...]
    """The rows of `fused_uu_copula`."""
    comparisons: tuple[Comparison, ...]
    """Each service in the panel, beside its log."""

    @property
    def rho(self) -> float:
        """The correlation of the first two services."""
        return self.dependences[0].rho


def fuse(
    database: Database,
    panel: object,
    logs: Mapping[str, object] | None = None,
    *,
    population: float | None = None,
    margins: object = None,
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
        margins: Histograms in place of logs: a source with columns `name`, `amount` and `users`, and for
            bands `below`; or a list of sources.
        family: The copula: "flexible", which "auto" stands for, "gaussian", "t" or "independence".
        seed: The same data and seed give the same model.
        schema: Where to store the model; by default the current schema.
        unit: A label for amounts, such as "hours a week".
        progress: Called with a few words on each step.
    """
    panel, histograms = described(panel), checked_sources(margins)
    if isinstance(panel, Events):
        raise OptionError("The panel needs one row per panellist, with a column for each service.")
    if population is None:
        raise OptionError("--population is required: the logs do not show how many people use no service.")
    population, seed = checked_population(population), checked_count("seed", seed, least=0)
    family = checked_choice("family", "flexible" if family == "auto" else family, ("auto", *fusion.FAMILIES))
    named_logs = [(str(service).strip(), described(log)) for service, log in (logs or {}).items()]
    options = {
        "panel": panel.options(),
        "logs": {service: log.options() for service, log in named_logs},
        "margins": bool(histograms),
        "seed": seed,
    }

    with writing(database) as connection:
        place = store.claim_place(connection, schema, fused=True)
        handed_over = [
            usage for each in histograms for usage in read_histograms(connection, each, population)
        ]
        handed_over.sort(key=lambda usage: usage.margin.name.lower())
        services = [service for service, _ in named_logs] + [usage.margin.name for usage in handed_over]
        _check_services(services)
        progress("Reading the panel")
        answers = read_panel(connection, panel, services, must_vary=family != "independence")
        counted = []
        for service, log in named_logs:
            progress(f"Reading the log of {service}")
            counted.append(read_usage(connection, service, log, population))
        known, round_levels = zip(*counted, *handed_over, strict=True)

        progress("Joining the services")
        model, dependences, comparisons, log_likelihood = fusion.fuse(
            answers, known, population, family, seed, progress
        )

        progress("Storing the model")
        sizes = answers.users, answers.effective_users
        provenance = Provenance(*sizes, family, log_likelihood, options, unit, dependences)
        store.save(connection, place, with_short_margins(model, round_levels), provenance)
    return FuseSummary(tuple(services), *sizes, population, family, dependences, comparisons)


def _check_services(services: Sequence[str]) -> None:
    if len(services) < 2 or not all(services):
        raise OptionError("Fusing needs at least two services, each as --log NAME=SOURCE or in --margins.")
    if len(services) > _MAX_SERVICES:
        raise OptionError(f"There are {len(services):,} services, and the limit is {_MAX_SERVICES}.")
    refuse_twins(services, "The logs and margins")

"""What the commands show."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich import box, filesize
from rich.console import Console
from rich.progress import Progress as Spinner
from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from duckfuse.api import demo
from duckfuse.api.accuracy import in_plain_words
from duckfuse.api.fit import FitSummary
from duckfuse.api.fuse import FuseSummary
from duckfuse.api.info import StoredModel, stored_models
from duckfuse.errors import DatabaseError
from duckfuse.model import Progress


@contextmanager
def progress() -> Iterator[Progress]:
    """A line on standard error, on a terminal only."""
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Spinner(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as spinner:
        task = spinner.add_task("Starting", total=None)
        yield lambda step: spinner.update(task, description=step)


def print_fit(file: Path, schema: str | None, summary: FitSummary) -> None:
    stored = _just_stored(file, schema, fused=False)
    _print(*_facts(stored))
    if summary.held_out_rmse:
        errors = ", ".join(f"{classes}: {rmse:.2f}" for classes, rmse in summary.held_out_rmse.items())
        _print(f"Error on held-out users, in points, by classes: {errors}.")
    _print_next_step(file, stored)


def print_fuse(file: Path, schema: str | None, summary: FuseSummary) -> None:
    stored = _just_stored(file, schema, fused=True)
    _print(*_facts(stored))
    rows = [
        (
            each.service,
            f"{each.log_share:.1%}",
            f"{each.panel_share:.1%}",
            f"{each.log_median:.4g}",
            f"{each.panel_median:.4g}",
        )
        for each in summary.comparisons
    ]
    _print_table(["Service", "Use it: log", "panel", "Users' median: log", "panel"], rows)
    _print_next_step(file, stored)


def print_info(file: Path) -> None:
    models = stored_models(file)
    if not models:
        raise DatabaseError(f"{file} holds no model. Make one with duckfuse fit or duckfuse fuse.")
    for stored in models:
        _print(*_facts(stored), f"Fitted {stored.fitted_at:%Y-%m-%d %H:%M} UTC.")
        rows = [
            (margin.name, f"{margin.people[0]:,.0f}", f"{margin.people[0] / stored.model.population:.1%}")
            for margin in (variable.margin for variable in stored.model.variables)
        ]
        _print_table(["Service, in order" if stored.fused else "Genre", "People", "Share"], rows)
        _print(*(f"  {example};" for example in stored.examples), "")


def print_demo(file: Path, genres: Sequence[demo.Answer], services: Sequence[demo.Answer]) -> None:
    _print(f"Genres: {demo.VIEWERS:,} simulated viewers, estimated from a panel of {demo.GENRE_PANEL:,}.")
    _print_answers(genres)
    _print(f"Services: {demo.PEOPLE:,} people, two logs with no shared id, a panel of {demo.FUSION_PANEL:,}.")
    _print_answers(services)
    _print(
        f"Both models are in {file} ({_size(file)}). Ask it from any DuckDB client, or:",
        f"  duckfuse query {shlex.quote(str(file))} \"SELECT uu_union(['Anime', 'Horror']), overlap(2, 8)\"",
        f"  duckfuse info {shlex.quote(str(file))}",
        "For your own log:",
        "  duckfuse fit audience.duckdb views.parquet --user user_id --genre genre",
    )


def _print_answers(answers: Sequence[demo.Answer]) -> None:
    rows = [
        (
            call,
            f"{exact:,}",
            *(f"{value:,.0f} {value / exact - 1:+6.1%}" for value in (estimate, independent)),
        )
        for call, estimate, exact, independent in answers
    ]
    _print_table(["SELECT", "Exact", "Estimate", "Independence"], rows)


def _facts(stored: StoredModel) -> list[str]:
    model, provenance = stored.model, stored.provenance
    where = "" if stored.schema == "main" else f" in schema {stored.schema}"
    unit = [f"Amounts are {provenance.unit}."] if provenance.unit else []
    users = f"{provenance.users:,} (effective size {provenance.effective_users:,.0f})"
    if stored.fused:
        rhos = sorted(pair.rho for pair in provenance.dependences)
        span = " to ".join(dict.fromkeys(f"{rho:.3f}" for rho in (rhos[0], rhos[-1])))
        df = provenance.dependences[0].df
        return [
            f"Fused model{where}: {', '.join(model.names)}, for {model.population:,.0f} people, "
            f"from a panel of {users}.",
            f"Family: {provenance.method}{f', df {df:g}' if df else ''}. Correlation: {span}.",
            *unit,
            *in_plain_words(model, sampled=True),
        ]
    sampled = provenance.effective_users < model.population
    sample = f", from a sample of {users}" if sampled else ""
    return [
        f"Genre model{where}: {len(model.names):,} genres, for {model.population:,.0f} people{sample}.",
        f"Classes: {len(model.weights)}, by method {provenance.method}."
        + (f" Log-likelihood: {provenance.log_likelihood:,.4f}." if provenance.method == "em" else ""),
        *unit,
        *in_plain_words(model, sampled=sampled),
    ]


def _just_stored(file: Path, schema: str | None, *, fused: bool) -> StoredModel:
    wanted = (schema or "main").lower(), fused
    return next(stored for stored in stored_models(file) if (stored.schema.lower(), stored.fused) == wanted)


def _print_next_step(file: Path, stored: StoredModel) -> None:
    example = stored.examples[0]
    quoted = shlex.quote(example) if set(example) & set('"$`\\!') else f'"{example}"'
    _print(f"Stored in {file} ({_size(file)}). Try:", f"  duckfuse query {shlex.quote(str(file))} {quoted}")


def _size(file: Path) -> str:
    return filesize.decimal(file.expanduser().stat().st_size)


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    # Names are users' text, so nothing in them is markup. Outside a terminal no line is folded.
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1_000).print(
        table
    )


def _print(*lines: str) -> None:
    click.echo("\n".join(lines))

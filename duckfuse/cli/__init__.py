"""The `duckfuse` command. It reads options and prints; the work is in `duckfuse.api`.

Each command imports what it needs when it runs, so that `--help` and `query` start at once.
"""

import sys
from pathlib import Path
from typing import Any

import click

import duckfuse
from duckfuse.cli import options


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (duckfuse.DuckfuseError, FileNotFoundError, PermissionError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="duckfuse")
def main() -> None:
    """Unique users and audience overlap in plain SQL, from a small DuckDB file.

    Start with: duckfuse demo
    """


@main.command()
@click.argument("file", type=options.FILE, default="demo.duckdb")
def demo(file: Path) -> None:
    """Fit both models to simulated audiences.

    Prints their estimates beside exact counts. FILE is demo.duckdb by default.

    \b
    Example:
      duckfuse demo
    """
    from duckfuse.api.demo import demo
    from duckfuse.cli import printing

    with printing.progress() as progress:
        genres, services = demo(file, progress)
    printing.print_demo(file, genres, services)


@main.command()
@click.argument("file", type=options.FILE)
@click.argument("source")
@click.option("--user", metavar="COLUMN", help="The user id.")
@click.option(
    "--genre", metavar="COLUMN", help="What was watched. This makes SOURCE a log with a row per view."
)
@click.option("--split", metavar="TEXT", help="What separates several genres in one cell, or 'none'.")
@click.option("--amount", metavar="COLUMN", help="In a log, count only views with an amount above 0.")
@click.option("--genres", type=options.names, metavar="A,B,C", help="Which genres to fit.  [default: all]")
@click.option("--roster", metavar="SOURCE", help="Beside a log: everyone, also those who watched nothing.")
@click.option("--weight", metavar="COLUMN", help="Survey weights, in SOURCE or in the roster.")
@click.option("--count", metavar="COLUMN", help="How many identical users each row stands for.")
@options.cells
@options.text_file
@click.option(
    "--population", type=options.people, metavar="N", help="How many people the data is a sample of."
)
@click.option(
    "--margins", metavar="SOURCE", multiple=True, help="Exact totals for a sample: columns name and users."
)
@click.option(
    "--classes",
    type=options.counts,
    metavar="N[,N...]",
    help="A number, or several to choose from.  [default: chosen]",
)
@click.option(
    "--method", type=click.Choice(["auto", "em"]), default="auto", help="em is plain maximum likelihood."
)
@click.option("--starts", type=int, help="Random starts of --method em.")
@options.model
def fit(file: Path, source: str, **given: Any) -> None:
    """Fit the genre model, and store it in FILE.

    SOURCE is a CSV, Parquet or JSON file or glob, a table or view in FILE, or a SELECT. It has a row per view
    (give --user and --genre), or a row per user and a column per genre.

    \b
    Examples:
      duckfuse fit audience.duckdb views.parquet --user user_id --genre genre
      duckfuse fit audience.duckdb panel.csv --user id --population 20000000
    """
    from duckfuse.cli import printing

    data = options.take_viewing(source, given)
    with printing.progress() as progress:
        summary = duckfuse.fit(file, data, progress=progress, **given)
    printing.print_fit(file, given["schema"], summary)


@main.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--panel", metavar="SOURCE", required=True, help="A row per panellist, and a column per service."
)
@click.option(
    "--log", metavar="NAME=SOURCE", multiple=True, help="A service's own usage. Give one per service."
)
@click.option(
    "--user", metavar="[NAME=]COLUMN", multiple=True, help="The user id, in logs with a row per view."
)
@click.option(
    "--amount", metavar="[NAME=]COLUMN", multiple=True, help="The usage to sum, or 'none' to count rows."
)
@click.option(
    "--margins",
    metavar="SOURCE",
    multiple=True,
    help="Histograms in place of logs: columns name, amount and users, and for bands, below.",
)
@click.option("--weight", metavar="COLUMN", help="The panel's survey weights.")
@click.option("--count", metavar="COLUMN", help="How many identical panellists each row stands for.")
@options.cells
@options.text_file
@click.option(
    "--population",
    type=options.people,
    metavar="N",
    help="Everyone, with the people who use no service.  [required]",
)
@click.option(
    "--family",
    type=click.Choice(["auto", "flexible", "gaussian", "t", "independence"]),
    default="auto",
    help="The copula.",
)
@options.model
def fuse(file: Path, **given: Any) -> None:
    """Join services that share no user id.

    Each service's log gives its own distribution of usage, and a small panel how they depend on each other.

    \b
    Example:
      duckfuse fuse audience.duckdb --panel panel.csv \\
          --log A=a.parquet --log B=b.parquet --population 500000
    """
    from duckfuse.cli import printing

    panel, logs = options.take_usage(given)
    with printing.progress() as progress:
        summary = duckfuse.fuse(file, panel, logs, progress=progress, **given)
    printing.print_fuse(file, given["schema"], summary)


@main.command()
@click.argument("file", type=options.FILE)
@click.argument("sql")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
    help="[default: table on a terminal, else csv]",
)
def query(file: Path, sql: str, form: str | None) -> None:
    """Run SQL on FILE, read-only.

    \b
    Example:
      duckfuse query audience.duckdb "SELECT uu_union(['K-Drama', 'Romance'])"
    """
    from duckfuse.api.query import write_query

    write_query(file, sql, form or ("table" if sys.stdout.isatty() else "csv"), sys.stdout)


@main.command()
@click.argument("file", type=options.FILE)
def info(file: Path) -> None:
    """Show the models in FILE, with example calls.

    \b
    Example:
      duckfuse info audience.duckdb
    """
    from duckfuse.cli import printing

    printing.print_info(file)

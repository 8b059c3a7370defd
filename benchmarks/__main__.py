"""Prints every figure in the docs as Markdown tables."""

import os
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click

STUDIES = ("accuracy", "samples", "fusion", "genre_article", "fusion_article", "published_fits", "speed")


@click.command()
@click.argument("studies", nargs=-1, type=click.Choice(STUDIES))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of public data sets. Without it, the tables that need them are left out.",
)
def main(studies: tuple[str, ...], data: Path | None) -> None:
    """Run the named STUDIES, or all of them."""
    packages = ", ".join(f"{package} {version(package)}" for package in ("duckdb", "numpy"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {packages}")
    for study in studies or STUDIES:
        import_module(f"benchmarks.{study}").report(data)


main()

"""Options that commands share, and their translation into `Events` and `Users`."""

import csv
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from duckfuse.descriptions import Events, Users
from duckfuse.errors import OptionError

_Command = TypeVar("_Command", bound=Callable[..., None])

FILE = click.Path(dir_okay=False, path_type=Path)


def names(text: str) -> list[str]:
    """A name with a comma goes in double quotes, as in a CSV file."""
    return next(csv.reader([text], skipinitialspace=True))


def counts(text: str) -> list[int]:
    if not re.fullmatch(r"\s*-?\d+(\s*,\s*-?\d+)*\s*", text):
        raise click.BadParameter(f"{text!r} is not a whole number, or several with commas.")
    return [int(part) for part in text.split(",")]


def people(text: str) -> float:
    if re.fullmatch(r"\d{1,3}(\.\d{3})+", text):
        raise click.BadParameter(f"{text} could be a decimal or over a thousand. Write it without points.")
    return float(text.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text)


def _together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


cells = _together(
    click.option("--yes", metavar="VALUE", help="The code that means yes, in a table with a row per user."),
    click.option("--blank", type=click.Choice(["no", "drop"]), help="What an empty cell beside zeros means."),
)
text_file = _together(
    click.option("--encoding", metavar="NAME", help="A text file's encoding.  [default: utf-8]"),
    click.option("--decimal", type=click.Choice([".", ","]), help="A text file's decimal mark."),
    click.option("--skip", type=int, help="Lines before a text file's header."),
)
model = _together(
    click.option("--unit", metavar="LABEL", help="A label for amounts, such as 'hours a week'."),
    click.option("--seed", type=int, default=0, show_default=True, help="The random seed."),
    click.option("--schema", metavar="NAME", help="Where in FILE to store the model.  [default: main]"),
)

_TEXT_FILE = ("encoding", "decimal", "skip")
_TABLE = ("yes", "blank", "weight", "count")
_LOG = ("genre", "split", "amount", "roster")


def take_viewing(source: str, given: dict[str, Any]) -> Events | Users:
    """The data of `fit`. Its options are taken out of `given`."""
    shared, of_users, of_log = (
        _take(given, group) for group in ((*_TEXT_FILE, "user", "genres"), _TABLE, _LOG)
    )
    # Other files are likely to have been saved the same way, but not with the same lines above the header.
    saved = {option: shared.get(option) for option in ("encoding", "decimal")}
    given["margins"] = [Users(margins, **saved) for margins in given["margins"]]
    if "genre" not in of_log:
        if of_log:
            raise OptionError(f"--{next(iter(of_log))} is for a log, which needs --user and --genre.")
        return Users(source, **shared, **of_users)
    if "user" not in shared:
        raise OptionError("--genre needs --user: the column that says who watched.")
    if "roster" in of_log:
        of_log["roster"] = Users(of_log["roster"], weight=of_users.pop("weight", None), **saved)
    if "weight" in of_users:
        raise OptionError("A log's weights come from --roster: a table with one row per user.")
    if of_users:
        raise OptionError(f"--{next(iter(of_users))} is for a table with one row per user, not for a log.")
    return Events(source, **shared, **of_log)


def take_usage(given: dict[str, Any]) -> tuple[Users, dict[str, Events | Users]]:
    """The panel and the logs of `fuse`. Their options are taken out of `given`."""
    text = _take(given, _TEXT_FILE)
    given["margins"] = [Users(margins, **text) for margins in given["margins"]]
    sources = _sources_by_name(given.pop("log"))
    users, amounts = (_per_service(option, given.pop(option), sources) for option in ("user", "amount"))

    def log(service: str) -> Events | Users:
        if service in users:
            return Events(sources[service], user=users[service], amount=amounts.get(service), **text)
        return Users(sources[service], genres=[amounts[service]] if service in amounts else None, **text)

    return Users(given.pop("panel"), **text, **_take(given, _TABLE)), {
        service: log(service) for service in sources
    }


def _take(given: dict[str, Any], options: Sequence[str]) -> dict[str, Any]:
    return {name: value for name in options if (value := given.pop(name)) is not None}


def _sources_by_name(logs: Sequence[str]) -> dict[str, str]:
    sources = {}
    for log in logs:
        name, _, source = (part.strip() for part in log.partition("="))
        if not name or not source:
            raise OptionError(f"--log needs NAME=SOURCE, where NAME is a column of the panel, not {log!r}.")
        if name in sources:
            raise OptionError(f"--log names {name} twice. For several files, give one glob.")
        sources[name] = source
    return sources


def _per_service(option: str, values: Sequence[str], services: Collection[str]) -> dict[str, str]:
    """A bare column holds for every service, and NAME=COLUMN for one."""
    columns = {service: value for value in values if "=" not in value for service in services}
    by_key = {service.lower(): service for service in services}
    for name, _, column in (value.partition("=") for value in values if "=" in value):
        if name.strip().lower() not in by_key:
            raise OptionError(f"--{option} names the service {name!r}, which has no --log.")
        columns[by_key[name.strip().lower()]] = column
    return columns

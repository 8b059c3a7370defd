"""Turns the files in `sql/` into statements that stand alone.

DuckDB resolves the names inside a macro where it is called, so a stored macro that used a table or another
macro would fail in an attached file, or read the caller's. The files still share code as ordinary
`CREATE MACRO` helpers; linking inlines those, and `$values` become literals.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import count, takewhile
from math import isfinite
from string import Template

from sqlglot import Tokenizer, exp

_RESERVED_PREFIX = "_uu_"
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

_Tokens = list[str]


class Sql(str):
    """Text that is SQL already. Any other text is quoted wherever it goes."""


def literal(value: str | float | None) -> Sql:
    if isinstance(value, Sql):
        return value
    if isinstance(value, float):
        # Without an exponent, DuckDB would read a DECIMAL.
        return Sql(f"{value:.16e}" if isfinite(value) else f"'{value}'::DOUBLE")
    return Sql(exp.convert(value).sql("duckdb"))


@lru_cache(maxsize=4_096)
def identifier(*parts: str) -> Sql:
    return Sql(".".join(exp.to_identifier(part, quoted=True).sql("duckdb") for part in parts))


def plain_identifier(name: str) -> Sql:
    """Quoted only where it has to be, for people to read."""
    return Sql(exp.to_identifier(name).sql("duckdb"))


def joined(fragments: Iterable[str]) -> Sql:
    """A comma-separated list of fragments that are SQL already."""
    return Sql(", ".join(fragments))


def list_literal(values: Iterable[str | float]) -> Sql:
    return Sql(f"[{joined(map(literal, values))}]")


def name_lists(names: Sequence[str], keys: Sequence[str]) -> dict[str, str]:
    """The values of kernel/names.sql: both lists as text, joined by a character that is in neither."""
    used = set("".join([*names, *keys]))
    separator = next(character for character in map(chr, count(ord("|"))) if character not in used)
    return {"separator": separator, "names": separator.join(names), "keys": separator.join(keys)}


def link(path: str, helpers: tuple[str, ...] = (), /, **values: str | float | None) -> Sql:
    """The SQL in `sql/<path>.sql`, with the macros of the `helpers` files inlined and `values` filled in."""
    template = _template(path, helpers)
    return Sql(template.substitute({name: literal(values[name]) for name in template.get_identifiers()}))


@dataclass(frozen=True)
class _Macro:
    parameters: _Tokens
    body: _Tokens


@cache
def _template(path: str, helpers: tuple[str, ...]) -> Template:
    macros = {name: macro for helper in helpers for name, macro in _macros(helper).items()}
    return Template(" ".join(_inline(_reserve_variables(_tokens(path), "top"), macros)))


@cache
def _macros(path: str) -> dict[str, _Macro]:
    macros = {}
    for _create, _macro, name, _bracket, *rest in _split(_tokens(path), ";"):
        tokens = iter(rest)
        parameters = [parameter for [parameter] in _arguments(tokens)]
        _as, *body = tokens
        macros[name] = _Macro(parameters, _reserve_variables(body, name))
    return macros


def _tokens(path: str) -> _Tokens:
    text = files("duckfuse.sql").joinpath(f"{path}.sql").read_text(encoding="utf-8")
    return [text[token.start : token.end + 1] for token in Tokenizer().tokenize(text)]


def _reserve_variables(tokens: _Tokens, scope: str) -> _Tokens:
    """Rename lambda variables, which would capture a caller's column or another helper's variable."""
    variables = {
        variable
        for start, token in enumerate(tokens)
        if token == "lambda"
        for variable in takewhile(":".__ne__, tokens[start + 1 :])
    } - {","}
    return [f"{_RESERVED_PREFIX}{scope}_{token}" if token in variables else token for token in tokens]


def _inline(tokens: Iterable[str], macros: Mapping[str, _Macro]) -> Iterator[str]:
    rest = iter(tokens)
    for token in rest:
        if macro := macros.get(token):
            _bracket = next(rest)
            arguments = dict(zip(macro.parameters, _arguments(rest), strict=True))
            body = (new for old in macro.body for new in _operand(arguments.get(old, [old])))
            yield from _operand(list(_inline(body, macros)))
        else:
            yield token


def _operand(tokens: _Tokens) -> _Tokens:
    return tokens if len(tokens) == 1 else ["(", *tokens, ")"]


def _arguments(tokens: Iterator[str]) -> list[_Tokens]:
    return _split(tokens, ",")


def _split(tokens: Iterable[str], separator: str) -> list[_Tokens]:
    """Split outside brackets, and stop after a bracket that closes what was open before."""
    parts: list[_Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += _NESTING.get(token, 0)
        if depth < 0:
            break
        if depth == 0 and token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]

"""Every kind of source gives the same model, and data that could mislead gives a message."""

from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import FIXTURES, ask, assert_is_the_fixture_audience, margins

import duckfuse
from duckfuse import DataError, Events, Users

VIEWS = pd.read_csv(FIXTURES / "views.csv")
VIEWERS = pd.read_csv(FIXTURES / "viewers.csv")


def fit(con, data):
    return duckfuse.fit(con, data, classes=4)


def saved(folder, name, options=""):
    duckdb.sql(f"COPY VIEWS TO '{folder / name}' {options}")
    return folder / name


def created(con, statement, name):
    con.execute(f"{statement} AS FROM '{FIXTURES / 'views.csv'}'")
    return name


SOURCES = {
    "csv": lambda con, folder: str(FIXTURES / "views.csv"),
    "gzip": lambda con, folder: saved(folder, "views.csv.gz"),
    "parquet": lambda con, folder: saved(folder, "views.parquet"),
    "json": lambda con, folder: saved(folder, "views.json"),
    "hive glob": lambda con, folder: (
        saved(folder, "parts", "(FORMAT parquet, PARTITION_BY user_id)") / "*/*.parquet"
    ),
    "table": lambda con, folder: created(con, "CREATE TABLE views", "Views"),
    "table named like a keyword": lambda con, folder: created(con, 'CREATE TABLE "from here"', "from here"),
    "view in a schema": lambda con, folder: created(
        con, "CREATE SCHEMA raw; CREATE VIEW raw.views", "raw.views"
    ),
    "select": lambda con, folder: created(con, "CREATE TABLE views", "SELECT * FROM views; -- all of it"),
    "pandas": lambda con, folder: VIEWS,
    "pandas categories": lambda con, folder: VIEWS.astype({"genre": "category", "user_id": "category"}),
    "polars": lambda con, folder: pl.from_pandas(VIEWS),
    "polars lazy": lambda con, folder: pl.from_pandas(VIEWS).lazy(),
    "arrow": lambda con, folder: pa.Table.from_pandas(VIEWS),
    "arrow stream": lambda con, folder: pa.Table.from_pandas(VIEWS).to_reader(),
    "relation": lambda con, folder: con.from_df(VIEWS),
    "another connection's relation": lambda con, folder: duckdb.from_df(VIEWS),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_kind_of_source(con, tmp_path, kind):
    fit(con, Events(SOURCES[kind](con, tmp_path), user="user_id", genre="genre"))
    assert_is_the_fixture_audience(con)
    assert (
        con.execute(
            "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'temp'"
        ).fetchall()
        == []
    )


LISTS = VIEWS.groupby("user_id")["genre"].agg(lambda genres: sorted(set(genres.dropna()))).reset_index()


@pytest.mark.parametrize(
    ("genres", "split"),
    [(LISTS["genre"], None), (LISTS["genre"].str.join(" | "), "|"), (LISTS["genre"].map(str), None)],
    ids=["list column", "split", "list saved as text"],
)
def test_several_genres_in_one_cell(con, genres, split):
    fit(con, Events(LISTS.assign(genre=genres), user="user_id", genre="genre", split=split))
    assert_is_the_fixture_audience(con)


def test_joined_genres_need_split(con):
    joined = LISTS.assign(genre=LISTS["genre"].str.join("|"))
    with pytest.raises(DataError, match=r"--split '\|'"):
        fit(con, Events(joined, user="user_id", genre="genre"))
    assert "Anime|Sci-Fi" in fit(con, Events(joined, user="user_id", genre="genre", split="none")).genres


def test_spellings_fold_into_the_most_common(con):
    log = pd.DataFrame(
        {"u": range(6), "g": ["drama", "Drama", " Drama ", "DRAMA", "Caf\u00e9", "Cafe\u0301"]}
    )
    fit(con, Events(log, user="U ", genre="g"))
    assert sorted(margins(con).values()) == [2, 4]
    assert "Drama" in margins(con)


def test_genres_of_a_log_are_kept_whether_or_not_they_occur(con):
    fit(con, Events(VIEWS, user="user_id", genre="genre", genres=["anime", "Opera"]))
    assert margins(con) == {"anime": 20, "Opera": 0}
    assert ask(con, "uu_population()") == 40


def test_a_view_of_no_amount_is_no_view(con):
    log = pd.DataFrame({"u": [1, 2, 3], "g": "a", "hours": [0, 0.5, 2]})
    fit(con, Events(log, user="u", genre="g", amount="hours"))
    assert ask(con, "uu_union('a')") == pytest.approx(2)
    with pytest.raises(duckdb.InvalidInputException, match=r"levels are: 0\.5"):
        ask(con, "uu_union('a>=1')")


@pytest.mark.parametrize(
    ("no", "yes", "code"),
    [
        *(
            (no, yes, None)
            for no, yes in [(False, True), ("No", " YES"), ("n", "y"), ("false", "TRUE"), (0, 37.5)]
        ),
        *((no, yes, None) for no, yes in [(None, "x"), ("", "x"), ("0.0", "1.0"), (Decimal(0), Decimal(3))]),
        *[(1, 2, 2), (2.0, 1.0, "1"), ("1", "2.0", 2), ("never", "Often", "often")],
    ],
)
def test_ways_to_write_yes_and_no(con, no, yes, code):
    cells = VIEWERS.set_index("user_id").map(lambda cell: yes if cell else no)
    fit(con, Users(cells, yes=code))
    assert_is_the_fixture_audience(con)


def test_genres_picks_columns_whatever_their_case(con):
    assert fit(con, Users(VIEWERS.assign(age=30), genres=["drama ", "Anime"])).genres == ("Drama", "Anime")


@pytest.mark.parametrize(("blank", "users"), [("no", 3), ("drop", 2)])
def test_blank_settles_what_an_empty_cell_means(con, blank, users):
    assert fit(con, Users(pd.DataFrame({"a": [1, 0, None], "b": [0, 1, 1]}), blank=blank)).users == users


def events(log, **options):
    return Events(log, **{"user": "user_id", "genre": "genre", **options})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("nowhere.csv", "no file, table or view named nowhere.csv"),
        (FIXTURES, "is a folder"),
        (42, "not a file, table, query or data frame"),
        ("SELECT * FROM nowhere", "nowhere does not exist"),
        ("SELECT 1; CREATE TABLE t (a INT)", "one SELECT"),
        (events(VIEWS, genre="genres"), "no column 'genres'. Did you mean 'genre'"),
        (events(VIEWS, genre=None), "needs --genre"),
        (events(VIEWS.head(0)), "no rows"),
        (events(VIEWS.assign(genre=None)), "no genres"),
        (events(pl.DataFrame({"user_id": [1], "genre": ["a\0b"]})), "NUL"),
        (events(VIEWS, genres=["Opera"]), "none of the names"),
        (events(VIEWS.assign(user_id=VIEWS["user_id"].replace("u01", " "))), "no user in column 'user_id'"),
        (events(VIEWS.assign(hours=-1), amount="hours"), "'hours'.*such as '-1'"),
        (events(pd.DataFrame({"user_id": 1, "genre": range(2_001)})), "limit is 2,000"),
        (Users(VIEWERS.head(0), user="user_id"), "no rows"),
        (Users(VIEWERS), "'user_id' does not look like a genre"),
        (Users(VIEWS.set_axis(["who", "what", "hours"], axis=1)), "--genre"),
        (Users(VIEWERS.assign(years=30), user="user_id"), "everyone would count as watching 'years'"),
        (Users(VIEWERS.assign(user_id=range(40)).rename(columns={"user_id": "n"})), "watching 'n'"),
        (
            Users(pd.concat([VIEWERS, VIEWERS.head(2)]), user="user_id"),
            "more than one row.*: 2, such as 'u01'",
        ),
        (Users(VIEWERS.set_index("user_id") + 1), "--yes"),
        (Users(VIEWERS, user="user_id", yes=7), "no cell holds 7"),
        (Users(pd.DataFrame({"a": [1, 0, None], "b": 0})), "--blank"),
        (Users(pd.DataFrame({"a": [1, float("inf")]})), "such as 'inf'"),
        (Users(pd.DataFrame({"a": ["yes", "maybe"]})), "1, such as 'maybe'"),
        (Users(pd.DataFrame({"Drama": [0, 1], "drama": [1, 0]})), "occurs twice"),
    ],
)
def test_bad_data_gets_a_message(con, data, message):
    with pytest.raises(duckfuse.DuckfuseError, match=message):
        fit(con, data)
    assert con.execute("SHOW TABLES").fetchall() == []


def test_a_log_cannot_be_a_sample(con):
    with pytest.raises(duckfuse.OptionError, match="roster"):
        duckfuse.fit(con, events(VIEWS), population=1_000)

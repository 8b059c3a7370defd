"""A fit changes its own model, wholly, and nothing else."""

import json
import subprocess
import sys

import duckdb
import pandas as pd
import pytest
from helpers import FIXTURES, ask, assert_is_the_fixture_audience

import duckfuse
from duckfuse import DatabaseError, store

VIEWS = duckfuse.Events(FIXTURES / "views.csv", user="user_id", genre="genre")
OTHER = pd.DataFrame({"Opera": [1, 0]})


def fit(database, **options):
    duckfuse.fit(database, VIEWS, classes=4, **options)


def fuse(database, **options):
    logs = {"A": FIXTURES / "a.csv", "B": FIXTURES / "b.csv"}
    duckfuse.fuse(database, FIXTURES / "panel.csv", logs, population=120, **options)


@pytest.fixture
def file(tmp_path):
    fit(tmp_path / "audience.duckdb")
    return tmp_path / "audience.duckdb"


def test_both_models_have_commented_tables_and_functions(con):
    fit(con, unit="views")
    fuse(con)
    tables = dict(con.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall())
    functions = dict(
        con.execute("SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal").fetchall()
    )
    twins = ["", "fused_"]
    assert tables.keys() >= {
        f"{twin}uu_{name}" for twin in twins for name in ("model", "margins", "classes", "parameters")
    }
    assert functions.keys() >= {
        f"{twin}uu{name}" for twin in twins for name in ("", "_union", "_intersect", "_population")
    }
    assert all(tables.values())
    assert all(functions.values())
    row = ask(con, "(format_version, population, users, method, classes, unit) FROM uu_model")
    assert row == (1, 40, 40, "auto", 4, "views")
    assert json.loads(ask(con, "options FROM uu_model"))["genre"] == "genre"


def test_the_tables_alone_give_the_functions_answer(con):
    fit(con)
    from_tables = """
        40 * sum(weight * both_genres) FROM uu_classes JOIN (
            SELECT class, product(probability) AS both_genres
            FROM uu_parameters WHERE name <> 'Sci-Fi' GROUP BY class
        ) USING (class)
    """
    assert ask(con, from_tables) == pytest.approx(ask(con, "uu_intersect('Anime,Drama')"))


def test_a_refit_replaces_one_model_and_keeps_the_rest(file):
    fuse(file)
    fit(file, schema="jp x")
    with duckdb.connect(file) as con:
        con.execute("CREATE TABLE mine AS SELECT 1 AS a")
        overlap = ask(con, "overlap(2, 2)")
    duckfuse.fit(file, OTHER)
    with duckdb.connect(file, read_only=True) as con:
        answers = ask(con, """[uu_union('Opera'), "jp x".uu_union('Anime'), overlap(2, 2), a] FROM mine""")
    assert answers == pytest.approx([1, 20, overlap, 1])
    assert list(file.parent.iterdir()) == [file]


def test_the_file_holds_no_id_and_no_path(tmp_path):
    source = tmp_path / "secret-source.csv"
    source.write_text(
        (FIXTURES / "views.csv").read_text().replace("\nu", "\nsecret-user").replace("user_id", "who")
    )
    duckfuse.fit(tmp_path / "model.duckdb", duckfuse.Events(source, user="who", genre="genre"))
    assert b"secret" not in (tmp_path / "model.duckdb").read_bytes()


@pytest.mark.parametrize("failure", [duckdb.IOException("disk full"), KeyboardInterrupt()])
def test_a_failure_while_storing_leaves_the_old_model_and_no_new_file(file, monkeypatch, failure):
    def fail(*_):
        raise failure

    monkeypatch.setattr(store, "create_functions", fail)
    for target in (file, file.with_name("new.duckdb")):
        with pytest.raises((DatabaseError, KeyboardInterrupt)):
            duckfuse.fit(target, OTHER)
    assert list(file.parent.iterdir()) == [file]
    with duckdb.connect(file) as con:
        assert_is_the_fixture_audience(con)


def test_an_open_transaction_is_joined(con):
    con.begin()
    fit(con)
    assert_is_the_fixture_audience(con)
    con.rollback()
    assert con.execute("SHOW TABLES").fetchall() == []


@pytest.mark.parametrize(
    ("own", "check"),
    [
        ("CREATE TABLE UU_margins AS SELECT 7 AS a", "a FROM uu_margins"),
        ("CREATE VIEW uu_model AS SELECT 7 AS a", "a FROM uu_model"),
        ("CREATE MACRO uu() AS 7", "uu()"),
    ],
)
def test_the_users_own_objects_are_never_replaced(con, own, check):
    con.execute(own)
    with pytest.raises(DatabaseError, match="uu"):
        fit(con)
    assert ask(con, check) == 7
    fit(con, schema="elsewhere")


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "data.csv").write_text("a\n1\n")
    with pytest.raises(DatabaseError, match="not a DuckDB database"):
        fit(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "a\n1\n"


def test_a_newer_format_says_to_upgrade(con):
    fit(con)
    con.execute("UPDATE uu_model SET format_version = 99")
    with pytest.raises(DatabaseError, match="Upgrade"):
        fit(con)


def test_a_file_that_a_reader_holds_gets_a_message_with_the_way_out(file):
    program = (
        "import duckdb, sys; con = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as reader:
        reader.stdout.readline()
        with pytest.raises(DatabaseError, match="Another program"):
            duckfuse.fit(file, OTHER)
        reader.communicate(b"\n")


def test_a_file_named_like_its_schema(tmp_path):
    fit(tmp_path / "jp.duckdb", schema="jp")
    fit(tmp_path / "main.duckdb")
    with duckdb.connect(tmp_path / "jp.duckdb") as con:
        assert ask(con, "jp.jp.uu_union('Anime')") == pytest.approx(20)

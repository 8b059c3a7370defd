"""One model file, in the real DuckDB command-line clients."""

import json
import subprocess
import sys

import duckdb
import pytest
from helpers import FIXTURES, sql_cases

import duckfuse

pytestmark = pytest.mark.slow

FUSED_QUERIES = [
    "SELECT overlap(2, 1.5)",
    "SELECT overlap('b', 0.75, 'a', 3)",
    "SELECT fused_uu_union('A>=3, B>2')",
    "SELECT fused_uu_intersect(list(c)) FROM (VALUES ('A>=1'), ('A<4'), ('B')) AS t(c)",
    "SELECT fused_uu(any_of := ['A>=5', 'B>=5'], none_of := ['B<1'])",
    "SELECT fused_uu_population()",
    "SELECT overlap(y_thr, x_thr) FROM (SELECT 1 AS x_thr, 3 AS y_thr, 0 AS name, 0 AS piece) AS found",
]
QUERIES = [query for query, expected in sql_cases() if not expected.startswith("error")] + FUSED_QUERIES

# The caller's own tables under our names, and the model under a name that it was not made with.
BESIDE_THE_CALLERS_TABLES = """
    CREATE TABLE uu_parameters AS SELECT 0 AS probability; CREATE TABLE uu_classes AS SELECT 0 AS weight;
    CREATE TABLE uu_model AS SELECT 0 AS population; CREATE TABLE fused_uu_margins AS SELECT 0 AS uu;
    CREATE MACRO box(a) AS 0; CREATE MACRO fold(a) AS '';
    ATTACH 'audience.duckdb' AS other (READ_ONLY); SET search_path = 'memory.main,other.main';
"""


@pytest.fixture(scope="module", params=["1.4", "1.5", "2.0"])
def client(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "-q", f"duckdb-cli=={request.param}.*"], check=True)
    program = folder / "bin" / "duckdb"
    assert (
        f"v{request.param}." in subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    )
    return program


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """The second model is written to an existing file, which must keep its format."""
    path = tmp_path_factory.mktemp("model") / "audience.duckdb"
    duckfuse.fit(path, duckfuse.Events(FIXTURES / "views.csv", user="user_id", genre="genre"))
    logs = {"A": FIXTURES / "a.csv", "B": FIXTURES / "b.csv"}
    duckfuse.fuse(path, FIXTURES / "panel.csv", logs, population=120)
    return path


def run(client, file, *arguments):
    return subprocess.run(
        [client, "-noheader", "-list", *arguments], cwd=file.parent, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("arguments", "preamble"),
    [(["-readonly", "audience.duckdb"], ""), ([":memory:"], BESIDE_THE_CALLERS_TABLES)],
    ids=["read-only", "attached"],
)
def test_a_client_answers_as_python_does(client, file, arguments, preamble):
    with duckdb.connect(file, read_only=True) as con:
        expected = [con.execute(query).fetchall()[0][0] for query in QUERIES]
    done = run(client, file, *arguments, preamble + ";".join(QUERIES))
    assert done.stderr == ""
    assert [json.loads(line.lower()) for line in done.stdout.splitlines()] == pytest.approx(
        expected, abs=1e-10
    )


def test_a_qualified_call_on_an_attached_file(client, file):
    done = run(
        client, file, ":memory:", "ATTACH 'audience.duckdb' AS aud (READ_ONLY); SELECT aud.uu_union('Anime')"
    )
    assert float(done.stdout) == pytest.approx(20)


def test_a_client_shows_the_suggestion(client, file):
    done = run(client, file, "-readonly", "audience.duckdb", "SELECT uu_union(['Anme'])")
    assert done.returncode != 0
    assert "Did you mean 'Anime'?" in done.stderr

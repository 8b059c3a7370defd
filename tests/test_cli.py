import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import FIXTURES

from duckfuse.cli import main

FIT = "fit model.duckdb views.csv --user user_id --genre genre"
FUSE = "fuse model.duckdb --panel panel.csv --log A=a.csv --log B=b.csv --population 120"


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_fixtures(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def invoke(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def run(command):
    result = invoke(command)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def answer(expression, file="model.duckdb"):
    return json.loads(run(f'query {file} "SELECT {expression} AS answer" --format json'))[0]["answer"]


def suggested(output):
    return [
        line.strip().removeprefix("duckfuse ") for line in output.splitlines() if "duckfuse query" in line
    ]


@pytest.mark.parametrize(
    "command", [FIT, "fit model.duckdb viewers.csv --user user_id --genres 'Anime, Drama'"]
)
def test_fit_then_query(command):
    [next_step] = suggested(run(command))
    assert float(run(next_step).splitlines()[1]) == pytest.approx(35, abs=1e-3)


def test_fuse_with_options_per_service():
    run(FUSE.replace("b.csv", "views.csv") + " --user B=user_id --amount hours --unit 'hours a week'")
    assert answer("[fused_uu_union('A'), fused_uu_union('B')]") == pytest.approx([100, 40])
    assert "hours a week" in run("info model.duckdb")


def test_a_weighted_roster_with_exact_totals():
    Path("roster.csv").write_text("id,w\n1,1\n2,1\n3,2\n4,4\n")
    Path("log.csv").write_text("id,genre\n1,News\n3,News\n2,Sport\n3,Sport\n")
    Path("totals.csv").write_text("name,users\nNews,500\n")
    command = (
        "fit model.duckdb log.csv --user id --genre genre --roster roster.csv --weight w --population 800"
    )
    run(command)
    assert answer("uu_union('News')") == pytest.approx(300)
    run(f"{command} --margins totals.csv")
    assert answer("uu_union('News')") == pytest.approx(500)


def test_fuse_from_a_histogram_and_a_grouped_weighted_panel():
    Path("grouped.csv").write_text("A,B,n,w\n0,0,5,2\n1,0,4,1\n2,1,3,1\n1,3,2,2\n")
    Path("totals.csv").write_text("name,amount,users\nA,1,40\nA,2,20\nB,1,30\nB,3,10\n")
    output = run(
        "fuse model.duckdb --panel grouped.csv --count n --weight w --margins totals.csv --population 100"
    )
    assert "panel of 14 (effective size 13)" in output
    assert "Family: flexible" in output
    assert re.search(r"B +40.0% +33.3%", output)
    assert answer("[overlap(2, 0), overlap(0, 2)]") == pytest.approx([20, 10])


def test_info_shows_every_model_with_examples_that_run():
    for command in (FIT, FUSE, f"{FIT} --schema 'last month'"):
        run(command)
    output = run("info model.duckdb")
    assert re.search(r"Sci-Fi +12 +30.0%", output)
    examples = re.findall(r"SELECT .*", output)
    assert len(examples) == 7
    for example in examples:
        run(f"query model.duckdb {shlex.quote(example)}")


def test_query_formats():
    run(FIT)
    sql = "SELECT '=1+1' AS t, -1 AS n, NULL AS e, [1, 2] AS l, DATE '2026-01-02' AS d"
    query = f'query model.duckdb "{sql}"'
    assert run(query) == run(f"{query} --format csv") == 't,n,e,l,d\n\'=1+1,-1,,"[1, 2]",2026-01-02\n'
    assert json.loads(run(f"{query} --format json")) == [
        {"t": "=1+1", "n": -1, "e": None, "l": [1, 2], "d": "2026-01-02"}
    ]
    assert "│ =1+1" in run(f"{query} --format table")
    assert json.loads(run("query model.duckdb 'FROM uu_model LIMIT 0' --format json")) == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit new.duckdb nowhere.csv", "nowhere.csv"),
        ("fit new.duckdb nowhere.csv --encoding cp1252", "nowhere.csv"),
        ("fit nowhere/new.duckdb viewers.csv", "Cannot create"),
        ("fit viewers.csv model.duckdb", "not a DuckDB database"),
        ("fit model.duckdb views.csv --user who --genre genre", "no column 'who'"),
        ("fit model.duckdb views.csv --genre genre", "--user"),
        ("fit model.duckdb viewers.csv --split '|'", "--split is for a log"),
        (f"{FIT} --yes 2", "--yes is for a table"),
        (f"{FIT} --classes 0", "--classes"),
        (f"{FIT} --classes many", "--classes"),
        (f"{FIT} --encoding klingon", "--encoding"),
        (f"{FUSE} --population 120.000", "--population"),
        (f"{FUSE} --population many", "--population"),
        (f"{FUSE} --log c.csv", "NAME=SOURCE"),
        (f"{FUSE} --log A=b.csv", "twice"),
        (f"{FUSE} --user C=id", "no --log"),
        ("query new.duckdb 'SELECT 1'", "no file"),
        ("query model.duckdb 'DROP TABLE uu_model'", "read-only"),
        ("query model.duckdb \"SELECT uu_union('Anme')\"", "Did you mean 'Anime'"),
        ("info new.duckdb", "no file"),
        ("demo model.duckdb", "a model of your own"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(command, message):
    run(f"{FIT} --classes 4")
    files = sorted(Path().iterdir())
    result = invoke(command)
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stdout == ""
    assert sorted(Path().iterdir()) == files
    assert answer("uu_union('Anime')") == pytest.approx(20)


def test_the_demo_beats_independence_on_every_question():
    output = run("demo")
    errors = [
        [abs(float(error)) for error in pair]
        for pair in re.findall(r"([-+][\d.]+)% .* ([-+][\d.]+)%", output)
    ]
    assert len(errors) == 9
    assert all(ours < independence / 3 for ours, independence in errors)
    [next_step] = suggested(output)
    run(next_step)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "duckfuse", *FIT.split()]
    done = subprocess.run(
        command, stderr=terminal, stdout=subprocess.PIPE, check=True, env={**os.environ, "TERM": "xterm"}
    )
    assert b"Storing the model" in os.read(screen, 1 << 16)
    assert b"Storing the model" not in done.stdout


def test_help_imports_nothing_heavy():
    program = (
        "import sys, duckfuse.cli; print({'numpy', 'pandas', 'scipy', 'sqlglot', 'rich'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"

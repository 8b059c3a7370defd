"""The examples in the README and the manual run as written."""

import re
import shlex
import shutil

import duckdb
import pytest
from click.testing import CliRunner
from helpers import FIXTURES, ROOT

from duckfuse.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    text = "\n".join(page.read_text() for page in PAGES)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def _beside_the_fixtures(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)


def test_commands_on_the_fixtures_succeed():
    commands = [line for block in examples("sh") if "fixtures/" in block for line in block.splitlines()]
    assert commands
    for command in commands:
        result = CliRunner().invoke(main, shlex.split(command)[1:])
        assert result.exit_code == 0, command


def test_python_examples_run():
    names = {}
    for block in examples("python"):
        exec(block, names)
    assert names["summary"].users == 40


@pytest.mark.slow
def test_sql_examples_answer_on_the_demo_file():
    assert CliRunner().invoke(main, ["demo", "demo.duckdb"]).exit_code == 0
    with duckdb.connect("demo.duckdb", read_only=True) as con:
        statements = con.extract_statements("\n".join(examples("sql")))
        assert statements
        for statement in statements:
            assert con.execute(statement).fetchone()[-1] > 0, statement.query


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"\W+", "-", heading.lower()) for heading in headings]

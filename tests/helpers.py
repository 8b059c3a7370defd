from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"


def ask(con, expression, *parameters):
    [(answer,)] = con.execute(f"SELECT {expression}", parameters).fetchall()
    return answer


def margins(con, table="uu_margins"):
    return dict(con.execute(f"SELECT name, max(uu) FROM {table} GROUP BY name").fetchall())


def assert_is_the_fixture_audience(con):
    """The 40 users of views.csv and viewers.csv."""
    assert margins(con) == {"Anime": 20, "Drama": 23, "Sci-Fi": 12}
    assert ask(con, "uu_population()") == 40
    assert ask(con, "uu_intersect(['Anime', 'Drama'])") == pytest.approx(8)


def sql_cases():
    """The (query, expected) pairs of cases.sql."""
    lines = (FIXTURES / "cases.sql").read_text().splitlines()
    cases = (line.split("; ") for line in lines if line and not line.startswith("--"))
    return [(query, expected.strip().removeprefix("-- ")) for query, expected in cases]

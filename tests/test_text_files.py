"""Text files as people and spreadsheets save them."""

import pytest
from helpers import FIXTURES, ask, assert_is_the_fixture_audience, margins

import duckfuse
from duckfuse import DataError, Events, Users

WAYS_TO_SAVE = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\nu2", "\n\nu2") + "\n\n",
    "rows of separators": lambda text: text + ("," * text.split("\n")[0].count(",") + "\n") * 3,
    "a title": lambda text: "Panel export, March\n\n" + text,
    "a padded title": lambda text: "Report" + "," * text.split("\n")[0].count(",") + "\n" + text,
    "a trailing separator": lambda text: text.replace("\n", ",\n"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "all quoted": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "ids that start with #": lambda text: text.replace("\nu", "\n#"),
}


@pytest.fixture
def save(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("fixture", ["views.csv", "viewers.csv"])
def test_the_way_of_saving_does_not_matter(con, save, fixture, way):
    file = save(WAYS_TO_SAVE[way]((FIXTURES / fixture).read_text()))
    data = (
        Events(file, "user_id", "genre", amount="hours") if fixture == "views.csv" else Users(file, "user_id")
    )
    duckfuse.fit(con, data, classes=4)
    assert_is_the_fixture_audience(con)


def test_ids_that_look_like_one_number_are_different_users(con, save):
    ids = ["7", "007", "1e5", "100000", "9007199254740992", "9007199254740993"]
    file = save("user,genre\n" + "".join(f"{user},a\n" for user in ids))
    assert duckfuse.fit(con, Events(file, "user", "genre")).users == 6


def test_a_late_decimal_is_not_read_as_0(con, save):
    duckfuse.fit(con, save("a,b\n" + "0,1\n" * 100_000 + "0.4,0\n"), classes=1)
    assert margins(con) == {"a": 1, "b": 100_000}


def test_with_ticks_an_empty_row_is_someone_who_watched_nothing(con, save):
    assert duckfuse.fit(con, save("a,b\nx,\n,\nx,x\n")).users == 3


def test_the_files_of_a_glob_may_order_their_columns_differently(con, save):
    save("a,b\n1,0\n", "1.csv")
    duckfuse.fit(con, save("b;a\n0;1\n", "2.csv").with_name("*.csv"))
    assert margins(con) == {"a": 2, "b": 0}
    with pytest.raises(DataError, match="differ in the columns 'b'"):
        duckfuse.fit(con, save("a\n1\n", "3.csv").with_name("*.csv"))


@pytest.mark.parametrize(
    ("encoding", "genre"), [("cp1252", "Comédie"), ("utf-16", "韓流"), ("shift_jis", "韓流")]
)
def test_other_encodings_are_named(con, save, encoding, genre):
    file = save(f"user,genre\n1,{genre}\n", encoding=encoding)
    with pytest.raises(DataError, match="--encoding"):
        duckfuse.fit(con, Events(file, "user", "genre"))
    assert duckfuse.fit(con, Events(file, "user", "genre", encoding=encoding)).genres == (genre,)


def hours_of_a(con, file, **options):
    logs = {"A": Users(file, **options), "B": FIXTURES / "b.csv"}
    duckfuse.fuse(con, FIXTURES / "panel.csv", logs, population=120, family="independence")
    return ask(con, "list(level ORDER BY level) FROM fused_uu_margins WHERE name = 'A'")


@pytest.mark.parametrize(
    ("text", "options", "hours"),
    [
        ("hours\n1,5\n2,25\n", {}, [1.5, 2.25]),
        ("Export\nhours\n1.5\n2\n", {}, [1.5, 2]),
        ('hours\n"1,234.5"\n"2,000"\n', {}, [1234.5, 2000]),
        ("id;hours\n1;1.234,5\n2;2.000\n", {}, [1234.5, 2000]),
        ('hours\n"1,234"\n', {"decimal": ","}, [1.234]),
        ('hours\n"1,234"\n', {"decimal": "."}, [1234]),
        ("A;B\n1,5;2,5\n3,5;0,5\n", {}, [1.5, 3.5]),
        ("hours,\n1,\n2,\n", {}, [1, 2]),
        ("hours,remarks\n1,late\n2,\n", {}, [1, 2]),
        ("2026\n1\n", {"skip": 0}, [1]),
    ],
)
def test_numbers(con, save, text, options, hours):
    assert hours_of_a(con, save(text), **options) == hours


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('hours\n"1,234"\n"5,678"\n', "--decimal"),
        ("id;hours\n1;1.234\n", "--decimal"),
        ("1.5\n2.5\n", "Add a header"),
        ("hours\nn/a\n2.5\n", "such as 'n/a'"),
        ("id,hours\n" + "".join(f"{user},1\n" for user in range(500)) + "x,1,2\n", "Line: 502"),
        ("id,hours\n1,1\n2,1,2\n3,1,2\n4,1,2\n", "Line: 3"),
        ("id,hours\na,1\nb,2\nTotal,3\n", "'Total' looks like a sum"),
        ("", "no rows"),
        ("hours\n", "no rows"),
    ],
)
def test_unclear_files_get_a_message(con, save, text, message):
    with pytest.raises(DataError, match=message):
        hours_of_a(con, save(text))

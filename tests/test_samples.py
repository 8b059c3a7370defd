"""Data that is a sample: weights, counts, a roster and exact margins."""

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, ask, margins

import duckfuse
from duckfuse import Events, Users, simulate

VIEWS = pd.read_csv(FIXTURES / "views.csv", dtype={"user_id": str})
VIEWERS = pd.read_csv(FIXTURES / "viewers.csv", dtype={"user_id": str})
GENRES = ["Anime", "Drama", "Sci-Fi"]


def totals(**users):
    return pd.DataFrame({"name": list(users), "users": list(users.values())})


def parameters(con, data, **options):
    duckfuse.fit(con, data, **options)
    return con.execute("FROM uu_parameters").fetchall()


def test_a_row_with_a_count_is_that_many_rows(con):
    grouped = VIEWERS.groupby(GENRES).size().reset_index(name="n")
    grouped.loc[len(grouped)] = [1, 1, 1, 0]
    assert parameters(con, Users(grouped, count="n")) == parameters(con, VIEWERS[GENRES])
    assert ask(con, "[users, population] FROM uu_model") == [40, 40]


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_weights_on_any_scale_give_the_weighted_shares(con, scale):
    weights = np.linspace(0, 3, len(VIEWERS))
    data = Users(VIEWERS.assign(w=weights * scale), user="user_id", weight="w")
    summary = duckfuse.fit(con, data, population=1e6)
    for genre in GENRES:
        assert ask(con, "uu_union([?])", genre) == pytest.approx(
            1e6 * np.average(VIEWERS[genre], weights=weights)
        )
    assert summary.effective_users == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


def test_weights_undo_a_biased_selection(con):
    rng = np.random.default_rng(0)
    everyone = simulate.viewers(100_000, rng).iloc[:, :6]
    chance = np.where(everyone.sum(axis=1) >= 3, 0.15, 0.03)
    panel = everyone.assign(weight=1 / chance)[rng.random(len(everyone)) < chance]
    duckfuse.fit(con, Users(panel, weight="weight"), population=len(everyone))
    both = ask(con, "uu_interval(all_of := 'K-Drama, Romance')")
    assert both["low"] < (everyone["K-Drama"] & everyone["Romance"]).sum() < both["high"] < 1.15 * both["low"]


def test_a_sample_alone_has_an_interval_for_one_genre_and_no_bounds(con):
    duckfuse.fit(con, pd.DataFrame({"a": np.arange(2_500) % 2}), population=1e8)
    half_width = 1e8 * 1.96 * np.sqrt(0.25 / 2_500)
    expected = {"uu": 5e7, "low": 5e7 - half_width, "high": 5e7 + half_width, "min": 0, "max": 1e8}
    assert ask(con, "uu_interval(any_of := 'a')") == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("method", ["auto", "em"])
def test_known_margins_are_met_and_the_others_stay_estimates(con, method):
    known = [totals(**{" anime ": 400}), totals(**{"Drama<1": 300, "Anime>=1": 400})]
    duckfuse.fit(con, VIEWERS[GENRES], population=1_000, margins=known, method=method, classes=3)
    assert ask(con, "[uu_union('Anime'), uu_union('Drama')]") == pytest.approx([400, 700], abs=1e-6)
    assert ask(con, "list(exact ORDER BY place) FROM uu_margins") == [True, True, False]
    both = ask(con, "uu_interval(all_of := 'Anime, Drama')")
    assert (both["min"], both["max"]) == (100, 400)
    other = ask(con, "uu_interval(any_of := 'Sci-Fi')")
    assert 0 == other["min"] < other["low"] < other["uu"] < other["high"] < other["max"] == 1_000


@pytest.mark.parametrize("known", [{"Opera": 50, "Anime": 0}, {"Anime": 1_000, "Drama": 1}])
def test_margins_that_the_sample_never_shows_are_met(con, known):
    duckfuse.fit(con, VIEWERS[GENRES].assign(Opera=0), population=1_000, margins=totals(**known))
    assert {name: ask(con, "uu_union([?])", name) for name in known} == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        (totals(Anme=5), "no genre 'Anme'. Did you mean 'Anime'"),
        (totals(Anime=1_001), "--population is 1,000"),
        (totals(Anime=0.4), "not shares"),
        (totals(Anime=-1), "such as '-1'"),
        (totals(Anime=None), "no amount"),
        (totals(**{"Anime>=3": 5}), "only level"),
        (totals(**{"Anime": 5, "ANIME": 6}), "twice"),
        (totals(**{"": 5}), "no name"),
        (pd.DataFrame({"name": ["Anime"], "uu": [5]}), "no column 'users'"),
    ],
)
def test_impossible_margins(con, known, message):
    with pytest.raises(duckfuse.DataError, match=message):
        duckfuse.fit(con, VIEWERS[GENRES], population=1_000, margins=known)


def with_roster(roster):
    return Events(VIEWS, user="user_id", genre="genre", roster=roster)


def test_a_roster_adds_those_who_watched_nothing(con):
    duckfuse.fit(con, with_roster(pd.DataFrame({"panel id": [*VIEWERS["user_id"], "idle", "away"]})))
    assert (ask(con, "uu_population()"), margins(con)) == (42, {"Anime": 20, "Drama": 23, "Sci-Fi": 12})


def test_a_log_with_a_weighted_roster_is_the_weighted_table(con):
    table = VIEWERS.assign(w=np.arange(1, 41))
    of_log = parameters(con, with_roster(Users(table[["user_id", "w"]], weight="w")), population=1_000)
    assert of_log == parameters(con, Users(table, user="user_id", weight="w"), population=1_000)


def test_ids_match_between_a_log_of_numbers_and_a_roster_of_text(con, tmp_path):
    roster = tmp_path / "secret.csv"
    roster.write_text("user\n1\n2\n3\n007\n")
    duckfuse.fit(con, Events(pd.DataFrame({"user": [1, 3], "genre": "a"}), "user", "genre", roster=roster))
    assert ask(con, "[uu_union('a'), uu_population()]") == pytest.approx([2, 4])
    assert "secret" not in ask(con, "options FROM uu_model")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (with_roster(VIEWERS.iloc[2:]), "not in column 'user_id' of the roster: 2"),
        (with_roster(pd.concat([VIEWERS, VIEWERS.head(1)])), "more than one row"),
        (Users(VIEWERS[GENRES].assign(w=-1), weight="w"), "'w' must hold amounts.*'-1'.$"),
        (Users(VIEWERS[GENRES].assign(w=np.inf), weight="w"), "'w' must hold amounts"),
        (Users(VIEWERS[GENRES].assign(w=[None, *[1] * 39]), weight="w"), "no amount in column 'w': 1"),
        (Users(VIEWERS[GENRES].assign(w=0), weight="w"), "every weight"),
        (Users(VIEWERS[GENRES].assign(n=1.5), count="n"), "whole numbers.*1.5"),
        (Users(VIEWERS[GENRES].assign(n=0), count="n"), "no users are left"),
    ],
)
def test_impossible_rosters_weights_and_counts(con, data, message):
    with pytest.raises(duckfuse.DataError, match=message):
        duckfuse.fit(con, data, population=1_000)


def test_weights_and_margins_need_a_population(con):
    with pytest.raises(duckfuse.OptionError, match="--weight needs --population"):
        duckfuse.fit(con, Users(VIEWERS[GENRES].assign(w=2), weight="w"))
    with pytest.raises(duckfuse.OptionError, match="--margins needs --population"):
        duckfuse.fit(con, VIEWERS[GENRES], margins=totals(Anime=5))

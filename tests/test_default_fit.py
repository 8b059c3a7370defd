"""The default genre model on a whole log, against exact counts."""

from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import ask

import duckfuse
from benchmarks import accuracy, briefs
from duckfuse import simulate
from duckfuse.latent import questions, targets, tuning
from duckfuse.model import Classes, Patterns


@pytest.fixture(scope="module")
def viewers():
    return simulate.viewers(20_000, np.random.default_rng(3))


@pytest.fixture(scope="module")
def asked(viewers):
    return briefs.draw(viewers)


@pytest.fixture(scope="module")
def fitted(viewers):
    with duckdb.connect() as con:
        duckfuse.fit(con, viewers)
        yield con


def test_it_is_far_more_accurate_than_eight_classes(fitted, viewers, asked):
    published, _ = accuracy.modelled(viewers, asked, classes=8, method="em", starts=1)
    assert accuracy.times_better(briefs.relative_errors(asked, briefs.ask(fitted, asked)), published) > 40


def test_intervals_cover_the_counts(fitted, asked):
    intervals = briefs.coverage(briefs.ask(fitted, asked, "uu_interval"), asked["exact"])
    assert 0.92 <= intervals["covered"].mean() <= 0.99
    assert intervals["in bounds"].all()


def test_one_genre_has_an_interval_of_no_width(fitted, viewers):
    users = viewers["Horror"].sum()
    assert set(ask(fitted, "uu_interval(any_of := ['Horror'])").values()) == {users}
    assert set(ask(fitted, "uu_interval(none_of := 'Horror')").values()) == {len(viewers) - users}


def test_the_stored_errors_are_those_of_other_questions(fitted, asked):
    long_unions = asked[asked["any_of"].map(len) == 10]
    measured = (
        briefs.relative_errors(long_unions, briefs.ask(fitted, long_unions).to_numpy())["mean"].item() / 100
    )
    stored = "(seen, mean_relative_error) FROM uu_validation WHERE kind = 'union' AND min_conditions = ?"
    assert ask(fitted, stored, 8) == (False, pytest.approx(measured, rel=0.3))
    assert ask(fitted, stored, 2)[0] is True


def test_a_few_classes_that_reproduce_the_data_give_exact_answers(con):
    chances = np.array([[0.75, 0.5, 0.25, 0.75], [0.25, 0.25, 0.75, 0.5]])
    rows = pd.DataFrame(product([0, 1], repeat=4), columns=list("abcd"))
    users = 2_560 * np.where(rows.to_numpy()[:, None], chances, 1 - chances).prod(axis=2).sum(axis=1)
    duckfuse.fit(con, duckfuse.Users(rows.assign(n=users), count="n"))
    for pattern, exact in zip(rows.to_dict("records"), users, strict=True):
        conditions = [genre if watched else f"{genre}<1" for genre, watched in pattern.items()]
        assert ask(con, "uu_intersect(?)", conditions) == pytest.approx(exact, abs=0.01)


def test_independent_genres_need_one_class(con):
    rows = pd.DataFrame({"a": [1, 1, 0, 0], "b": [1, 0, 1, 0], "n": [60, 140, 240, 560]})
    assert duckfuse.fit(con, duckfuse.Users(rows, count="n")).classes == 1
    assert ask(con, "uu_interval(any_of := 'a,b')") == {
        "uu": 440,
        "low": 440,
        "high": 440,
        "min": 300,
        "max": 500,
    }


@pytest.mark.parametrize("options", [{}, {"classes": 16}, {"population": 10_000}])
def test_no_class_stands_for_fewer_than_five_users(con, viewers, options):
    assert duckfuse.fit(con, viewers.head(60), **options).classes > 1
    assert ask(con, "60 * min(weight) FROM uu_classes") >= 5 - 1e-9


def test_the_same_users_in_another_order_give_the_same_model(con, viewers):
    def probabilities(rows):
        duckfuse.fit(con, rows, classes=16)
        return con.execute("FROM uu_parameters").fetchall()

    assert probabilities(viewers) == probabilities(viewers.iloc[::-1])


@pytest.mark.parametrize("genres", [6, 50], ids=["dense", "sparse"])
def test_the_tuner_follows_the_slope_of_its_loss(genres):
    rng = np.random.default_rng(genres)
    even = np.full(500, 1 / 500)
    patterns = Patterns(rng.random((500, genres)) < 0.3, np.ones(500, np.int64), even, even**2)
    drawn = next(targets.draws(lambda contexts: questions.count(patterns, contexts), genres, 0.01, rng))
    loss = tuning._Loss(Classes(np.full(4, 0.25), rng.uniform(0.1, 0.6, (4, genres))), drawn, 0.01)
    point = np.zeros(len(loss.origin))
    step = 1e-4 * (loss(point)[1] + 0.1 * rng.standard_normal(len(point)))
    assert loss(point + step)[0] - loss(point - step)[0] == pytest.approx(2 * loss(point)[1] @ step, rel=0.01)

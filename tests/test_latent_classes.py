import numpy as np
import pandas as pd
import pytest
from helpers import ask, margins

import duckfuse
from benchmarks import published_fits
from duckfuse import simulate


@pytest.fixture(scope="module")
def viewers():
    return simulate.viewers(3_000, np.random.default_rng(1))


def parameters(con):
    weights = con.execute("SELECT weight FROM uu_classes ORDER BY class").df()["weight"].to_numpy()
    return weights, con.execute("FROM uu_parameters").df().pivot(
        index="class", columns="name", values="probability"
    )


def test_em_reaches_the_published_log_likelihoods(public_data):
    fits = published_fits.study(public_data)
    assert len(fits) == 7
    assert fits["duckfuse"].tolist() == pytest.approx(fits["poLCA"].tolist(), abs=0.002)


def test_the_fit_is_a_fixed_point_of_textbook_em_on_the_rows(con, viewers):
    summary = duckfuse.fit(con, viewers, classes=3, method="em")
    weights, probabilities = parameters(con)
    rows, yes = viewers[probabilities.columns].to_numpy()[:, None], probabilities.to_numpy()
    joint = weights * np.where(rows, yes, 1 - yes).prod(axis=2)
    posterior = joint / joint.sum(axis=1, keepdims=True)
    assert summary.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum())
    assert posterior.mean(axis=0) == pytest.approx(weights, abs=1e-3)
    assert posterior.T @ rows[:, 0] / posterior.sum(axis=0)[:, None] == pytest.approx(yes, abs=2e-3)


def test_em_recovers_planted_classes(con):
    rng = np.random.default_rng(0)
    truth = np.array([[0.9, 0.8, 0.1, 0.2, 0.5], [0.1, 0.3, 0.7, 0.9, 0.5]])
    rows = rng.random((40_000, 5)) < truth[(rng.random(40_000) < 0.3).astype(int)]
    duckfuse.fit(con, pd.DataFrame(rows, columns=list("abcde")), classes=2, method="em")
    weights, probabilities = parameters(con)
    assert weights == pytest.approx([0.7, 0.3], abs=0.01)
    assert probabilities.to_numpy() == pytest.approx(truth, abs=0.015)


@pytest.mark.parametrize("method", ["em", "auto"])
def test_every_genre_alone_is_exact(con, viewers, method):
    duckfuse.fit(con, viewers, classes=4, method=method, starts=1)
    for genre, users in viewers.sum().items():
        assert ask(con, "uu_union([?])", genre) == pytest.approx(users, abs=1e-6)


def test_a_population_scales_the_sample(con, viewers):
    summary = duckfuse.fit(con, viewers, classes=2, population=3_000_000)
    assert (summary.users, ask(con, "uu_population()")) == (3_000, 3_000_000)
    assert margins(con)["Anime"] == pytest.approx(1_000 * viewers["Anime"].sum())
    assert ask(con, "uu_union('Anime')") == pytest.approx(1_000 * viewers["Anime"].sum())


def test_the_seed_alone_decides_the_model(con, viewers):
    def probabilities(rows, seed):
        duckfuse.fit(con, rows, classes=6, method="em", starts=1, seed=seed)
        return parameters(con)[1]

    assert probabilities(viewers, 0).equals(probabilities(viewers.iloc[::-1], 0))
    assert not probabilities(viewers, 0).equals(probabilities(viewers, 1))


def test_classes_are_chosen_by_their_error_on_held_out_users(con, viewers):
    summary = duckfuse.fit(con, viewers, classes=[1, 2, 6], method="em", starts=1)
    assert list(summary.held_out_rmse) == [1, 2, 6]
    assert summary.held_out_rmse[1] > summary.held_out_rmse[2] > summary.held_out_rmse[6]
    assert summary.classes == 6


def test_two_patterns_give_exact_answers_and_two_classes(con):
    rows = pd.DataFrame([(1, 1, 0)] * 400 + [(0, 1, 1)] * 200, columns=list("abc"))
    assert duckfuse.fit(con, rows, classes=8).classes == 2
    assert ask(con, "[uu_union('a,b,c'), uu_intersect('a,c'), uu_intersect('a,b')]") == pytest.approx(
        [600, 0, 400]
    )


def test_a_genre_that_nobody_watched_is_exactly_0(con, viewers):
    duckfuse.fit(con, viewers.assign(Opera=False), classes=3, starts=1)
    assert ask(con, "[uu_union('Opera'), uu_intersect('Opera,Anime')]") == [0, 0]


@pytest.mark.parametrize("rows", [{"a": [1]}, {"a": [1], "b": [0]}, {"a": [1, 0, 1]}])
def test_the_smallest_data_has_a_model(con, rows):
    duckfuse.fit(con, pd.DataFrame(rows))
    assert ask(con, "uu_union('a')") == pytest.approx(sum(rows["a"]))


@pytest.mark.parametrize("method", ["em", pytest.param("auto", marks=pytest.mark.slow)])
def test_2000_genres_neither_underflow_nor_lose_their_margins(con, method):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((200, 2_000)) < rng.random((200, 1))).add_prefix("g")
    assert np.isfinite(duckfuse.fit(con, rows, classes=3, method=method, starts=1).log_likelihood)
    assert ask(con, "max(abs(uu_union([name]) - uu)) FROM uu_margins") < 1e-6
    assert margins(con) == rows.sum().to_dict()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"classes": 0}, "--classes"),
        ({"classes": 2.5}, "--classes"),
        ({"classes": []}, "--classes"),
        ({"classes": 10**6}, "--classes"),
        ({"starts": 0}, "--starts"),
        ({"seed": -1}, "--seed"),
        ({"method": "bayes"}, "--method"),
        ({"population": 10}, "3,000 users"),
        ({"population": float("nan")}, "--population"),
        ({"schema": " "}, "--schema"),
    ],
)
def test_impossible_options(con, viewers, options, named):
    with pytest.raises(duckfuse.OptionError, match=named):
        duckfuse.fit(con, viewers, **options)

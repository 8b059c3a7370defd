"""The accuracy that the docs report, held to its limits."""

import pytest
from helpers import ask

import duckfuse
from benchmarks import accuracy, briefs, data_sets, fusion, fusion_article, genre_article, samples

pytestmark = pytest.mark.slow


def test_the_genre_article_reproduces():
    assert genre_article.rmse_by_panel(genre_article.study())["8 classes"].mean() <= 0.33


def test_the_fusion_article_reproduces():
    errors = fusion_article.study()
    for outcome, published in fusion_article.PUBLISHED.items():
        assert errors.loc[outcome, "Gaussian copula"] == pytest.approx(published, rel=0.25)
    assert (errors["Gaussian copula"] < errors["Panel alone"]).all()
    at_five_hours = errors.loc[list(fusion_article.PUBLISHED)]
    assert (at_five_hours["Default"] <= at_five_hours["Gaussian copula"]).all()


@pytest.mark.parametrize(("name", "times"), [("msnbc", 40), ("plants", 40), ("long tail", 8)])
def test_the_default_beats_eight_classes(request, name, times):
    data = None if name == "long tail" else request.getfixturevalue("public_data")
    watched = data_sets.load(name, data) > 0
    asked = briefs.draw(watched)
    ours, facts = accuracy.modelled(watched, asked)
    published, _ = accuracy.modelled(watched, asked, classes=8, method="em")
    assert accuracy.times_better(ours, published) >= times
    assert ours.loc["Unions", "mean"] <= 0.2
    assert 92 <= facts["Covered (%)"] <= 99
    assert facts["In bounds (%)"] == 100


def test_the_default_reproduces_two_million_viewers():
    assert accuracy.article_rmse() <= 0.01


def test_a_sample_does_as_well_as_counting_and_better_with_margins():
    errors = samples.study(samples.article_viewers(), 50_000, panels=5)
    assert errors["Model"] <= 1.02 * errors["Counting"]
    assert errors["With margins"] < errors["Model"]


def test_no_class_of_a_small_wide_table_is_a_person(con, public_data):
    papers = data_sets.load("nips", public_data)
    assert duckfuse.fit(con, papers).classes > 1
    assert ask(con, "min(weight) FROM uu_classes") * len(papers) >= 5 - 1e-9


def test_the_default_halves_the_gaussian_error_in_heavy_tails():
    errors = fusion.heavy_tails()
    assert errors[["auto", "t"]].max() <= errors["gaussian"] / 2


def test_fusing_real_usage_keeps_up_with_the_raked_panel(public_data):
    errors = fusion.pairs(fusion.Population(data_sets.load("atus", public_data)), 1_000, draws=30)
    assert errors["duckfuse"] <= 1.1 * errors["Raked panel"]
    assert 92 <= errors["Covered (%)"] <= 99
